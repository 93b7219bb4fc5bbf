"""A report's tables as DataFrames, with nothing written."""

from collections.abc import Iterable
from itertools import accumulate

import pandas as pd

from carambola._base.memory import require_memory
from carambola._base.threads import threaded_map, worker_count
from carambola._boards.grid import Grid, Sides
from carambola._boards.listing import empty_columns, fill
from carambola._boards.plan import estimate_rows, make_plan
from carambola._boards.tables import BOARDS, CARAMBOLAS, RUNS, TableSpec
from carambola_kernels.boards import Position

_BOARDS_PER_TASK = 2**14
_ROWS_PER_TASK = 2**19


def find_carambolas(
    max_size: int | None = None,
    *,
    n: Sides = None,
    m: Sides = None,
    cushions: int = 3,
    workers: int | None = None,
) -> pd.DataFrame:
    """Every scoring shot, from all four corners, in order of board, white and `steps`.

    `n` and `m` are each an int or a range. An axis left out runs from 3 to `max_size`.
    """
    return _listed(Grid.from_arguments(max_size, n, m, cushions), CARAMBOLAS, worker_count(workers))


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
) -> pd.DataFrame:
    """Each board's count of every outcome, over its four corners. Arguments as for `sweep`."""
    grid, workers = Grid.from_arguments(max_size, n, m, cushions), worker_count(workers)
    tasks = (
        ((boards.start, 0), boards.start, boards.stop) for boards in grid.chunks(_BOARDS_PER_TASK)
    )
    return _filled(grid, BOARDS, grid.boards, tasks, workers)


def _require_room(table: TableSpec, rows: int) -> None:
    advice = "narrow n or m, use `sweep` to write them to disk, or `count_carambolas` for a total"
    require_memory(rows, 8 * len(table.columns), advice)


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
    return pd.DataFrame(out.T, columns=list(table.columns), copy=False)
