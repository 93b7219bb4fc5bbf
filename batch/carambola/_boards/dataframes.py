"""A report's tables as DataFrames, with nothing written."""

from collections.abc import Iterable
from functools import partial

import numpy as np
import pandas as pd

from carambola._base.cushions import AS_BOARDS
from carambola._base.frames import made_with, with_columns, with_results
from carambola._base.memory import require_memory
from carambola._base.progress import progress_bar
from carambola._base.rows import TableOrRows
from carambola._base.threads import worker_count
from carambola._boards.choosing import (
    board_table,
    boards_holding,
    checked_red,
    chosen_boards,
    chosen_cushions,
    given_sides,
)
from carambola._boards.grid import Sides
from carambola._boards.listing import BOARDS, CARAMBOLAS, RUNS, Listing, Piece, write_pieces
from carambola._boards.one_red import red_pieces
from carambola._boards.plan import Tally, count_rows
from carambola._boards.strips import Boards, strips_of
from carambola.judge import Cell
from carambola_kernels.strips import Position

_BOARDS_PER_TASK = 2**17
_ROWS_PER_TASK = 2**19
_ADVICE = "narrow n or m, use `sweep` to write them to disk, or `count_carambolas` for a total"


def find_carambolas(
    max_size: int | None = None,
    *,
    n: Sides = None,
    m: Sides = None,
    cushions: int | None = None,
    workers: int | None = None,
    red: Cell | None = None,
    boards: "TableOrRows | None" = None,
    progress: bool = False,
) -> pd.DataFrame:
    """List every scoring shot, from all four corners.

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
        The number of threads; by default one for each core.
    red : (int, int), optional
        Only the shots with this red, `(x, y)`. A board too small for it adds nothing. It is
        quick at any size, unless it finds very many rows.
    boards : DataFrame, dict of arrays or list of (n, m), optional
        Just these boards, as columns `n` and `m`, instead of the sizes. Duplicates count once.
    progress : bool
        Show progress on standard error, or in the notebook.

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
    chosen, workers = chosen_boards(max_size, n, m, boards, cushions), worker_count(workers)
    if red is None:
        return _listed(chosen, CARAMBOLAS, workers, progress)
    red = checked_red(red)
    pieces = red_pieces(boards_holding(chosen, red), red, workers)
    rows = sum(piece.rows for piece in pieces)
    return _frame(chosen, CARAMBOLAS, pieces, rows, workers, progress)


def find_runs(
    max_size: int | None = None,
    *,
    n: Sides = None,
    m: Sides = None,
    cushions: int | None = None,
    workers: int | None = None,
    boards: "TableOrRows | None" = None,
    progress: bool = False,
) -> pd.DataFrame:
    """List each board's straight runs of scoring reds, for the white on (0, 0).

    The other corners are mirror images, so the runs hold every carambola in far fewer rows.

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
        The number of threads; by default one for each core.
    boards : DataFrame, dict of arrays or list of (n, m), optional
        Just these boards, as columns `n` and `m`, instead of the sizes. Duplicates count once.
    progress : bool
        Show progress on standard error, or in the notebook.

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
    chosen = chosen_boards(max_size, n, m, boards, cushions)
    return _listed(chosen, RUNS, worker_count(workers), progress)


def summarize_boards(
    max_size: int | None = None,
    *,
    n: Sides = None,
    m: Sides = None,
    cushions: int | None = None,
    workers: int | None = None,
    boards: "TableOrRows | None" = None,
    progress: bool = False,
) -> pd.DataFrame:
    """Count each board's shots by outcome, over its four corners.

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
        The number of threads; by default one for each core.
    boards : DataFrame, dict of arrays or list of (n, m), optional
        Your own boards, as columns `n` and `m`, in place of the sizes. Their order, index and other
        columns are kept. One named like a result column gets the prefix `input_`.
    progress : bool
        Show progress on standard error, or in the notebook.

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
    workers = worker_count(workers)
    if boards is None:
        return _summarized(chosen_boards(max_size, n, m, None, cushions), workers, progress)
    frame = board_table(boards, max_size, n, m)
    cushions = chosen_cushions(cushions, frame, AS_BOARDS)
    own_n, own_m = given_sides(frame)
    # With a strip for each board, the rows come in the caller's order.
    edges = np.arange(len(frame) + 1)
    each = Boards(strips_of(own_n, edges[:-1], edges[1:], own_m), cushions)
    summary = _summarized(each, workers, progress).set_axis(frame.index)
    frame = with_columns(frame, {name: summary.pop(name) for name in ("n", "m")})
    counts = {name: summary[name] for name in summary.columns}
    return with_results(frame, counts, cushions)


def _summarized(boards: Boards, workers: int, progress: bool) -> pd.DataFrame:
    """With one row for each board, nothing has to be counted first."""
    pieces = (
        _piece(boards, BOARDS, boards.position(first), min(len(boards) - first, _BOARDS_PER_TASK))
        for first in range(0, len(boards), _BOARDS_PER_TASK)
    )
    return _frame(boards, BOARDS, pieces, len(boards), workers, progress)


def _listed(boards: Boards, listing: Listing, workers: int, progress: bool) -> pd.DataFrame:
    def require_room(tally: Tally) -> None:
        require_memory(tally.rows(listing), listing.row_bytes, tally.caveat + _ADVICE)

    tally = count_rows(boards, [listing], workers, progress, require_room)
    parts = tally.parts(listing, _ROWS_PER_TASK)
    pieces = (_piece(boards, listing, part.position(boards), part.rows) for part in parts)
    return _frame(boards, listing, pieces, tally.rows(listing), workers, progress)


def _piece(boards: Boards, listing: Listing, position: Position, rows: int) -> Piece:
    return Piece(rows, partial(listing.kernel, boards.strips, boards.laws, position))


def _frame(
    boards: Boards,
    listing: Listing,
    pieces: Iterable[Piece],
    rows: int,
    workers: int,
    progress: bool,
) -> pd.DataFrame:
    require_memory(rows, listing.row_bytes, _ADVICE)
    out = listing.empty(rows)
    with progress_bar(progress, "Listing", rows, "rows") as advance:
        write_pieces(pieces, out, workers, advance)
    return made_with(
        boards.cushions, pd.DataFrame(out.T, columns=list(listing.columns), copy=False)
    )
