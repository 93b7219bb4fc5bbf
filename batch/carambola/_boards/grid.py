"""Which boards a sweep covers."""

from bisect import bisect_left
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Self, TypeVar

from carambola._base.errors import InputError, broken_rule
from carambola._base.rules import checked_sweep_cushions, whole_number
from carambola_kernels.constants import MAX_SWEEP_SIDE

T = TypeVar("T")
Sides = int | Iterable[int] | None
EvenSides = int | range | None
Board = tuple[int, int]

TOO_LONG = (
    f"a side must be at most {MAX_SWEEP_SIDE:,}; `find_laws` answers for any board, "
    "`count` totals any size, and `simulate` plays larger boards"
)

_NO_SIDES = range(3, 3)


@dataclass(frozen=True)
class Grid:
    """Every board with a side from each of two rising ranges, and the cushions wanted."""

    n: range
    m: range
    cushions: int

    @classmethod
    def from_arguments(
        cls, max_size: int | None, n: EvenSides, m: EvenSides, cushions: int
    ) -> Self:
        n, m = both_axes(max_size, n, m)
        for name, sides in (("n", n), ("m", m)):
            if is_collection(sides):
                raise InputError(
                    f"a sweep needs a range for {name}, not {type(sides).__name__}; for a list of "
                    "boards use `find_carambolas`, `find_runs` or `summarize_boards`, or sweep a "
                    "range that holds them and give the list to the report's readers"
                )
        cushions = checked_sweep_cushions(cushions)
        return cls(limited_range("n", n), limited_range("m", m), cushions)

    @property
    def boards(self) -> int:
        return len(self.n) * len(self.m)

    @property
    def shots(self) -> int:
        return 4 * (sum(self.n) - 2 * len(self.n)) * (sum(self.m) - 2 * len(self.m))


def both_axes(max_size: int | None, n: T | None, m: T | None) -> tuple[T | range, T | range]:
    """An axis left out runs from 3 to `max_size`."""
    if max_size is not None:
        up_to = range(3, checked_size("max_size", max_size) + 1)
        return up_to if n is None else n, up_to if m is None else m
    if n is None or m is None:
        raise InputError("give a maximum size, or both n and m")
    return n, m


def is_collection(sides: object) -> bool:
    return isinstance(sides, Iterable) and not isinstance(sides, range | str | bytes)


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


def rising_range(name: str, sides: object) -> range:
    """One side or a range, in the one spelling that a manifest has for it."""
    if not isinstance(sides, range):
        side = checked_size(name, sides)
        return range(side, side + 1)
    if not sides:
        return _NO_SIDES
    low, high = sorted((sides[0], sides[-1]))
    return range(checked_size(name, low), high + 1, abs(sides.step) if high > low else 1)


def limited_range(name: str, sides: object) -> range:
    """`rising_range`, within a sweep's limit, and without the sides too short to hold a red."""
    rising = rising_range(name, sides)
    if rising and rising[-1] > MAX_SWEEP_SIDE:
        raise broken_rule(name, rising[-1], TOO_LONG)
    return rising_range(name, rising[bisect_left(rising, 3) :])
