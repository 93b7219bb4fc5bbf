"""The exact number of carambolas up to a size, by the sector law of docs/mathematics.md."""

from functools import cache
from itertools import accumulate
from typing import NamedTuple

from carambola._base.rules import checked_sweep_cushions
from carambola._boards.grid import checked_size
from carambola_kernels.legs import Leg, family_legs, rays

_IMAGES = 8
"""Four corners, and two ways to turn any board but a square."""

Cubic = list[int]
"""The numerators of the coefficients of `N**3`, `N**2`, `N` and 1."""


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
    size, total = max(checked_size("max_size", max_size), 1), 0
    for period, by_remainder in cubics(checked_sweep_cushions(cushions)).items():
        c3, c2, c1, c0 = by_remainder[size % period]
        total += (((c3 * size + c2) * size + c1) * size + c0) // denominator(period)
    return total


class Reds(NamedTuple):
    """A board has `per_a * a + per_b * b + constant` scoring reds from one corner."""

    per_a: int = 0
    per_b: int = 0
    constant: int = 0

    @classmethod
    def on(cls, leg: Leg) -> "Reds":
        """The leg's length, less one for each sum after its first wall."""
        (first_i, first_j), (last_i, last_j) = leg.sums[0], leg.sums[-1]
        return cls(last_i - first_i, last_j - first_j, 1 - len(leg.sums))

    def at(self, a: int, b: int) -> int:
        return self.per_a * a + self.per_b * b + self.constant

    def less(self, other: "Reds") -> "Reds":
        return Reds(*(ours - theirs for ours, theirs in zip(self, other, strict=True)))

    def total_up_to(self, last_a: int, b: int) -> int:
        """Over the boards with this `b`, and each `a` from 1 to `last_a`."""
        total_a = last_a * (last_a + 1) // 2
        return self.per_a * total_a + (self.per_b * b + self.constant) * last_a


@cache
def cubics(cushions: int) -> dict[int, dict[int, Cubic]]:
    """For each period, and each remainder of the size `N`, a part of the total up to `N`."""
    return {
        period: {
            size % period: _cubic_through(totals[size - 1 :: period], size, period)
            for size in range(1, period + 1)
        }
        for period, totals in _first_totals(cushions).items()
    }


def denominator(period: int) -> int:
    """Of every coefficient in that period's cubics."""
    return 6 * period**3


def _first_totals(cushions: int) -> dict[int, list[int]]:
    """For each `q`, what the rays `a / b = p / q` add to the total up to each `b` below `4 * q`.

    That is four values for each remainder of `b`, which settle its cubic.
    """
    reds = [Reds.on(leg) for leg in family_legs(cushions)]
    added: dict[int, list[int]] = {}
    for number, (p, q) in enumerate(rays(cushions)):
        if not 0 < p <= q:
            continue
        tall_side, on_ray, wide_side = reds[2 * number - 2 : 2 * number + 1]
        at_each_b = added.setdefault(q, [0] * (4 * q))
        _add_wider_boards(at_each_b, p, q, tall_side, wide_side)
        _correct_boards_on_ray(at_each_b, p, q, on_ray, wide_side)
    return {q: list(accumulate(at_each_b)) for q, at_each_b in added.items()}


def _add_wider_boards(added: list[int], p: int, q: int, tall_side: Reds, wide_side: Reds) -> None:
    """On all boards at least as wide as a ray, swap the law of its tall side for that of its wide
    side. After all rays, each board is left with the law of its own sector.
    """
    is_square = p == q  # Only boards with `a <= b` are counted, so none lies on its tall side.
    change = wide_side if is_square else wide_side.less(tall_side)
    if not any(change):
        return
    for b in range(len(added)):
        last_a = b * p // q
        added[b] += _IMAGES * change.total_up_to(last_a, b)


def _correct_boards_on_ray(added: list[int], p: int, q: int, on_ray: Reds, wide_side: Reds) -> None:
    """They were counted by the law of the wide side, and have one of their own."""
    images = _IMAGES // 2 if p == q else _IMAGES
    for a, b in ((p, q), (2 * p, 2 * q), (3 * p, 3 * q)):
        added[b] -= _IMAGES * wide_side.at(a, b)
        added[b] += images * on_ray.at(a, b)


def _cubic_through(values: list[int], first: int, period: int) -> Cubic:
    """The cubic that has these four values at `first`, `first + period` and so on, by Newton."""
    y0, y1, y2, y3 = values
    weights = (
        3 * period * (y2 - 2 * y1 + y0),
        6 * period**2 * (y1 - y0),
        denominator(period) * y0,
    )
    cubic = [y3 - 3 * y2 + 3 * y1 - y0]
    for root, weight in zip((first + 2 * period, first + period, first), weights, strict=True):
        # Multiply by `N - root`, and add the next weight.
        cubic = [high - root * low for high, low in zip([*cubic, weight], [0, *cubic], strict=True)]
    return cubic
