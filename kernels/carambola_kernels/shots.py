"""Per-shot kernels: how each shot ends.

Both check each shot as they go, because a separate pass would read the columns twice. An illegal
shot gets the outcome `ILLEGAL` and is played as a harmless stand-in, so nothing can overflow.
"""

import numpy as np

from carambola_kernels.constants import (
    CARAMBOLA,
    CORNER,
    CUSHION_LIMIT,
    EARLY_HIT,
    ILLEGAL,
    MAX_SIDE,
)
from carambola_kernels.jit import Column, Kernel, OutCodes, OutColumn, helper
from carambola_kernels.unfolding import corner, euclid, first_visit, fold, leg_start, mirror

Shots = tuple[Column, Column, Column, Column, Column, Column]
"""n, m, white_x, white_y, red_x, red_y"""

Endings = tuple[OutCodes, OutColumn, OutColumn, OutColumn, OutColumn]
"""outcome, cushions, steps, end_x, end_y"""


def empty_endings(rows: int) -> Endings:
    cushions, steps, end_x, end_y = np.empty((4, rows), np.int64)
    return np.empty(rows, np.int8), cushions, steps, end_x, end_y


def play(shots: Shots, cushions: int, endings: Endings) -> None:
    """Fill `endings` with the fastest kernel for this number of cushions."""
    if cushions == 3:
        play_three_cushions(shots, endings)
    else:
        play_any_cushions(shots, cushions, endings)


@helper
def _checked_axis(cells: int, white: int, red: int) -> tuple[bool, int, int, int]:
    """Whether one axis is legal, then its side, white and red, or stand-ins for them."""
    side = min(max(cells, 1), MAX_SIDE + 1) - 1
    legal = (side < MAX_SIDE) & ((white == 0) | (white == side)) & (red > 0) & (red < side)
    return legal, side if legal else 2, white if legal else 0, red if legal else 1


@Kernel
def play_three_cushions(shots: Shots, endings: Endings) -> None:
    """Walk four legs with compares and selects only, so that the loop vectorises.

    Invariant: the ball reaches its next wall on each axis at steps `wall_x` and `wall_y`, and is
    on the red's row and column at steps `meet_x` and `meet_y` since the last. It hits the red on
    this leg if those two agree. A cushion mirrors the meeting in the wall. A stopped ball changes
    nothing, so the state after three rounds tells how the shot ended.
    """
    n, m, whites_x, whites_y, reds_x, reds_y = shots
    outcome, cushions_met, steps, end_x, end_y = endings
    for i in range(len(outcome)):
        legal_x, a, white_x, red_x = _checked_axis(n[i], whites_x[i], reds_x[i])
        legal_y, b, white_y, red_y = _checked_axis(m[i], whites_y[i], reds_y[i])
        wall_x, meet_x, goal_x = a, mirror(red_x, white_x), a - white_x
        wall_y, meet_y, goal_y = b, mirror(red_y, white_y), b - white_y
        met = 0
        for _ in range(3):
            bounce_x = (meet_x != meet_y) & (wall_x < wall_y)
            bounce_y = (meet_x != meet_y) & (wall_y < wall_x)
            meet_x = 2 * wall_x - meet_x if bounce_x else meet_x
            meet_y = 2 * wall_y - meet_y if bounce_y else meet_y
            wall_x += a if bounce_x else 0
            wall_y += b if bounce_y else 0
            goal_x = a - goal_x if bounce_x else goal_x
            goal_y = b - goal_y if bounce_y else goal_y
            met += bounce_x | bounce_y

        hit, cornered, wall = meet_x == meet_y, wall_x == wall_y, min(wall_x, wall_y)
        on_red = CARAMBOLA if met == 3 else EARLY_HIT
        on_wall = CORNER if cornered else CUSHION_LIMIT
        outcome[i] = (on_red if hit else on_wall) if legal_x & legal_y else ILLEGAL
        cushions_met[i] = met if hit | cornered else 4
        steps[i] = meet_x if hit else wall
        end_x[i] = red_x if hit else mirror(wall_x - wall, goal_x)
        end_y[i] = red_y if hit else mirror(wall_y - wall, goal_y)


@helper
def decide(a: int, b: int, x: int, y: int, cushions: int) -> tuple[int, int, int]:
    """The outcome, cushions and steps of a shot from (0, 0) at a red on (x, y), in O(log b)."""
    gcd, inverse = euclid(a, b)
    cushions_to_corner, steps_to_corner = corner(a, b, gcd)
    if cushions_to_corner <= cushions:
        miss = CORNER, cushions_to_corner, steps_to_corner
    else:
        miss = CUSHION_LIMIT, cushions + 1, leg_start(cushions + 1, a, b)
    visit = first_visit(x, y, a, b, gcd, inverse)
    if visit > miss[2]:
        return miss
    met = visit // a + visit // b
    return CARAMBOLA if met == cushions else EARLY_HIT, met, visit


@Kernel
def play_any_cushions(shots: Shots, cushions: int, endings: Endings) -> None:
    """Solve each shot's congruences, at a cost that does not depend on `cushions`."""
    n, m, whites_x, whites_y, reds_x, reds_y = shots
    outcome, cushions_met, steps, end_x, end_y = endings
    for i in range(len(outcome)):
        legal_x, a, white_x, red_x = _checked_axis(n[i], whites_x[i], reds_x[i])
        legal_y, b, white_y, red_y = _checked_axis(m[i], whites_y[i], reds_y[i])
        code, met, t = decide(a, b, mirror(red_x, white_x), mirror(red_y, white_y), cushions)
        outcome[i] = code if legal_x & legal_y else ILLEGAL
        cushions_met[i] = met
        steps[i] = t
        end_x[i] = mirror(fold(t, a), white_x)
        end_y[i] = mirror(fold(t, b), white_y)
