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
    """List every scoring shot, from all four corners.

    Parameters
    ----------
    max_size : int, optional
        The longest side, up to 10^6. An axis left out runs from 3 to this.
    n, m : int or range, optional
        The boards' rows and columns.
    cushions : int
        Cushions wanted before the red, from 0 to 100.
    workers : int, optional
        Threads, by default one a core.
    red : (int, int), optional
        Only the shots with this red, `(x, y)`. A board too small for it adds nothing.

    Returns
    -------
    DataFrame
        The `carambolas` table: each shot and its `steps`, in order of board, white and `steps`.

    Raises
    ------
    InputError
        At once, if the rows cannot fit in memory.

    Examples
    --------
    >>> len(carambola.find_carambolas(20))
    3472
    >>> carambola.find_carambolas(n=7, m=range(9, 12), red=(4, 2))
       n   m  white_x  white_y  red_x  red_y  steps
    0  7  10        0        0      4      2     16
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
    """List each board's straight runs of scoring reds, for the white on (0, 0).

    The other corners are mirror images, so the runs hold every carambola in far fewer rows.

    Parameters
    ----------
    max_size : int, optional
        The longest side, up to 10^6. An axis left out runs from 3 to this.
    n, m : int or range, optional
        The boards' rows and columns.
    cushions : int
        Cushions wanted before the red, from 0 to 100.
    workers : int, optional
        Threads, by default one a core.

    Returns
    -------
    DataFrame
        The `runs` table. For `0 <= i < length`, the red `(red_x + i * dx, red_y + i * dy)` scores
        at step `steps + i`.

    Examples
    --------
    >>> carambola.find_runs(n=7, m=10)
       n   m  red_x  red_y  dx  dy  steps  length
    0  7  10      1      5   1  -1     13       2
    1  7  10      4      2   1  -1     16       2
    """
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
    """Count each board's shots by outcome, over its four corners.

    Parameters
    ----------
    max_size : int, optional
        The longest side, up to 10^6. An axis left out runs from 3 to this.
    n, m : int or range, optional
        The boards' rows and columns.
    cushions : int
        Cushions wanted before the red, from 0 to 100.
    workers : int, optional
        Threads, by default one a core.
    boards : DataFrame or mapping of arrays, optional
        Your own boards, as columns `n` and `m`, in place of the sizes. Their order, index and other
        columns are kept.

    Returns
    -------
    DataFrame
        The `boards` table: `n, m`, the number of `shots`, a count for each of `OUTCOMES`, and the
        `cushions_to_corner` and `steps_to_corner` of the path with no red.

    Examples
    --------
    >>> carambola.summarize_boards(n=7, m=range(9, 12)).iloc[:, :7]
       n   m  shots  carambola  early_hit  corner  cushion_limit
    0  7   9    140          8         36       0             96
    1  7  10    160         16         36     108              0
    2  7  11    180         16         36       0            128
    >>> carambola.summarize_boards(boards={"n": [10, 20], "m": [12, 22]}).carambola.tolist()
    [8, 8]
    """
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
