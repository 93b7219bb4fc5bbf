"""The rows of `runs` and of `carambolas`, from the laws or from stored runs."""

from typing import NamedTuple

from carambola_kernels.arrays import Column, Columns, OutColumn, OutColumns
from carambola_kernels.columns import RUN, SCORING_SHOT
from carambola_kernels.jit import Kernel, helper
from carambola_kernels.laws import Laws, family_of, law_numbers, outcomes, run_length, step_of
from carambola_kernels.rows import ramp, white
from carambola_kernels.strips import Position, Strips, board_at, stretch_from, wrapped
from carambola_kernels.unfolding import Walls, heading, mirror, walls_before_leg

_SAME_ALONG_A_LEG = RUN.n, RUN.dx, RUN.dy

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
        while index < high and _laws_in(laws, family) > 0:
            top = row
            row = _put_board(laws, family, a, strips.m[index] - 1, walls, out, start, stop, row)
            if row > stop:
                return strip, index, stop - top
            index += 1

            # Only a stretch's first and last boards can lack a run. Those between are plain ramps.
            between = strips.m[index : high - 1]
            that_fit = between[: (stop - row) // _laws_in(laws, family)]
            if len(that_fit):
                _put_ramps(laws, family, a, that_fit, walls, out, row)
            index += len(that_fit)
            row += len(that_fit) * _laws_in(laws, family)
        strip, index = wrapped(strips, strip, high)
    return strip, index, 0


@helper
def _laws_in(laws: Laws, family: int) -> int:
    first_law, stop_law = law_numbers(laws, family)
    return stop_law - first_law


@helper
def _put_board(
    laws: Laws, family: int, a: int, b: int, walls: Walls,
    out: OutColumns, start: int, stop: int, row: int,
) -> int:  # fmt: skip
    """Write a board's runs from `row` on, if from `start` to `stop`. Returns the next row."""
    first_law, stop_law = law_numbers(laws, family)
    for law in range(first_law, stop_law):
        run = run_by_law(laws, law, a, b, walls)
        if run.length == 0:
            continue
        if start <= row < stop:
            for column, value in enumerate(_as_row(run, a, b)):
                out[column, row] = value
        row += 1
    return row


@helper
def _as_row(run: Run, a: int, b: int) -> tuple[int, ...]:
    return a + 1, b + 1, run.x, run.y, run.dx, run.dy, run.step, run.length


@helper
def _put_ramps(
    laws: Laws, family: int, a: int, m: Column, walls: Walls, out: OutColumns, row: int
) -> None:
    """Write every law's run for each `m`, from `row` on. Each column of a law is linear in `b`."""
    first_law, stop_law = law_numbers(laws, family)
    runs_each = stop_law - first_law
    for place, law in enumerate(range(first_law, stop_law)):
        at_0 = _as_row(run_by_law(laws, law, a, 0, walls), a, 0)
        at_1 = _as_row(run_by_law(laws, law, a, 1, walls), a, 1)
        for column in range(len(at_0)):
            base, slope = at_0[column], at_1[column] - at_0[column]
            values = out[column, row : row + runs_each * len(m)]
            # Neighbouring values are written in vectors, so we stride only where we must.
            if runs_each == 1:
                _put_line(values, base, slope, m)
            elif column not in _SAME_ALONG_A_LEG:
                _put_line(values[place::runs_each], base, slope, m)
            elif place == 0:
                ramp(values, base, 0)


@helper
def _put_line(values: OutColumn, base: int, slope: int, m: Column) -> None:
    for i in range(len(m)):
        values[i] = base + slope * (m[i] - 1)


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
