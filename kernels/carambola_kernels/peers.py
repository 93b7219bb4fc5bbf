"""Other ways to play shots, written as a skilled user would, for benchmarks to stand beside ours.

None checks its input, and none shares any arithmetic with our kernels.
"""

import numpy as np

from carambola_kernels.arrays import Column, Endings, Shots
from carambola_kernels.constants import CARAMBOLA, CORNER, CUSHION_LIMIT, EARLY_HIT
from carambola_kernels.jit import Kernel, helper

NUMPY_CHUNK_ROWS = 2**15
"""Temporaries stay in the cache, and each call is long enough to be worth releasing the GIL."""


@Kernel
def read_and_write(shots: Shots, cushions: int, endings: Endings) -> None:
    """The least that a whole answer costs: read six columns and write five."""
    n, m, white_x, white_y, red_x, red_y = shots
    outcome, met, steps, end_x, end_y = endings
    for i in range(len(n)):
        outcome[i], met[i], steps[i] = n[i] & 3, m[i], white_x[i] + white_y[i]
        end_x[i], end_y[i] = red_x[i], red_y[i]


@helper
def step_one(
    n: int, m: int, x: int, y: int, red_x: int, red_y: int, cushions: int
) -> tuple[int, int, int, int, int]:
    """The cell-by-cell program, without the judge's grid of characters."""
    dx, dy = -1 if x else 1, -1 if y else 1
    met = steps = 0
    while True:
        x, y, steps = x + dx, y + dy, steps + 1
        if x == red_x and y == red_y:
            return CARAMBOLA if met == cushions else EARLY_HIT, met, steps, x, y
        wall_x, wall_y = x == 0 or x == n - 1, y == 0 or y == m - 1
        if wall_x or wall_y:
            if wall_x and wall_y:
                return CORNER, met, steps, x, y
            met += 1
            if met > cushions:
                return CUSHION_LIMIT, met, steps, x, y
            dx, dy = -dx if wall_x else dx, -dy if wall_y else dy


@Kernel
def step_shots(shots: Shots, cushions: int, endings: Endings) -> None:
    n, m, white_x, white_y, red_x, red_y = shots
    outcome, met, steps, end_x, end_y = endings
    for i in range(len(n)):
        ending = step_one(n[i], m[i], white_x[i], white_y[i], red_x[i], red_y[i], cushions)
        outcome[i], met[i], steps[i], end_x[i], end_y[i] = ending


def unfold_in_numpy(shots: Shots, cushions: int, endings: Endings) -> None:
    n, m, white_x, white_y, red_x, red_y = shots
    outcome, met, steps, end_x, end_y = endings
    a, b, x, y = n - 1, m - 1, abs(red_x - white_x), abs(red_y - white_y)
    short, long, out = np.minimum(a, b), np.maximum(a, b), np.maximum(x * (a >= b), y * (a < b))
    across = x + y - out
    if cushions == 3:  # Four legs need no division.
        fold = _near_fold
        early_corner = (long == short) | (long == 2 * short) | (long == 3 * short)
        cornered = early_corner | (long == 4 * short) | (2 * long == 3 * short)
        end = np.where(early_corner, long, early_cushion(4, short, long))
    else:
        fold = _fold
        share, rest = np.divmod((cushions + 1) * b, a + b)
        limit = np.minimum(a * (share + (rest > 0)), b * (cushions + 1 - share))
        end = np.minimum(limit, np.lcm(a, b))
        cornered = (end % a == 0) & (end % b == 0)

    t = end
    for crossing in range(cushions // 2 + 1):
        level = (crossing + 1) * long - out if crossing % 2 else crossing * long + out
        t = np.where(fold(level, short) == across, np.minimum(level, t), t)
    if cushions == 3:
        passed = (t > short).view(np.int8) + (t > 2 * short) + (t > 3 * short) + (t > long)
    else:
        passed = (t - 1) // a + (t - 1) // b
    hit, on_red = t < end, np.where(passed == cushions, CARAMBOLA, EARLY_HIT)
    outcome[:] = np.where(hit, on_red, np.where(cornered, CORNER, CUSHION_LIMIT))
    met[:], steps[:] = np.where(hit | cornered, passed, cushions + 1), t
    np.abs(fold(t, a) - white_x, out=end_x)
    np.abs(fold(t, b) - white_y, out=end_y)


def early_cushion(number: int, short: Column, long: Column) -> Column:
    """The step of the third or the fourth cushion."""
    return np.minimum(np.maximum((number - 1) * short, long), np.minimum(number * short, 2 * long))


def _fold(t: Column, side: Column) -> Column:
    return side - abs(t % (2 * side) - side)


def _near_fold(t: Column, side: Column) -> Column:
    """Right for `t <= 4 * side`, and negative after that."""
    return side - abs(abs(t - 2 * side) - side)
