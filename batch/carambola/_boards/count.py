"""The exact number of carambolas up to a size, by the sector law of docs/mathematics.md."""

import math
from functools import cache
from itertools import accumulate, pairwise
from typing import NamedTuple

from carambola._base.rules import checked_sweep_cushions
from carambola._base.threads import worker_count
from carambola._boards.grid import checked_size
from carambola_kernels.unfolding import fresh_before, scoring_leg


def count_carambolas(
    max_size: int, *, cushions: int = 3, workers: int | None = None, progress: bool = False
) -> int:
    """Count the carambolas on all boards up to a size, from all four corners, by formula.

    Parameters
    ----------
    max_size : int
        The longest side. It has no limit.
    cushions : int
        Cushions wanted before the red, from 0 to 100.
    workers, progress
        Accepted, and not needed.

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
    longest = max(checked_size("max_size", max_size) - 1, 0)
    worker_count(workers)
    total = 0
    for q, totals in _first_totals(checked_sweep_cushions(cushions)).items():
        laps, rest = divmod(longest, q)
        total += _cubic_through(totals[rest::q], laps)
    return total


class _Law(NamedTuple):
    """A board has `per_a * a + per_b * b + constant` scoring reds from one corner."""

    per_a: int = 0
    per_b: int = 0
    constant: int = 0

    def at(self, a: int, b: int) -> int:
        return self.per_a * a + self.per_b * b + self.constant


def _law_of(a: int, b: int, cushions: int) -> _Law:
    """The law of all boards whose walls come in the same order as this one's."""
    begin, end, _, _ = scoring_leg(a, b, cushions)
    (i0, j0), (i1, j1) = ((0, t // b) if t % a else (t // a, 0) for t in (begin, end))
    reds = fresh_before(end, a, b) - fresh_before(begin, a, b)
    return _Law(i1 - i0, j1 - j0, reds - (end - begin))


@cache
def _first_totals(cushions: int) -> dict[int, list[int]]:
    """For each `q`, what the rays `a / b = p / q` add to the total up to each `b` below `4 * q`.

    A ray adds the law on its left less the law on its right, for all boards up to itself. Over
    all rays that leaves each board with the law of its own sector.
    """
    order = cushions + 2
    rays = [(p, q) for q in range(1, order) for p in range(min(q, order - q) + 1)]
    rays = sorted((ray for ray in rays if math.gcd(*ray) == 1), key=lambda ray: ray[0] / ray[1])
    sectors = [_law_of(p + r, q + s, cushions) for (p, q), (r, s) in pairwise(rays)]

    shells = {q: [0] * (4 * q) for _, q in rays}
    for (p, q), left, right in zip(rays[1:], sectors, [*sectors[1:], _Law()], strict=True):
        shell, on_ray = shells[q], _law_of(p, q, cushions)
        per_a, per_b, constant = (
            8 * (ours - theirs) for ours, theirs in zip(left, right, strict=True)
        )
        if left != right:
            for b in range(4 * q):
                a = b * p // q
                shell[b] += a * (per_a * (a + 1) // 2 + per_b * b + constant)
        shots = 4 if p == q else 8  # Four corners, and two ways to turn all but a square.
        for a, b in ((p, q), (2 * p, 2 * q), (3 * p, 3 * q)):
            shell[b] += shots * on_ray.at(a, b) - 8 * left.at(a, b)
    return {q: list(accumulate(shell)) for q, shell in shells.items()}


def _cubic_through(values: list[int], x: int) -> int:
    """The value at `x` of the cubic that has these four at 0, 1, 2 and 3."""
    y0, y1, y2, y3 = values
    second, third = y2 - 2 * y1 + y0, y3 - 3 * (y2 - y1) - y0
    return y0 + x * (6 * (y1 - y0) + (x - 1) * (3 * second + (x - 2) * third)) // 6
