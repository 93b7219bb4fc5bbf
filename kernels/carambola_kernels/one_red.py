"""The carambolas of one red.

The ball is on the red on the lines of boards that `red_lines` describes, so a strip has one
candidate for each corner and each number of walls. The laws then tell whether that step is fresh.
"""

from carambola_kernels.arrays import Column, Columns, OutColumn, OutColumns
from carambola_kernels.columns import SCORING_SHOT
from carambola_kernels.jit import Kernel, helper
from carambola_kernels.laws import Laws, family_of, law_numbers, step_of
from carambola_kernels.red_lines import Red, line_of
from carambola_kernels.rows import white
from carambola_kernels.runs import stored_board, stored_run
from carambola_kernels.strips import Strips, search
from carambola_kernels.unfolding import Walls, mirror, walls_before_leg

_Scoring = tuple[int, int, int]
"""A step, and the range of indices of the boards on which the red scores at that step."""


@helper
def _put(out: OutColumns, row: int, a: int, b: int, corner: int, red: Red, step: int) -> None:
    out[SCORING_SHOT.n, row], out[SCORING_SHOT.m, row] = a + 1, b + 1
    out[SCORING_SHOT.white_x, row], out[SCORING_SHOT.white_y, row] = white(corner, a, b)
    out[SCORING_SHOT.red_x, row], out[SCORING_SHOT.red_y, row] = red
    out[SCORING_SHOT.steps, row] = step


@helper
def _is_fresh(laws: Laws, step: int, a: int, b: int) -> bool:
    """Of a step that is on the scoring leg, if the ball gets that far."""
    first_law, stop_law = law_numbers(laws, family_of(laws, a, b))
    fresh = first_law < stop_law
    for law in range(first_law + 1, stop_law):
        fresh &= step_of(laws, law, a, b) != step
    return fresh


@helper
def _walls_x_met(strips: Strips, strip: int, cushions: int) -> tuple[int, int]:
    """The range, over a strip, of the multiples of `a` before the leg. Wider boards meet more."""
    a, begin, end = strips.n[strip] - 1, strips.begin[strip], strips.end[strip]
    fewest, _ = walls_before_leg(cushions, a, strips.m[begin] - 1)
    most, _ = walls_before_leg(cushions, a, strips.m[end - 1] - 1)
    return fewest, most + 1


@helper
def _scoring(
    strips: Strips, strip: int, laws: Laws, red: Red, walls: Walls, corner: int
) -> _Scoring:
    """The strip's boards that score on one line: none, one, or on the first pass all."""
    a, begin, end = strips.n[strip] - 1, strips.begin[strip], strips.end[strip]
    p, laps, c, offset = line_of(red, corner, walls)
    # At this step the ball is level with the red's row, and on the red if `laps * b == distance`.
    step, distance = p * a + offset, p * a - c
    if laps == 0 and distance == 0:  # On the first pass every step is fresh.
        return step, begin, end
    if laps == 0 or distance % laps:
        return step, end, end
    b = distance // laps
    index = search(strips.m, begin, end, b + 1)
    scores = index < end and strips.m[index] == b + 1 and _is_fresh(laws, step, a, b)
    return step, index, index + scores


@Kernel
def count_on_strips(strips: Strips, laws: Laws, xs: Column, ys: Column, out: OutColumn) -> None:
    """Count each red's carambolas on any boards, a strip at a time."""
    for i in range(len(out)):
        out[i] = 0
        for strip in range(len(strips.n)):
            if xs[i] < strips.n[strip] - 1:
                out[i] += _count_on_strip(strips, strip, laws, (xs[i], ys[i]))


@helper
def _count_on_strip(strips: Strips, strip: int, laws: Laws, red: Red) -> int:
    rows = 0
    first_wide_enough = search(strips.m, strips.begin[strip], strips.end[strip], red[1] + 2)
    first_walls, stop_walls = _walls_x_met(strips, strip, laws.cushions)
    for walls_x in range(first_walls, stop_walls):
        walls = walls_x, laws.cushions - walls_x
        for corner in range(4):
            _, low, high = _scoring(strips, strip, laws, red, walls, corner)
            rows += max(high - max(low, first_wide_enough), 0)
    return rows


@Kernel
def list_red(strips: Strips, laws: Laws, red: Red, out: OutColumns, row: int) -> None:
    """Fill `out` from `row` on. Every board must be large enough to hold the red."""
    for strip in range(len(strips.n)):
        first_walls, stop_walls = _walls_x_met(strips, strip, laws.cushions)
        for walls_x in range(first_walls, stop_walls):
            walls = walls_x, laws.cushions - walls_x
            row = _merge_corners(strips, strip, laws, red, walls, out, row)


@helper
def _merge_corners(
    strips: Strips, strip: int, laws: Laws, red: Red, walls: Walls, out: OutColumns, row: int
) -> int:
    """Write the scoring shots in order of board and then of corner, and return the next row."""
    corners = (
        _scoring(strips, strip, laws, red, walls, 0),
        _scoring(strips, strip, laws, red, walls, 1),
        _scoring(strips, strip, laws, red, walls, 2),
        _scoring(strips, strip, laws, red, walls, 3),
    )
    a, end = strips.n[strip] - 1, strips.end[strip]
    index = _next_board(corners, strips.begin[strip], end)
    while index < end:
        b = strips.m[index] - 1
        for corner, (step, low, high) in enumerate(corners):
            if low <= index < high:
                _put(out, row, a, b, corner, red, step)
                row += 1
        index = _next_board(corners, index + 1, end)
    return row


@helper
def _next_board(corners: tuple[_Scoring, ...], start: int, end: int) -> int:
    """The first index from `start` on that any corner has, or else `end`."""
    nearest = end
    for _, low, high in corners:
        first = max(low, start)
        if first < high:
            nearest = min(nearest, first)
    return nearest


@Kernel
def find_red(runs: Columns, red: Red, out: OutColumns) -> int:
    """List and count the red's carambolas among stored runs."""
    first, rows = 0, 0
    while first < runs.shape[1]:
        a, b, last = stored_board(runs, first)
        on_board = red[0] < a and red[1] < b
        for corner in range(4 if on_board else 0):
            white_x, white_y = white(corner, a, b)
            for i in range(first, last):
                run = stored_run(runs, i)
                along = (mirror(red[0], white_x) - run.x) * run.dx
                on_diagonal = (mirror(red[1], white_y) - run.y) * run.dy == along
                if on_diagonal and 0 <= along < run.length:
                    _put(out, rows, a, b, corner, red, run.step + along)
                    rows += 1
        first = last
    return rows
