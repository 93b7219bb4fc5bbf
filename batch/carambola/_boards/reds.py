"""Answers by red, from the boards' runs."""

import threading
from collections.abc import Iterator
from dataclasses import replace

import numpy as np
import pandas as pd

from carambola._base.errors import broken_rule
from carambola._base.memory import require_memory
from carambola._base.rules import checked_pair, whole_number
from carambola._base.threads import threaded_map, worker_count
from carambola._boards.grid import Grid, Sides
from carambola._boards.listing import empty_columns, fill, sides_of
from carambola._boards.tables import CARAMBOLAS, RUNS
from carambola.judge import Cell
from carambola_kernels.arrays import Columns, OutColumns
from carambola_kernels.constants import MAX_SWEEP_SIDE
from carambola_kernels.reds import find_red, mark_ends, sum_diagonals

_BOARDS_PER_TASK = 2**14
_SLOPES = (1, -1)


def summarize_reds(
    max_size: int | None = None,
    *,
    n: Sides = None,
    m: Sides = None,
    cushions: int = 3,
    workers: int | None = None,
) -> pd.DataFrame:
    """Count the scoring shots that have each red, over all boards and four corners.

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
        `red_x, red_y, carambola`, in order, with a row for every interior cell of the largest `n`
        by the largest `m`. `plot.red_map` draws it.

    Raises
    ------
    InputError
        At once, if the rows cannot fit in memory.

    Examples
    --------
    >>> carambola.summarize_reds(100).nlargest(2, "carambola")
         red_x  red_y  carambola
    6        1      7        654
    588      7      1        654
    """
    grid, workers = Grid.from_arguments(max_size, n, m, cushions), worker_count(workers)
    height, width = (grid.n[-1] - 2, grid.m[-1] - 2) if grid.boards else (0, 0)
    require_memory(height * width, 3 * 8, "narrow n or m, or ask `find_carambolas` for one red")
    out = np.zeros((3, height, width), np.int64)
    # Until the end, the columns for the red hold the marks of one slope each.
    marks = dict(zip(_SLOPES, out, strict=False))
    locks = {slope: threading.Lock() for slope in _SLOPES}

    def mark(boards: range) -> None:
        runs = _runs_of(grid, boards)
        for slope in _SLOPES:
            with locks[slope]:
                mark_ends(runs, slope, marks[slope])

    for _ in threaded_map(mark, grid.chunks(_BOARDS_PER_TASK), workers):
        pass
    for _ in threaded_map(lambda slope: sum_diagonals(slope, marks[slope]), _SLOPES, workers):
        pass
    np.add(out[0], out[1], out=out[2])
    out[0], out[1] = np.ogrid[1 : height + 1, 1 : width + 1]
    columns = ["red_x", "red_y", "carambola"]
    return pd.DataFrame(out.reshape(3, -1).T, columns=columns, copy=False)


def checked_red(red: Cell) -> Cell:
    x, y = map(whole_number, ("red_x", "red_y"), checked_pair("red", red))
    if not 0 < min(x, y) <= max(x, y) < MAX_SWEEP_SIDE - 1:
        rule = f"no board holds it; an interior cell's x and y are from 1 to {MAX_SWEEP_SIDE - 2:,}"
        raise broken_rule("red", (x, y), rule)
    return x, y


def holding(grid: Grid, red: Cell) -> Grid:
    """The boards that have this red on an interior cell."""
    return grid.narrowed(*(range(coordinate + 2, MAX_SWEEP_SIDE + 1) for coordinate in red))


def carambolas_with(red: Cell, runs: Columns) -> OutColumns:
    out = empty_columns(CARAMBOLAS, 4 * runs.shape[1])
    return out[:, : find_red(runs, *red, out)].copy()


def listed_with(red: Cell, grid: Grid, workers: int) -> Iterator[OutColumns]:
    """The carambolas with this red, on boards that all hold it."""
    chunks = grid.chunks(_BOARDS_PER_TASK)
    return threaded_map(
        lambda boards: carambolas_with(red, _runs_of(grid, boards)), chunks, workers
    )


def estimate_with(red: Cell, grid: Grid) -> int:
    # A red scores along lines of boards, and equal strides would favour the line of squares.
    sample = replace(grid.sample(127), m=grid.sample(113).m)
    found: int = carambolas_with(red, _runs_of(sample, range(sample.boards))).shape[1]
    return found * grid.boards // max(sample.boards, 1)


def _runs_of(grid: Grid, boards: range) -> OutColumns:
    n, m = sides_of(grid, boards, 2)
    rows = int(RUNS.rows_per_board({"n": n, "m": m}, grid.cushions).sum())
    runs = empty_columns(RUNS, rows)
    fill(grid, RUNS, (boards.start, 0), runs, 0, rows)
    return runs
