"""Cut a Parquet file into blocks of bounded size, however far its pages expand."""

from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

BLOCK_ROWS, BLOCK_BYTES = 2**17, 2**23

Opener = Callable[..., AbstractContextManager[pq.ParquetFile]]
"""Opens the file, with more of `ParquetFile`'s options."""


def bounded_blocks(opened: Opener) -> Iterator[pa.Table]:
    """Read as few rows as the widest could need, and join them up where they are narrow."""
    held: list[pa.RecordBatch] = []
    rows = size = 0
    with opened() as file:
        for group in range(file.num_row_groups):
            rows_that_fit = BLOCK_BYTES // _widest_row(opened, file.metadata, group)
            batch_rows = min(max(rows_that_fit, 1), BLOCK_ROWS)
            for batch in file.iter_batches(batch_rows, [group]):
                held.append(batch)
                rows += len(batch)
                size += sum(map(_decoded_bytes, batch.columns))
                over_half_full = 2 * rows > BLOCK_ROWS or 2 * size > BLOCK_BYTES
                if over_half_full:
                    yield pa.Table.from_batches(held)
                    held, rows, size = [], 0, 0
    if held:
        yield pa.Table.from_batches(held)


def _widest_row(opened: Opener, metadata: pq.FileMetaData, number: int) -> int:
    """An estimate, in bytes. A dictionary's entry is stored once, but may stand in every row."""
    group = metadata.row_group(number)
    chunks = [group.column(i) for i in range(group.num_columns)]
    size = sum(chunk.total_uncompressed_size + 8 * chunk.num_values for chunk in chunks)
    coded = [c for c in chunks if c.physical_type == "BYTE_ARRAY" and c.has_dictionary_page]
    if coded and group.num_rows:
        paths = [chunk.path_in_schema for chunk in coded]
        with opened(metadata=metadata, read_dictionary=paths) as file:
            first_row = next(file.iter_batches(1, [number]))  # It brings the whole dictionaries.
        longest_entries = sum(map(_longest_entry, first_row.columns))
        size += longest_entries * max(chunk.num_values for chunk in coded)
    return int(size // max(group.num_rows, 1)) + 1


def _longest_entry(array: pa.Array) -> int:
    if pa.types.is_dictionary(array.type):
        return int(pc.max(pc.binary_length(array.dictionary)).as_py() or 0)
    if pa.types.is_struct(array.type):
        return sum(_longest_entry(array.field(i)) for i in range(array.type.num_fields))
    return _longest_entry(array.values) if pa.types.is_nested(array.type) else 0


def _decoded_bytes(array: pa.Array) -> int:
    if pa.types.is_dictionary(array.type):
        lengths = pc.binary_length(array.dictionary).take(array.indices)
        return int(pc.sum(lengths).as_py() or 0)
    return int(array.get_total_buffer_size())  # Older pyarrows have no `nbytes` for string views.
