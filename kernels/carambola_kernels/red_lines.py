"""Count a red's carambolas on two ranges of boards, at a cost that does not depend on their size.

For each corner, and each way to share the cushions between the axes, the ball is on the red on one
*line* of boards. Those boards score, but for the few where the line of an earlier meeting crosses
it. docs/mathematics.md has the proof.
"""

from typing import NamedTuple

from carambola_kernels.arrays import Column, OutColumn
from carambola_kernels.jit import Kernel, helper
from carambola_kernels.unfolding import Walls, ceil_div, euclid, first_visit, mirror

Red = tuple[int, int]


class Progression(NamedTuple):
    first: int
    step: int
    length: int


class Line(NamedTuple):
    """The boards with `p * a - q * b == c`. The ball meets the red at step `p * a + offset`."""

    p: int
    q: int
    c: int
    offset: int


@Kernel
def count_on_ranges(
    all_a: Progression, all_b: Progression, cushions: int, xs: Column, ys: Column, out: OutColumn
) -> None:
    for i in range(len(out)):
        red = xs[i], ys[i]
        a, b = _past(all_a, xs[i]), _past(all_b, ys[i])  # The boards that hold the red.
        out[i] = 0
        for corner in range(4):
            for walls_x in range(cushions + 1):
                out[i] += _scoring_boards(a, b, red, corner, (walls_x, cushions - walls_x))


@helper
def line_of(red: Red, corner: int, walls: Walls) -> Line:
    laps_x, offset_x = _level(red[0], walls[0], corner // 2)
    laps_y, offset_y = _level(red[1], walls[1], corner % 2)
    return Line(laps_x, laps_y, offset_y - offset_x, offset_x)


@helper
def _level(coordinate: int, walls: int, from_far_wall: int) -> tuple[int, int]:
    """After `walls` walls on one axis, the ball is level with the red at `laps * side + offset`."""
    returning = (walls + from_far_wall) % 2
    return walls + returning, -coordinate if returning else coordinate


@helper
def _past(sides: Progression, coordinate: int) -> Progression:
    skipped = min(max(ceil_div(coordinate + 1 - sides.first, sides.step), 0), sides.length)
    return Progression(sides.first + skipped * sides.step, sides.step, sides.length - skipped)


@helper
def _scoring_boards(a: Progression, b: Progression, red: Red, corner: int, walls: Walls) -> int:
    line = line_of(red, corner, walls)
    # With no wall met on one axis, that side is free, and there was no earlier meeting.
    if line.p == 0:
        return a.length * _solutions(-line.q * b.step, line.c + line.q * b.first, b.length)
    if line.q == 0:
        return b.length * _solutions(line.p * a.step, line.c - line.p * a.first, a.length)

    a, b = _boards_on(line, a, b)
    scoring = a.length
    for walls_x in range(walls[0] if scoring else 0):
        for walls_y in range(walls[1]):
            earlier = line_of(red, corner, (walls_x, walls_y))
            gain = earlier.p * a.step - earlier.q * b.step  # From one board to the next.
            needed = earlier.c - earlier.p * a.first + earlier.q * b.first
            if gain == 0 and needed == 0:  # It is the same line.
                return 0
            if _solutions(gain, needed, a.length):
                place = needed // gain
                crossing = a.first + place * a.step, b.first + place * b.step
                scoring -= _is_first_meeting(earlier, crossing, red, corner)
    return scoring


@helper
def _solutions(factor: int, product: int, length: int) -> int:
    """How many `i` from 0 to `length - 1` have `factor * i == product`."""
    if factor == 0:
        return length if product == 0 else 0
    i, rest = divmod(product, factor)
    return int(rest == 0 and 0 <= i < length)


@helper
def _boards_on(line: Line, a: Progression, b: Progression) -> tuple[Progression, Progression]:
    """Side number `i` of `a` and `j` of `b` make a board of the line if `p * i - q * j == c`."""
    p, q = line.p * a.step, line.q * b.step
    c = line.c - line.p * a.first + line.q * b.first
    gcd, inverse = euclid(p, q)
    i_step, j_step = q // gcd, p // gcd
    least_i = max(ceil_div(c, p), 0)
    most_i = min((c + q * (b.length - 1)) // p, a.length - 1)

    i = least_i + (c // gcd * inverse - least_i) % i_step
    j = (p * i - c) // q
    length = 0 if c % gcd or i > most_i else (most_i - i) // i_step + 1
    on_a = Progression(a.first + i * a.step, i_step * a.step, length)
    on_b = Progression(b.first + j * b.step, j_step * b.step, length)
    return on_a, on_b


@helper
def _is_first_meeting(line: Line, board: tuple[int, int], red: Red, corner: int) -> bool:
    """Several earlier lines may cross on one board, which must be taken away only once."""
    a, b = board
    x, y = mirror(red[0], corner // 2 * a), mirror(red[1], corner % 2 * b)
    gcd, inverse = euclid(a, b)
    return line.p * a + line.offset == first_visit(x, y, a, b, gcd, inverse)
