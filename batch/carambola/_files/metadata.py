"""What a Parquet file's metadata says of its columns, and how much of it stays true."""

import json
import re
from collections.abc import Container
from contextlib import suppress
from typing import Any

import pyarrow as pa

_UNNAMED_INDEX = re.compile(r"__index_level_\d+__")
# These list the old columns or rows, and their readers would believe them over the file.
_STALE = (b"pandas", b"org.apache.spark.sql.parquet.row.metadata", b"parquet.avro.", b"carambola.")


def _from_pandas(schema: pa.Schema) -> dict[str, Any]:
    with suppress(ValueError):
        notes = schema.pandas_metadata
        if isinstance(notes, dict) and {"columns", "index_columns"} <= set(notes):
            return notes
    return {"columns": [], "index_columns": []}


def with_index(rows: pa.Table, file: pa.Schema, first: int, total: int) -> pa.Table:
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
