"""The cell-by-cell program, without the judge's grid of characters, plain and compiled."""

from numba import njit
from numba.extending import register_jitable

from carambola_kernels.constants import CARAMBOLA, CORNER, CUSHION_LIMIT, EARLY_HIT


@register_jitable
def step_one(n, m, x, y, red_x, red_y):
    dx, dy = -1 if x else 1, -1 if y else 1
    cushions = steps = 0
    while True:
        x, y, steps = x + dx, y + dy, steps + 1
        if x == red_x and y == red_y:
            return CARAMBOLA if cushions == 3 else EARLY_HIT, cushions, steps, x, y
        wall_x, wall_y = x == 0 or x == n - 1, y == 0 or y == m - 1
        if wall_x or wall_y:
            if wall_x and wall_y:
                return CORNER, cushions, steps, x, y
            cushions += 1
            if cushions > 3:
                return CUSHION_LIMIT, cushions, steps, x, y
            dx, dy = -dx if wall_x else dx, -dy if wall_y else dy


@njit(nogil=True)
def step_shots(n, m, x, y, red_x, red_y, outcome, cushions, steps, end_x, end_y):
    for i in range(len(n)):
        ending = step_one(n[i], m[i], x[i], y[i], red_x[i], red_y[i])
        outcome[i], cushions[i], steps[i], end_x[i], end_y[i] = ending


@njit(nogil=True)
def step_every_red(n, m, counts):
    for x in (0, n - 1):
        for y in (0, m - 1):
            for red_x in range(1, n - 1):
                for red_y in range(1, m - 1):
                    counts[step_one(n, m, x, y, red_x, red_y)[0]] += 1
