"""Test every red of a board, one by one.

This is the check on the counting formulas and on the listing of the scoring leg, so it uses
nothing from `unfolding` or `boards`.
"""

import numpy as np
from numpy.typing import NDArray

from carambola_kernels.arrays import Column, OutColumns
from carambola_kernels.constants import CARAMBOLA, CORNER, CUSHION_LIMIT, EARLY_HIT
from carambola_kernels.jit import Kernel, helper

_NEVER = 255

_Legs = NDArray[np.uint8]


@helper
def _mark_legs(a: int, b: int, x: int, y: int, cushions: int, falling: _Legs, rising: _Legs) -> int:
    """Roll the white from (x, y), wall to wall, and return how a shot that meets no red ends.

    A leg covers a whole diagonal. `falling[y - x + a]` and `rising[x + y]` get its number.
    """
    falling[:] = _NEVER
    rising[:] = _NEVER
    dx, dy = 1, 1
    for leg in range(cushions + 1):
        dx = 1 if x == 0 else -1 if x == a else dx
        dy = 1 if y == 0 else -1 if y == b else dy
        if dx == dy:
            falling[y - x + a] = leg
        else:
            rising[x + y] = leg
        length = min(a - x if dx > 0 else x, b - y if dy > 0 else y)
        x, y = x + length * dx, y + length * dy
        if (x == 0 or x == a) and (y == 0 or y == b):
            return CORNER
    return CUSHION_LIMIT


@Kernel
def tally_reds(
    n: Column, m: Column, cushions: int, band: int, bands: int, counts: OutColumns
) -> None:
    """Add to `counts[outcome, board]` the shots whose red is on one of every `bands` rows.

    A red is hit on the earlier of the legs along its two diagonals. Along a row those are two
    contiguous runs of bytes, so the test vectorises, for any number of cushions.
    """
    wanted = np.uint8(cushions)
    for board in range(len(n)):
        a, b = n[board] - 1, m[board] - 1
        falling, rising = np.empty(a + b + 1, np.uint8), np.empty(a + b + 1, np.uint8)
        for white_x, white_y in ((0, 0), (0, b), (a, 0), (a, b)):
            miss = _mark_legs(a, b, white_x, white_y, cushions, falling, rising)
            for x in range(1 + band, a, bands):
                down, up = falling[a - x + 1 :], rising[x + 1 :]
                early, scoring = np.int32(0), np.int32(0)
                for y in range(b - 1):
                    leg = min(down[y], up[y])
                    # Numba would widen the sums to 64 bits, and so halve the lanes.
                    early = np.int32(early + (leg < wanted))
                    scoring = np.int32(scoring + (leg == wanted))
                counts[EARLY_HIT, board] += early
                counts[CARAMBOLA, board] += scoring
                counts[miss, board] += b - 1 - early - scoring
