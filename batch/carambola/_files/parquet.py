"""Read a Parquet file, or a folder of them, as one table."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import numpy as np
import pyarrow as pa

from carambola._base.errors import InputError
from carambola._files.block import Block, LazyBlock, Source, no_rows_of, proper_names
from carambola._files.pandas_notes import (
    Index,
    index_of,
    timedeltas_stored_as_times,
    with_common_notes,
)
from carambola._files.parquet_file import Opener, bounded_blocks, opened_file, times_fit_nanoseconds
from carambola._report.folder import is_table
from carambola._report.reader import open_report

SUFFIXES = (".parquet", ".parq", ".pq")

_LOGS = ("_delta_log", ".hoodie", "_spark_metadata")
"""Delta, Hudi and Spark's streams say there which files and rows still count."""


@dataclass
class _File:
    prefix: str
    """Its name, for a message about a folder."""
    opened: Opener
    stored: pa.Schema
    rows: int
    index: Index


def read_parquet(source: Path, paths: list[Path], known: Sequence[str]) -> Source:
    prefixes = {path: "" if path == source else f"{path.name}, " for path in paths}
    openers = [partial(opened_file, path, prefix) for path, prefix in prefixes.items()]
    if not all(map(times_fit_nanoseconds, openers)):
        openers = [partial(opened, coerce_int96_timestamp_unit="us") for opened in openers]
    stored, sizes = zip(*map(_schema_and_rows, openers), strict=True)
    indexes = map(partial(index_of, all_rows=sum(sizes)), stored, sizes)
    files = list(map(_File, prefixes.values(), openers, stored, sizes, indexes))

    keeps_index = not _index_only_counts_rows(files)
    schemas = [_indexed(no_rows_of(file.stored), file, 0, keeps_index).schema for file in files]
    common = _with_room_for_categories(_common_schema(files, schemas), files)
    common = with_common_notes(common, schemas)

    def blocks() -> Iterator[LazyBlock]:
        for file in files:
            first = 0
            for rows in bounded_blocks(file.opened):
                indexed = _indexed(rows, file, first, keeps_index)
                yield partial(_block, indexed, common, file.prefix, first)
                first += len(rows)

    names = proper_names(common.names, known)
    schema = pa.schema(map(pa.Field.with_name, common, names), common.metadata)
    levels = files[0].index.levels if keeps_index else {}
    index = dict(zip(proper_names(levels, known), levels.values(), strict=True))
    return Source(schema, blocks(), index, delimiter=None, again=blocks())


def files_of(source: Path) -> list[Path]:
    if not source.is_dir():
        return [source]
    folder = source.resolve()
    if is_table(folder):
        open_report(folder.parent)  # It refuses one that is incomplete.
    for log in (above / name for above in (folder, *folder.parents) for name in _LOGS):
        if log.is_dir():
            raise InputError(
                f"{log} shows that this table is more than its files, which may hold deleted "
                "rows; export it as plain Parquet with the program that wrote it"
            )
    paths = sorted(path for path in source.iterdir() if not path.name.startswith((".", "_")))
    for inner in filter(Path.is_dir, paths):
        raise InputError(
            f"{source} holds the folder {inner.name}; name one folder of Parquet files, or read a "
            "partitioned table with pandas.read_parquet and save it as one file"
        )
    others = [path.name for path in paths if path.suffix.lower() not in SUFFIXES]
    if others or not paths:
        raise InputError(
            "a folder must hold Parquet files and nothing else, as a report's `carambolas` does, "
            f"but this one holds {others[0] if others else 'none'}"
        )
    return paths


def _schema_and_rows(opened: Opener) -> tuple[pa.Schema, int]:
    with opened() as file:
        if lost := [column.path for column in file.schema if column.converted_type == "INTERVAL"]:
            raise InputError(f"column {lost[0]} is an INTERVAL, which Arrow lacks; cast it to text")
        schema = file.schema_arrow
        if lost := timedeltas_stored_as_times(schema):
            raise InputError(
                f"column {lost[0]} is a timedelta that fastparquet stored as a time of day; "
                "save the table with engine='pyarrow'"
            )
        return schema, file.metadata.num_rows


def _index_only_counts_rows(files: list[_File]) -> bool:
    """Whether it has no name, and runs 0, 1, 2 and so on through each file, or through them all."""
    rows_before = 0
    for file in files:
        if file.index.levels and not (_counts_from(file, 0) or _counts_from(file, rows_before)):
            return False
        rows_before += file.rows
    return True


def _counts_from(file: _File, start: int) -> bool:
    levels, labels = file.index
    if list(levels.values()) != [None]:
        return False
    if labels is not None:
        return labels == range(start, start + file.rows)
    with file.opened() as opened:
        for [stored] in (batch.columns for batch in opened.iter_batches(columns=list(levels))):
            if not stored.equals(pa.arange(start, start + len(stored))):
                return False
            start += len(stored)
    return True


def _indexed(rows: pa.Table, file: _File, first: int, keeps_index: bool) -> pa.Table:
    """With the index as columns, or else without it. `rows` start at the file's row `first`."""
    levels, labels = file.index
    if labels is None:
        return rows if keeps_index else rows.drop_columns(list(levels))
    if not keeps_index:
        return rows
    [column], part = levels, labels[first : first + len(rows)]
    return rows.append_column(column, pa.arange(part.start, part.stop, part.step))


def _common_schema(files: list[_File], schemas: list[pa.Schema]) -> pa.Schema:
    """Types widen to hold every file's, as when one file has no value in a column."""
    common = schemas[0]
    for file, schema in zip(files, schemas, strict=True):
        if schema.equals(common):
            continue
        fault = f"{file.prefix.removesuffix(', ')} has other columns or types than those before it"
        if odd := set(schema.names) ^ set(common.names):
            raise InputError(f"{fault}: only some have {', '.join(sorted(odd))}")
        try:
            widened = pa.unify_schemas([common, schema], promote_options="permissive")
        except pa.ArrowException as error:
            raise InputError(f"{fault}: {error}") from None
        for field in (*common, *schema):  # Arrow checks every other cast, but rounds in this one.
            before, after = str(field.type), str(widened.field(field.name).type)
            if after.count("decimal") < before.count("decimal"):
                raise InputError(f"{fault}: column {field.name} has both decimals and floats")
        common = widened
    return common


def _with_room_for_categories(schema: pa.Schema, files: list[_File]) -> pa.Schema:
    """Each row group may have its own categories, and its codes may be too narrow for them all."""
    for i, field in enumerate(schema):
        if pa.types.is_dictionary(field.type) and not _categories_fit(field, files):
            wide = pa.dictionary(pa.int32(), field.type.value_type, field.type.ordered)
            schema = schema.set(i, field.with_type(wide))
    return schema


def _categories_fit(field: pa.Field, files: list[_File]) -> bool:
    codes, categories = field.type.index_type, set()
    if codes.bit_width >= 32:
        return True
    for file in files:
        with file.opened() as opened:
            for group in range(opened.num_row_groups):
                for batch in opened.iter_batches(row_groups=[group], columns=[field.name]):
                    categories.update(batch[0].cast(field.type).dictionary.to_pylist())
                    if len(categories) > np.iinfo(str(codes)).max:
                        return False
    return True


def _block(rows: pa.Table, schema: pa.Schema, prefix: str, first: int) -> Block:
    if not rows.schema.equals(schema):
        try:
            rows = rows.select(schema.names).cast(schema)
        except pa.ArrowException as error:
            raise InputError(
                f"{prefix}a value does not fit the other files' type: {error}"
            ) from None
    return Block(rows, lambda row: f"{prefix}row {first + row}")
