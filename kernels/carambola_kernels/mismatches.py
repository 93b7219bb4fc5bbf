"""Find stored results that do not match the cushions wanted. A negative cell is a missing one."""

from carambola_kernels.arrays import Codes, Column, Shots
from carambola_kernels.constants import CARAMBOLA, CORNER, CUSHION_LIMIT, EARLY_HIT, MAX_SWEEP_SIDE
from carambola_kernels.jit import Kernel
from carambola_kernels.laws import Laws, family_of, outcomes
from carambola_kernels.unfolding import fold, mirror

BoardCounts = tuple[Column, Column, Column, Column, Column, Column, Column]
"""n, m, shots, and the count of each outcome"""


@Kernel
def first_impossible_outcome(outcome: Codes, met: Column, counts: Column) -> int:
    """The first row whose outcome cannot come after `met` cushions, or -1.

    `counts` has the cushions wanted: one for each row, or one for all.
    """
    first = len(met)
    for i in range(len(met)):  # It vectorises only with no early return.
        wanted = counts[i] if len(counts) > 1 else counts[0]
        impossible = (
            ((outcome[i] == CARAMBOLA) & (met[i] != wanted))
            | ((outcome[i] == EARLY_HIT) & (met[i] >= wanted))
            | ((outcome[i] == CORNER) & (met[i] > wanted))
            | ((outcome[i] == CUSHION_LIMIT) & (met[i] != wanted + 1))
        )
        first = min(first, i if impossible & (met[i] >= 0) else len(met))
    return first if first < len(met) else -1


@Kernel
def first_late_hit(shots: Shots, outcome: Codes, steps: Column, stored: Column, limit: int) -> int:
    """The first row whose white would hit the red at the `stored` step, past its cushion limit.

    It is -1 if there is none, or if `limit` rows neither do that nor end at the stored step.
    """
    n, m, white_x, white_y, red_x, red_y = shots
    first, misfits = -1, 0
    for i, t in enumerate(stored):
        if t >= 0 and t != steps[i]:
            is_past_limit = outcome[i] == CUSHION_LIMIT and t > steps[i]
            level = is_past_limit and mirror(fold(t, n[i] - 1), white_x[i]) == red_x[i]
            if level and mirror(fold(t, m[i] - 1), white_y[i]) == red_y[i]:
                first = i if first < 0 else first
            elif (misfits := misfits + 1) >= limit:
                return -1
    return first


@Kernel
def first_miscounted_board(boards: BoardCounts, laws: Laws) -> int:
    """The first row whose counts add up to its shots, and are not those of `laws`, or -1."""
    n, m, shots, carambola, early_hit, corner, cushion_limit = boards
    for i in range(len(n)):
        a, b = n[i] - 1, m[i] - 1
        counts = carambola[i], early_hit[i], corner[i], cushion_limit[i]
        if min(a, b) >= 2 and max(a, b) < MAX_SWEEP_SIDE and min(counts) >= 0:
            right = outcomes(laws, family_of(laws, a, b), a, b, 1)
            if shots[i] == right[0] == sum(counts) and counts != right[1:]:
                return i
    return -1
