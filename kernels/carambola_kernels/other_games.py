"""Find a stored result that the cushions wanted cannot give. A negative cell tells nothing."""

import numpy as np

from carambola_kernels.arrays import AnyColumn, Codes, Column, OutColumn, Shots
from carambola_kernels.constants import (
    CARAMBOLA,
    CORNER,
    CUSHION_LIMIT,
    EARLY_HIT,
    MAX_SHOT_CUSHIONS,
    MAX_SWEEP_SIDE,
)
from carambola_kernels.few_cushions import narrowed_shot
from carambola_kernels.jit import Kernel
from carambola_kernels.laws import Laws, family_of, outcomes
from carambola_kernels.shots import decide, wide

BoardCounts = tuple[Column, Column, Column, Column, Column, Column, Column]
"""n, m, shots, and the count of each outcome"""


@Kernel
def first_ending(outcome: Codes, met: AnyColumn, wanted: AnyColumn) -> int:
    """Its row, or -1. Outcomes come in no order, so a branch on them would be slow."""
    for i in range(len(met)):
        impossible = (
            ((outcome[i] == CARAMBOLA) & (met[i] != wanted[i]))
            | ((outcome[i] == EARLY_HIT) & (met[i] >= wanted[i]))
            | ((outcome[i] == CORNER) & (met[i] > wanted[i]))
            | ((outcome[i] == CUSHION_LIMIT) & (met[i] != wanted[i] + 1))
        )
        if impossible & (met[i] >= 0) & (wanted[i] >= 0):
            return i
    return -1


@Kernel
def surely_after(cushions: int, n: Column, m: Column, steps: Column) -> bool:
    """Whether every step comes after so many cushions. False too if one passes 31 bits.

    Floats divide in vectors, and their quotients of such numbers have the right whole part.
    """
    in_doubt = False
    for i in range(len(steps)):
        t, a, b = np.int32(steps[i]), np.int32(n[i] - 1), np.int32(m[i] - 1)
        met = np.floor(t / a) + np.floor(t / b)
        in_doubt |= (steps[i] >= 0) & ((t != steps[i]) | (met != cushions))
    return not in_doubt


@Kernel
def all_hit_at(shots: Shots, steps: Column, met: OutColumn) -> bool:
    """Whether every white hits its red at that step. If so, `met` has its cushions by then."""
    for i in range(len(steps)):
        met[i] = -1
        if steps[i] >= 0:
            legal, a, b, _, _, x, y = narrowed_shot(shots, i)
            if not legal:
                return False
            outcome, met[i], t = decide(wide(a), wide(b), wide(x), wide(y), MAX_SHOT_CUSHIONS)
            if outcome == CORNER or t != steps[i]:
                return False
    return True


@Kernel
def first_board(boards: BoardCounts, laws: Laws) -> int:
    """Its row, or -1. Counts are a result only if they add up to the board's own shots."""
    n, m, shots, carambola, early_hit, corner, cushion_limit = boards
    for i in range(len(n)):
        a, b = n[i] - 1, m[i] - 1
        counts = carambola[i], early_hit[i], corner[i], cushion_limit[i]
        if min(a, b) >= 2 and max(a, b) < MAX_SWEEP_SIDE and min(counts) >= 0:
            right = outcomes(laws, family_of(laws, a, b), a, b, 1)
            if shots[i] == right[0] == sum(counts) and counts != right[1:]:
                return i
    return -1
