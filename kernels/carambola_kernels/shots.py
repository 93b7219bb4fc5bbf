"""Per-shot kernels: how each shot ends.

All check each shot as they go, because a separate pass would read the columns twice. An illegal
shot gets the outcome `ILLEGAL` and is played as a harmless stand-in, so nothing can overflow.

A kernel gets the `most` cushions that any shot wants, and the count of `each` shot. If all want the
same, `each` is empty, which saves reading a column.
"""

import numpy as np

from carambola_kernels.arrays import Column, Endings, Shots
from carambola_kernels.constants import (
    CARAMBOLA,
    CORNER,
    CUSHION_LIMIT,
    EARLY_HIT,
    ILLEGAL,
    MAX_CUSHIONS,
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

_ALL_ALIKE = np.empty(0, np.int64)


def empty_endings(rows: int) -> Endings:
    cushions, steps, end_x, end_y = np.empty((4, rows), np.int64)
    return np.empty(rows, np.int8), cushions, steps, end_x, end_y


def play(shots: Shots, cushions: int | Column, endings: Endings) -> None:
    """Fill `endings` by the fastest kernel, given one count of cushions or one for each shot."""
    if isinstance(cushions, np.ndarray):
        fewest, most, each = cushions.min(initial=0), cushions.max(initial=0), cushions
    else:
        fewest, most, each = cushions, cushions, _ALL_ALIKE

    if fewest < 0 or most > MOST_CUSHIONS:
        play_by_congruences(shots, most, each, endings)  # Only this one checks the counts.
    elif most > 3:
        play_by_passes(shots, most, each, endings)
    else:
        play_three_cushions(shots, most, each, endings)


def play_any_cushions(shots: Shots, cushions: int, endings: Endings) -> None:
    """`play`, always by the general method, to check the others against."""
    play_by_congruences(shots, cushions, _ALL_ALIKE, endings)


@helper
def _near_fold(t: int, side: int) -> int:
    """`fold` without a division, for `t <= 4 * side`."""
    return side - abs(abs(t - 2 * side) - side)


@helper
def _decide_three(a: int, b: int, x: int, y: int, cushions: int) -> tuple[int, int, int]:
    """`decide`, for up to three cushions, with no division and no branch.

    Four legs cross the short side at most four times and the long side at most twice. So along
    the long side the ball is level with the red at only two steps, going `out` and coming `back`,
    and hits it at the first of those when it is level across the short side too.
    """
    short, long = (a, b) if a < b else (b, a)
    across, out = (x, y) if a < b else (y, x)
    back = 2 * long - out

    # With no red, the ball stops at the cushion too many, or sooner in a corner.
    # Of the walls up to that cushion, none, one or two are ends of the long side.
    with_no_end = cushions * short + short
    with_one_end = max(cushions * short, long)
    limit = min(with_no_end, with_one_end, 2 * long)
    corner_out = (long == short) | (long == 2 * short) | (long == 3 * short) | (long == 4 * short)
    corner_back = 2 * long == 3 * short
    stop = min(long, limit) if corner_out else limit
    cornered = (corner_out & (stop == long)) | (corner_back & (stop == 2 * long))

    hit_out = (_near_fold(out, short) == across) & (out < stop)
    hit_back = (_near_fold(back, short) == across) & (back < stop)
    hit = hit_out | hit_back
    t = out if hit_out else back if hit_back else stop
    walls_passed = int(t > short) + (t > 2 * short) + (t > 3 * short) + (t > long)

    on_red = CARAMBOLA if walls_passed == cushions else EARLY_HIT
    on_wall = CORNER if cornered else CUSHION_LIMIT
    met = walls_passed if hit | cornered else cushions + 1
    return on_red if hit else on_wall, met, t


@Kernel
def play_three_cushions(shots: Shots, most: int, each: Column, endings: Endings) -> None:
    """Nothing in the loop branches or divides, so it vectorises."""
    n, m, whites_x, whites_y, reds_x, reds_y = shots
    outcome, met, steps, end_x, end_y = endings
    for i in range(len(outcome)):
        legal_x, a, white_x, red_x = checked_axis(n[i], whites_x[i], reds_x[i])
        legal_y, b, white_y, red_y = checked_axis(m[i], whites_y[i], reds_y[i])
        wanted = each[i] if len(each) else most
        x, y = mirror(red_x, white_x), mirror(red_y, white_y)
        code, met[i], t = _decide_three(a, b, x, y, wanted)
        outcome[i] = code if legal_x & legal_y else ILLEGAL
        steps[i] = t
        end_x[i] = mirror(_near_fold(t, a), white_x)
        end_y[i] = mirror(_near_fold(t, b), white_y)


@helper
def decide(a: int, b: int, x: int, y: int, cushions: int) -> tuple[int, int, int]:
    """The outcome, cushions and steps of a shot from (0, 0) at a red on (x, y), in O(log b)."""
    gcd, inverse = euclid(a, b)
    cushions_to_corner, steps_to_corner = corner(a, b, gcd)
    if cushions_to_corner <= cushions:
        miss, met, stop = CORNER, cushions_to_corner, steps_to_corner
    else:
        miss, met, stop = CUSHION_LIMIT, cushions + 1, leg_start(cushions + 1, a, b)
    visit = first_visit(x, y, a, b, gcd, inverse)
    if visit > stop:
        return miss, met, stop
    met = visit // a + visit // b
    return CARAMBOLA if met == cushions else EARLY_HIT, met, visit


@Kernel
def play_by_congruences(shots: Shots, most: int, each: Column, endings: Endings) -> None:
    """Solve each shot's congruences, at a cost that does not depend on its cushions."""
    n, m, whites_x, whites_y, reds_x, reds_y = shots
    outcome, met, steps, end_x, end_y = endings
    for i in range(len(outcome)):
        legal_x, a, white_x, red_x = checked_axis(n[i], whites_x[i], reds_x[i])
        legal_y, b, white_y, red_y = checked_axis(m[i], whites_y[i], reds_y[i])
        wanted = each[i] if len(each) else most
        legal_count = 0 <= wanted <= MAX_CUSHIONS
        x, y = mirror(red_x, white_x), mirror(red_y, white_y)
        code, met[i], t = decide(a, b, x, y, wanted if legal_count else 0)
        outcome[i] = code if legal_x & legal_y & legal_count else ILLEGAL
        steps[i] = t
        end_x[i] = mirror(fold(t, a), white_x)
        end_y[i] = mirror(fold(t, b), white_y)
