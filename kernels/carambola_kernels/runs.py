"""Runs: the stretches of a scoring leg between its crossings, and the carambolas that they hold.

The kernels that list follow the protocol of `boards`.
"""

from carambola_kernels.arrays import Column, Columns, OutColumn, OutColumns
from carambola_kernels.boards import Boards, Position, put_white, ramp, sides, white
from carambola_kernels.jit import Kernel, helper
from carambola_kernels.unfolding import fresh_before, heading, mirror, run_from, scoring_leg

_Run = tuple[int, int, int, int, int, int]
"""red_x, red_y, dx, dy, steps, length"""


@Kernel
def count_runs(n: Column, m: Column, cushions: int, counts: OutColumn) -> None:
    for board in range(len(n)):
        a, b = n[board] - 1, m[board] - 1
        begin, end, _, _ = scoring_leg(a, b, cushions)
        t, count = begin + 1, 0
        while t < end:
            length = run_from(t, end, a, b)
            t, count = t + length + 1, count + (1 if length else 0)
        counts[board] = count


@Kernel
def list_runs(
    boards: Boards, position: Position, out: OutColumns, start: int, stop: int
) -> Position:
    """`top` is where the board's first run falls, perhaps before `start`."""
    board, skip = position
    top = start - skip
    while top < stop:
        a, b = sides(boards, board)
        begin, end, i, j = scoring_leg(a, b, boards.cushions)
        t, row = begin + 1, top
        while t < end:
            length = run_from(t, end, a, b)
            if length:
                if row == stop:
                    return board, stop - top
                if row >= start:
                    out[0, row], out[1, row] = a + 1, b + 1
                    out[2, row], out[4, row] = heading(t, a, i)
                    out[3, row], out[5, row] = heading(t, b, j)
                    out[6, row], out[7, row] = t, length
                row += 1
            t += length + 1
        board, top = board + 1, row
    return board, 0


@helper
def _put_run(
    out: OutColumns, start: int, stop: int, a: int, b: int, run: _Run, first: int, reds: int
) -> None:
    """Write a run's carambolas from row `first` on, and each other corner's `reds` rows further.

    Within a run every column is a constant or a ramp. It is clipped to the rows asked for.
    """
    x, y, dx, dy, t, length = run
    for index in range(4):
        low, high = max(first, start), min(first + length, stop)
        if low < high:
            white_x, white_y = white(index, a, b)
            cut = low - first
            put_white(out, low, high, a, b, white_x, white_y)
            ramp(out[4, low:high], mirror(x + cut * dx, white_x), -dx if white_x else dx)
            ramp(out[5, low:high], mirror(y + cut * dy, white_y), -dy if white_y else dy)
            ramp(out[6, low:high], t + cut, 1)
        first += reds


@Kernel
def list_carambolas(
    boards: Boards, position: Position, out: OutColumns, start: int, stop: int
) -> Position:
    """Expand each board's runs as they are found."""
    board, skip = position
    top = start - skip
    while top < stop:
        a, b = sides(boards, board)
        begin, end, i, j = scoring_leg(a, b, boards.cushions)
        reds = fresh_before(end, a, b) - fresh_before(begin, a, b)
        t, first = begin + 1, top
        while t < end:
            length = run_from(t, end, a, b)
            (x, dx), (y, dy) = heading(t, a, i), heading(t, b, j)
            _put_run(out, start, stop, a, b, (x, y, dx, dy, t, length), first, reds)
            t, first = t + length + 1, first + length
        if top + 4 * reds > stop:
            break
        board, top = board + 1, top + 4 * reds
    return board, stop - top


@helper
def board_end(runs: Columns, first: int) -> int:
    """One past the last run of the board that has run `first`."""
    last = first + 1
    while (
        last < runs.shape[1] and runs[0, last] == runs[0, first] and runs[1, last] == runs[1, first]
    ):
        last += 1
    return last


@Kernel
def expand_runs(runs: Columns, position: Position, out: OutColumns, stop: int) -> Position:
    """Fill `out[:, :stop]` from stored runs. A position names a board by its first run."""
    board, skip = position
    top = -skip
    while top < stop:
        last = board_end(runs, board)
        reds, first = runs[7, board:last].sum(), top
        for i in range(board, last):
            run = runs[2, i], runs[3, i], runs[4, i], runs[5, i], runs[6, i], runs[7, i]
            _put_run(out, 0, stop, runs[0, i] - 1, runs[1, i] - 1, run, first, reds)
            first += runs[7, i]
        if top + 4 * reds > stop:
            break
        board, top = last, top + 4 * reds
    return board, stop - top
