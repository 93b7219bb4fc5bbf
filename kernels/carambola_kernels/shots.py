"""Per-shot kernels: how each shot ends.

All check each shot as they go, because a separate pass would read the columns twice. An illegal
shot gets the outcome `ILLEGAL` and is played as a harmless stand-in, so nothing can overflow.
"""

import numpy as np

from carambola_kernels.arrays import Endings, Shots
from carambola_kernels.constants import (
    CARAMBOLA,
    CORNER,
    CUSHION_LIMIT,
    EARLY_HIT,
    ILLEGAL,
)
from carambola_kernels.jit import Kernel, helper
from carambola_kernels.passes import MOST_CUSHIONS, play_by_passes
from carambola_kernels.unfolding import (
    checked_axis,
    corner,
    euclid,
    first_visit,
    fold,
    leg_start,
    mirror,
)


def empty_endings(rows: int) -> Endings:
    cushions, steps, end_x, end_y = np.empty((4, rows), np.int64)
    return np.empty(rows, np.int8), cushions, steps, end_x, end_y


def play(shots: Shots, cushions: int, endings: Endings) -> None:
    """Fill `endings` with the fastest kernel for this number of cushions."""
    if cushions == 3:
        play_three_cushions(shots, endings)
    elif cushions <= MOST_CUSHIONS:
        play_by_passes(shots, cushions, endings)
    else:
        play_any_cushions(shots, cushions, endings)


@helper
def _near_fold(t: int, side: int) -> int:
    """`fold` without a division, for `t <= 4 * side`. Later it is negative, so matches no cell."""
    return side - abs(abs(t - 2 * side) - side)


@Kernel
def play_three_cushions(shots: Shots, endings: Endings) -> None:
    """Decide the first four legs with compares and selects only, so that the loop vectorises.

    Four legs cross the short side at most four times and the long side at most twice. So along
    the long side the ball is level with the red at only two steps, going `out` and coming `back`,
    and hits it at the first of those when it is level across the short side too.
    """
    n, m, whites_x, whites_y, reds_x, reds_y = shots
    outcome, cushions_met, steps, end_x, end_y = endings
    for i in range(len(outcome)):
        legal_x, a, white_x, red_x = checked_axis(n[i], whites_x[i], reds_x[i])
        legal_y, b, white_y, red_y = checked_axis(m[i], whites_y[i], reds_y[i])
        x, y = mirror(red_x, white_x), mirror(red_y, white_y)
        short, long = (a, b) if a < b else (b, a)
        across, out = (x, y) if a < b else (y, x)
        back = 2 * long - out

        early_corner = (long == short) | (long == 2 * short) | (long == 3 * short)
        cornered = early_corner | (long == 4 * short) | (2 * long == 3 * short)
        fourth_wall = min(max(3 * short, long), min(4 * short, 2 * long))
        end = long if early_corner else fourth_wall

        hit_out = _near_fold(out, short) == across
        hit_back = (_near_fold(back, short) == across) & (back < end)
        hit = hit_out | hit_back
        t = out if hit_out else back if hit_back else end
        passed = int(t > short) + (t > 2 * short) + (t > 3 * short) + (t > long)

        on_red = CARAMBOLA if passed == 3 else EARLY_HIT
        on_wall = CORNER if cornered else CUSHION_LIMIT
        outcome[i] = (on_red if hit else on_wall) if legal_x & legal_y else ILLEGAL
        cushions_met[i] = passed if hit | cornered else 4
        steps[i] = t
        end_x[i] = mirror(_near_fold(t, a), white_x)
        end_y[i] = mirror(_near_fold(t, b), white_y)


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
        legal_x, a, white_x, red_x = checked_axis(n[i], whites_x[i], reds_x[i])
        legal_y, b, white_y, red_y = checked_axis(m[i], whites_y[i], reds_y[i])
        code, met, t = decide(a, b, mirror(red_x, white_x), mirror(red_y, white_y), cushions)
        outcome[i] = code if legal_x & legal_y else ILLEGAL
        cushions_met[i] = met
        steps[i] = t
        end_x[i] = mirror(fold(t, a), white_x)
        end_y[i] = mirror(fold(t, b), white_y)
