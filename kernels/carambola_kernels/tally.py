"""Count a strip's outcomes and rows, at one cost for each family that it meets."""

from carambola_kernels.arrays import OutColumns
from carambola_kernels.columns import TALLY
from carambola_kernels.jit import Kernel, helper
from carambola_kernels.laws import Laws, law_numbers, outcomes, past_ray, run_length
from carambola_kernels.strips import Strips, stretch_from


@helper
def _count_runs(laws: Laws, family: int, a: int, first_b: int, last_b: int, boards: int) -> int:
    """Each law gives each board a run, unless its length is 0 there.

    That takes a board on a ray or right beside one, which can only be the first or the last.
    """
    first_law, stop_law = law_numbers(laws, family)
    runs = (stop_law - first_law) * boards
    tall_ray, wide_ray = family // 2 - 1, family // 2
    first_is_beside = tall_ray >= 0 and past_ray(laws, tall_ray, a, first_b) == 1
    last_is_beside_or_on = past_ray(laws, wide_ray, a, last_b) >= -1
    if first_is_beside or last_is_beside_or_on:
        for law in range(first_law, stop_law):
            shortest = min(run_length(laws, law, a, first_b), run_length(laws, law, a, last_b))
            if shortest == 0:
                runs -= 1
    return runs


@Kernel
def tally_strips(strips: Strips, laws: Laws, out: OutColumns) -> None:
    """Add each strip's counts to its row of `out`."""
    for strip in range(len(strips.n)):
        a, low = strips.n[strip] - 1, strips.begin[strip]
        while low < strips.end[strip]:
            family, high = stretch_from(strips, laws, strip, low)
            boards, first_b, last_b = high - low, strips.m[low] - 1, strips.m[high - 1] - 1
            total_b = strips.m_before[high] - strips.m_before[low] - boards
            for field, count in enumerate(outcomes(laws, family, a, total_b, boards)):
                out[TALLY.shots + field, strip] += count
            out[TALLY.boards, strip] += boards
            out[TALLY.runs, strip] += _count_runs(laws, family, a, first_b, last_b, boards)
            low = high
