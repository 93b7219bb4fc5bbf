"""Hold the counting formulas to a test of every single red."""

import math
from collections.abc import Callable, Iterator
from functools import partial
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from carambola._base.errors import ReportError
from carambola._base.progress import progress_bar
from carambola._base.threads import threaded_map
from carambola._boards.grid import Grid
from carambola._boards.listing import BOARDS
from carambola._boards.strips import boards_of
from carambola_kernels.arrays import Column, OutColumns
from carambola_kernels.constants import OUTCOMES
from carambola_kernels.exhaustive import tally_reds

Summary = dict[str, Column]
"""The columns of `boards`, for some consecutive boards."""

_BOARDS_PER_BATCH = 2**16
_SHOTS_PER_TASK = 2**27


class _Task(NamedTuple):
    boards: slice
    band: int
    bands: int


def recount(grid: Grid, workers: int, progress: bool) -> int:
    """Compare each board's counts with its row of `boards`, and return the shots tested."""
    tested, boards = 0, boards_of(grid)
    with progress_bar(progress, "Testing every red", grid.shots, "shots") as advance:
        for rows in BOARDS.batches(boards, boards.position(0), len(boards), _BOARDS_PER_BATCH):
            summary = dict(zip(BOARDS.columns, rows, strict=True))
            counts = count_every_red(summary, grid.cushions, workers, advance)
            _compare(counts, summary)
            tested += int(counts.sum())
    return tested


def count_every_red(
    summary: Summary,
    cushions: int,
    workers: int,
    advance: Callable[[int], None] = lambda shots: None,
) -> OutColumns:
    """`counts[outcome, board]`. Of the summary's own counts, `shots` only balances the tasks."""
    counts = np.zeros((len(OUTCOMES), len(summary["n"])), np.int64)
    tally = partial(_tally, summary, cushions)
    for boards, found in threaded_map(tally, _tasks(summary["shots"]), workers):
        counts[:, boards] += found
        advance(int(found.sum()))
    return counts


def _tasks(shots: Column) -> Iterator[_Task]:
    """Short tasks of like cost: many small boards, or bands of the rows of a large one."""
    starts = np.cumsum(shots) - shots
    edges = np.flatnonzero(np.diff(starts // _SHOTS_PER_TASK, prepend=-1, append=-1))
    for start, stop in pairwise(edges):
        bands = math.ceil(shots[start:stop].max() / _SHOTS_PER_TASK)
        for band in range(bands):
            yield _Task(slice(start, stop), band, bands)


def _tally(summary: Summary, cushions: int, task: _Task) -> tuple[slice, OutColumns]:
    n, m = summary["n"][task.boards], summary["m"][task.boards]
    counts = np.zeros((len(OUTCOMES), len(n)), np.int64)
    tally_reds(n, m, cushions, task.band, task.bands, counts)
    return task.boards, counts


def _compare(counts: OutColumns, summary: Summary) -> None:
    for outcome, found in zip(OUTCOMES, counts, strict=True):
        for index in np.flatnonzero(found != summary[outcome])[:1]:
            n, m = summary["n"][index], summary["m"][index]
            raise ReportError(
                f"the {n} by {m} board has {outcome} = {summary[outcome][index]} in `boards`, but "
                f"testing every red finds {found[index]}; this is a fault in carambola itself"
            )
