import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import carambola
from carambola._boards.grid import Grid
from carambola._boards.plan import Part
from carambola._report import pieces
from carambola._report.tables import TABLES
from carambola_kernels.exhaustive import tally_reds
from tests import oracle

SIZES_AND_CUSHIONS = [(20, 3), *((13, k) for k in (0, 1, 2, 4, 5, 8, 100))]


def tallied(boards, cushions, bands=1):
    n, m = boards.n.to_numpy().copy(), boards.m.to_numpy().copy()
    counts = np.zeros((4, len(boards)), np.int64)
    for band in range(bands):
        tally_reds(n, m, cushions, band, bands, counts)
    return counts.T


@pytest.mark.slow
@pytest.mark.parametrize(("size", "cushions"), SIZES_AND_CUSHIONS)
def test_every_board_kernel_equals_the_judge(size, cushions):
    shots = oracle.shots_table(size, cushions)
    found = carambola.find_carambolas(size, cushions=cushions)
    pd.testing.assert_frame_equal(found, oracle.carambolas_of(shots))
    runs = carambola.find_runs(size, cushions=cushions)
    pd.testing.assert_frame_equal(runs, oracle.runs_of(shots))

    boards = carambola.summarize_boards(size, cushions=cushions)
    assert np.array_equal(boards[oracle.OUTCOMES], oracle.counts_of(shots))
    assert np.array_equal(boards.shots, oracle.counts_of(shots).sum(axis=1))
    assert np.array_equal(tallied(boards, cushions, bands=3), oracle.counts_of(shots))
    assert carambola.count_carambolas(size, cushions=cushions) == len(found)


def test_the_path_to_the_corner_equals_the_judge():
    for board in carambola.summarize_boards(20).itertuples():
        unreachable = (board.n, board.m, 0, 0, 0, 1)  # The ball stays on cells of one colour.
        expected = ("corner", board.cushions_to_corner, board.steps_to_corner)
        assert oracle.judged(unreachable, cushions=100)[:3] == expected


def test_the_path_to_the_corner_up_to_the_limit():
    random = np.random.default_rng(0)
    gcd = (10 ** random.uniform(0, 5.5, 10**5)).astype(int)
    a, b = gcd * random.integers(2, (10**6 - 1) // gcd + 1, (2, len(gcd)))
    a[:2], b[:2] = (832_040, 999_999), (514_229, 2)  # The most steps, and the largest quotient.
    boards = carambola.summarize_boards(boards={"n": a + 1, "m": b + 1})
    assert np.array_equal(boards.steps_to_corner, np.lcm(a, b))
    assert np.array_equal(boards.cushions_to_corner, (a + b) // np.gcd(a, b) - 2)


def test_oeis_a059026():
    # Rows 2 to 7 without their first column, where a board would have no interior.
    published = [1, 4, 1, 2, 6, 1, 6, 7, 8, 1, 3, 2, 4, 10, 1, 8, 9, 10, 11, 12, 1]
    boards = carambola.summarize_boards(8).query("n >= m")
    assert (boards.cushions_to_corner + 1).tolist() == published


@pytest.mark.parametrize(
    ("size", "totals"),
    [
        (10, [208, 1_416, 1_256, 2_304]),
        (20, [3_472, 16_524, 15_136, 81_832]),
        (60, [140_208, 560_292, 557_728, 10_451_856]),
        (100, [698_816, 2_709_396, 2_813_872, 87_906_720]),
    ],
)
def test_totals_found_by_stepping_every_shot(size, totals):
    boards = carambola.summarize_boards(size)
    assert boards[oracle.OUTCOMES].sum().tolist() == totals
    assert tallied(boards, 3).sum(axis=0).tolist() == totals
    assert len(carambola.find_carambolas(size)) == totals[0]


@pytest.mark.parametrize("table", TABLES)
@pytest.mark.parametrize("batch_rows", [1, 2, 7])
def test_a_table_can_be_cut_after_any_row(table, batch_rows):
    shots = oracle.shots_table(8)
    expected = {
        "boards": carambola.summarize_boards(8),
        "carambolas": oracle.carambolas_of(shots),
        "shots": shots,
        "runs": oracle.runs_of(shots),
    }[table]
    grid = Grid(range(3, 9), range(3, 9), 3)
    groups = TABLES[table].groups(grid, Part(len(expected)), batch_rows)
    rows = [row for group in groups for row in group.rows.to_pylist()]
    assert rows == expected.to_dict("records")


@pytest.mark.parametrize(("piece_rows", "names"), [(3, None), (1000, None), (50, ["steps", "m"])])
def test_runs_expand_to_the_judges_carambolas_wherever_they_are_cut(monkeypatch, piece_rows, names):
    monkeypatch.setattr(pieces, "_ROWS_PER_PIECE", piece_rows)
    shots = oracle.shots_table(13, 8)
    runs = np.ascontiguousarray(oracle.runs_of(shots).T)
    expected = oracle.carambolas_of(shots)
    names = names or list(expected)
    rows = pieces.assembled(pieces.expanded(runs), names, len(shots))
    pd.testing.assert_frame_equal(rows, expected[names])


@pytest.mark.parametrize("table", TABLES)
def test_asking_for_rows_past_the_last_board_is_an_error(table):
    with pytest.raises(IndexError):
        list(TABLES[table].groups(Grid(range(3, 5), range(3, 5), 3), Part(99), 99))


@pytest.mark.slow
@given(st.integers(3, 1500), st.integers(3, 1500), st.integers(0, 100))
def test_counting_equals_testing_every_red(n, m, cushions):
    board = carambola.summarize_boards(n=n, m=m, cushions=cushions)
    assert np.array_equal(board[oracle.OUTCOMES], tallied(board, cushions))


@settings(max_examples=30)
@given(st.integers(3, 10**6), st.integers(3, 10**6), st.just(3) | st.integers(0, 100))
def test_listing_and_counting_up_to_the_limit(n, m, cushions):
    """Play a red on every cell of the scoring leg, whose ends the oracle finds."""
    unreachable = (n, m, 0, 0, 1, 2)
    begin = oracle.leg_by_leg(unreachable, cushions - 1)[2] if cushions else 0
    t = np.arange(begin + 1, oracle.leg_by_leg(unreachable, cushions)[2])
    x, y = (side - abs(t % (2 * side) - side) for side in (n - 1, m - 1))
    shots = dict(zip(oracle.SHOT, (n, m, 0, 0, x, y), strict=True))
    expected = oracle.carambolas_of(carambola.simulate(shots, cushions=cushions))

    found = carambola.find_carambolas(n=n, m=m, cushions=cushions)
    assert np.array_equal(found[: len(expected)], expected)
    runs = carambola.find_runs(n=n, m=m, cushions=cushions)
    first = expected.steps.diff() != 1
    assert np.array_equal(runs[["red_x", "red_y", "steps"]], expected[first].iloc[:, 4:])
    assert runs.length.tolist() == first.groupby(first.cumsum()).size().tolist()
    for run in runs.itertuples():
        assert oracle.cell_at(n, m, run.steps + 1) == (run.red_x + run.dx, run.red_y + run.dy)
    counted = carambola.summarize_boards(n=n, m=m, cushions=cushions).carambola.item()
    assert len(found) == 4 * len(expected) == counted
    for row in found[:: len(found) // 20 + 1].itertuples(index=False):
        assert oracle.leg_by_leg(row[:6], cushions)[:3] == ("carambola", cushions, row.steps)
