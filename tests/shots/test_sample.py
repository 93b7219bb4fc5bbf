import inspect

import pandas as pd
import pytest

from carambola import InputError, sample_shots, simulate
from tests import oracle

SLIPS = {
    "counts a corner as a cushion": ('return "corner", met,', 'return "corner", met + 1,'),
    "bounces out of corners": ("if wall_x and wall_y:", "if False:"),
    "misses the corner after the last leg": ("and wall_y:", "and wall_y and met < cushions:"),
    "plays one leg too many": ("range(cushions + 1)", "range(cushions + 2)"),
    "rolls through a red at a crossing": (
        "== red_y:",
        "== red_y and (met == cushions or not crossed(shot, cushions)):",
    ),
    "misses the first cell of a leg": ("0 < to_red <", "(met > 0) < to_red <"),
    "misses the last cell of the scoring leg": ("< length and", "< length - (met == cushions) and"),
    "hits a red beside the scoring leg": (
        "y + to_red * dy == red_y",
        "abs(y + to_red * dy - red_y) <= (met == cushions)",
    ),
    "starts one corner the wrong way": ("-1 if y else 1, 0", "-1 if y and not x else 1, 0"),
    "keeps 24 bits of its steps": ("steps + to_red,", "(steps + to_red) % 2**24,"),
}


def crossed(shot, cushions):
    """Whether the scoring leg comes to the red, were it still there."""
    n, m, white_x, white_y, red_x, red_y = shot
    *_, begin, x, y = oracle.leg_by_leg((n, m, white_x, white_y, -1, -1), cushions - 1)
    return abs(red_x - x) == abs(red_y - y) and oracle.cell_at(n, m, begin + abs(red_x - x)) == (
        abs(red_x - white_x),
        abs(red_y - white_y),
    )


@pytest.mark.parametrize("slip", SLIPS)
def test_a_thousand_shots_catch_each_plausible_slip_many_times(slip):
    source, names = inspect.getsource(oracle.leg_by_leg), {**vars(oracle), "crossed": crossed}
    assert SLIPS[slip][0] in source
    exec(source.replace(*SLIPS[slip]), names)
    shots = sample_shots(1000, 10**9).to_numpy().tolist()
    assert sum(names["leg_by_leg"](shot) != oracle.leg_by_leg(shot) for shot in shots) >= 5


@pytest.mark.parametrize("max_size", [20, 1000, 10**9])
@pytest.mark.parametrize("cushions", [1, 3, 10])
def test_every_outcome_is_common_and_so_are_thin_boards(max_size, cushions):
    shots = sample_shots(40_000, max_size, cushions=cushions)
    played = simulate(shots, cushions=cushions)
    assert played.outcome.value_counts(normalize=True).min() > 0.03
    assert max_size * 0.99 < shots[["n", "m"]].max().min() <= shots.max().max() <= max_size
    assert (shots.n > 4 * shots.m).mean() > 0.005


@pytest.mark.parametrize(("max_size", "cushions"), [(3, 3), (4, 0), (10**9, 2 * 10**9)])
def test_shots_are_legal_at_the_limits(max_size, cushions):
    assert len(simulate(sample_shots(5000, max_size, cushions=cushions), cushions=3)) == 5000


def test_unaimed_shots_are_uniform_and_legal():
    shots = sample_shots(90_000, 5, aimed=False)
    boards = simulate(shots).groupby(["n", "m"])
    assert boards.size().tolist() == pytest.approx([10_000] * 9, rel=0.05)
    on_the_largest = shots.query("n == m == 5").value_counts()
    assert on_the_largest.tolist() == pytest.approx([10_000 / 36] * 36, rel=0.25)
    assert shots.equals(sample_shots(90_000, 5, aimed=False))
    assert not shots.equals(sample_shots(90_000, 5, aimed=False, seed=1))


def test_the_seed_alone_decides():
    pd.testing.assert_frame_equal(sample_shots(50, seed=4), sample_shots(50, seed=4))
    assert not sample_shots(50, seed=4).equals(sample_shots(50, seed=5))
    assert sample_shots(0).dtypes.to_dict() == dict.fromkeys(oracle.SHOT, "int64")


@pytest.mark.parametrize(
    ("arguments", "message"),
    [((-1,), "count = -1"), ((5, 2), "max_size = 2"), ((10**13,), "of memory")],
)
def test_bad_arguments(arguments, message):
    with pytest.raises(InputError, match=message):
        sample_shots(*arguments)
