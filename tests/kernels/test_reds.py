import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from pandas.testing import assert_frame_equal

import carambola
from tests import oracle

RED = ["red_x", "red_y"]


def grouped(scoring, n, m):
    cells = pd.MultiIndex.from_product([range(1, n - 1), range(1, m - 1)], names=RED)
    return scoring.value_counts(RED).reindex(cells, fill_value=0).reset_index(name="carambola")


@pytest.mark.slow
@pytest.mark.parametrize(("size", "cushions"), [(20, 3), (13, 0), (13, 1), (13, 8)])
def test_answers_by_red_equal_the_judge(size, cushions):
    scoring = oracle.carambolas_of(oracle.shots_table(size, cushions))
    reds = carambola.summarize_reds(size, cushions=cushions)
    assert_frame_equal(reds, grouped(scoring, size, size))
    assert_frame_equal(carambola.summarize_reds(size, cushions=cushions, reds=reds[RED]), reds)
    for x, y, _ in reds.to_numpy().tolist():
        found = carambola.find_carambolas(size, cushions=cushions, red=(x, y))
        assert np.array_equal(found, scoring[(scoring.red_x == x) & (scoring.red_y == y)])


@pytest.mark.slow
@settings(max_examples=30)
@given(st.integers(3, 300), st.integers(3, 300), st.integers(1, 90), st.integers(0, 100))
def test_summing_diagonals_equals_grouping_the_rows(n, m, step, cushions):
    boards = {"n": range(n, 0, -step), "m": range(m, 0, -7), "cushions": cushions}
    expected = grouped(carambola.find_carambolas(**boards), n, m)
    assert_frame_equal(carambola.summarize_reds(**boards), expected)


@pytest.mark.parametrize("cushions", [*range(14), 31, 99, 100])
def test_given_reds_equal_the_marks_on_stepped_ranges_and_on_lists(cushions):
    random = np.random.default_rng(cushions)
    choices = [
        {"max_size": 30 + 2 * cushions},
        {"n": range(5, 150, 3), "m": range(9, 200, 4)},
        {"n": 41, "m": range(3, 400, 2)},
        {"n": [5, 6, 30, 77], "m": range(3, 300)},
        {"boards": dict(zip("nm", random.integers(3, 150, (2, 900)), strict=True))},
    ]
    for boards in choices:
        every = carambola.summarize_reds(**boards, cushions=cushions)
        near_a_corner = every[(every.red_x < 4) & (every.red_y < 5)]
        some = pd.concat(
            [
                near_a_corner,
                every.sample(min(10**4 // (cushions + 1) ** 2 + 9, 700), random_state=0),
            ]
        )
        assert some.carambola.any() or cushions > 30
        counted = carambola.summarize_reds(**boards, cushions=cushions, reds=some[RED])
        assert_frame_equal(counted, some)


sides_to_the_limit = st.builds(
    range,
    st.integers(3, 50) | st.integers(3, 10**6),
    st.just(10**6 + 1),
    st.integers(30, 60) | st.integers(30, 10**6),
)
coordinates = st.integers(1, 9) | st.integers(1, 10**5)


@pytest.mark.slow
@settings(max_examples=12)
@given(sides_to_the_limit, sides_to_the_limit, st.integers(1, 100), coordinates, coordinates)
def test_a_given_red_equals_its_listing_up_to_the_limit(n, m, cushions, x, y):
    boards = {"n": n, "m": range(m.start, m.stop, m.step % 6 + 1), "cushions": cushions}
    [count] = carambola.summarize_reds(**boards, reds={"red_x": x, "red_y": y}).carambola
    listed = carambola.find_carambolas(**boards, red=(x, y))
    assert len(listed) == count
    played = carambola.simulate(listed.drop(columns="steps"), cushions=cushions)
    assert (played.outcome == "carambola").all()
    transposed = {"n": boards["m"], "m": n, "cushions": cushions}
    assert (
        carambola.summarize_reds(**transposed, reds={"red_x": y, "red_y": x}).carambola[0] == count
    )


@given(st.integers(3, 10**6), st.integers(3, 10**6), st.just(3) | st.integers(0, 100), st.data())
def test_one_red_up_to_the_limit(n, m, cushions, data):
    unreachable = (n, m, 0, 0, 1, 2)
    step = oracle.leg_by_leg(unreachable, cushions)[2] - data.draw(st.integers(0, min(n, m)))
    x, y = np.clip(oracle.cell_at(n, m, step), 1, (n - 2, m - 2)).tolist()
    shots = [(n, m, white_x, white_y, x, y) for white_x in (0, n - 1) for white_y in (0, m - 1)]
    endings = [oracle.leg_by_leg(shot, cushions) for shot in shots]
    expected = [
        [*shot, end[2]] for shot, end in zip(shots, endings, strict=True) if end[0] == "carambola"
    ]
    found = carambola.find_carambolas(n=n, m=m, cushions=cushions, red=(x, y))
    assert found.to_numpy().tolist() == expected
