"""Some boards, however they were chosen."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from carambola._boards.grid import Board, Grid
from carambola_kernels.arrays import Column, as_column
from carambola_kernels.constants import MAX_SWEEP_SIDE
from carambola_kernels.laws import Laws, laws_for
from carambola_kernels.strips import Position, Strips

_SIDE_BITS = (MAX_SWEEP_SIDE + 1).bit_length()


def board_keys(n: Column, m: Column) -> Column:
    """One number for each board, in the tables' order."""
    return n << _SIDE_BITS | m


def totals_before(counts: NDArray[Any]) -> Column:
    """The total before each count, and then the total of them all."""
    totals = np.zeros(len(counts) + 1, np.result_type(counts, np.int64))
    np.cumsum(counts, out=totals[1:])
    return totals


def strips_of(n: Column, begin: Column, end: Column, m: Column) -> Strips:
    return Strips(*map(as_column, (n, begin, end, m, totals_before(m))))


@dataclass(frozen=True, eq=False)
class Boards:
    """Strips of boards, and the cushions wanted. A board's *number* is its place, from 0.

    `every_pair` and `given` make one strip for each `n`, in rising order, as `number` needs.
    """

    strips: Strips
    cushions: int

    @classmethod
    def every_pair(cls, n: Column, m: Column, cushions: int) -> Self:
        """Of sides that rise."""
        n = n if len(m) else n[:0]
        return cls(strips_of(n, np.zeros(len(n), np.int64), np.full(len(n), len(m)), m), cushions)

    @classmethod
    def given(cls, n: Column, m: Column, cushions: int) -> Self:
        """Of boards in any order. Each counts once."""
        keys = distinct(board_keys(n, m))
        n, m = keys >> _SIDE_BITS, keys & (2**_SIDE_BITS - 1)
        edges = np.flatnonzero(np.diff(n, prepend=-1, append=0))
        return cls(strips_of(n[edges[:-1]], edges[:-1], edges[1:], m), cushions)

    @property
    def laws(self) -> Laws:
        return laws_for(self.cushions)

    @cached_property
    def _boards_before(self) -> Column:
        return totals_before(self.strips.end - self.strips.begin)

    def __len__(self) -> int:
        return int(self._boards_before[-1])

    @cached_property
    def grid(self) -> Grid | None:
        """The same boards, if they are every pair of two ranges."""
        n, begin, end, m, _ = self.strips
        if not len(n) or np.ptp(begin) or np.ptp(end):
            return None
        rows, columns = _as_range(n), _as_range(m[begin[0] : end[0]])
        return Grid(rows, columns, self.cushions) if rows and columns else None

    def within(self, n: range, m: range) -> Self:
        """Those that have their sides in these rising ranges."""
        ours = self.only_strips(np.flatnonzero(_is_in(self.strips.n, n))).strips
        kept_m = _is_in(ours.m, m)
        if kept_m.all():
            return replace(self, strips=ours)
        new_index = totals_before(kept_m)
        begin, end = new_index[ours.begin], new_index[ours.end]
        kept = begin < end
        return replace(self, strips=strips_of(ours.n[kept], begin[kept], end[kept], ours.m[kept_m]))

    def with_strips(self, n: Column, begin: Column, end: Column) -> Self:
        """Other strips of the same `m`."""
        strips = self.strips._replace(n=as_column(n), begin=as_column(begin), end=as_column(end))
        return replace(self, strips=strips)

    def only_strips(self, which: slice | Column) -> Self:
        ours = self.strips
        return self.with_strips(ours.n[which], ours.begin[which], ours.end[which])

    def chunks(self, strips: int) -> Iterator[Self]:
        """So many strips at a time."""
        for start in range(0, len(self.strips.n), strips):
            yield self.only_strips(slice(start, start + strips))

    def number(self, board: Board) -> int:
        """How many of these boards come before the one given, which need not be among them."""
        n, begin, end, m, _ = self.strips
        strip = n.searchsorted(board[0])
        before = int(self._boards_before[strip])
        if strip == len(n) or n[strip] != board[0]:
            return before
        return before + int(m[begin[strip] : end[strip]].searchsorted(board[1]))

    def between(self, first: Board, last: Board) -> range:
        """The numbers of those that lie from `first` to `last`."""
        return range(self.number(first), self.number((last[0], last[1] + 1)))

    def sides(self, numbers: range) -> tuple[Column, Column]:
        """`n` and `m` of the boards with these numbers."""
        strip, index = self._places(np.arange(numbers.start, numbers.stop))
        return self.strips.n[strip], self.strips.m[index]

    def position(self, number: int, skip: int = 0) -> Position:
        if number >= len(self):
            return len(self.strips.n), 0, 0
        [strip], [index] = self._places(np.array([number]))
        return int(strip), int(index), skip

    def _places(self, numbers: Column) -> tuple[Column, Column]:
        """Each board's strip, and its index in `m`."""
        strip = self._boards_before.searchsorted(numbers, "right") - 1
        return strip, self.strips.begin[strip] + numbers - self._boards_before[strip]


@lru_cache(maxsize=1)  # Each part of a sweep asks for the same.
def boards_of(grid: Grid) -> Boards:
    return Boards.every_pair(range_column(grid.n), range_column(grid.m), grid.cushions)


def range_column(sides: range) -> Column:
    return np.arange(sides.start, sides.stop, sides.step, dtype=np.int64)


def _as_range(sides: Column) -> range | None:
    step = int(sides[1] - sides[0]) if len(sides) > 1 else 1
    evenly_spaced = (np.diff(sides) == step).all()
    return range(sides[0], sides[-1] + 1, step) if evenly_spaced else None


def distinct(values: Column) -> Column:
    """`np.unique` of positive numbers. It hashes them first, and is ten times slower."""
    ordered = np.sort(values)
    return ordered[np.diff(ordered, prepend=0) > 0]


def _is_in(values: Column, sides: range) -> NDArray[np.bool_]:
    in_bounds = (values >= sides.start) & (values < sides.stop)
    on_step: NDArray[np.bool_] = (values - sides.start) % sides.step == 0
    return in_bounds & on_step
