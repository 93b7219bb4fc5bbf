"""Read one Parquet file, in blocks of bounded size."""

from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager
from pathlib import Path
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from carambola._base.errors import InputError

BLOCK_ROWS, BLOCK_BYTES = 2**17, 2**23

Opener = Callable[..., AbstractContextManager[pq.ParquetFile]]
"""Opens the file, with more of `ParquetFile`'s options."""


@contextmanager
def opened_file(path: Path, prefix: str, **options: Any) -> Iterator[pq.ParquetFile]:
    try:
        # Arrow may take a relative path for a URI. Reading ahead would make memory grow.
        with pq.ParquetFile(
            path.absolute(),
            page_checksum_verification=True,
            pre_buffer=False,
            buffer_size=2**20,
            **options,
        ) as file:
            yield file
    except MemoryError:
        raise
    except (OSError, pa.ArrowException) as error:
        raise InputError(f"{prefix}cannot be read as Parquet: {error}") from None


def times_fit_nanoseconds(opened: Opener) -> bool:
    """Arrow reads INT96, as Spark writes it, in nanoseconds, and wraps what lies past 2262."""
    with opened() as file:
        in_nanoseconds = file.schema_arrow
        paths = [column.path for column in file.schema if column.physical_type == "INT96"]
    if not paths:
        return True
    names = [name for name in in_nanoseconds.names if any(path.startswith(name) for path in paths)]
    with opened(coerce_int96_timestamp_unit="us") as file:
        for batch in file.iter_batches(BLOCK_ROWS, columns=names):
            try:
                batch.cast(pa.schema(map(in_nanoseconds.field, batch.schema.names)))
            except pa.ArrowInvalid:
                return False
    return True


def bounded_blocks(opened: Opener) -> Iterator[pa.Table]:
    """Read as few rows as the widest could need, and join them up where they are narrow."""
    held: list[pa.RecordBatch] = []
    rows = size = 0
    with opened() as file:
        scale = 1 + file.metadata.num_columns // 512  # Each column of a block has a fixed cost.
        block_bytes = scale * BLOCK_BYTES
        for group in range(file.num_row_groups):
            rows_that_fit = block_bytes // _widest_row(opened, file.metadata, group)
            batch_rows = min(max(rows_that_fit, 1), BLOCK_ROWS)
            for batch in file.iter_batches(batch_rows, [group], use_threads=False):
                held.append(batch)
                rows += len(batch)
                size += sum(map(_decoded_bytes, batch.columns))
                over_half_full = 2 * rows > BLOCK_ROWS or 2 * size > block_bytes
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
