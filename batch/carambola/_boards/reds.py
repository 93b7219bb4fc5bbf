"""The count of every red, from the boards' runs, or of given reds, by formula."""

import threading
from collections.abc import Iterator

import numpy as np
import pandas as pd

from carambola._base.cushions import AS_REDS
from carambola._base.frames import (
    made_with,
    numbers_within,
    with_columns,
    with_results,
)
from carambola._base.memory import require_memory
from carambola._base.progress import progress_bar
from carambola._base.rows import TableOrRows, table_or_rows
from carambola._base.threads import threaded_map, worker_count
from carambola._boards.choosing import chosen_boards, chosen_cushions
from carambola._boards.grid import Sides
from carambola._boards.one_red import count_reds
from carambola._boards.strips import Boards
from carambola_kernels.arrays import Column, OutColumns
from carambola_kernels.constants import MAX_SWEEP_SIDE
from carambola_kernels.reds import mark_ends, sum_diagonals

_TILE_BOARDS = 2**16
_TILE_WIDTH = 2**7
_LINES_PER_TASK = 2**16


def summarize_reds(
    max_size: int | None = None,
    *,
    n: Sides = None,
    m: Sides = None,
    cushions: int | None = None,
    workers: int | None = None,
    boards: "TableOrRows | None" = None,
    progress: bool = False,
    reds: "TableOrRows | None" = None,
) -> pd.DataFrame:
    """Count the scoring shots that have each red, over all boards and four corners.

    Parameters
    ----------
    max_size : int, optional
        The longest side, up to 10^6. If you omit `n` or `m`, it runs from 3 to this.
    n, m : int, range or list, optional
        The boards' rows and columns. Every `n` goes with every `m`.
    cushions : int, optional
        Cushions wanted before the red, from 0 to 100. The default is 3, but it must be given if a
        table that you pass was computed with another number.
    workers : int, optional
        The number of threads; by default one for each core. Without `reds`, at most two are used.
    boards : DataFrame, dict of arrays or list of (n, m), optional
        Just these boards, as columns `n` and `m`, instead of the sizes. Duplicates count once.
    progress : bool
        Show progress on standard error, or in the notebook.
    reds : DataFrame, dict of arrays or list of (red_x, red_y), optional
        Just these reds, as columns `red_x` and `red_y`. Their order, index and other columns are
        kept, but for `carambola`. A red on no board counts 0. With ranges, even size 10^6 is quick.

    Returns
    -------
    DataFrame
        `red_x, red_y, carambola`. Without `reds` it has a row for every interior cell of the
        largest `n` by the largest `m`, in order. `plot.red_map` draws it.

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
    >>> carambola.summarize_reds(10**6, reds={"red_x": [1, 2], "red_y": [7, 14]})
       red_x  red_y  carambola
    0      1      7    7499904
    1      2     14    7499824
    """
    chosen, workers = chosen_boards(max_size, n, m, boards, cushions), worker_count(workers)
    if reds is None:
        return made_with(chosen.cushions, _every_red(chosen, workers, progress))
    frame = table_or_rows(reds, ("red_x", "red_y"))
    cushions = chosen_cushions(cushions, frame, AS_REDS)
    rule = "a red is off the walls, at 1 or more"
    cells = {name: numbers_within(frame, name, 1, rule).copy() for name in ("red_x", "red_y")}
    counts = _given_reds(chosen, cells["red_x"], cells["red_y"], workers, progress)
    return with_results(with_columns(frame, cells), {"carambola": counts}, cushions)


def _given_reds(boards: Boards, xs: Column, ys: Column, workers: int, progress: bool) -> Column:
    xs, ys = xs.clip(max=MAX_SWEEP_SIDE), ys.clip(max=MAX_SWEEP_SIDE)  # No board holds either.
    legs = boards.cushions + 1
    lines_a_red = legs**3 if boards.grid else legs * len(boards.strips.n)
    size = _LINES_PER_TASK // (lines_a_red + 1) + 1
    counts = np.empty(len(xs), np.int64)

    def count(first: int) -> int:
        rows = slice(first, first + size)
        counts[rows] = count_reds(boards.grid or boards, xs[rows], ys[rows])
        return len(counts[rows])

    with progress_bar(progress, "Counting", len(xs), "reds") as advance:
        for counted in threaded_map(count, range(0, len(xs), size), workers):
            advance(counted)
    return counts


def _every_red(boards: Boards, workers: int, progress: bool) -> pd.DataFrame:
    sides = boards.strips
    height, width = (int(sides.n.max()) - 2, int(sides.m.max()) - 2) if len(boards) else (0, 0)
    require_memory(height * width, 3 * 8, "narrow n or m, or name the reds that you want in `reds`")
    out = np.zeros((3, height, width), np.int64)
    # To save memory, the marks borrow the room of the first two columns.
    marks = {1: out[0], -1: out[1]}
    _cover_with_runs(boards, marks, worker_count(workers, height * width), progress)
    np.add(marks[1], marks[-1], out=out[2])
    out[0], out[1] = np.ogrid[1 : height + 1, 1 : width + 1]
    return pd.DataFrame(out.reshape(3, -1).T, columns=["red_x", "red_y", "carambola"], copy=False)


def _cover_with_runs(
    boards: Boards, marks: dict[int, OutColumns], workers: int, progress: bool
) -> None:
    """Count, for each slope, the runs that cover each cell."""
    locks = {slope: threading.Lock() for slope in marks}

    def mark(task: tuple[Boards, int]) -> int:
        tile, slope = task
        with locks[slope]:
            mark_ends(tile.strips, tile.laws, slope, marks[slope])
        return len(tile) if slope == 1 else 0

    tasks = ((tile, slope) for tile in _tiles(boards) for slope in marks)
    with progress_bar(progress, "Counting reds", len(boards), "boards") as advance:
        for marked in threaded_map(mark, tasks, workers):
            advance(marked)
    list(threaded_map(lambda slope: sum_diagonals(slope, marks[slope]), marks, workers))


def _tiles(boards: Boards) -> Iterator[Boards]:
    """Boards that are alike in both sides mark cells near each other, which stay in the cache."""
    n, begin, end, _, _ = boards.strips
    while len(n):
        width = max(_TILE_WIDTH, _TILE_BOARDS // len(n))
        cut = np.minimum(begin + width, end)
        band = boards.with_strips(n, begin, cut)
        yield from band.chunks(_TILE_BOARDS * len(n) // len(band))
        unfinished = cut < end
        n, begin, end = n[unfinished], cut[unfinished], end[unfinished]
