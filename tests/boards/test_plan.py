from itertools import product

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import carambola
from carambola import InputError
from carambola._base import progress
from carambola._boards import plan
from carambola._boards.grid import Grid
from carambola._boards.listing import BOARDS, CARAMBOLAS, RUNS, SHOTS
from carambola._boards.strips import boards_of
from tests import oracle


def counted(n, m, cushions=3):
    return plan.count_rows(
        boards_of(Grid(n, m, cushions)), (BOARDS, CARAMBOLAS, RUNS, SHOTS), workers=2
    )


@pytest.mark.parametrize("cushions", [0, 3, 8])
def test_each_part_names_the_boards_of_its_first_and_last_rows(cushions):
    shots, tally = oracle.shots_table(13, cushions), counted(range(3, 14), range(3, 14), cushions)
    tables = {
        SHOTS: shots,
        CARAMBOLAS: oracle.carambolas_of(shots),
        RUNS: oracle.runs_of(shots),
        BOARDS: shots.drop_duplicates(["n", "m"]),
    }
    for (table, rows), part_rows in product(tables.items(), (1, 2, 37)):
        boards = list(zip(rows.n, rows.m, strict=True))
        skips = rows.groupby(["n", "m"]).cumcount().tolist()
        expected = [
            (len(part), part[0], skips[start], part[-1])
            for start in range(0, len(rows), part_rows)
            if (part := boards[start : start + part_rows])
        ]
        parts = tally.parts(table, part_rows)
        assert [(part.rows, part.first, part.skip, part.last) for part in parts] == expected


@pytest.mark.slow
@settings(max_examples=50)
@given(st.integers(3, 10**6), st.integers(1, 9), st.just(3) | st.integers(0, 100), st.data())
def test_the_rows_of_a_strip_are_counted_exactly(n, step, cushions, data):
    """Around a ray, where some runs are empty."""
    p, q = data.draw(st.integers(1, cushions + 1)), data.draw(st.integers(1, cushions + 1))
    middle = min((n - 1) * q // p + 1, 10**6)
    m = range(max(middle - 9 * step, 3), min(middle + 9 * step, 10**6), step)
    tally = counted(range(n, n + 1), m, cushions)
    boards = carambola.summarize_boards(n=n, m=m, cushions=cushions)
    assert [tally.totals[name] for name in oracle.OUTCOMES] == boards[
        oracle.OUTCOMES
    ].sum().tolist()
    each = [len(carambola.find_runs(n=n, m=side, cushions=cushions)) for side in m]
    assert tally.rows(RUNS) == sum(each)


def test_totals_past_int64_are_exact():
    sides = range(3, 200_001)
    tally = counted(sides, sides)
    assert tally.rows(SHOTS) == Grid(sides, sides, 3).shots > 2**63
    assert tally.rows(CARAMBOLAS) == carambola.count_carambolas(200_000)
    [last] = tally.parts_at(SHOTS, [tally.rows(SHOTS) - 1], 1)
    assert (last.first, last.skip) == ((200_000, 200_000), 4 * 199_998**2 - 1)


@pytest.mark.slow
def test_a_dry_run_of_the_largest_size_is_exact(cli):
    foretold = cli("sweep", 10**6, "--tables", "carambolas", "--dry-run").out
    assert foretold.count(f"{carambola.count_carambolas(10**6):,}") == 2


def test_a_refusal_does_not_wait_for_the_whole_count(monkeypatch):
    monkeypatch.setattr(plan, "_SECONDS_TO_FIRST_CHECK", 0)
    with pytest.raises(InputError, match="only the first boards' rows"):
        carambola.find_runs(10**6, cushions=100)


@pytest.mark.parametrize(
    ("function", "arguments"),
    [
        (carambola.find_carambolas, {}),
        (carambola.find_carambolas, {"red": (1, 7)}),
        (carambola.find_runs, {}),
        (carambola.summarize_boards, {}),
        (carambola.summarize_reds, {}),
    ],
)
def test_progress_is_shown_only_on_request_and_reaches_its_end(
    function, arguments, monkeypatch, capsys
):
    monkeypatch.setattr(progress, "_FIRST_LOG_WAIT", 0)
    quiet = function(30, **arguments)
    assert capsys.readouterr().err == ""
    assert np.array_equal(function(30, **arguments, progress=True), quiet)
    assert "100%" in capsys.readouterr().err.splitlines()[-1]
