"""The scoring leg of one board, and of each family of boards, in plain Python.

Every step is kept as a sum `i * a + j * b`, in the words of `unfolding`. A family is a ray or a
sector. By the sector law of docs/mathematics.md, all its boards have the same `Leg`.
"""

import math
from functools import lru_cache
from itertools import pairwise
from typing import NamedTuple

from carambola_kernels.unfolding import corner, leg_start

Sum = tuple[int, int]
"""`i` and `j` of the step `i * a + j * b`."""

Ray = tuple[int, int]
"""`a` and `b` of the smallest board of one aspect ratio."""


class Leg(NamedTuple):
    sums: list[Sum]
    """From the leg's first wall to its last. Between each and the next lies a run, perhaps empty.

    If the ball reaches a corner before this leg, that corner is the only sum.
    """
    sums_before: int
    """How many sums come before the first of those."""
    cornered: bool
    """Whether the last is a corner."""

    def transposed(self) -> "Leg":
        return Leg([(j, i) for i, j in self.sums], self.sums_before, self.cornered)


def scoring_leg(a: int, b: int, cushions: int) -> Leg:
    if a > b:
        return scoring_leg(b, a, cushions).transposed()
    cushions_to_corner, steps_to_corner = corner(a, b, math.gcd(a, b))
    if cushions_to_corner < cushions:
        begin = end = steps_to_corner
    else:
        begin, end = leg_start(cushions, a, b), leg_start(cushions + 1, a, b)

    # No leg is longer than `a`, so for each `j` only one `i` can fall inside it.
    by_step, sums_before = {}, 0
    for j in range(begin // b + 1):
        i = -((j * b - begin) // a)  # The least that reaches `begin`.
        sums_before += i
        if i * a + j * b < end:
            by_step[i * a + j * b] = i, j
    last_wall = (0, end // b) if end % a else (end // a, 0)
    sums = [by_step[step] for step in sorted(by_step)]
    return Leg([*sums, last_wall], sums_before, cushions_to_corner <= cushions)


def rays(cushions: int) -> list[Ray]:
    """The aspect ratios at which a corner comes by the end of the scoring leg, from tall to wide.

    The limits (1, 0) and (0, 1) stand at the two ends, so that every sector lies between two.
    """
    most = cushions + 2
    pairs = ((a, b) for a in range(most + 1) for b in range(most + 1 - a) if math.gcd(a, b) == 1)
    return sorted(pairs, key=lambda ray: ray[1] / (ray[0] + ray[1]))


@lru_cache(maxsize=2)
def family_legs(cushions: int) -> list[Leg]:
    """From tall to wide. Family `2 * r` is the sector from ray `r` to ray `r + 1`, and family
    `2 * r + 1` is ray `r + 1` itself.
    """
    wide_rays = [(a, b) for a, b in rays(cushions) if a <= b]
    wide = []
    for (a, b), (next_a, next_b) in pairwise(wide_rays):
        between = a + next_a, b + next_b
        wide += [scoring_leg(a, b, cushions), scoring_leg(*between, cushions)]
    tall = [leg.transposed() for leg in reversed(wide[1:])]  # The squares come only once.
    return tall + wide
