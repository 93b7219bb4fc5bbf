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
def first_late_hit(shots: Shots, outcome: Codes, steps: Column, stored: Column) -> int:
    """The first row whose white would be on the red at the `stored` step, past its cushion limit.

    It is -1 unless such rows outnumber the unexplained ones, where no number of cushions ends the
    shot at that step. An edit makes a few late hits by chance, but far more unexplained rows.
    """
    n, m, white_x, white_y, red_x, red_y = shots
    first, late_hits, unexplained = -1, 0, 0
    for i, t in enumerate(stored):
        a, b = n[i] - 1, m[i] - 1
        if outcome[i] == CUSHION_LIMIT and t > steps[i]:
            x, y = mirror(fold(t, a), white_x[i]), mirror(fold(t, b), white_y[i])
            if x == red_x[i] and y == red_y[i]:
                first = i if first < 0 else first
                late_hits += 1
            elif 0 < x < a and 0 < y < b:  # On a wall, a higher limit would have stopped it.
                unexplained += 1
        elif t >= 0 and t != steps[i]:  # On an earlier wall, a lower limit would have stopped it.
            unexplained += outcome[i] < 0 or not 0 < t < steps[i] or min(t % a, t % b) > 0
        if unexplained - late_hits >= len(stored) - i:  # The rows left cannot make up for it.
            break
    return first if late_hits > unexplained else -1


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
