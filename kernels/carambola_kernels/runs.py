"""The rows of `runs` and of `carambolas`, from the laws or from stored runs."""

from typing import NamedTuple

from carambola_kernels.arrays import Columns, OutColumn, OutColumns
from carambola_kernels.columns import RUN, SCORING_SHOT
from carambola_kernels.jit import Kernel, helper
from carambola_kernels.laws import Laws, family_of, law_numbers, outcomes, run_length, step_of
from carambola_kernels.rows import ramp, white
from carambola_kernels.strips import Position, Strips, board_at, stretch_from, wrapped
from carambola_kernels.unfolding import Walls, heading, mirror, walls_before_leg

_Carambolas = tuple[OutColumn, OutColumn, OutColumn, OutColumn, OutColumn, OutColumn, OutColumn]
_Out = OutColumns | _Carambolas


class Run(NamedTuple):
    x: int
    y: int
    dx: int
    dy: int
    step: int
    length: int


@helper
def run_by_law(laws: Laws, law: int, a: int, b: int, walls: Walls) -> Run:
    step = step_of(laws, law, a, b) + 1
    (x, dx), (y, dy) = heading(step, a, walls[0]), heading(step, b, walls[1])
    return Run(x, y, dx, dy, step, run_length(laws, law, a, b))


@helper
def stored_run(runs: Columns, row: int) -> Run:
    x, y = runs[RUN.red_x, row], runs[RUN.red_y, row]
    dx, dy = runs[RUN.dx, row], runs[RUN.dy, row]
    return Run(x, y, dx, dy, runs[RUN.steps, row], runs[RUN.length, row])


@helper
def stored_board(runs: Columns, first: int) -> tuple[int, int, int]:
    """`a` and `b` of the board whose runs start at row `first`, and the row at which they stop."""
    n, m = runs[RUN.n, first], runs[RUN.m, first]
    stop = first + 1
    while stop < runs.shape[1] and runs[RUN.n, stop] == n and runs[RUN.m, stop] == m:
        stop += 1
    return n - 1, m - 1, stop


@Kernel
def list_runs(
    strips: Strips, laws: Laws, position: Position, out: OutColumns, start: int, stop: int
) -> Position:
    """Go through each *stretch*, which is the boards of one strip that share a family."""
    strip, index, skip = position
    row = start - skip  # The first board's skipped runs fall before `start`.
    while row < stop:
        a, b = board_at(strips, strip, index)
        family, high = stretch_from(strips, laws, strip, index)
        walls = walls_before_leg(laws.cushions, a, b)
        first_law, stop_law = law_numbers(laws, family)
        for board in range(index, high):
            b, top = strips.m[board] - 1, row
            for law in range(first_law, stop_law):
                x, y, dx, dy, step, length = run_by_law(laws, law, a, b, walls)
                if length and start <= row < stop:
                    out[RUN.n, row], out[RUN.m, row] = a + 1, b + 1
                    out[RUN.red_x, row], out[RUN.red_y, row] = x, y
                    out[RUN.dx, row], out[RUN.dy, row] = dx, dy
                    out[RUN.steps, row], out[RUN.length, row] = step, length
                row += length > 0
            if row > stop:
                return strip, board, stop - top
        strip, index = wrapped(strips, strip, high)
    return strip, index, 0


@helper
def _put_run(
    out: _Out, start: int, stop: int, a: int, b: int, run: Run, row: int, reds: int
) -> None:
    """Write a run's carambolas from `row` on, and each other corner's `reds` rows further.

    Only the rows from `start` to `stop` are written.
    """
    for corner in range(4):
        low, high = max(row, start), min(row + run.length, stop)
        if low < high:
            white_x, white_y = white(corner, a, b)
            skipped = low - row
            red_x = mirror(run.x + skipped * run.dx, white_x)
            red_y = mirror(run.y + skipped * run.dy, white_y)
            ramp(out[SCORING_SHOT.n][low:high], a + 1, 0)
            ramp(out[SCORING_SHOT.m][low:high], b + 1, 0)
            ramp(out[SCORING_SHOT.white_x][low:high], white_x, 0)
            ramp(out[SCORING_SHOT.white_y][low:high], white_y, 0)
            ramp(out[SCORING_SHOT.red_x][low:high], red_x, -run.dx if white_x else run.dx)
            ramp(out[SCORING_SHOT.red_y][low:high], red_y, -run.dy if white_y else run.dy)
            ramp(out[SCORING_SHOT.steps][low:high], run.step + skipped, 1)
        row += reds


@Kernel
def list_carambolas(
    strips: Strips, laws: Laws, position: Position, out: OutColumns, start: int, stop: int
) -> Position:
    strip, index, skip = position
    top = start - skip  # The board's first row.
    while top < stop:
        a, b = board_at(strips, strip, index)
        family = family_of(laws, a, b)
        _, carambolas, _, _, _ = outcomes(laws, family, a, b, 1)
        first_law, stop_law = law_numbers(laws, family)
        walls, row = walls_before_leg(laws.cushions, a, b), top
        for law in range(first_law, stop_law):
            run = run_by_law(laws, law, a, b, walls)
            _put_run(out, start, stop, a, b, run, row, carambolas // 4)
            row += run.length
        if top + carambolas > stop:
            break
        strip, index = wrapped(strips, strip, index + 1)
        top += carambolas
    return strip, index, stop - top


@Kernel
def expand_runs(
    runs: Columns, first: int, skip: int, out: _Carambolas, start: int, stop: int
) -> None:
    """Fill the rows from `start` to `stop`, from the board whose stored runs begin at `first`,
    less `skip` rows. A column of `out` that is not wanted may be empty.
    """
    top = start - skip
    while top < stop:
        a, b, last = stored_board(runs, first)
        reds, row = runs[RUN.length, first:last].sum(), top
        for i in range(first, last):
            run = stored_run(runs, i)
            _put_run(out, start, stop, a, b, run, row, reds)
            row += run.length
        first, top = last, top + 4 * reds
