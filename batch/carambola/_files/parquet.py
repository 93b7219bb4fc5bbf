"""Read a Parquet file, or a folder of them, as blocks."""

import re
from collections.abc import Iterator, Sequence
from functools import partial
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq

from carambola._base.errors import InputError
from carambola._files.block import Block, LazyBlock, proper_names

SUFFIXES = (".parquet", ".parq", ".pq")

_BLOCK_ROWS = 2**17
_PANDAS_INDEX = re.compile(r"__index_level_\d+__")


def read_parquet(source: Path, known: Sequence[str]) -> Iterator[LazyBlock]:
    """Yield at least one block, so that even an empty table has its columns."""
    schema = None
    for path in _files(source):
        prefix = "" if path == source else f"{path.name}, "
        try:
            # Reading ahead would make memory grow with the file.
            with pq.ParquetFile(
                path, page_checksum_verification=True, pre_buffer=False, buffer_size=2**20
            ) as file:
                ours = pa.schema(field.with_nullable(True) for field in file.schema_arrow)
                if schema is None:
                    schema = ours
                    yield partial(_block, schema.empty_table(), known, prefix, 0)
                elif not ours.equals(schema):
                    raise InputError(f"{path.name} has other columns or types than the first file")
                first = 0
                for batch in file.iter_batches(_BLOCK_ROWS):
                    yield partial(_block, pa.table(batch), known, prefix, first)
                    first += len(batch)
        except (OSError, pa.ArrowException) as error:
            raise InputError(f"{prefix}cannot be read as Parquet: {error}") from None


def _files(source: Path) -> list[Path]:
    if not source.is_dir():
        return [source]
    paths = sorted(path for path in source.iterdir() if not path.name.startswith((".", "_")))
    others = [path.name for path in paths if path.is_dir() or path.suffix.lower() not in SUFFIXES]
    if others or not paths:
        raise InputError(
            "a folder must hold Parquet files and nothing else, as a report's `carambolas` does, "
            f"but this one holds {others[0] if others else 'none'}"
        )
    return paths


def _block(rows: pa.Table, known: Sequence[str], prefix: str, first: int) -> Block:
    kept = [
        i
        for i, field in enumerate(rows.schema)
        if not (_PANDAS_INDEX.fullmatch(field.name) and pa.types.is_integer(field.type))
    ]
    rows = rows.select(kept)
    rows = pa.table(rows.columns, names=proper_names(rows.column_names, known))
    return Block(rows, lambda row: f"{prefix}row {first + row}")
