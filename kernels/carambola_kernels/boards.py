"""Per-board kernels: the rows of each table, for a run of boards.

A table is one long sequence of rows, and a position in it is `(board, skip)`: the board's number
and how many of that board's rows to leave out. Each `list_` kernel fills `out[:, start:stop]`
from a position and returns the next one, so any table can be cut anywhere, even inside a board.
"""

import math
from typing import NamedTuple

from carambola_kernels.arrays import OutColumn, OutColumns
from carambola_kernels.jit import Kernel, helper
from carambola_kernels.unfolding import (
    corner,
    fold,
    fresh_before,
    mirror,
    next_sum,
    scoring_leg,
)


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
def _sides(boards: Boards, board: int) -> tuple[int, int]:
    """`a` and `b` of the board with this number."""
    i, j = divmod(board, boards.count_m)
    if i >= boards.count_n:
        raise IndexError("the table has fewer rows than were asked for")
    return boards.first_n + i * boards.step_n - 1, boards.first_m + j * boards.step_m - 1


@helper
def _white(index: int, a: int, b: int) -> tuple[int, int]:
    """Corner 0 to 3, in the tables' order."""
    return index // 2 * a, index % 2 * b


@helper
def _scoring_reds(a: int, b: int, cushions: int) -> tuple[int, int, int]:
    """How many reds score from one corner, and the steps that bound the leg they are on."""
    begin, end = scoring_leg(a, b, cushions, corner(a, b, math.gcd(a, b))[0])
    return fresh_before(end, a, b) - fresh_before(begin, a, b), begin, end


@helper
def _ramp(out: OutColumn, first: int, slope: int) -> None:
    for i in range(len(out)):
        out[i] = first
        first += slope


@helper
def _put_white(out: OutColumns, low: int, high: int, a: int, b: int, x: int, y: int) -> None:
    """Fill the four columns that name a board and a corner."""
    for column, value in enumerate((a + 1, b + 1, x, y)):
        _ramp(out[column, low:high], value, 0)


@Kernel
def list_boards(
    boards: Boards, position: Position, out: OutColumns, start: int, stop: int
) -> Position:
    """Count each board's outcomes, with no loop over cells.

    A red is hit early on each fresh step before the scoring leg, and scores on each within it.
    All other reds are missed, and those shots all end alike.
    """
    board = position[0]
    for row in range(start, stop):
        a, b = _sides(boards, board)
        cushions_to_corner, steps_to_corner = corner(a, b, math.gcd(a, b))
        begin, end = scoring_leg(a, b, boards.cushions, cushions_to_corner)
        shots = 4 * (a - 1) * (b - 1)
        early, hit = 4 * fresh_before(begin, a, b), 4 * fresh_before(end, a, b)
        cornered = shots - hit if end == steps_to_corner else 0
        counts = (shots, hit - early, early, cornered, shots - hit - cornered)
        for column, value in enumerate((a + 1, b + 1, *counts)):
            out[column, row] = value
        out[7, row] = cushions_to_corner
        out[8, row] = steps_to_corner
        board += 1
    return board, 0


@Kernel
def list_carambolas(
    boards: Boards, position: Position, out: OutColumns, start: int, stop: int
) -> Position:
    """List the fresh steps of each board's scoring leg, once for each corner.

    They come in a few runs, between the leg's crossings with earlier ones. Within a run every
    column is a constant or a ramp. `top` is where the board's first row falls, perhaps before
    `start`, and each run is clipped to the rows asked for.
    """
    board, skip = position
    top = start - skip
    while top < stop:
        a, b = _sides(boards, board)
        reds, begin, end = _scoring_reds(a, b, boards.cushions)
        t, done = begin + 1, 0
        while t < end:
            run = next_sum(t, a, b) - t
            x, y = fold(t, a), fold(t, b)
            dx, dy = x - fold(t - 1, a), y - fold(t - 1, b)
            for index in range(4):
                first = top + index * reds + done
                low, high = max(first, start), min(first + run, stop)
                if low < high:
                    white_x, white_y = _white(index, a, b)
                    cut = low - first
                    red_x, red_y = mirror(x + cut * dx, white_x), mirror(y + cut * dy, white_y)
                    _put_white(out, low, high, a, b, white_x, white_y)
                    _ramp(out[4, low:high], red_x, -dx if white_x else dx)
                    _ramp(out[5, low:high], red_y, -dy if white_y else dy)
                    _ramp(out[6, low:high], t + cut, 1)
            t, done = t + run + 1, done + run
        if top + 4 * reds > stop:
            break
        board, top = board + 1, top + 4 * reds
    return board, stop - top


@Kernel
def list_shots(
    boards: Boards, position: Position, out: OutColumns, start: int, stop: int
) -> Position:
    """List every shot, unplayed, one row of reds at a time."""
    board, skip = position
    while start < stop:
        a, b = _sides(boards, board)
        index, cell = divmod(skip, (a - 1) * (b - 1))
        x, y = divmod(cell, b - 1)
        high = min(start + b - 1 - y, stop)
        white_x, white_y = _white(index, a, b)
        _put_white(out, start, high, a, b, white_x, white_y)
        _ramp(out[4, start:high], x + 1, 0)
        _ramp(out[5, start:high], y + 1, 1)
        start, skip = high, skip + high - start
        if skip == 4 * (a - 1) * (b - 1):
            board, skip = board + 1, 0
    return board, skip


@Kernel
def count_shell(size: int, cushions: int) -> int:
    """The carambolas on the boards whose longer side is `size`. Transposing keeps a count."""
    b = size - 1
    total = 4 * _scoring_reds(b, b, cushions)[0]
    for a in range(2, b):
        total += 8 * _scoring_reds(a, b, cushions)[0]
    return total
