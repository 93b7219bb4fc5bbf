"""The count of every red, from the boards' runs."""

import threading
from collections.abc import Iterator

import numpy as np
import pandas as pd

from carambola._base.frames import Tabular
from carambola._base.memory import require_memory
from carambola._base.progress import progress_line
from carambola._base.threads import threaded_map, worker_count
from carambola._boards.choosing import chosen_boards
from carambola._boards.grid import Sides
from carambola._boards.strips import Boards
from carambola_kernels.reds import mark_ends, sum_diagonals

_TILE_BOARDS = 2**16
_TILE_WIDTH = 2**7
_SLOPES = (1, -1)


def summarize_reds(
    max_size: int | None = None,
    *,
    n: Sides = None,
    m: Sides = None,
    cushions: int = 3,
    workers: int | None = None,
    boards: "Tabular | None" = None,
    progress: bool = False,
) -> pd.DataFrame:
    """Count the scoring shots that have each red, over all boards and four corners.

    Parameters
    ----------
    max_size : int, optional
        The longest side, up to 10^6. An axis left out runs from 3 to this.
    n, m : int, range or list, optional
        The boards' rows and columns. Every `n` goes with every `m`.
    cushions : int
        Cushions wanted before the red, from 0 to 100.
    workers : int, optional
        Threads, by default one a core.
    boards : DataFrame or mapping of arrays, optional
        Just these boards, as columns `n` and `m`, in place of the sizes. Each counts once.
    progress : bool
        Show progress on standard error, or in the notebook.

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
    chosen, workers = chosen_boards(max_size, n, m, boards, cushions), worker_count(workers)
    sides = chosen.strips
    height, width = (int(sides.n.max()) - 2, int(sides.m.max()) - 2) if len(chosen) else (0, 0)
    require_memory(height * width, 3 * 8, "narrow n or m, or ask `find_carambolas` for one red")
    red_x, red_y, carambola = out = np.zeros((3, height, width), np.int64)
    # Until the end, the columns for the red hold the marks of one slope each.
    marks = dict(zip(_SLOPES, (red_x, red_y), strict=True))
    locks = {slope: threading.Lock() for slope in _SLOPES}

    def mark(task: tuple[Boards, int]) -> int:
        tile, slope = task
        with locks[slope]:
            mark_ends(tile.strips, tile.laws, slope, marks[slope])
        return len(tile) if slope == 1 else 0

    tasks = ((tile, slope) for tile in _tiles(chosen) for slope in _SLOPES)
    with progress_line(progress, "Counting reds", len(chosen), "boards") as advance:
        for marked in threaded_map(mark, tasks, workers):
            advance(marked)
    for _ in threaded_map(lambda slope: sum_diagonals(slope, marks[slope]), _SLOPES, workers):
        pass
    np.add(marks[1], marks[-1], out=carambola)
    red_x[:], red_y[:] = np.ogrid[1 : height + 1, 1 : width + 1]
    columns = ["red_x", "red_y", "carambola"]
    return pd.DataFrame(out.reshape(3, -1).T, columns=columns, copy=False)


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
