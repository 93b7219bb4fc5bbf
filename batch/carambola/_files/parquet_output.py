"""Write blocks as Parquet that other programs can filter."""

from collections.abc import Iterator
from itertools import chain
from typing import BinaryIO

import pyarrow as pa
import pyarrow.parquet as pq

from carambola._base.errors import InputError


def encode_parquet(rows: pa.Table, spellings: object) -> pa.Table:
    """Put last any column that would make Dask's filters on later columns lose rows."""
    goes_last = [_miscounted_by_dask(kind) for kind in rows.schema.types]
    return rows.select(sorted(range(rows.num_columns), key=lambda i: goes_last[i]))


def _miscounted_by_dask(kind: pa.DataType) -> bool:
    """To find a column's statistics, Dask takes each field before it for one stored column."""
    return _stored_columns(kind) > max(kind.num_fields, 1)


def _stored_columns(kind: pa.DataType) -> int:
    kind = getattr(kind, "storage_type", kind)
    return sum(_stored_columns(kind.field(i).type) for i in range(kind.num_fields)) or 1


def write_parquet(blocks: Iterator[pa.Table], sink: BinaryIO) -> None:
    first = next(blocks)
    names = first.column_names
    if repeated := [name for name in names if names.count(name) > 1]:
        raise InputError(f"two columns are named {repeated[0]!r}; Parquet needs distinct names")
    integers = [field.name for field in first.schema if field.type == pa.int64()]
    with pq.ParquetWriter(
        sink,
        first.schema,
        use_dictionary=[name for name in names if name not in integers],
        column_encoding=dict.fromkeys(integers, "DELTA_BINARY_PACKED"),
        write_statistics=True,  # Dask's filters lose every row of a column without them.
        write_page_checksum=True,
    ) as writer:
        for rows in chain([first], blocks):
            if len(rows):
                writer.write_table(rows)
