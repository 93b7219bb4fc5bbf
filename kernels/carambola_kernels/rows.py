"""Tables with a row for each shot. Along a straight line of reds, every column is a ramp."""

from carambola_kernels.arrays import OutColumn, OutColumns
from carambola_kernels.columns import SHOT
from carambola_kernels.jit import Kernel, helper
from carambola_kernels.laws import Laws
from carambola_kernels.strips import Position, Strips, board_at, wrapped


@helper
def white(corner: int, a: int, b: int) -> tuple[int, int]:
    """Corner 0 to 3, in the tables' order."""
    return corner // 2 * a, corner % 2 * b


@helper
def ramp(out: OutColumn, first: int, slope: int) -> None:
    for i in range(len(out)):
        out[i] = first
        first += slope


@Kernel
def list_shots(
    strips: Strips, laws: Laws, position: Position, out: OutColumns, start: int, stop: int
) -> Position:
    """List every shot, unplayed, one row of reds at a time. It makes no use of the laws."""
    strip, index, skip = position
    while start < stop:
        a, b = board_at(strips, strip, index)
        corner, cell = divmod(skip, (a - 1) * (b - 1))
        x, y = divmod(cell, b - 1)
        high = min(start + b - 1 - y, stop)
        white_x, white_y = white(corner, a, b)
        ramp(out[SHOT.n, start:high], a + 1, 0)
        ramp(out[SHOT.m, start:high], b + 1, 0)
        ramp(out[SHOT.white_x, start:high], white_x, 0)
        ramp(out[SHOT.white_y, start:high], white_y, 0)
        ramp(out[SHOT.red_x, start:high], x + 1, 0)
        ramp(out[SHOT.red_y, start:high], y + 1, 1)
        start, skip = high, skip + high - start
        if skip == 4 * (a - 1) * (b - 1):
            strip, index = wrapped(strips, strip, index + 1)
            skip = 0
    return strip, index, skip
