"""Play shots of up to three cushions, in one loop with no branch and no division.

Four legs cross the short side at most four times, and the long side at most twice. So no step
passes twice the long side, and all fit in 32 bits, for which vectors have `min`, `max` and `abs`.
Numba widens every sum to 64 bits, so each is narrowed again at once.
"""

from numpy import int32, uint32

from carambola_kernels.arrays import Column, Endings, Shots
from carambola_kernels.constants import CORNER, EARLY_HIT, ILLEGAL, MAX_SIDE
from carambola_kernels.jit import Kernel, helper


@Kernel
def play_few_cushions(shots: Shots, cushions: int, endings: Endings) -> None:
    for i in range(len(endings[0])):
        _play(shots, i, int32(cushions), endings)


@Kernel
def play_few_cushions_each(shots: Shots, cushions: Column, endings: Endings) -> None:
    """A kernel of its own, so that the one above takes no empty column of cushions. At run time
    such a column can seem to overlap the endings, and the loop then runs without vectors.
    """
    for i in range(len(endings[0])):
        _play(shots, i, int32(cushions[i]), endings)


@helper
def _play(shots: Shots, i: int, wanted: int32, endings: Endings) -> None:
    """An illegal shot is played too, and gives nonsense, but nothing here can trap."""
    outcome, met, steps, end_x, end_y = endings
    legal, a, b, white_x, white_y, x, y = narrowed_shot(shots, i)
    short, long = min(a, b), max(a, b)
    across, along = (x, y) if a < b else (y, x)
    t = _last_step(short, long, across, along, wanted)

    place_x, on_wall_x = _place(t, a)
    place_y, on_wall_y = _place(t, b)
    on_cushion = on_wall_x != on_wall_y
    passed = _walls_passed(t, short, long)
    on_red = min(int32(wanted - passed), int32(EARLY_HIT))  # `CARAMBOLA` is 0.
    on_wall = int32(CORNER + on_cushion)  # `CUSHION_LIMIT` is the next code.
    code = on_wall if on_wall_x | on_wall_y else on_red
    outcome[i] = code if legal else ILLEGAL
    met[i], steps[i] = uint32(passed + on_cushion), uint32(t)
    end_x[i], end_y[i] = uint32(gap(place_x, white_x)), uint32(gap(place_y, white_y))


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
def _last_step(short: int32, long: int32, across: int32, along: int32, wanted: int32) -> int32:
    """Along the long side, the ball is level with the red at only two steps, `along` and `back`,
    and reaches the far wall between them. It stops at the first that is the red or a corner.
    """
    back = int32(2 * long - along)
    place_out, _ = _place(along, short)
    _, corner_at_far_wall = _place(long, short)
    place_back, _ = _place(back, short)
    limit = _cushion_too_many(uint32(short), uint32(long), uint32(wanted))

    t = back if place_back == across else limit
    t = long if corner_at_far_wall else t
    t = along if place_out == across else t
    return min(t, limit)


@helper
def _cushion_too_many(short: uint32, long: uint32, wanted: uint32) -> int32:
    """Its step. Of the walls up to it, none, one or two are ends of the long side.

    It is unsigned until the end, since four short sides may pass 2^31.
    """
    with_no_end = uint32(wanted * short + short)
    with_one_end = max(uint32(wanted * short), long)
    with_two_ends = uint32(long + long)
    return int32(min(min(with_no_end, with_one_end), with_two_ends))


@helper
def _walls_passed(t: int32, short: int32, long: int32) -> int32:
    past_second = int32(t - 2 * short)  # Three short sides may not fit.
    return int32(int32(t > short) + (past_second > 0) + (past_second > short) + (t > long))


@helper
def _place(t: int32, side: int32) -> tuple[int32, bool]:
    """`fold`, and whether that is on a wall. Past step `4 * side` the place is negative."""
    from_far_wall = gap(gap(t, int32(2 * side)), side)
    return int32(side - from_far_wall), (from_far_wall == 0) | (from_far_wall == side)


@helper
def gap(first: int32, second: int32) -> int32:
    return abs(int32(first - second))
