"""The free ball: any start, any int64 velocity and any int64 time, by folding."""

from carambola_kernels.arrays import Column, OutColumn
from carambola_kernels.constants import MAX_SIDE
from carambola_kernels.jit import Kernel, helper

_SMALL = 2**31  # More than any side, and its square leaves room in an int64.
_IRREVERSIBLE = -(2**63)  # The one velocity whose negation is not an int64.

Balls = tuple[Column, Column, Column, Column, Column, Column, Column]
"""width, height, x, y, vx, vy, dt"""

Moved = tuple[OutColumn, OutColumn, OutColumn, OutColumn]
"""x, y, vx, vy"""


@helper
def _move_axis(side: int, x: int, v: int, dt: int) -> tuple[bool, int, int]:
    """Whether the move is legal, then the new position and velocity.

    The unfolded position `x + v * dt` may need 127 bits, but only its sign and its phase modulo
    `2 * side` matter. Clamping both factors keeps the sign, and reducing them keeps the phase.
    """
    if not (0 < side <= MAX_SIDE and 0 <= x <= side):
        return False, x, v
    period = 2 * side
    small_v, small_dt = min(max(v, -_SMALL), _SMALL), min(max(dt, -_SMALL), _SMALL)
    reach = x + small_v * small_dt
    reach_is_exact = small_v == v and small_dt == dt
    congruent = reach if reach_is_exact else x + (v % period) * (dt % period)
    phase = congruent % period
    # A ball on a wall has not bounced yet, so there it matters which way it came.
    turned_on_wall = ((phase == 0) & (reach > 0)) | ((phase == side) & (reach < 0))
    turned = (phase > side) | turned_on_wall
    if turned & (v == _IRREVERSIBLE):
        return False, x, v
    return True, side - abs(phase - side), -v if turned else v


@Kernel
def move(balls: Balls, moved: Moved) -> int:
    """Fill `moved` up to the first illegal ball, and return how many were moved."""
    width, height, x, y, vx, vy, dt = balls
    new_x, new_y, new_vx, new_vy = moved
    for i in range(len(new_x)):
        legal_x, new_x[i], new_vx[i] = _move_axis(width[i], x[i], vx[i], dt[i])
        legal_y, new_y[i], new_vy[i] = _move_axis(height[i], y[i], vy[i], dt[i])
        if not (legal_x and legal_y):
            return i
    return len(new_x)
