"""The families' legs as arrays, and how a kernel reads a board's answers from them."""

from functools import lru_cache
from itertools import chain
from typing import NamedTuple

import numpy as np

from carambola_kernels.arrays import Column, as_column
from carambola_kernels.constants import MAX_SIDE
from carambola_kernels.jit import helper
from carambola_kernels.legs import family_legs, rays


class Laws(NamedTuple):
    cushions: int
    # For each bucket of aspect ratios: the first ray in it, or else after it.
    next_ray: Column
    # For each ray but the tall limit, so that ray `r` is family `2 * r + 1`.
    ray_a: Column
    ray_b: Column
    # For each family: its `Leg`. One more `first_sum` closes the last family's sums.
    first_sum: Column
    sums_before: Column
    cornered: Column
    # For each sum of each family in turn.
    sum_i: Column
    sum_j: Column


@lru_cache(maxsize=16)
def laws_for(cushions: int) -> Laws:
    ray_a, ray_b = np.array(rays(cushions)[1:], np.int64).T
    # The rays' shares `b / (a + b)` are fractions with denominators up to `cushions + 2`.
    # No two are within one over its square, so no two fall in one bucket.
    buckets = (cushions + 2) ** 2
    ray_buckets = buckets * ray_b // (ray_a + ray_b)

    legs = family_legs(cushions)
    sums = chain.from_iterable(leg.sums for leg in legs)
    sum_i, sum_j = np.fromiter(chain.from_iterable(sums), np.int64).reshape(-1, 2).T
    return Laws(
        cushions,
        next_ray=as_column(ray_buckets.searchsorted(np.arange(buckets))),
        ray_a=as_column(ray_a),
        ray_b=as_column(ray_b),
        first_sum=as_column(np.cumsum([0, *(len(leg.sums) for leg in legs)])),
        sums_before=as_column([leg.sums_before for leg in legs]),
        cornered=as_column([leg.cornered for leg in legs]),
        sum_i=as_column(sum_i),
        sum_j=as_column(sum_j),
    )


@helper
def past_ray(laws: Laws, ray: int, a: int, b: int) -> int:
    """0 on the ray, positive for wider boards, and 1 or -1 for those right beside it."""
    return int(b * laws.ray_a[ray] - a * laws.ray_b[ray])


@helper
def family_of(laws: Laws, a: int, b: int) -> int:
    """The board is on its bucket's ray, or in the sector on one side of it."""
    ray = laws.next_ray[len(laws.next_ray) * b // (a + b)]
    past = past_ray(laws, ray, a, b)
    return int(2 * ray + (past >= 0) + (past > 0))


@helper
def widest_b(laws: Laws, family: int, a: int) -> int:
    """The largest `b` that makes a board of this family with `a`."""
    ray, in_sector = family // 2, family % 2 == 0
    if laws.ray_a[ray] == 0:  # The last sector has no end.
        return MAX_SIDE
    return int((a * laws.ray_b[ray] - in_sector) // laws.ray_a[ray])


@helper
def step_of(laws: Laws, which_sum: int, a: int, b: int) -> int:
    return int(laws.sum_i[which_sum] * a + laws.sum_j[which_sum] * b)


@helper
def law_numbers(laws: Laws, family: int) -> tuple[int, int]:
    """The start and stop of the family's laws. Law `l` is the run from sum `l` to sum `l + 1`."""
    return laws.first_sum[family], laws.first_sum[family + 1] - 1


@helper
def run_length(laws: Laws, law: int, a: int, b: int) -> int:
    return step_of(laws, law + 1, a, b) - step_of(laws, law, a, b) - 1


@helper
def outcomes(
    laws: Laws, family: int, a: int, total_b: int, boards: int
) -> tuple[int, int, int, int, int]:
    """The shots and each outcome's count, over some boards of a family that share their `a`.

    A red is hit early on each fresh step before the scoring leg, and scores on each within it.
    All other reds are missed, and those shots all end alike. Every count is linear in `b`, so the
    boards' number and the total of their `b` are enough.
    """
    first, last = law_numbers(laws, family)
    sums_before_leg = laws.sums_before[family]
    sums_by_its_end = sums_before_leg + last - first
    shots = 4 * (a - 1) * (total_b - boards)
    early = 4 * (step_of(laws, first, a * boards, total_b) - sums_before_leg * boards)
    hit = 4 * (step_of(laws, last, a * boards, total_b) - sums_by_its_end * boards)
    cornered = (shots - hit) * laws.cornered[family]
    return shots, hit - early, early, cornered, shots - hit - cornered
