"""Unfolding in NumPy, for three cushions. It checks no input, and may overflow."""

import numpy as np

from carambola_kernels.constants import CARAMBOLA, CORNER, CUSHION_LIMIT, EARLY_HIT

CHUNK_ROWS = 2**15
"""Temporaries stay in the cache, and each call is long enough to be worth releasing the GIL."""


def _fold(t, side):
    """Right for `t <= 4 * side`, and negative after that."""
    return side - abs(abs(t - 2 * side) - side)


def _cushion(number, short, long):
    """The step of the third or the fourth cushion."""
    return np.minimum(np.maximum((number - 1) * short, long), np.minimum(number * short, 2 * long))


def play(n, m, white_x, white_y, red_x, red_y, outcome, cushions, steps, end_x, end_y):
    a, b, x, y = n - 1, m - 1, abs(red_x - white_x), abs(red_y - white_y)
    short, long, out = np.minimum(a, b), np.maximum(a, b), np.maximum(x * (a >= b), y * (a < b))
    across, back = x + y - out, 2 * long - out
    early_corner = (long == short) | (long == 2 * short) | (long == 3 * short)
    cornered = early_corner | (long == 4 * short) | (2 * long == 3 * short)
    end = np.where(early_corner, long, _cushion(4, short, long))

    t = np.where(_fold(back, short) == across, np.minimum(back, end), end)
    steps[:] = t = np.where(_fold(out, short) == across, out, t)
    hit = t < end
    met = (t > short).view(np.int8) + (t > 2 * short) + (t > 3 * short) + (t > long)
    on_red, on_wall = np.where(met == 3, CARAMBOLA, EARLY_HIT), CUSHION_LIMIT
    outcome[:] = np.where(hit, on_red, np.where(cornered, CORNER, on_wall))
    cushions[:] = np.where(hit | cornered, met, 4)
    np.abs(_fold(t, a) - white_x, out=end_x)
    np.abs(_fold(t, b) - white_y, out=end_y)


def summarize(boards, sides, out):
    """Fill the nine columns of `boards`, for boards numbered in order of `n`, then `m`."""
    a, b = (index + 2 for index in np.divmod(boards, sides))
    short, long, gcd = np.minimum(a, b), np.maximum(a, b), np.gcd(a, b)
    lcm = a // gcd * b
    begin, end = (np.minimum(_cushion(number, short, long), lcm) for number in (3, 4))
    early, hit = (4 * (t + -t // short + np.minimum(long - t, 0) // short) for t in (begin, end))
    shots = 4 * (a - 1) * (b - 1)
    cornered = (shots - hit) * (end == lcm)
    counts = shots, hit - early, early, cornered, shots - hit - cornered
    np.stack([a + 1, b + 1, *counts, (a + b) // gcd - 2, lcm], out=out)


def move(width, height, x, y, vx, vy, dt, new_x, new_y, new_vx, new_vy):
    for side, start, v, position, velocity in (
        (width, x, vx, new_x, new_vx),
        (height, y, vy, new_y, new_vy),
    ):
        reach = start + v * dt
        past_far_wall = reach % (2 * side) - side
        np.subtract(side, abs(past_far_wall), out=position)
        at_wall = ((position == 0) & (reach > 0)) | ((past_far_wall == 0) & (reach < 0))
        np.multiply(v, 1 - 2 * ((past_far_wall > 0) | at_wall).view(np.int8), out=velocity)
