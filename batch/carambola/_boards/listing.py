"""Produce any run of a table's rows."""

from collections.abc import Iterator

import numpy as np
import pyarrow as pa

from carambola._base.rules import SHOT_COLUMNS
from carambola._boards.grid import Grid
from carambola._boards.tables import COLUMNS, SCHEMAS, outcome_array
from carambola_kernels.boards import Boards, Position, list_boards, list_carambolas, list_shots
from carambola_kernels.jit import OutColumns
from carambola_kernels.shots import empty_endings, play

_KERNELS = {"boards": list_boards, "carambolas": list_carambolas, "shots": list_shots}


def empty_columns(table: str, rows: int) -> OutColumns:
    """Room for what the table's kernel lists. Shots are played afterwards."""
    return np.empty((len(SHOT_COLUMNS if table == "shots" else COLUMNS[table]), rows), np.int64)


def fill(
    grid: Grid, table: str, position: Position, out: OutColumns, start: int, stop: int
) -> Position:
    """Fill `out[:, start:stop]` with the rows from `position` on, and return the next position."""
    n, m = grid.n, grid.m
    boards = Boards(n.start, n.step, len(n), m.start, m.step, len(m), grid.cushions)
    return _KERNELS[table](boards, position, out, start, stop)


def batches(
    grid: Grid, table: str, position: Position, rows: int, batch_rows: int
) -> Iterator[pa.RecordBatch]:
    """`rows` rows from `position` on. Each batch overwrites the last, to stay in the cache."""
    out = empty_columns(table, min(rows, batch_rows))
    for done in range(0, rows, batch_rows):
        count = min(rows - done, batch_rows)
        position = fill(grid, table, position, out, 0, count)
        columns = list(out[:, :count])
        if table == "shots":
            n, m, white_x, white_y, red_x, red_y = columns
            endings = empty_endings(count)
            play((n, m, white_x, white_y, red_x, red_y), grid.cushions, endings)
            columns += [outcome_array(endings[0]), *endings[1:]]
        yield pa.record_batch(columns, schema=SCHEMAS[table])
