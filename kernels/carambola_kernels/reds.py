"""Per-red kernels. They read runs, so none loops over the cells that score."""

from carambola_kernels.arrays import Columns, OutColumns
from carambola_kernels.boards import white
from carambola_kernels.jit import Kernel
from carambola_kernels.runs import board_end
from carambola_kernels.unfolding import mirror


@Kernel
def find_red(runs: Columns, red_x: int, red_y: int, out: OutColumns) -> int:
    """List and count the carambolas of one red, which every board must be large enough to hold."""
    first, rows = 0, 0
    while first < runs.shape[1]:
        last = board_end(runs, first)
        n, m = runs[0, first], runs[1, first]
        for index in range(4):
            white_x, white_y = white(index, n - 1, m - 1)
            for i in range(first, last):
                along = (mirror(red_x, white_x) - runs[2, i]) * runs[4, i]
                on_diagonal = (mirror(red_y, white_y) - runs[3, i]) * runs[5, i] == along
                if on_diagonal and 0 <= along < runs[7, i]:
                    row = n, m, white_x, white_y, red_x, red_y, runs[6, i] + along
                    for column, value in enumerate(row):
                        out[column, rows] = value
                    rows += 1
        first = last
    return rows


@Kernel
def mark_ends(runs: Columns, slope: int, marks: OutColumns) -> None:
    """Add 1 on the top cell of each run, and -1 on the next cell of its diagonal past the bottom.

    `marks` has one entry for each interior cell. Of a run's four mirror images, this takes the two
    whose `y` changes by `slope` on each row down.
    """
    height, width = marks.shape
    for i in range(runs.shape[1]):
        a, b, length = runs[0, i] - 1, runs[1, i] - 1, runs[7, i]
        x, y, dx, dy = runs[2, i], runs[3, i], runs[4, i], runs[5, i]
        if dx * dy != slope:
            y, dy = b - y, -dy
        if dx < 0:
            x, y = x - (length - 1), y + dy * (length - 1)
        turned = a - x - (length - 1), b - y - slope * (length - 1)
        for top_x, top_y in ((x, y), turned):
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
