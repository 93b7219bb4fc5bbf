"""Which boards a sweep covers."""

import math
from bisect import bisect_left
from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Self

from carambola._base.errors import InputError, broken_rule
from carambola._base.rules import checked_sweep_cushions, whole_number
from carambola_kernels.constants import MAX_SWEEP_SIDE

Sides = int | range | None
Board = tuple[int, int]

_NO_SIDES = range(3, 3)


@dataclass(frozen=True)
class Grid:
    """Every board with a side from each of two rising ranges, and the cushions wanted."""

    n: range
    m: range
    cushions: int

    @classmethod
    def from_arguments(cls, max_size: int | None, n: Sides, m: Sides, cushions: int) -> Self:
        if max_size is not None:
            up_to = range(3, checked_size("max_size", max_size) + 1)
            n, m = up_to if n is None else n, up_to if m is None else m
        if n is None or m is None:
            raise InputError("give a maximum size, or both n and m")
        cushions = checked_sweep_cushions(cushions)
        return cls(_sweep_sides("n", n), _sweep_sides("m", m), cushions)

    @property
    def boards(self) -> int:
        return len(self.n) * len(self.m)

    @property
    def shots(self) -> int:
        return 4 * (sum(self.n) - 2 * len(self.n)) * (sum(self.m) - 2 * len(self.m))

    def rank(self, n: int, m: int) -> int:
        """How many of these boards come before the one given, which need not be among them."""
        within_row = bisect_left(self.m, m) if n in self.n else 0
        return bisect_left(self.n, n) * len(self.m) + within_row

    def meets(self, first: Board, last: Board) -> bool:
        """Whether any of these boards lies from `first` to `last` in the tables' order."""
        return self.rank(last[0], last[1] + 1) > self.rank(*first)

    def chunks(self, most: int) -> Iterator[range]:
        """The boards' numbers, `most` at a time."""
        numbers = range(self.boards)
        return (numbers[start : start + most] for start in numbers[::most])

    def narrowed(self, n: Sides, m: Sides) -> Self:
        """Those of these boards that have the sides given."""
        return replace(
            self,
            n=self.n if n is None else _overlap(self.n, _rising("n", n)),
            m=self.m if m is None else _overlap(self.m, _rising("m", m)),
        )

    def sample(self, most: int) -> Self:
        """Evenly spread boards, with at most `most` sides on each axis."""
        return replace(self, n=_thinned(self.n, most), m=_thinned(self.m, most))

    def following(self, board: Board, count: int) -> Self:
        """About `count` boards that follow one another from near `board`."""
        start = min(self.m.index(board[1]), max(len(self.m) - count, 0))
        m = self.m[start:][:count]
        return replace(self, n=self.n[self.n.index(board[0]) :][: count // len(m)], m=m)


def checked_size(name: str, value: object) -> int:
    size = whole_number(name, value)
    if size < 0:
        raise broken_rule(name, size, "a side cannot be negative")
    return size


def format_sides(sides: range) -> str:
    """As the command line spells it, with both ends included."""
    if not sides:
        return "2:2"
    return f"{sides[0]}:{sides[-1]}" + (f":{sides.step}" if sides.step > 1 else "")


def _rising(name: str, sides: int | range) -> range:
    if not isinstance(sides, range):
        side = checked_size(name, sides)
        return range(side, side + 1)
    if not sides:
        return _NO_SIDES
    low, high = sorted((sides[0], sides[-1]))
    return range(checked_size(name, low), high + 1, abs(sides.step) if high > low else 1)


def _sweep_sides(name: str, sides: int | range) -> range:
    rising = _rising(name, sides)
    if rising and rising[-1] > MAX_SWEEP_SIDE:
        raise broken_rule(
            name,
            rising[-1],
            f"a side in a sweep must be at most {MAX_SWEEP_SIDE:,}; "
            "`count` totals larger sizes, and `simulate` plays larger boards",
        )
    return _rising(name, rising[bisect_left(rising, 3) :])  # Smaller sides hold no red.


def _overlap(ours: range, wanted: range) -> range:
    candidates = ours[bisect_left(ours, wanted.start) : bisect_left(ours, wanted.stop)]
    first = next((side for side in candidates if side in wanted), None)
    if first is None:
        return _NO_SIDES
    step = min(math.lcm(ours.step, wanted.step), MAX_SWEEP_SIDE)
    return range(first, candidates[-1] + 1, step)


def _thinned(sides: range, most: int) -> range:
    stride = max(math.ceil(len(sides) / most), 1)
    return sides[stride // 2 :: stride]
