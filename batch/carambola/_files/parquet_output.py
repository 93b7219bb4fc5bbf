"""Write blocks as one Parquet file, which every reader reads and filters rightly.

pyarrow fixes the types and encodings before the first row, so a later row may force a second pass.
That has the types of the whole input, and no deltas, so there is never a third.
"""

import pickle
from collections import Counter, deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from itertools import chain
from pathlib import Path
from tempfile import TemporaryFile
from typing import BinaryIO

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from carambola._base.arrow import LONGEST_DELTA
from carambola._base.errors import InputError
from carambola._base.threads import bounded_map
from carambola._files.block import LazyBlock, Source

_PAGE_ROWS = 2**17
_MOST_CODED_NUMBERS = 2**13  # Numbers that seldom repeat are quicker written plain.
_LEAST_COLUMN_BYTES, _ENOUGH_BYTES = 2**15, 80 * 10**6
"""In a row group. The writer keeps a kilobyte for each column of each, until it ends."""

_Play = Callable[[Iterator[LazyBlock]], Iterator[pa.Table]]


class _StartAgain(Exception):  # noqa: N818  It is a signal, and no error.
    """These rows do not fit the file that the first ones began."""


def write_in_passes(source: Source, play: _Play, no_rows: pa.Table, sink: BinaryIO) -> None:
    def keep(block: LazyBlock) -> LazyBlock:
        pickle.dump(block, kept)
        return block

    def read_kept() -> Iterator[LazyBlock]:
        kept.seek(0)
        while kept.peek(1):
            yield pickle.load(kept)

    with TemporaryFile(dir=Path(sink.name).parent) as kept:  # A pipe cannot be read twice.
        blocks = play(source.blocks if source.again else map(keep, source.blocks))
        with suppress(_StartAgain):
            return write_parquet(blocks, no_rows, sink, try_deltas=True)
        if source.delimiter:  # The very last cell of a text may still change a type.
            deque(blocks, maxlen=0)
        sink.seek(0)
        sink.truncate()
        blocks = play(source.again or read_kept())
        return write_parquet(blocks, no_rows, sink)


def write_parquet(
    blocks: Iterable[pa.Table], no_rows: pa.Table, sink: BinaryIO, *, try_deltas: bool = False
) -> None:
    groups = _row_groups(blocks)
    first = next(groups, no_rows)
    if repeated := [name for name, count in Counter(first.column_names).items() if count > 1]:
        raise InputError(f"two columns are named {repeated[0]!r}; Parquet needs distinct names")
    # After a column that Dask miscounts, its filters would lose rows.
    fields = sorted(first.schema, key=lambda field: _miscounted_by_dask(field.type))
    names = [field.name for field in fields]
    whole = [field.name for field in fields if field.type == pa.int64()]
    never_missing = [name for name in whole if not first.field(name).nullable]
    deltas = {name for name in never_missing if try_deltas and _suits_deltas(first[name])}
    coded = whole + [field.name for field in fields if pa.types.is_dictionary(field.type)]

    def fitted(rows: pa.Table) -> pa.Table:
        if any(_spread(rows[name]) > LONGEST_DELTA for name in deltas):
            raise _StartAgain
        return rows.select(names).unify_dictionaries()

    # fastparquet misreads version 2 pages, and text whose dictionary fills up or changes.
    writer = pq.ParquetWriter(
        sink,
        pa.schema(fields, first.schema.metadata),
        column_encoding=dict.fromkeys(deltas, "DELTA_BINARY_PACKED"),
        use_dictionary=[name for name in coded if name not in deltas],
        dictionary_pagesize_limit=8 * _MOST_CODED_NUMBERS,
        write_batch_size=_MOST_CODED_NUMBERS,  # That limit is checked after each batch.
        max_rows_per_page=_PAGE_ROWS,
        data_page_version="1.0",
        write_statistics=True,  # Dask's filters lose every row of a column without them.
        write_page_checksum=True,
    )
    groups = chain(iter([first]), groups)
    del first  # A wide row group takes 100 MB.
    with writer, ThreadPoolExecutor(1) as thread:  # So that reading goes on meanwhile.
        to_write = map(fitted, filter(len, groups))
        deque(bounded_map(thread, writer.write_table, to_write, workers=1), maxlen=0)


def _row_groups(blocks: Iterable[pa.Table]) -> Iterator[pa.Table]:
    held: list[pa.Table] = []
    schema, size = None, 0
    for rows in filter(len, blocks):
        schema = schema or rows.schema
        if rows.schema != schema:
            raise _StartAgain
        held.append(rows)
        size += rows.get_total_buffer_size()
        if size >= min(_LEAST_COLUMN_BYTES * rows.num_columns, _ENOUGH_BYTES):
            yield pa.concat_tables(held)
            held, size = [], 0
    if held:
        yield pa.concat_tables(held)


def _suits_deltas(column: pa.ChunkedArray) -> bool:
    """They are written sooner than a dictionary's codes, but may take only a fifth more bits."""
    if len(column) < 2 or _spread(column) > LONGEST_DELTA:
        return False
    distinct = pc.count_distinct(column).as_py()
    return bool(distinct > _MOST_CODED_NUMBERS or np.ptp(np.diff(column)) <= distinct**1.2)


def _spread(column: pa.ChunkedArray) -> int:
    extremes = pc.min_max(column).as_py()
    return int(extremes["max"] - extremes["min"])


def _miscounted_by_dask(kind: pa.DataType) -> bool:
    """To find a column's statistics, Dask takes each field before it for one stored column."""
    return _stored_columns(kind) > max(kind.num_fields, 1)


def _stored_columns(kind: pa.DataType) -> int:
    kind = getattr(kind, "storage_type", kind)
    return sum(_stored_columns(kind.field(i).type) for i in range(kind.num_fields)) or 1
