import math
from itertools import product

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import carambola
from carambola_kernels.few_cushions import MAX_FEW_CUSHIONS
from carambola_kernels.halves import halved
from carambola_kernels.laps import MAX_CUSHIONS_BY_LAPS, play_by_laps
from carambola_kernels.shots import empty_endings, play, play_any_cushions
from tests import oracle
from tests.oracle import bounced

LIMIT = 10**9
sides = st.integers(2, 40) | st.integers(2, LIMIT - 1) | st.integers(LIMIT - 20, LIMIT - 1)


@st.composite
def aimed_shots(draw, legs):
    """Random reds almost never lie on the path, and random sides almost never end in a corner."""
    a = draw(sides)
    near_ratio = a * draw(st.integers(1, 9)) // draw(st.integers(1, 4)) + draw(st.integers(-1, 1))
    b = draw(sides | st.just(min(max(near_ratio, 2), LIMIT - 1)))
    a, b = draw(st.permutations([a, b]))
    t = min(a, b) * draw(st.integers(0, legs)) + draw(st.integers(0, min(a, b)))
    x = min(max(bounced(t, a), 1), a - 1)
    y = min(max(bounced(t, b) + draw(st.sampled_from([0, 0, 0, 1])), 1), b - 1)
    white_x, white_y = draw(st.sampled_from([0, a])), draw(st.sampled_from([0, b]))
    return a + 1, b + 1, white_x, white_y, abs(x - white_x), abs(y - white_y)


def by_laps(shots, cushions, endings):
    play_by_laps(halved(shots), cushions, np.empty(0, np.int64), endings)


@pytest.mark.slow
def test_all_three_kernels_equal_the_judge_on_every_shot_to_size_20():
    expected = oracle.shots_table(20)
    pd.testing.assert_frame_equal(carambola.simulate(expected[oracle.SHOT]), expected)

    for kernel in (by_laps, play_any_cushions):
        endings = empty_endings(len(expected))
        kernel(tuple(expected[name].to_numpy().copy() for name in oracle.SHOT), 3, endings)
        assert np.array_equal(endings[0], expected.outcome.cat.codes)
        assert np.array_equal(endings[1:], expected[oracle.ENDING[1:]].T)


@pytest.mark.parametrize("cushions", [0, 1, 2, 4, 5, 6, 7, 100, 2 * 10**9])
def test_any_number_of_cushions_equals_the_judge(cushions):
    expected = oracle.shots_table(13, cushions)
    result = carambola.simulate(expected[oracle.SHOT], cushions=cushions)
    pd.testing.assert_frame_equal(result, expected)


@pytest.mark.slow
@pytest.mark.parametrize("counts", [range(7), (0, 1, 2, 3, 4, 5, 100), (0, 3, 8, 2 * 10**9)])
def test_cushions_per_shot_equal_the_judge_in_each_kernel(counts):
    tables = [oracle.shots_table(13, count).assign(wanted=count) for count in counts]
    expected = pd.concat(tables).sample(frac=1, random_state=0)
    result = carambola.simulate(expected[[*oracle.SHOT, "wanted"]], cushions="wanted")
    pd.testing.assert_frame_equal(result[expected.columns], expected)


@pytest.mark.slow
@pytest.mark.parametrize("most", [6, 12, MAX_CUSHIONS_BY_LAPS, MAX_CUSHIONS_BY_LAPS + 20])
@settings(max_examples=25)
@given(data=st.data())
def test_cushions_per_shot_up_to_the_limit(most, data):
    pair = st.tuples(aimed_shots(legs=most + 1), st.integers(0, most))
    shots, wanted = zip(*data.draw(st.lists(pair, min_size=17, max_size=17)), strict=True)
    wanted = (most, *wanted[1:])  # It chooses the kernel.
    result = carambola.simulate(oracle.frame(shots).assign(wanted=wanted), cushions="wanted")
    assert oracle.endings(result) == list(map(oracle.leg_by_leg, shots, wanted))


@pytest.mark.slow
@given(st.integers(0, MAX_FEW_CUSHIONS), st.data())
def test_few_cushions_up_to_the_limit(cushions, data):
    enough_for_vectors = st.lists(aimed_shots(legs=cushions + 1), min_size=17, max_size=17)
    shots = data.draw(enough_for_vectors)
    result = carambola.simulate(oracle.frame(shots), cushions=cushions)
    assert oracle.endings(result) == [oracle.leg_by_leg(shot, cushions) for shot in shots]


@pytest.mark.parametrize("cushions", range(MAX_FEW_CUSHIONS + 3))
def test_few_cushions_where_a_wall_passes_31_or_32_bits(cushions):
    edges = [2**31 // parts + more for parts in range(3, 8) for more in (0, 1)]
    edges += [2**32 // parts + more for parts in range(5, 8) for more in (0, 1)]
    in_ratio = [(LIMIT - 1) // q * p for p, q in ((1, 3), (2, 3), (3, 4), (3, 5))]
    shots = []
    for a, b in product([*edges, *in_ratio, LIMIT - 4, LIMIT - 2, LIMIT - 1], repeat=2):
        walls = sorted(count * side for count in range(1, cushions + 3) for side in (a, b))
        last_walls = walls[max(cushions - 1, 0) : cushions + 1]
        for t, far in product((wall + more for wall in last_walls for more in (-1, 1)), (0, 1)):
            x, y = (min(max(bounced(t, side), 1), side - 1) for side in (a, b))
            shots.append((a + 1, b + 1, far * a, 0, abs(x - far * a), y))
    result = carambola.simulate(oracle.frame(shots), cushions=cushions)
    assert oracle.endings(result) == [oracle.leg_by_leg(shot, cushions) for shot in shots]
    assert {"carambola", "cushion_limit"} <= set(result.outcome)


@pytest.mark.parametrize("cushions", [7, 8, MAX_CUSHIONS_BY_LAPS])
def test_laps_where_the_long_side_is_cut_or_a_single_float_would_round(cushions):
    shots = []
    for short in (2, 3, 2**22 - 1, 2**22 + 1, 2**24 + 1, LIMIT // 5, LIMIT // 2 - 1, LIMIT - 2):
        ratios = 1, 2, cushions, cushions + 1, cushions + 2, 256, 2**20
        longs = {min(short * ratio + more, LIMIT - 1) for ratio in ratios for more in (-1, 0, 1)}
        for long, walls, more in product(longs - {1}, (cushions - 1, cushions, 256), (-1, 1)):
            x, y = (min(max(bounced(walls * short + more, s), 1), s - 1) for s in (short, long))
            shots.append((short + 1, long + 1, 0, long, x, long - y))
    result = carambola.simulate(oracle.frame(shots), cushions=cushions)
    assert oracle.endings(result) == [oracle.leg_by_leg(shot, cushions) for shot in shots]
    assert set(result.outcome) == set(oracle.OUTCOMES)


@pytest.mark.slow
@given(st.lists(aimed_shots(legs=30), min_size=8, max_size=8), st.integers(0, 40))
def test_other_cushions_up_to_the_limit(shots, cushions):
    result = carambola.simulate(oracle.frame(shots), cushions=cushions)
    assert oracle.endings(result) == [oracle.leg_by_leg(shot, cushions) for shot in shots]


@pytest.mark.slow
@given(st.lists(aimed_shots(legs=220), min_size=17, max_size=17), st.integers(-20, 5))
def test_both_sides_of_the_change_of_kernel_up_to_the_limit(shots, more):
    result = carambola.simulate(oracle.frame(shots), cushions=MAX_CUSHIONS_BY_LAPS + more)
    assert oracle.endings(result) == [
        oracle.leg_by_leg(s, MAX_CUSHIONS_BY_LAPS + more) for s in shots
    ]


@given(st.sampled_from(oracle.all_shots(9)), st.integers(1, LIMIT // 9), st.integers(0, 8))
def test_a_magnified_shot_ends_as_the_judge_ends_the_small_one(shot, scale, cushions):
    n, m, *cells = shot
    large = ((n - 1) * scale + 1, (m - 1) * scale + 1, *(cell * scale for cell in cells))
    outcome, met, *lengths = oracle.judged(shot, cushions)
    result = carambola.simulate(oracle.frame([large]), cushions=cushions)
    assert oracle.endings(result) == [(outcome, met, *(length * scale for length in lengths))]


@pytest.mark.slow
@given(sides, sides, st.data())
def test_billions_of_cushions_against_python_integers(a, b, data):
    t = data.draw(st.integers(1, math.lcm(a, b) - 1).filter(lambda t: t % a and t % b))
    x, y = bounced(t, a), bounced(t, b)
    # The only other visit is by the crossing diagonal, at a step fixed by the two congruences.
    g = math.gcd(a, b)
    first = t
    if t % g == 0:
        other = t - 2 * a * (t // g * pow(a // g, -1, b // g))
        first = min(t, bounced(other, math.lcm(a, b)))
    met = first // a + first // b
    shot = oracle.frame([(a + 1, b + 1, 0, 0, x, y)])
    assert oracle.endings(carambola.simulate(shot, cushions=met)) == [
        ("carambola", met, first, x, y)
    ]
    if met:
        [(outcome, _, stop, *end)] = oracle.endings(carambola.simulate(shot, cushions=met - 1))
        assert (outcome, stop) == ("cushion_limit", max(first // a * a, first // b * b))
        assert end == [bounced(stop, a), bounced(stop, b)]


def test_the_longest_path():
    shot = oracle.frame([(LIMIT, LIMIT - 1, 0, 0, 1, 2)])
    a, b = LIMIT - 1, LIMIT - 2
    result = carambola.simulate(shot, cushions=2 * 10**9)
    assert oracle.endings(result) == [("corner", a + b - 2, a * b, 0, b)]


@pytest.mark.parametrize(
    ("a", "b", "first_visits"),
    [
        (3, 4, {(1, 1): 1, (2, 2): 2, (1, 3): 5, (2, 1): None, (1, 2): None, (2, 3): None}),
        (7, 4, {(1, 3): 13, (2, 2): 2, (5, 1): 9, (5, 3): 5, (4, 3): None}),
    ],
)
def test_codeforces_724c(a, b, first_visits):
    shots = oracle.frame([(a + 1, b + 1, 0, 0, *red) for red in first_visits])
    endings = oracle.endings(carambola.simulate(shots, cushions=10**9))
    found = [steps if outcome == "early_hit" else None for outcome, _, steps, *_ in endings]
    assert found == list(first_visits.values())


@pytest.mark.parametrize("cushions", [0, 3, 6, 7, 1000])
def test_the_kernels_refuse_exactly_the_illegal_values_however_extreme(cushions):
    values = [-(2**63), -1, 0, 1, 2, 3, 4, LIMIT - 2, LIMIT - 1, LIMIT, LIMIT + 1]
    values += [2**31 - 1, 2**31, 2**31 + 3, 2**32 - 1, 2**32, 2**32 + 1, 2**32 + 3, 3 - 2**32]
    side, white, red = (axis.ravel() for axis in np.meshgrid(*[[*values, 2**63 - 1]] * 3))
    legal = [
        3 <= n <= LIMIT and w in (0, n - 1) and 0 < r < n - 1
        for n, w, r in zip(side.tolist(), white.tolist(), red.tolist(), strict=True)
    ]
    five, zero, one = (np.full_like(side, value) for value in (5, 0, 1))
    for shots in ((side, five, white, zero, red, one), (five, side, zero, white, one, red)):
        endings = empty_endings(len(side))
        play(shots, cushions, endings)
        assert (endings[0] >= 0).tolist() == legal
