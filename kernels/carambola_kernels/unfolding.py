"""The arithmetic of the unfolded board, proved in docs/mathematics.md.

Throughout, `a = n - 1` and `b = m - 1`, and the white starts from (0, 0). At step `t` it is on
`(fold(t, a), fold(t, b))`. Call `i * a + j * b` a *sum* when `i, j >= 0`. Before the corner, the
ball is on a wall or on its own trail exactly at the steps that are sums. Every other step is
*fresh*: it enters an interior cell for the first time, and would hit a red there.
"""

from typing import Any

from carambola_kernels.jit import helper

Walls = tuple[int, int]
"""How many multiples of `a` the ball has passed, and how many of `b`."""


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
def walls_from(cushion: Any, a: Any, b: Any) -> tuple[Any, Any]:
    """The steps of the first multiple of `a`, and of `b`, that is this cushion or a later one.

    Multiple `i` of `a` is cushion `i + i * a // b`; invert that for each axis. It takes arrays too.
    """
    share, rest = divmod(cushion * b, a + b)  # One division serves both, as the shares add up.
    return a * (share + (rest > 0)), b * (cushion - share)


@helper
def leg_start(leg: int, a: int, b: int) -> int:
    """The step of cushion number `leg`. The start counts as number 0, the corner as the last."""
    wall_x, wall_y = walls_from(leg, a, b)
    return int(min(wall_x, wall_y))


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
def walls_before_leg(leg: int, a: int, b: int) -> Walls:
    """Of the first `leg` cushions, if no corner comes among them."""
    walls_x = (leg + 1) * b // (a + b)
    return walls_x, leg - walls_x


@helper
def heading(t: int, side: int, walls: int) -> tuple[int, int]:
    """`fold(t, side)` and its slope, with no division, given the multiples of `side` before `t`."""
    rest = t - walls * side
    return (side - rest, -1) if walls & 1 else (rest, 1)
