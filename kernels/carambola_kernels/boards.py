"""Per-board kernels: each board's counts, and its shots.

A table is one long sequence of rows, and a position in it is `(board, skip)`: the board's number
and how many of that board's rows to leave out. Each `list_` kernel fills `out[:, start:stop]`
from a position and returns the next one, so any table can be cut anywhere, even inside a board.
"""

import math
from typing import NamedTuple

from carambola_kernels.arrays import OutColumn, OutColumns
from carambola_kernels.jit import Kernel, helper
from carambola_kernels.unfolding import corner, fresh_before, scoring_leg


class Boards(NamedTuple):
    """Evenly spaced boards, numbered from 0 in order of `n`, then `m`, and the cushions wanted."""

    first_n: int
    step_n: int
    count_n: int
    first_m: int
    step_m: int
    count_m: int
    cushions: int


Position = tuple[int, int]


@helper
def sides(boards: Boards, board: int) -> tuple[int, int]:
    """`a` and `b` of the board with this number."""
    i, j = divmod(board, boards.count_m)
    if i >= boards.count_n:
        raise IndexError("the table has fewer rows than were asked for")
    return boards.first_n + i * boards.step_n - 1, boards.first_m + j * boards.step_m - 1


@helper
def white(index: int, a: int, b: int) -> tuple[int, int]:
    """Corner 0 to 3, in the tables' order."""
    return index // 2 * a, index % 2 * b


@helper
def ramp(out: OutColumn, first: int, slope: int) -> None:
    for i in range(len(out)):
        out[i] = first
        first += slope


@helper
def put_white(out: OutColumns, low: int, high: int, a: int, b: int, x: int, y: int) -> None:
    """Fill the four columns that name a board and a corner."""
    for column, value in enumerate((a + 1, b + 1, x, y)):
        ramp(out[column, low:high], value, 0)


@Kernel
def list_sides(
    boards: Boards, position: Position, out: OutColumns, start: int, stop: int
) -> Position:
    """List each board's `n` and `m`, one row of the grid at a time."""
    board = position[0]
    while start < stop:
        a, b = sides(boards, board)
        high = min(start + boards.count_m - board % boards.count_m, stop)
        ramp(out[0, start:high], a + 1, 0)
        ramp(out[1, start:high], b + 1, boards.step_m)
        board, start = board + high - start, high
    return board, 0


@Kernel
def count_outcomes(cushions: int, out: OutColumns, start: int, stop: int) -> None:
    """From `n` and `m` in the first two columns, fill the next five, with no loop over cells.

    A red is hit early on each fresh step before the scoring leg, and scores on each within it.
    All other reds are missed, and those shots all end alike.
    """
    for row in range(start, stop):
        a, b = out[0, row] - 1, out[1, row] - 1
        begin, end, i, j = scoring_leg(a, b, cushions)
        shots = 4 * (a - 1) * (b - 1)
        early, hit = 4 * fresh_before(begin, a, b), 4 * fresh_before(end, a, b)
        cornered = shots - hit if (i + 1) * a == (j + 1) * b else 0
        out[2, row], out[3, row], out[4, row] = shots, hit - early, early
        out[5, row], out[6, row] = cornered, shots - hit - cornered


@Kernel
def find_corners(out: OutColumns, start: int, stop: int) -> None:
    """Fill the last two columns of `boards`. Only they need a gcd, so planning leaves them out."""
    for row in range(start, stop):
        a, b = out[0, row] - 1, out[1, row] - 1
        out[7, row], out[8, row] = corner(a, b, math.gcd(a, b))


@Kernel
def list_shots(
    boards: Boards, position: Position, out: OutColumns, start: int, stop: int
) -> Position:
    """List every shot, unplayed, one row of reds at a time."""
    board, skip = position
    while start < stop:
        a, b = sides(boards, board)
        index, cell = divmod(skip, (a - 1) * (b - 1))
        x, y = divmod(cell, b - 1)
        high = min(start + b - 1 - y, stop)
        white_x, white_y = white(index, a, b)
        put_white(out, start, high, a, b, white_x, white_y)
        ramp(out[4, start:high], x + 1, 0)
        ramp(out[5, start:high], y + 1, 1)
        start, skip = high, skip + high - start
        if skip == 4 * (a - 1) * (b - 1):
            board, skip = board + 1, 0
    return board, skip
