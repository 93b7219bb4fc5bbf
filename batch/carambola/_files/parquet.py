"""Read a Parquet file, or a folder of them, as blocks."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import Any

import pyarrow as pa
import pyarrow.parquet as pq

from carambola._base.errors import InputError
from carambola._files.block import Block, LazyBlock, proper_names
from carambola._files.metadata import with_index
from carambola._files.parquet_blocks import BLOCK_ROWS, Opener, bounded_blocks

SUFFIXES = (".parquet", ".parq", ".pq")


def read_parquet(source: Path, known: Sequence[str]) -> Iterator[LazyBlock]:
    """Yield at least one block, so that even an empty table has its columns."""
    prefixes = {path: "" if path == source else f"{path.name}, " for path in _files(source)}
    files: dict[Path, Opener] = {
        path: partial(_opened, path, prefix) for path, prefix in prefixes.items()
    }
    if not all(map(_times_fit_nanoseconds, files.values())):
        files = {path: partial(f, coerce_int96_timestamp_unit="us") for path, f in files.items()}

    schema = _common_schema(files)
    yield partial(_block, schema.empty_table(), schema, known, "", 0)
    for path, opened in files.items():
        with opened() as file:
            stored, total = file.schema_arrow, file.metadata.num_rows
        first = 0
        for rows in bounded_blocks(opened):
            indexed = with_index(rows, stored, first, total)
            yield partial(_block, indexed, schema, known, prefixes[path], first)
            first += len(rows)


@contextmanager
def _opened(path: Path, prefix: str, **options: Any) -> Iterator[pq.ParquetFile]:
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


def _times_fit_nanoseconds(opened: Opener) -> bool:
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


def _common_schema(files: dict[Path, Opener]) -> pa.Schema:
    """Types widen to hold every file's, as when one file has no value in a column."""
    common = None
    for path, opened in files.items():
        with opened() as file:
            stored = file.schema_arrow
            if lost := [c.path for c in file.schema if c.converted_type == "INTERVAL"]:
                raise InputError(
                    f"column {lost[0]} is an INTERVAL, which Arrow lacks; cast it to text"
                )
            schema = with_index(stored.empty_table(), stored, 0, file.metadata.num_rows).schema
        if common is None:
            common = schema
        elif not schema.equals(common):
            fault = f"{path.name} has other columns or types than the files before it"
            if odd := set(schema.names) ^ set(common.names):
                raise InputError(f"{fault}: only some have {', '.join(sorted(odd))}")
            try:
                common = pa.unify_schemas([common, schema], promote_options="permissive")
            except pa.ArrowException as error:
                raise InputError(f"{fault}: {error}") from None
    return common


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


def _block(
    rows: pa.Table, schema: pa.Schema, known: Sequence[str], prefix: str, first: int
) -> Block:
    if not rows.schema.equals(schema):
        try:
            rows = rows.select(schema.names).cast(schema)
        except pa.ArrowException as error:
            raise InputError(
                f"{prefix}a value does not fit the other files' type: {error}"
            ) from None
    fields = map(pa.Field.with_name, schema, proper_names(schema.names, known))
    rows = pa.table(rows.columns, schema=pa.schema(fields, schema.metadata))
    return Block(rows, lambda row: f"{prefix}row {first + row}")
