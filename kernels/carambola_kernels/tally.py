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
    runs, ray = (stop_law - first_law) * boards, family // 2
    after_ray = ray > 0 and past_ray(laws, ray - 1, a, first_b) == 1
    if after_ray or past_ray(laws, ray, a, last_b) >= -1:
        for law in range(first_law, stop_law):
            runs -= min(run_length(laws, law, a, first_b), run_length(laws, law, a, last_b)) == 0
    return runs


@Kernel
def tally_strips(strips: Strips, laws: Laws, out: OutColumns) -> None:
    """Fill a row of `out` for each strip."""
    for strip in range(len(strips.n)):
        a, low = strips.n[strip] - 1, strips.begin[strip]
        shots = scored = early = cornered = runs = 0
        while low < strips.end[strip]:
            family, high = stretch_from(strips, laws, strip, low)
            boards = high - low
            total_b = strips.m_before[high] - strips.m_before[low] - boards
            more = outcomes(laws, family, a, total_b, boards)
            shots, scored = shots + more[TALLY.shots], scored + more[TALLY.carambola]
            early, cornered = early + more[TALLY.early_hit], cornered + more[TALLY.corner]
            runs += _count_runs(laws, family, a, strips.m[low] - 1, strips.m[high - 1] - 1, boards)
            low = high
        out[TALLY.shots, strip], out[TALLY.carambola, strip] = shots, scored
        out[TALLY.early_hit, strip], out[TALLY.corner, strip] = early, cornered
        out[TALLY.cushion_limit, strip] = shots - scored - early - cornered
        out[TALLY.boards, strip] = strips.end[strip] - strips.begin[strip]
        out[TALLY.runs, strip] = runs
