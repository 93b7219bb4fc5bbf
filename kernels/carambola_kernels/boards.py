"""The rows of `boards`: counts from the laws, and the path to the corner from a gcd."""

import numpy as np

from carambola_kernels.arrays import OutColumns, OutFloats
from carambola_kernels.columns import BOARD
from carambola_kernels.jit import Kernel
from carambola_kernels.laws import Laws, outcomes
from carambola_kernels.strips import Position, Strips, board_at, stretch_from, wrapped

_BLOCK = 256


def list_boards(
    strips: Strips, laws: Laws, position: Position, out: OutColumns, start: int, stop: int
) -> Position:
    """As two kernels, which compile sooner than one with a large helper."""
    position = list_counts(strips, laws, position, out, start, stop)
    gcds, rests = np.empty((2, _BLOCK), np.float32)
    put_corners(out, start, stop, gcds, rests)
    return position


@Kernel
def list_counts(
    strips: Strips, laws: Laws, position: Position, out: OutColumns, start: int, stop: int
) -> Position:
    strip, low, _ = position
    row = start
    while row < stop:
        a, _ = board_at(strips, strip, low)
        family, high = stretch_from(strips, laws, strip, low)
        high = min(high, low + stop - row)
        # Each count is `base + slope * b`.
        base, slope = outcomes(laws, family, a, 0, 1), outcomes(laws, family, a, 1, 0)
        for index in range(low, high):
            b = strips.m[index] - 1
            out[BOARD.n, row], out[BOARD.m, row] = a + 1, b + 1
            for count in range(len(base)):
                out[BOARD.shots + count, row] = base[count] + slope[count] * b
            row += 1
        strip, low = wrapped(strips, strip, high)
    return strip, low, 0


@Kernel
def put_corners(out: OutColumns, start: int, stop: int, gcds: OutFloats, rests: OutFloats) -> None:
    """Fill the last two columns from the first two, by Euclid's algorithm on many rows at once.

    Floats divide in vectors, and integers do not. Any whole quotient keeps the gcd, and no product
    reaches 2^24, so every remainder is exact.
    """
    for first in range(start, stop, _BLOCK):
        rows = slice(first, min(first + _BLOCK, stop))
        n, m = out[BOARD.n, rows], out[BOARD.m, rows]
        for i in range(len(n)):
            gcds[i], rests[i] = np.int32(n[i] - 1), np.int32(m[i] - 1)
        unfinished = True
        while unfinished:
            unfinished = False
            for i in range(len(n)):
                x, y = gcds[i], rests[i]
                quotient = np.rint(x / max(y, np.float32(1)))
                gcds[i], rests[i] = (y, abs(x - quotient * y)) if y else (x, y)
                unfinished |= rests[i] != 0

        cushions, steps = out[BOARD.cushions_to_corner, rows], out[BOARD.steps_to_corner, rows]
        for i in range(len(n)):  # As in `unfolding.corner`.
            a, b, gcd = n[i] - 1, m[i] - 1, float(gcds[i])
            cushions[i], steps[i] = int((a + b) / gcd) - 2, int(a / gcd) * b
