"""The arithmetic of the unfolded board, proved in docs/mathematics.md.

Throughout, `a = n - 1` and `b = m - 1`, and the white starts from (0, 0). At step `t` it is on
`(fold(t, a), fold(t, b))`. Call `i * a + j * b` a *sum* when `i, j >= 0`. Before the corner, the
ball is on a wall or on its own trail exactly at the steps that are sums. Every other step is
*fresh*: it enters an interior cell for the first time, and would hit a red there.
"""

from carambola_kernels.constants import MAX_SIDE
from carambola_kernels.jit import helper


@helper
def checked_axis(cells: int, white: int, red: int) -> tuple[bool, int, int, int]:
    """Whether one axis is legal, then its side, white and red, or stand-ins for them."""
    sized = (cells >= 3) & (cells <= MAX_SIDE)
    side = (cells if sized else 1) - 1
    legal = ((white == 0) | (white == side)) & (red > 0) & (red < side)
    return legal, side if legal else 2, white if legal else 0, red if legal else 1


@helper
def fold(t: int, side: int) -> int:
    """The triangle wave that takes an unfolded coordinate back to `[0, side]`."""
    return side - abs(t % (2 * side) - side)


@helper
def mirror(coordinate: int, white: int) -> int:
    """Swap between a coordinate and its distance from the white's wall, at 0 or at the far side."""
    return abs(coordinate - white)


@helper
def ceil_div(numerator: int, denominator: int) -> int:
    return (numerator + denominator - 1) // denominator


@helper
def euclid(a: int, b: int) -> tuple[int, int]:
    """`g = gcd(a, b)`, and a `u` with `u * a = g (mod b)` and `|u| <= b`."""
    u, next_u = 1, 0
    while b > 0:
        quotient = a // b
        a, b = b, a - quotient * b
        u, next_u = next_u, u - quotient * next_u
    return a, u


@helper
def corner(a: int, b: int, gcd: int) -> tuple[int, int]:
    """The cushions and steps that a ball with nothing in its way takes to reach a corner."""
    return (a + b) // gcd - 2, a // gcd * b


@helper
def leg_start(leg: int, a: int, b: int) -> int:
    """The step of cushion number `leg`. The start counts as number 0, the corner as the last.

    Multiple `i` of `a` is cushion `i + i * a // b`; invert that for each axis.
    """
    share, rest = divmod(leg * b, a + b)  # One division serves both, as the shares add up to `leg`.
    return min(a * (share + (rest > 0)), b * (leg - share))


@helper
def first_visit(x: int, y: int, a: int, b: int, gcd: int, inverse: int) -> int:
    """The first step on the interior cell (x, y), or one past the corner's if there is none.

    Solves `t = x (mod 2a)`, `t = ±y (mod 2b)`. Folding adds the solutions for `-x`.
    """
    period, lcm = b // gcd, a // gcd * b
    first = lcm + 1
    for image in (y, -y):
        if (image - x) % (2 * gcd) == 0:
            laps = (image - x) // (2 * gcd) * inverse % period
            first = min(first, fold(x + 2 * a * laps, lcm))
    return first


@helper
def fresh_before(t: int, a: int, b: int) -> int:
    """How many of the steps before `t` are fresh, for `t` up to the corner."""
    short, long = min(a, b), max(a, b)
    sums, rest = 0, t
    while rest > 0:  # A `range` would cost a division of its own.
        sums, rest = sums + ceil_div(rest, short), rest - long
    return t - sums


@helper
def scoring_leg(a: int, b: int, cushions: int) -> tuple[int, int, int, int]:
    """The steps that bound leg number `cushions`, and the multiples of `a` and `b` before it.

    If the corner comes first, both steps are the corner's. Walking from wall to wall finds that
    out with no gcd and no division.
    """
    begin, i, j = 0, 0, 0
    wall_x, wall_y = a, b
    for _ in range(cushions):
        begin = min(wall_x, wall_y)
        if wall_x == wall_y:
            break
        if wall_x < wall_y:
            i, wall_x = i + 1, wall_x + a
        else:
            j, wall_y = j + 1, wall_y + b
    return begin, min(wall_x, wall_y), i, j


@helper
def heading(t: int, side: int, walls: int) -> tuple[int, int]:
    """`fold(t, side)` and its slope, with no division, given the multiples of `side` before `t`."""
    rest = t - walls * side
    return (side - rest, -1) if walls & 1 else (rest, 1)


@helper
def run_from(t: int, end: int, a: int, b: int) -> int:
    """How many steps from `t` on are fresh, within the leg that ends at step `end`.

    A leg is no longer than the short side, so it holds at most one sum for each multiple of the
    long side before it.
    """
    short, long = min(a, b), max(a, b)
    length, rest = end - t, t - long
    while rest > 0:
        length, rest = min(length, -rest % short), rest - long
    return length
