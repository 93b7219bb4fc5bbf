"""Produce any stretch of a table's rows."""

from collections.abc import Iterator

import numpy as np
import pandas as pd
import pyarrow as pa

from carambola._boards.grid import Grid
from carambola._boards.tables import TableSpec
from carambola_kernels.arrays import OutColumns
from carambola_kernels.boards import Boards, Position, list_sides


def empty_columns(table: TableSpec, rows: int) -> OutColumns:
    return np.empty((len(table.columns), rows), np.int64)


def as_dataframe(table: TableSpec, out: OutColumns) -> pd.DataFrame:
    return pd.DataFrame(out.T, columns=list(table.columns), copy=False)


def _for_kernels(grid: Grid) -> Boards:
    n, m = grid.n, grid.m
    return Boards(n.start, n.step, len(n), m.start, m.step, len(m), grid.cushions)


def fill(
    grid: Grid, table: TableSpec, position: Position, out: OutColumns, start: int, stop: int
) -> Position:
    """Fill `out[:, start:stop]` with the rows from `position` on, and return the next position."""
    return table.kernel(_for_kernels(grid), position, out, start, stop)


def sides_of(grid: Grid, boards: range, columns: int) -> OutColumns:
    """New columns, of which the first two have `n` and `m` of the boards with these numbers."""
    out = np.empty((columns, len(boards)), np.int64)
    list_sides(_for_kernels(grid), (boards.start, 0), out, 0, len(boards))
    return out


def batches(
    grid: Grid, table: TableSpec, position: Position, rows: int, batch_rows: int
) -> Iterator[pa.RecordBatch]:
    """`rows` rows from `position` on. Each batch overwrites the last, to stay in the cache."""
    out = empty_columns(table, min(rows, batch_rows))
    for done in range(0, rows, batch_rows):
        count = min(rows - done, batch_rows)
        position = fill(grid, table, position, out, 0, count)
        yield pa.record_batch(table.finish(out[:, :count], grid.cushions), schema=table.schema)
