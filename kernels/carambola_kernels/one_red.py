"""The carambolas of one red.

Given the walls met before the scoring leg, each axis says at which step the ball is level with the
red. They agree along one line of boards, so a strip has one candidate for each corner and each
number of walls. The laws then tell whether that step is fresh.
"""

import numpy as np

from carambola_kernels.arrays import Columns, OutColumns
from carambola_kernels.columns import CARAMBOLA
from carambola_kernels.jit import Kernel, helper
from carambola_kernels.laws import Laws, family_of, law_numbers, step_of
from carambola_kernels.rows import white
from carambola_kernels.runs import stored_board, stored_run
from carambola_kernels.strips import Strips, search
from carambola_kernels.unfolding import Walls, mirror, walls_before_leg

_Red = tuple[int, int]


@helper
def _put(out: OutColumns, row: int, a: int, b: int, corner: int, red: _Red, step: int) -> None:
    out[CARAMBOLA.n, row], out[CARAMBOLA.m, row] = a + 1, b + 1
    out[CARAMBOLA.white_x, row], out[CARAMBOLA.white_y, row] = white(corner, a, b)
    out[CARAMBOLA.red_x, row], out[CARAMBOLA.red_y, row] = red
    out[CARAMBOLA.steps, row] = step


@helper
def _level(coordinate: int, walls: int, from_far_wall: int) -> tuple[int, int]:
    """After `walls` walls on one axis, the ball is level with the red at `laps * side + offset`."""
    returning = (walls + from_far_wall) % 2
    return walls + returning, -coordinate if returning else coordinate


@helper
def _line(red: _Red, a: int, walls: Walls, corner: int) -> tuple[int, int, int]:
    """The step at which the ball is level with the red's row. It is then on the red if
    `laps * b == distance`, so those two come next.
    """
    laps_x, offset_x = _level(red[0], walls[0], corner // 2)
    laps_y, offset_y = _level(red[1], walls[1], corner % 2)
    step = laps_x * a + offset_x
    return step, laps_y, step - offset_y


@helper
def _has_whole_b(red: _Red, a: int, walls: Walls) -> bool:
    """With many cushions most lines pass between the boards, and floats tell that sooner."""
    whole = False
    for corner in range(4):
        _, laps, distance = _line(red, a, walls, corner)
        whole |= np.rint(distance / max(laps, 1)) * laps == distance
    return whole


@helper
def _is_fresh(laws: Laws, step: int, a: int, b: int) -> bool:
    """Of a step that is on the scoring leg, if the ball gets that far."""
    first_law, stop_law = law_numbers(laws, family_of(laws, a, b))
    fresh = first_law < stop_law
    for law in range(first_law + 1, stop_law):
        fresh &= step_of(laws, law, a, b) != step
    return fresh


@Kernel
def list_red(strips: Strips, laws: Laws, red: _Red, out: OutColumns, start: int) -> int:
    """Fill `out` from `start` on, and return the next row. If `out` has no rows, only count.

    Every board must be large enough to hold the red.
    """
    counting, row = out.shape[1] == 0, start
    # For each corner: its next candidate's index, the index after its last, and their step.
    candidate, past_last, steps = np.empty((3, 4), np.int64)
    for strip in range(len(strips.n)):
        a, begin, end = strips.n[strip] - 1, strips.begin[strip], strips.end[strip]
        fewest, _ = walls_before_leg(laws.cushions, a, strips.m[begin] - 1)
        most, _ = walls_before_leg(laws.cushions, a, strips.m[end - 1] - 1)
        for walls_x in range(fewest, most + 1):  # Wider boards meet more of these walls.
            walls = walls_x, laws.cushions - walls_x
            if not _has_whole_b(red, a, walls):
                continue
            index = end
            for corner in range(4):
                steps[corner], laps, distance = _line(red, a, walls, corner)
                low, high = _solve(strips, strip, laps, distance)
                if counting and laps == 0:  # On the first pass every step is fresh.
                    row, low = row + high - low, high
                candidate[corner], past_last[corner] = low if low < high else end, high
                index = min(index, candidate[corner])

            while index < end:  # Merge the corners' candidates, in the table's order.
                b, following = strips.m[index] - 1, end
                for corner in range(4):
                    if candidate[corner] == index:
                        candidate[corner] = index + 1 if index + 1 < past_last[corner] else end
                        if _is_fresh(laws, steps[corner], a, b):
                            if not counting:
                                _put(out, row, a, b, corner, red, steps[corner])
                            row += 1
                    following = min(following, candidate[corner])
                index = following
    return row


@helper
def _solve(strips: Strips, strip: int, laps: int, distance: int) -> tuple[int, int]:
    """The indices of the strip's boards that have `laps * b == distance`: none, one or all."""
    begin, end = strips.begin[strip], strips.end[strip]
    if laps == 0:
        return begin, end if distance == 0 else begin
    if distance % laps:
        return end, end
    wanted = distance // laps + 1
    index = search(strips.m, begin, end, wanted)
    return index, index + (index < end and strips.m[index] == wanted)


@Kernel
def find_red(runs: Columns, red: _Red, out: OutColumns) -> int:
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
