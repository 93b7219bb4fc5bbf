"""Per-shot kernels: how each shot ends.

All check each shot as they go, because a separate pass would read the columns twice. An illegal
shot gets the outcome `ILLEGAL`.

A kernel gets the `most` cushions that any shot wants, and the count of `each` shot. If
all want the same, `each` is empty, which saves reading a column.
"""

import numpy as np

from carambola_kernels.arrays import Column, Endings, Shots
from carambola_kernels.constants import (
    CARAMBOLA,
    CORNER,
    CUSHION_LIMIT,
    EARLY_HIT,
    ILLEGAL,
    MAX_SHOT_CUSHIONS,
)
from carambola_kernels.few_cushions import MAX_FEW_CUSHIONS, loop_for
from carambola_kernels.halves import HalvedShots, halved, narrowed_shot
from carambola_kernels.jit import Kernel, helper
from carambola_kernels.laps import MAX_CUSHIONS_BY_LAPS, play_by_laps
from carambola_kernels.unfolding import corner, euclid, first_visit, fold, leg_start, mirror

_ALL_ALIKE = np.empty(0, np.int64)


def empty_endings(rows: int) -> Endings:
    cushions, steps, end_x, end_y = np.empty((4, rows), np.int64)
    return np.empty(rows, np.int8), cushions, steps, end_x, end_y


def play(shots: Shots, cushions: int | Column, endings: Endings) -> None:
    """Fill `endings` by the fastest kernel, given one count of cushions or one for each shot."""
    if isinstance(cushions, np.ndarray):
        each = cushions
        fewest, most = int(each.min(initial=MAX_SHOT_CUSHIONS)), int(each.max(initial=0))
    else:
        fewest, most, each = cushions, cushions, _ALL_ALIKE

    if fewest < 0 or most > MAX_CUSHIONS_BY_LAPS:
        play_by_congruences(halved(shots), most, each, endings)  # Only this checks the counts.
    elif most > MAX_FEW_CUSHIONS:
        play_by_laps(halved(shots), most, each, endings)
    else:
        [counts], numbers = halved([each]), halved(endings[1:])
        loop_for(most, fewest == most)(halved(shots), counts, endings[0], numbers)


def play_any_cushions(shots: Shots, cushions: int, endings: Endings) -> None:
    """`play`, always by the general method, to check the others against."""
    play_by_congruences(halved(shots), cushions, _ALL_ALIKE, endings)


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
def play_by_congruences(shots: HalvedShots, most: int, each: Column, endings: Endings) -> None:
    """Solve each shot's congruences, at a cost that does not depend on its cushions."""
    outcome, met, steps, end_x, end_y = endings
    for i in range(len(outcome)):
        legal, a, b, white_x, white_y, x, y = narrowed_shot(shots, i)
        wanted = each[i] if len(each) else most
        if not (legal and 0 <= wanted <= MAX_SHOT_CUSHIONS):
            outcome[i] = ILLEGAL
            continue
        outcome[i], met[i], t = decide(wide(a), wide(b), wide(x), wide(y), wanted)
        steps[i] = t
        end_x[i] = mirror(fold(t, wide(a)), wide(white_x))
        end_y[i] = mirror(fold(t, wide(b)), wide(white_y))


@helper
def wide(value: np.int32) -> int:
    return int(np.int64(value))
