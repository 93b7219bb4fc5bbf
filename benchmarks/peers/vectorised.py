"""Unfolding in NumPy, for three cushions. It checks no input, and may overflow."""

import numpy as np

from carambola_kernels.peers import early_cushion


def summarize(boards, sides, out):
    """Fill the nine columns of `boards`, for boards numbered in order of `n`, then `m`."""
    a, b = (index + 2 for index in np.divmod(boards, sides))
    short, long, gcd = np.minimum(a, b), np.maximum(a, b), np.gcd(a, b)
    lcm = a // gcd * b
    begin, end = (np.minimum(early_cushion(number, short, long), lcm) for number in (3, 4))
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
