"""The carambolas of given reds: how many each has, and the rows of one."""

from dataclasses import replace

import numpy as np

from carambola._base.threads import threaded_map
from carambola._boards.grid import Grid
from carambola._boards.listing import Piece
from carambola._boards.strips import Boards
from carambola.judge import Cell
from carambola_kernels.arrays import Column, OutColumn
from carambola_kernels.one_red import count_on_strips, list_red
from carambola_kernels.red_lines import Progression, count_on_ranges

_LEGS_PER_TASK = 2**15
_FEWEST_TASKS = 16
"""A few strips are shared out too, since each may hold a million rows."""


def count_reds(boards: Boards | Grid, xs: Column, ys: Column) -> OutColumn:
    counts = np.empty(len(xs), np.int64)
    if isinstance(boards, Grid):
        a, b = (Progression(side.start - 1, side.step, len(side)) for side in (boards.n, boards.m))
        count_on_ranges(a, b, boards.cushions, xs, ys, counts)
    else:
        count_on_strips(boards.strips, boards.laws, xs, ys, counts)
    return counts


def red_pieces(boards: Boards, red: Cell, workers: int) -> list[Piece]:
    """On boards that all hold the red. Rows are counted now, and listed when they are written."""
    strips, legs = len(boards.strips.n), boards.cushions + 1
    # The rows grow with the number of sides. Only with no cushion can a red score on every board.
    is_small = legs > 1 and strips * legs + len(boards.strips.m) < _LEGS_PER_TASK
    size = min(_LEGS_PER_TASK // legs, strips if is_small else strips // _FEWEST_TASKS) + 1
    formula_is_quicker = size > legs**2
    grid = boards.grid if formula_is_quicker else None
    xs, ys = np.array([red], np.int64).T

    def counted(first: int) -> Piece:
        which = slice(first, first + size)
        chunk = boards.only_strips(which)
        to_count = replace(grid, n=grid.n[which]) if grid else chunk
        [rows] = count_reds(to_count, xs, ys)
        arguments = chunk.strips, chunk.laws, red
        return Piece(int(rows), lambda out, start, _: list_red(*arguments, out, start))

    return [piece for piece in threaded_map(counted, range(0, strips, size), workers) if piece.rows]
