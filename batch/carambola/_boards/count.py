"""The exact number of carambolas up to a size, by the sector law of docs/mathematics.md."""

import math
from collections import defaultdict
from functools import cache
from itertools import accumulate
from typing import NamedTuple

from carambola._base.rules import checked_sweep_cushions
from carambola._boards.grid import checked_size
from carambola_kernels.legs import Leg, family_legs, rays

_IMAGES = 8
"""Four corners, and two ways to turn any board but a square."""


def count_carambolas(max_size: int, *, cushions: int = 3) -> int:
    """Count the carambolas on all boards up to a size, from all four corners, by formula.

    Parameters
    ----------
    max_size : int
        The longest side. It has no limit.
    cushions : int
        Cushions wanted before the red, from 0 to 100.

    Returns
    -------
    int
        The exact total.

    Examples
    --------
    >>> carambola.count_carambolas(100)
    698816
    >>> carambola.count_carambolas(10**6, cushions=4)
    844435066699555520
    """
    longest_b = max(checked_size("max_size", max_size) - 1, 0)
    total = 0
    for period, totals in _first_totals(checked_sweep_cushions(cushions)).items():
        laps, rest = divmod(longest_b, period)
        total += _cubic_through(totals[rest::period], laps)
    return total


class _Reds(NamedTuple):
    """A board has `per_a * a + per_b * b + constant` scoring reds from one corner."""

    per_a: int = 0
    per_b: int = 0
    constant: int = 0

    @classmethod
    def on(cls, leg: Leg) -> "_Reds":
        """The leg's length, less one for each sum after its first wall."""
        (first_i, first_j), (last_i, last_j) = leg.sums[0], leg.sums[-1]
        return cls(last_i - first_i, last_j - first_j, 1 - len(leg.sums))

    def at(self, a: int, b: int) -> int:
        return self.per_a * a + self.per_b * b + self.constant

    def less(self, other: "_Reds") -> "_Reds":
        return _Reds(*(ours - theirs for ours, theirs in zip(self, other, strict=True)))

    def total_up_to(self, last_a: int, b: int) -> int:
        """Over the boards with this `b`, and each `a` from 1 to `last_a`."""
        total_a = last_a * (last_a + 1) // 2
        return self.per_a * total_a + (self.per_b * b + self.constant) * last_a


@cache
def _first_totals(cushions: int) -> dict[int, list[int]]:
    """For each `q`, what the rays `a / b = p / q` add to the total up to each `b` below `4 * q`.

    That is four values for each remainder of `b`, which settle its cubic.
    """
    reds = [_Reds.on(leg) for leg in family_legs(cushions)]
    added_by_ray = defaultdict(list)
    for number, (p, q) in enumerate(rays(cushions)):
        if 0 < p <= q:
            tall_side, on_ray, wide_side = reds[2 * number - 2 : 2 * number + 1]
            added_by_ray[q].append(_added_at_each_b(p, q, tall_side, on_ray, wide_side))
    return {
        q: list(accumulate(map(sum, zip(*added, strict=True)))) for q, added in added_by_ray.items()
    }


def _added_at_each_b(
    p: int, q: int, tall_side: _Reds, on_ray: _Reds, wide_side: _Reds
) -> list[int]:
    """For all boards at least as wide as itself, a ray adds the count on its wide side and takes
    away the count on its tall side. Over all rays, that leaves each board with its own sector's.
    """
    is_square = p == q  # Only boards with `a <= b` are counted, so none lies on its tall side.
    change = wide_side if is_square else wide_side.less(tall_side)
    added = [0] * (4 * q)
    if any(change):
        added = [_IMAGES * change.total_up_to(b * p // q, b) for b in range(4 * q)]

    # The ray's own boards were counted as its wide side's.
    images = _IMAGES // 2 if is_square else _IMAGES
    for a, b in ((p, q), (2 * p, 2 * q), (3 * p, 3 * q)):
        added[b] += images * on_ray.at(a, b) - _IMAGES * wide_side.at(a, b)
    return added


def _cubic_through(values: list[int], x: int) -> int:
    """The value at `x` of the cubic that has these four at 0, 1, 2 and 3, by Newton's formula."""
    y0, y1, y2, y3 = values
    first_difference = y1 - y0
    second_difference = y2 - 2 * y1 + y0
    third_difference = y3 - 3 * y2 + 3 * y1 - y0
    pairs, triples = math.comb(x, 2), math.comb(x, 3)
    return y0 + x * first_difference + pairs * second_difference + triples * third_difference
