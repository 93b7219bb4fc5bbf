"""Play shots of up to six cushions leg by leg, in one loop with no branch and no division.

On each axis the ball is level with the red once between one wall and the next. `red_to_wall_x` is
the steps from that moment to the next wall of `x`, and `lag` is how much later that wall comes than
the next of `y`. So a leg holds the red if `lag == red_to_wall_x - red_to_wall_y`, and else ends in
a corner if `lag == 0`. The loop counts the walls before the first such leg, and the ending follows
from those counts.

Every value fits in 32 bits, and the columns come as `halves`, so a vector holds 8 shots with AVX2.
Numba widens every sum to 64 bits, so each is narrowed again at once.
"""

from functools import cache

from numpy import int32, int64, uint32

from carambola_kernels.arrays import OutCodes
from carambola_kernels.constants import CARAMBOLA, CORNER, CUSHION_LIMIT, EARLY_HIT, ILLEGAL
from carambola_kernels.halves import HalvedShots, Halves, OutHalves, gap, narrowed_shot
from carambola_kernels.jit import Kernel, helper

MAX_FEW_CUSHIONS = 6
"""After six cushions, both next walls lie within four of the longer sides, which fit in uint32."""

_Numbers = tuple[OutHalves, OutHalves, OutHalves, OutHalves]
"""cushions, steps, end_x, end_y"""


@cache
def loop_for(most: int, all_alike: bool) -> Kernel[[HalvedShots, Halves, OutCodes, _Numbers], None]:
    """A kernel for each count, since the loop vectorises only if its legs are unrolled."""

    def play(shots: HalvedShots, each: Halves, outcome: OutCodes, numbers: _Numbers) -> None:
        """An illegal shot is played too, and gives nonsense, but nothing here can trap."""
        met, steps, end_x, end_y = numbers
        for i in range(len(outcome)):
            # `high` is 0, but to read only `low` LLVM would use a slow gather.
            wanted = int32(most if all_alike else each[i].low | each[i].high)
            legal, a, b, white_x, white_y, x, y = narrowed_shot(shots, i)
            lag, red_to_wall_x, red_to_wall_y = int32(a - b), int32(a - x), int32(b - y)
            # If `legal` were first used at the end, LLVM would keep all the inputs on the stack.
            rolling, passed, walls_x = uint32(legal), int32(0), int32(0)
            # Only the counts stop with the ball, so that no leg waits for the last one's verdict.
            for cushion in range(most):
                off_red = uint32(lag - int32(red_to_wall_x - red_to_wall_y))
                # An unsigned `min` is 0 if either side is: an "and" with no branch.
                rolls_on = min(rolling, min(off_red, uint32(lag)))
                rolling = rolls_on if cushion < wanted else uint32(0)
                passed = int32(passed + rolling)
                if lag < 0:
                    lag, red_to_wall_x = int32(lag + a), int32(a - red_to_wall_x)
                    walls_x = int32(walls_x + rolling)
                else:
                    lag, red_to_wall_y = int32(lag - b), int32(b - red_to_wall_y)

            walls_y = int32(passed - walls_x)
            wall_x, level_x = _wall_and_level(walls_x, a, x)
            wall_y, level_y = _wall_and_level(walls_y, b, y)
            on_red = int32(CARAMBOLA) if passed == wanted else int32(EARLY_HIT)
            on_wall = int32(CORNER) if wall_x == wall_y else int32(CUSHION_LIMIT)
            code, t = (on_red, level_x) if level_x == level_y else (on_wall, min(wall_x, wall_y))
            code = code if legal else int32(ILLEGAL)
            outcome[i] = code
            _put(met, i, uint32(passed + (code == CUSHION_LIMIT)))
            _put(steps, i, t)
            _put(end_x, i, _place(walls_x, a, white_x, to_wall=int32(wall_x - t)))
            _put(end_y, i, _place(walls_y, b, white_y, to_wall=int32(wall_y - t)))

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
def _put(column: OutHalves, i: int, value: uint32) -> None:
    column[i].low, column[i].high = value, 0
