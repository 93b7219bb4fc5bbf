"""Count the carambolas of every red. Only the ends of runs are marked, and diagonals are summed."""

from carambola_kernels.arrays import OutColumns
from carambola_kernels.jit import Kernel, helper
from carambola_kernels.laws import Laws, law_numbers
from carambola_kernels.runs import Run, run_by_law
from carambola_kernels.strips import Strips, stretch_from
from carambola_kernels.unfolding import walls_before_leg


@Kernel
def mark_ends(strips: Strips, laws: Laws, slope: int, marks: OutColumns) -> None:
    """Mark the runs whose `y` changes by `slope` on each row down, from all four corners."""
    for strip in range(len(strips.n)):
        a, low = strips.n[strip] - 1, strips.begin[strip]
        while low < strips.end[strip]:
            family, high = stretch_from(strips, laws, strip, low)
            first_law, stop_law = law_numbers(laws, family)
            walls = walls_before_leg(laws.cushions, a, strips.m[low] - 1)
            for law in range(first_law, stop_law):
                for index in range(low, high):
                    b = strips.m[index] - 1
                    run = run_by_law(laws, law, a, b, walls)
                    if run.length:
                        _mark_images(run, a, b, slope, marks)
            low = high


@helper
def _mark_images(run: Run, a: int, b: int, slope: int, marks: OutColumns) -> None:
    """Two of a run's four mirror images have this slope.

    Add 1 on the top cell of each, and -1 on the next cell of its diagonal past the bottom. `marks`
    has one entry for each interior cell.
    """
    height, width = marks.shape
    x, y, dx, dy, _, length = run
    if dx * dy != slope:  # Mirror it from left to right.
        y, dy = b - y, -dy
    if dx < 0:  # Start from its top.
        x, y = x - (length - 1), y + dy * (length - 1)
    half_turned = a - x - (length - 1), b - y - slope * (length - 1)
    for top_x, top_y in ((x, y), half_turned):
        marks[top_x - 1, top_y - 1] += 1
        past_x, past_y = top_x - 1 + length, top_y - 1 + slope * length
        if past_x < height and 0 <= past_y < width:
            marks[past_x, past_y] -= 1


@Kernel
def sum_diagonals(slope: int, marks: OutColumns) -> None:
    """Turn marks into the number of runs that cover each cell."""
    height, width = marks.shape
    for x in range(1, height):
        for y in range(max(slope, 0), width + min(slope, 0)):
            marks[x, y] += marks[x - 1, y - slope]
