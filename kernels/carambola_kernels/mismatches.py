"""Find a stored result that the cushions wanted cannot give. A negative cell tells nothing."""

from carambola_kernels.arrays import Codes, Column, OutColumn, Shots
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
def first_ending(outcome: Codes, met: Column, counts: Column) -> int:
    """Its row, or -1. One count may stand for all. With no branch, the loop vectorises."""
    first = len(met)
    for i in range(len(met)):
        wanted = counts[i] if len(counts) > 1 else counts[0]
        impossible = (
            ((outcome[i] == CARAMBOLA) & (met[i] != wanted))
            | ((outcome[i] == EARLY_HIT) & (met[i] >= wanted))
            | ((outcome[i] == CORNER) & (met[i] > wanted))
            | ((outcome[i] == CUSHION_LIMIT) & (met[i] != wanted + 1))
        )
        first = min(first, i if impossible & (met[i] >= 0) & (wanted >= 0) else len(met))
    return first if first < len(met) else -1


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
