"""pandas' notes in a Parquet file, which say what its index is and what types its columns had."""

import json
from collections.abc import Mapping, Sequence
from contextlib import suppress
from typing import Any, NamedTuple

import pyarrow as pa

from carambola._base.errors import InputError

_UNNAMED_LEVEL = "__index_level_0__"
_NO_TYPE = {"pandas_type": "object", "numpy_type": "object", "metadata": None}
# These list the old columns or rows, and their readers would believe them over the file.
_STALE = (b"pandas", b"org.apache.spark.sql.parquet.row.metadata", b"parquet.avro.", b"carambola.")


class Index(NamedTuple):
    levels: dict[str, object]
    """The column that holds each level, and that level's name."""
    labels: range | None = None
    """pandas keeps an evenly spaced index in its notes alone, so its column is still to be made."""


def _notes(schema: pa.Schema) -> dict[str, Any]:
    with suppress(ValueError):
        notes = schema.pandas_metadata
        if isinstance(notes, dict) and {"columns", "index_columns"} <= set(notes):
            return notes
    return {"columns": [], "index_columns": []}


def _by_column(schema: pa.Schema) -> dict[str, dict[str, Any]]:
    columns, names = _notes(schema)["columns"], set(schema.names)
    return {note["field_name"]: note for note in columns if note.get("field_name") in names}


def timedeltas_stored_as_times(schema: pa.Schema) -> list[str]:
    """fastparquet stores them so, and reads them back by a mark that Arrow drops."""
    notes = _by_column(schema)
    times = (field.name for field in schema if pa.types.is_time(field.type))
    return [name for name in times if "timedelta" in str(notes.get(name, {}).get("numpy_type"))]


def index_of(schema: pa.Schema, rows: int, all_rows: int) -> Index:
    """Of a file that holds so many of a folder's rows."""
    notes, levels = _by_column(schema), {}
    for level in _notes(schema)["index_columns"]:
        if isinstance(level, dict):
            labels, name = range(level["start"], level["stop"], level["step"]), level["name"]
            column = _UNNAMED_LEVEL if name is None or name in schema.names else str(name)
            if len(labels) == rows or (len(labels) == all_rows and not rows):
                return Index({column: name}, labels[:rows])
            # With any other length, it is left over from another table.
            if len(labels) == all_rows and (name is not None or labels != range(all_rows)):
                raise InputError(
                    "each file stores the whole table's RangeIndex, and their order is unknown; "
                    "save the index as a column, with reset_index() or preserve_index=True"
                )
        elif level in notes:
            levels[level] = notes[level]["name"]
    return Index(levels)


def with_common_notes(common: pa.Schema, files: Sequence[pa.Schema]) -> pa.Schema:
    """A column's note is true only if it comes from a file that has the column in this type."""
    common_types = dict(zip(common.names, common.types, strict=True))
    columns: dict[str, dict[str, Any]] = {}
    for file in files:
        types = dict(zip(file.names, file.types, strict=True))
        for name, note in _by_column(file).items():
            if types[name] == common_types[name]:
                columns.setdefault(name, note)
    notes = _notes(files[0]) | {"columns": list(columns.values())}
    return common.with_metadata({**(common.metadata or {}), b"pandas": json.dumps(notes)})


def output_metadata(
    source: pa.Schema, passed_through: Mapping[str, str], index: Mapping[str, object]
) -> dict[bytes, bytes]:
    """`passed_through` has the old and new name of each column whose values are as they were."""
    metadata = source.metadata or {}
    kept = {key: value for key, value in metadata.items() if not key.startswith(_STALE)}
    columns = {}
    for old_name, note in _by_column(source).items():
        # Told of categories, fastparquet would take one row group's for those of them all.
        if old_name in passed_through and note.get("pandas_type") != "categorical":
            name = passed_through[old_name]
            columns[name] = note | {"name": name, "field_name": name}
    for column, level in index.items():
        columns[column] = columns.get(column, _NO_TYPE) | {"name": level, "field_name": column}
    if "pandas_version" in (notes := _notes(source)) or columns:
        notes |= {"columns": list(columns.values()), "index_columns": list(index)}
        kept[b"pandas"] = json.dumps(notes).encode()
    return kept
