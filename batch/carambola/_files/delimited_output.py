"""Write blocks as CSV or TSV, in which a spreadsheet finds nothing to run."""

from collections.abc import Iterator
from contextlib import suppress
from typing import Any, BinaryIO

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv

from carambola._base.errors import InputError
from carambola._files.block import one_array

_SMALL_NUMBERS = pa.array(range(2**14)).cast(pa.string())

_FORMULA = r"^(\s*[-=+@\x{FF1D}\x{FF0B}\x{FF0D}\x{FF20}]|[\t\r\n])"  # With the full-width signs.
# A signed number is no formula.
_HARMLESS = r"^\s*[+\-]([0-9]*[.,]?[0-9]+([eE][+\-]?[0-9]+)?)?\s*$"
# A spreadsheet set to another separator would start a new cell, and so a formula, at these too.
_NEEDS_QUOTES = r'[",;|\t\r\n]'


def write_delimited(
    delimiter: str, blocks: Iterator[tuple[list[str], Any]], sink: BinaryIO
) -> None:
    names, first = next(blocks)
    cells, needs_quotes = _guarded(pa.array(names))
    header = (
        '"{}"'.format(cell.replace('"', '""')) if quote else cell
        for cell, quote in zip(cells.to_pylist(), needs_quotes.to_pylist(), strict=True)
    )
    sink.write(f"{delimiter.join(header)}\n".encode())
    sink.write(first)
    sink.writelines(data for _, data in blocks)


def encode_delimited(delimiter: str, rows: pa.Table) -> tuple[list[str], pa.Buffer]:
    columns, quoted = [], False
    for field, chunks in zip(rows.schema, rows.columns, strict=True):
        column = one_array(chunks)
        is_number = pa.types.is_integer(field.type) or pa.types.is_floating(field.type)
        if _extension(field) or not is_number:
            column, needs_quotes = _text_column(field, column)
            quoted |= needs_quotes
        columns.append(column)
    # Arrow quotes either all text or none, so a block is quoted only if some cell needs it.
    if not quoted:
        columns = [_as_digits(column) for column in columns]
    options = pyarrow.csv.WriteOptions(
        include_header=False,
        batch_size=2**16,
        delimiter=delimiter,
        quoting_style="needed" if quoted else "none",
    )
    sink = pa.BufferOutputStream()
    pyarrow.csv.write_csv(pa.table(columns, names=rows.column_names), sink, options)
    return rows.column_names, sink.getvalue()


def _as_digits(column: pa.Array) -> pa.Array:
    """Looking small integers up is quicker than the writer formatting them."""
    if pa.types.is_integer(column.type) and len(column) and not column.null_count:
        values = np.asarray(column)
        if values.min() >= 0 and values.max() < len(_SMALL_NUMBERS):
            return pc.take(_SMALL_NUMBERS, column, boundscheck=False)
    return column


def _extension(field: pa.Field) -> str:
    """The name of a type such as pandas' periods, whose stored value is not its meaning."""
    unregistered = (field.metadata or {}).get(b"ARROW:extension:name", b"").decode(errors="replace")
    return str(getattr(field.type, "extension_name", unregistered))


def _text_column(field: pa.Field, column: pa.Array) -> tuple[pa.Array, bool]:
    """The column's meaning as safe text, and whether it needs quotes."""
    if pa.types.is_dictionary(column.type):
        distinct, quoted = _text_column(field, column.dictionary)
        return distinct.take(column.indices), quoted
    stored_as_meant = _extension(field) in ("", "arrow.json")
    text = None
    if stored_as_meant and not pa.types.is_fixed_size_binary(field.type):
        with suppress(pa.ArrowException):
            text = _as_text(column)
    if text is None:
        kind = _extension(field) or field.type
        raise InputError(f"CSV cannot hold column {field.name} ({kind}); write Parquet")
    if pa.types.is_duration(column.type):
        return pc.binary_join_element_wise(text, column.type.unit, ""), False
    cells, needs_quotes = _guarded(text)
    return cells, bool(pc.any(needs_quotes).as_py())


def _as_text(column: pa.Array) -> pa.Array:
    """Where Arrow has no table of time zones, as on Windows, a time is written in UTC."""
    try:
        return column.cast(pa.string())
    except pa.ArrowInvalid:
        if not pa.types.is_timestamp(column.type):
            raise
    in_utc = column.view(pa.timestamp(column.type.unit)).cast(pa.string())
    return pc.binary_join_element_wise(in_utc, "Z", "")


def _guarded(cells: pa.StringArray) -> tuple[pa.StringArray, pa.BooleanArray]:
    """Put an apostrophe before what a spreadsheet would run, and say which cells need quotes."""
    formula = pc.match_substring_regex(cells, _FORMULA)
    if pc.any(formula).as_py():
        formula = pc.and_not(formula, pc.match_substring_regex(cells, _HARMLESS))
        cells = pc.if_else(formula, pc.binary_join_element_wise("'", cells, ""), cells)
    return cells, pc.match_substring_regex(cells, _NEEDS_QUOTES)
