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
