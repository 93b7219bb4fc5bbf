"""Read and write int64 columns in halves of 32 bits, and check that a shot is legal.

LLVM sizes a loop's vectors by the widest type that the loop reads or writes. Over int64 columns,
32-bit arithmetic would fill only half of each register. So the kernels get each column viewed as
records of two uint32, `low` and `high`, and a vector holds twice as many shots.
"""

import sys
from collections.abc import Sequence
from typing import Annotated, Any

import numpy as np
from numpy import int32, uint32
from numpy.typing import NDArray

from carambola_kernels.arrays import Column, Layout
from carambola_kernels.constants import MAX_SIDE
from carambola_kernels.jit import helper

_IN_MEMORY = ("low", "high") if sys.byteorder == "little" else ("high", "low")
_HALVES = np.dtype((np.record, [(half, uint32) for half in _IN_MEMORY]), align=True)

Halves = Annotated[NDArray[Any], Layout(_HALVES, 1, readonly=True)]
OutHalves = Annotated[NDArray[Any], Layout(_HALVES, 1)]
HalvedShots = tuple[Halves, Halves, Halves, Halves, Halves, Halves]


def halved(columns: Sequence[Column]) -> Any:
    """Views of contiguous int64 columns. `getfield` takes half as long as `view`."""
    return tuple([column.getfield(_HALVES) for column in columns])


@helper
def narrowed_shot(
    shots: HalvedShots, i: int
) -> tuple[bool, int32, int32, int32, int32, int32, int32]:
    """Whether it is legal, `a` and `b`, the white, and the red as seen from the white's corner."""
    n, m, whites_x, whites_y, reds_x, reds_y = shots
    a, b = int32(int32(n[i].low) - 1), int32(int32(m[i].low) - 1)
    white_x, white_y = int32(whites_x[i].low), int32(whites_y[i].low)
    red_x, red_y = int32(reds_x[i].low), int32(reds_y[i].low)
    high_x = n[i].high | whites_x[i].high | reds_x[i].high
    high_y = m[i].high | whites_y[i].high | reds_y[i].high

    faults = uint32(high_x | high_y | _off_wall(white_x, a) | _off_wall(white_y, b))
    red_to_wall = min(min(red_x, int32(a - red_x)), min(red_y, int32(b - red_y)))
    # Unsigned, a negative side is too long.
    sides_fit = (uint32(a) < uint32(MAX_SIDE)) & (uint32(b) < uint32(MAX_SIDE))
    legal = (faults == 0) & (red_to_wall > 0) & sides_fit
    return legal, a, b, white_x, white_y, gap(red_x, white_x), gap(red_y, white_y)


@helper
def _off_wall(white: int32, side: int32) -> uint32:
    """0 only if the white is at 0 or at `side`."""
    return min(uint32(white), uint32(white ^ side))


@helper
def gap(first: int32, second: int32) -> int32:
    return abs(int32(first - second))
