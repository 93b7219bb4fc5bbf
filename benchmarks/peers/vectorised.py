"""Unfolding in NumPy, for three cushions. It checks no input, and may overflow."""

from itertools import product

import numpy as np

import carambola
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


def _function(text):
    return eval(f"lambda n, m: ({text})".replace(" and ", ") & ("))


def lines_of(red):
    """For each law and corner, the boards whose run is in line with the red."""
    lines = []
    for law, bottom, far in product(carambola.find_laws().itertuples(), (0, 1), (0, 1)):
        x, y = f"n - 1 - {red[0]}" if bottom else red[0], f"m - 1 - {red[1]}" if far else red[1]
        along_x, along_y = f"{law.dx} * ({x} - ({law.red_x}))", f"{law.dy} * ({y} - ({law.red_y}))"
        texts = law.boards, f"{along_x} - {along_y}", along_x, law.length, law.steps
        lines.append((bottom, far, *map(_function, texts)))
    return lines


def on_line(line, red, sides, size):
    """Solve for `m` on each of the `sides`, or else for `n`. The rows come in no order."""
    bottom, far, holds, off_line, along, length, steps = line
    constant = off_line(0, 0)
    per_n, per_m = off_line(1, 0) - constant, off_line(0, 1) - constant
    per_side, per_other = (per_n, per_m) if per_m else (per_m, per_n)
    scaled = -constant - per_side * sides
    other = scaled // (per_other or 1)
    n, m = (sides, other) if per_m else (other, sides)
    kept = (other * per_other == scaled) & (other <= size) & holds(n, m)
    n, m = n[kept], m[kept]
    i = np.broadcast_to(along(n, m), n.shape)
    kept = (i >= 0) & (i < length(n, m))
    n, m, i = n[kept], m[kept], i[kept]
    return np.stack(
        np.broadcast_arrays(n, m, bottom * (n - 1), far * (m - 1), *red, steps(n, m) + i)
    )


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
