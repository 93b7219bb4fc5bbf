"""Produce any stretch of a table's rows."""

from collections.abc import Iterator

import numpy as np
import pandas as pd
import pyarrow as pa

from carambola._boards.strips import Boards
from carambola._report.tables import TableSpec
from carambola_kernels.arrays import OutColumns
from carambola_kernels.strips import Position

_PADDING_ROWS = 72
"""Columns a power of two apart would push each other out of the processor's cache."""


def empty_columns(table: TableSpec, rows: int) -> OutColumns:
    return np.empty((len(table.columns), rows), np.int64)


def as_dataframe(table: TableSpec, out: OutColumns) -> pd.DataFrame:
    return pd.DataFrame(out.T, columns=list(table.columns), copy=False)


def fill(
    boards: Boards, table: TableSpec, position: Position, out: OutColumns, start: int, stop: int
) -> Position:
    """Fill `out[:, start:stop]` with the rows from `position` on, and return the next position."""
    return table.kernel(boards.strips, boards.laws, position, out, start, stop)


def batches(
    boards: Boards, table: TableSpec, position: Position, rows: int, batch_rows: int
) -> Iterator[pa.RecordBatch]:
    """`rows` rows from `position` on. Each batch overwrites the last, to stay in the cache."""
    out = empty_columns(table, min(rows, batch_rows) + _PADDING_ROWS)
    for done in range(0, rows, batch_rows):
        count = min(rows - done, batch_rows)
        position = fill(boards, table, position, out, 0, count)
        yield pa.record_batch(table.finish(out[:, :count], boards.cushions), schema=table.schema)
