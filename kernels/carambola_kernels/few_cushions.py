"""Play shots of up to six cushions leg by leg, in one loop with no branch and no division.

On each axis the ball is level with the red once between one wall and the next. `red_x` is the steps
from that moment to the next wall of `x`, and `lag` is how much later that wall comes than the next
of `y`. So a leg holds the red if `lag == red_x - red_y`, and else ends in a corner if `lag == 0`.
The loop counts the walls before the first such leg, and the ending follows from those counts.

All of it fits in 32 bits, so a vector holds twice as many. Numba widens every sum to 64 bits, so
each is narrowed again at once.
"""

from functools import cache

from numpy import int32, int64, uint32

from carambola_kernels.arrays import Column, Endings, Shots
from carambola_kernels.constants import (
    CARAMBOLA,
    CORNER,
    CUSHION_LIMIT,
    EARLY_HIT,
    ILLEGAL,
    MAX_SIDE,
)
from carambola_kernels.jit import Kernel, helper

MAX_FEW_CUSHIONS = 6
"""After six cushions, both next walls lie within four of the longer sides, which fit in uint32."""


@cache
def loop_for(most: int, all_alike: bool) -> Kernel[[Shots, Column, Endings], None]:
    """A kernel for each count, since the loop vectorises only if its legs are unrolled."""

    def play(shots: Shots, each: Column, endings: Endings) -> None:
        """An illegal shot is played too, and gives nonsense, but nothing here can trap."""
        outcome, met, steps, end_x, end_y = endings
        for i in range(len(outcome)):
            wanted = int32(most if all_alike else each[i])
            legal, a, b, white_x, white_y, x, y = narrowed_shot(shots, i)
            lag, red_x, red_y = int32(a - b), int32(a - x), int32(b - y)
            rolling, passed, walls_x = uint32(1), int32(0), int32(0)
            # Only the counts stop with the ball, so that no leg waits for the last one's verdict.
            for cushion in range(most):
                off_red, off_corner = uint32(lag - int32(red_x - red_y)), uint32(lag)
                rolling = min(rolling, off_red, off_corner) if cushion < wanted else uint32(0)
                passed = int32(passed + rolling)
                if lag < 0:
                    lag, red_x, walls_x = int32(lag + a), int32(a - red_x), int32(walls_x + rolling)
                else:
                    lag, red_y = int32(lag - b), int32(b - red_y)

            walls_y = int32(passed - walls_x)
            wall_x, level_x = _wall_and_level(walls_x, a, x)
            wall_y, level_y = _wall_and_level(walls_y, b, y)
            on_red = int32(CARAMBOLA) if passed == wanted else int32(EARLY_HIT)
            on_wall = int32(CORNER) if wall_x == wall_y else int32(CUSHION_LIMIT)
            code, t = (on_red, level_x) if level_x == level_y else (on_wall, min(wall_x, wall_y))
            outcome[i] = code if legal else int32(ILLEGAL)
            met[i], steps[i] = uint32(passed + (code == CUSHION_LIMIT)), t
            end_x[i] = _place(walls_x, a, white_x, to_wall=int32(wall_x - t))
            end_y[i] = _place(walls_y, b, white_y, to_wall=int32(wall_y - t))

    play.__name__ = f"play_{most}_{'alike' if all_alike else 'or_fewer'}"  # For the cache's files.
    return Kernel(play)


@helper
def _wall_and_level(walls: int32, side: int32, red: int32) -> tuple[uint32, uint32]:
    """After so many walls on one axis: the step of the next, and of being level with the red."""
    wall = int64(walls + 1) * side
    red_to_wall = red if walls & 1 else int32(side - red)
    return uint32(wall), uint32(wall - red_to_wall)


@helper
def _place(walls: int32, side: int32, white: int32, to_wall: int32) -> uint32:
    """On one axis. The ball heads first for the wall across from the white, and then back."""
    next_wall = white if walls & 1 else int32(side - white)
    return uint32(gap(next_wall, to_wall))


@helper
def narrowed_shot(shots: Shots, i: int) -> tuple[bool, int32, int32, int32, int32, int32, int32]:
    """Whether it is legal, `a` and `b`, the white, and the red as seen from the white's corner."""
    n, m, whites_x, whites_y, reds_x, reds_y = shots
    high_bits = (n[i] | m[i] | whites_x[i] | whites_y[i] | reds_x[i] | reds_y[i]) >> 32
    a, white_x, red_x = int32(n[i] - 1), int32(whites_x[i]), int32(reds_x[i])
    b, white_y, red_y = int32(m[i] - 1), int32(whites_y[i]), int32(reds_y[i])

    faults = int32(high_bits | _off_wall(white_x, a) | _off_wall(white_y, b))
    red_to_wall = min(min(red_x, int32(a - red_x)), min(red_y, int32(b - red_y)))
    longest = max(uint32(a), uint32(b))  # Unsigned, a negative side is too long.
    legal = (faults == 0) & (red_to_wall > 0) & (longest < uint32(MAX_SIDE))
    return legal, a, b, white_x, white_y, gap(red_x, white_x), gap(red_y, white_y)


@helper
def _off_wall(white: int32, side: int32) -> uint32:
    """0 only if the white is at 0 or at `side`."""
    return min(uint32(white), uint32(white ^ side))


@helper
def gap(first: int32, second: int32) -> int32:
    return abs(int32(first - second))
