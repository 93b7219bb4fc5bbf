"""A report's tables as DataFrames, with nothing written."""

from collections.abc import Iterable
from itertools import accumulate

import numpy as np
import pandas as pd

from carambola._base.errors import InputError
from carambola._base.frames import Tabular, as_frame, naming_rows, whole_numbers, with_columns
from carambola._base.memory import require_memory
from carambola._base.rules import check_board, checked_sweep_cushions, in_row
from carambola._base.threads import for_each_chunk, threaded_map, worker_count
from carambola._boards import reds
from carambola._boards.grid import Grid, Sides
from carambola._boards.listing import as_dataframe, empty_columns, fill
from carambola._boards.plan import estimate_rows, make_plan
from carambola._boards.tables import BOARDS, CARAMBOLAS, RUNS, TableSpec, describe_boards
from carambola.judge import Cell
from carambola_kernels.boards import Position
from carambola_kernels.constants import MAX_SWEEP_SIDE

_BOARDS_PER_TASK = 2**14
_ROWS_PER_TASK = 2**19


def find_carambolas(
    max_size: int | None = None,
    *,
    n: Sides = None,
    m: Sides = None,
    cushions: int = 3,
    workers: int | None = None,
    red: Cell | None = None,
) -> pd.DataFrame:
    """Every scoring shot, from all four corners, in order of board, white and `steps`.

    `n` and `m` are each an int or a range. An axis left out runs from 3 to `max_size`.
    """
    grid, workers = Grid.from_arguments(max_size, n, m, cushions), worker_count(workers)
    if red is None:
        return _listed(grid, CARAMBOLAS, workers)
    red = reds.checked_red(red)
    grid = reds.holding(grid, red)
    _require_room(CARAMBOLAS, reds.estimate_with(red, grid), copies=2)
    found = np.hstack([empty_columns(CARAMBOLAS, 0), *reds.listed_with(red, grid, workers)])
    return as_dataframe(CARAMBOLAS, found)


def find_runs(
    max_size: int | None = None,
    *,
    n: Sides = None,
    m: Sides = None,
    cushions: int = 3,
    workers: int | None = None,
) -> pd.DataFrame:
    """Each board's straight runs of scoring reds, for the white on (0, 0)."""
    return _listed(Grid.from_arguments(max_size, n, m, cushions), RUNS, worker_count(workers))


def summarize_boards(
    max_size: int | None = None,
    *,
    n: Sides = None,
    m: Sides = None,
    cushions: int = 3,
    workers: int | None = None,
    boards: "Tabular | None" = None,
) -> pd.DataFrame:
    """Each board's count of every outcome, over its four corners. Arguments as for `sweep`."""
    if boards is not None:
        if any(argument is not None for argument in (max_size, n, m)):
            raise InputError("give either `boards` or the sizes max_size, n and m, not both")
        return _summarize_each(boards, checked_sweep_cushions(cushions), worker_count(workers))
    grid, workers = Grid.from_arguments(max_size, n, m, cushions), worker_count(workers)
    tasks = (((task.start, 0), task.start, task.stop) for task in grid.chunks(_BOARDS_PER_TASK))
    return _filled(grid, BOARDS, grid.boards, tasks, workers)


def _summarize_each(boards: Tabular, cushions: int, workers: int) -> pd.DataFrame:
    frame = as_frame(boards, ("n", "m"))
    out = empty_columns(BOARDS, len(frame))
    with naming_rows(frame):
        out[0], out[1] = (whole_numbers(name, frame[name]) for name in ("n", "m"))
        for row in np.flatnonzero(((out[:2] < 3) | (out[:2] > MAX_SWEEP_SIDE)).any(axis=0))[:1]:
            with in_row(int(row)):
                check_board(int(out[0, row]), int(out[1, row]), MAX_SWEEP_SIDE)

    def count(rows: slice) -> None:
        describe_boards(cushions, out, rows.start, min(rows.stop, len(frame)))

    for_each_chunk(count, len(frame), workers)
    return with_columns(frame, dict(zip(BOARDS.columns, out, strict=True)))


def _require_room(table: TableSpec, rows: int, copies: int = 1) -> None:
    advice = "narrow n or m, use `sweep` to write them to disk, or `count_carambolas` for a total"
    require_memory(rows, copies * 8 * len(table.columns), advice)


def _listed(grid: Grid, table: TableSpec, workers: int) -> pd.DataFrame:
    _require_room(table, estimate_rows(grid, table))  # Before counting every board.
    parts = make_plan(grid, {table: _ROWS_PER_TASK}, workers).parts[table]
    edges = [0, *accumulate(part.rows for part in parts)]
    tasks = zip((part.position(grid) for part in parts), edges, edges[1:], strict=False)
    return _filled(grid, table, edges[-1], tasks, workers)


def _filled(
    grid: Grid,
    table: TableSpec,
    rows: int,
    tasks: Iterable[tuple[Position, int, int]],
    workers: int,
) -> pd.DataFrame:
    _require_room(table, rows)
    out = empty_columns(table, rows)
    for _ in threaded_map(lambda task: fill(grid, table, task[0], out, *task[1:]), tasks, workers):
        pass
    return as_dataframe(table, out)
