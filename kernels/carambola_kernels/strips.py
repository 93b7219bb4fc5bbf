"""Any choice of boards, as kernels take it, and how they go through it.

A table is one long sequence of rows. Each `list_` kernel fills `out[:, start:stop]` from a
`Position` and returns the next one, so any table can be cut anywhere, even inside a board.
"""

from typing import NamedTuple

from carambola_kernels.arrays import Column
from carambola_kernels.jit import helper
from carambola_kernels.laws import Laws, family_of, widest_b


class Strips(NamedTuple):
    """Strip `s` is the boards that have `n[s]` and each of `m[begin[s]:end[s]]`, which rise.

    Strips may share their `m`, so a grid takes room for its sides and not for its boards.
    """

    n: Column
    begin: Column
    end: Column
    m: Column
    m_before: Column
    """For each index up to `len(m)`, the total of `m` before it."""


Position = tuple[int, int, int]
"""A board's strip, its index in `m`, and how many of its rows to skip."""


@helper
def board_at(strips: Strips, strip: int, index: int) -> tuple[int, int]:
    """The board's `a` and `b`."""
    if strip >= len(strips.n):
        raise IndexError("the table has fewer rows than were asked for")
    return strips.n[strip] - 1, strips.m[index] - 1


@helper
def wrapped(strips: Strips, strip: int, index: int) -> tuple[int, int]:
    """The same strip and index, unless the strip has ended; then the start of the next."""
    if index < strips.end[strip]:
        return strip, index
    return strip + 1, strips.begin[min(strip + 1, len(strips.n) - 1)]


@helper
def search(m: Column, low: int, high: int, wanted: int) -> int:
    """The first index from `low` on whose `m` is at least `wanted`, or else `high`.

    It first looks where evenly spaced sides would have the answer, and only then bisects.
    """
    if low == high or wanted <= m[low]:
        return low
    if wanted > m[high - 1]:
        return high
    guess = low + (wanted - m[low] - 1) * (high - 1 - low) // (m[high - 1] - m[low]) + 1
    if m[guess - 1] < wanted <= m[guess]:
        return int(guess)
    while low < high:
        middle = (low + high) // 2
        low, high = (middle + 1, high) if m[middle] < wanted else (low, middle)
    return low


@helper
def stretch_from(strips: Strips, laws: Laws, strip: int, index: int) -> tuple[int, int]:
    """A board's family, and the index at which the strip leaves that family."""
    a, b = strips.n[strip] - 1, strips.m[index] - 1
    family, end = family_of(laws, a, b), strips.end[strip]
    if index + 1 == end:
        return family, end
    too_wide = widest_b(laws, family, a) + 2  # As an `m`.
    return family, search(strips.m, index + 1, end, too_wide)
