"""Read a Parquet file, or a folder of them, as blocks of bounded size, with their metadata."""

import json
import re
from collections.abc import Callable, Container, Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager, suppress
from functools import partial
from pathlib import Path
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from carambola._base.errors import InputError
from carambola._files.block import Block, LazyBlock, proper_names
from carambola._report.folder import is_table
from carambola._report.reader import open_report

SUFFIXES = (".parquet", ".parq", ".pq")
BLOCK_ROWS, BLOCK_BYTES = 2**17, 2**23

Opener = Callable[..., AbstractContextManager[pq.ParquetFile]]
"""Opens the file, with more of `ParquetFile`'s options."""

_UNNAMED_INDEX = re.compile(r"__index_level_\d+__")
# These list the old columns or rows, and their readers would believe them over the file.
_STALE = (b"pandas", b"org.apache.spark.sql.parquet.row.metadata", b"parquet.avro.", b"carambola.")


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
        for rows in _bounded_blocks(opened):
            indexed = _with_index(rows, stored, first, total)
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
            schema = _with_index(stored.empty_table(), stored, 0, file.metadata.num_rows).schema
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
    if is_table(source.resolve()):
        open_report(source.resolve().parent)  # It refuses one that is incomplete.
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


def _bounded_blocks(opened: Opener) -> Iterator[pa.Table]:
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


def _from_pandas(schema: pa.Schema) -> dict[str, Any]:
    with suppress(ValueError):
        notes = schema.pandas_metadata
        if isinstance(notes, dict) and {"columns", "index_columns"} <= set(notes):
            return notes
    return {"columns": [], "index_columns": []}


def _with_index(rows: pa.Table, file: pa.Schema, first: int, total: int) -> pa.Table:
    """Make pandas' index into columns, or drop it if it only numbers the rows.

    `rows` start at row `first` of a file that has `total`.
    """
    notes = _from_pandas(file)
    named = {column.get("field_name") for column in notes["columns"] if column["name"] is not None}

    def is_row_number(field: pa.Field) -> bool:
        unnamed = _UNNAMED_INDEX.fullmatch(field.name) and field.name not in named
        return bool(unnamed and pa.types.is_integer(field.type))

    rows = rows.select([i for i, field in enumerate(rows.schema) if not is_row_number(field)])
    for index in notes["index_columns"]:
        # pandas keeps an evenly spaced index in the metadata alone, as a dict.
        if isinstance(index, dict) and index["name"] is not None:
            labels = range(index["start"], index["stop"], index["step"])
            name = "__index_level_0__" if index["name"] in rows.column_names else str(index["name"])
            if len(labels) == total:  # Or else it is left over from another table.
                part = labels[first : first + len(rows)]
                rows = rows.append_column(name, pa.arange(part.start, part.stop, part.step))
    return rows


def still_true(schema: pa.Schema, unchanged: Container[str]) -> dict[bytes, bytes]:
    """The metadata for a table in which only these of the schema's columns are as they were."""
    metadata = schema.metadata or {}
    kept = {key: value for key, value in metadata.items() if not key.startswith(_STALE)}
    notes = _from_pandas(schema)
    if notes["columns"]:
        columns = [
            {**column, "name": column["field_name"]}
            for column in notes["columns"]
            if column.get("field_name") in unchanged
        ]
        kept[b"pandas"] = json.dumps({**notes, "columns": columns, "index_columns": []}).encode()
    return kept
