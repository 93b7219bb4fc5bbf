"""Test every red of a board, one by one.

This is the check on the counting formulas and on the listing of the scoring leg, so it uses
nothing from `unfolding` or `boards`.
"""

import numpy as np
from numpy.typing import NDArray

from carambola_kernels.arrays import Column, OutColumns
from carambola_kernels.constants import CARAMBOLA, CORNER, CUSHION_LIMIT, EARLY_HIT
from carambola_kernels.jit import Kernel, helper

_Marks = NDArray[np.uint8]
"""A byte for each diagonal, in which corner `c` has two bits. Bit `c` says that its white covers
the diagonal before the scoring leg, and bit `4 + c` that it does so before or on that leg."""

_BEFORE, _BY_THEN = 0x01, 0x10  # The two bits of corner 0.


@helper
def _mark_legs(a: int, b: int, corner: int, cushions: int, falling: _Marks, rising: _Marks) -> int:
    """Roll one white from wall to wall, and return how a shot that meets no red ends."""
    x, y, dx, dy = a * (corner // 2), b * (corner % 2), 1, 1
    for leg in range(cushions + 1):
        dx = 1 if x == 0 else -1 if x == a else dx
        dy = 1 if y == 0 else -1 if y == b else dy
        bits = (_BEFORE | _BY_THEN if leg < cushions else _BY_THEN) << corner
        if dx == dy:
            falling[y - x + a] |= bits
        else:
            rising[x + y] |= bits
        to_wall_x = a - x if dx > 0 else x
        to_wall_y = b - y if dy > 0 else y
        length = min(to_wall_x, to_wall_y)
        x, y = x + length * dx, y + length * dy
        if (x == 0 or x == a) and (y == 0 or y == b):
            return CORNER
    return CUSHION_LIMIT


@helper
def _count_each_half(bits: np.uint8) -> tuple[np.uint8, np.uint8]:
    """The set bits of the low half, and of the high. The casts keep Numba's lanes 8 bits wide."""
    pairs = np.uint8(np.uint8(bits & 0x55) + np.uint8(np.uint8(bits >> 1) & 0x55))
    both = np.uint8(np.uint8(pairs & 0x33) + np.uint8(np.uint8(pairs >> 2) & 0x33))
    return np.uint8(both & 15), np.uint8(both >> 4)


@Kernel
def tally_reds(
    n: Column, m: Column, cushions: int, band: int, bands: int, counts: OutColumns
) -> None:
    """Add to `counts[outcome, board]` the shots whose red is on one of every `bands` rows.

    A leg covers a whole diagonal, so a red is hit if either of its two diagonals is marked. Along
    a row those are two contiguous runs of bytes, so the test vectorises, for any cushions.
    """
    for board in range(len(n)):
        a, b = n[board] - 1, m[board] - 1
        falling, rising = np.zeros(a + b + 1, np.uint8), np.zeros(a + b + 1, np.uint8)
        for corner in range(4):
            miss = _mark_legs(a, b, corner, cushions, falling, rising)
        for x in range(1 + band, a, bands):
            down, up = falling[a - x + 1 :], rising[x + 1 :]
            early, hit = np.int32(0), np.int32(0)
            for y in range(b - 1):
                before, by_then = _count_each_half(np.uint8(down[y] | up[y]))
                early, hit = np.int32(early + before), np.int32(hit + by_then)
            counts[EARLY_HIT, board] += early
            counts[CARAMBOLA, board] += hit - early
            counts[miss, board] += 4 * (b - 1) - hit
