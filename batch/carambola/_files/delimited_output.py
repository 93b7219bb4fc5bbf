"""Write blocks as CSV or TSV, in which a spreadsheet finds nothing to run."""

from contextlib import suppress

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from carambola._base.errors import InputError
from carambola._files.block import one_array
from carambola_kernels.arrays import Column, OutColumn
from carambola_kernels.lines import join_cells, text_with_room

_SMALL_NUMBERS = pa.arange(0, 2**14).cast(pa.string())

_FORMULA = r"^(\s*[-=+@\x{FF1D}\x{FF0B}\x{FF0D}\x{FF20}]|[\t\r\n])"  # With the full-width signs.
_SIGNED_NUMBER = r"(?i)^\s*[+\-](inf|infinity|[0-9., ]*([0-9.]e[+\-]?[0-9]+)?%?)\s*$"
# A spreadsheet set to another separator would start a new cell, and so a formula, at these too.
# Empty text is quoted to tell it from a missing value.
_NEEDS_QUOTES = r'[",;|\t\r\n]|^$'


def header_line(delimiter: str, names: list[str]) -> bytes:
    cells = _safe(pa.array([name or None for name in names], pa.string())).fill_null("")
    return f"{delimiter.join(cells.to_pylist())}\n".encode()


def encode_delimited(delimiter: str, rows: pa.Table) -> memoryview:
    """Arrow's writer is slower, and quotes either all text or none."""
    cells = np.empty((rows.num_columns, len(rows)), np.int64)
    texts, most_bytes = [_SMALL_NUMBERS], cells.size
    for field, chunks, text_numbers in zip(rows.schema, rows.columns, cells, strict=True):
        most_bytes += _number_cells(field, one_array(chunks), text_numbers, texts)

    joined = pa.concat_arrays(texts).cast(pa.large_string())
    _, offsets, data = joined.buffers()
    starts = np.frombuffer(offsets, np.int64, len(joined) + 1)
    text_bytes, text_words = text_with_room(len(data))
    text_bytes[: len(data)] = memoryview(data).cast("B")
    marks = np.array([ord(delimiter)] * (rows.num_columns - 1) + [ord("\n")], np.int64)
    lines, line_words = text_with_room(most_bytes)
    return lines[: join_cells(cells, starts, text_words, marks, line_words)]


def _number_cells(field: pa.Field, column: pa.Array, out: OutColumn, texts: list[pa.Array]) -> int:
    """Add the column's texts, and point each cell at its own. Returns the most bytes needed."""
    if pa.types.is_integer(field.type) and not (column.null_count or _extension(field)):
        out[:] = np.asarray(column)
        if out.min(initial=0) >= 0 and out.max(initial=0) < len(_SMALL_NUMBERS):
            return len(column) * len(str(len(_SMALL_NUMBERS)))

    places: Column
    if pa.types.is_dictionary(column.type) and not column.null_count:
        own, places = _as_cells(field, column.dictionary), np.asarray(column.indices)
    else:
        own, places = _as_cells(field, column), np.arange(len(column))
    np.add(places, sum(map(len, texts)), out=out, dtype=np.int64)
    texts.append(own)
    return int(np.asarray(pc.binary_length(own)).take(places).sum())


def _extension(field: pa.Field) -> str:
    """The name of a type such as pandas' periods, whose stored value is not its meaning."""
    unregistered = (field.metadata or {}).get(b"ARROW:extension:name", b"").decode(errors="replace")
    return str(getattr(field.type, "extension_name", unregistered))


def _as_cells(field: pa.Field, column: pa.Array) -> pa.Array:
    """The column's meaning as safe text. A missing value is an empty cell."""
    if pa.types.is_dictionary(column.type):
        column = column.dictionary_decode()
    stored_as_meant = _extension(field) in ("", "arrow.json")
    text = None
    if stored_as_meant and not pa.types.is_fixed_size_binary(field.type):
        with suppress(pa.ArrowException):
            text = _as_text(column)
    if text is None:
        kind = _extension(field) or field.type
        raise InputError(f"CSV cannot hold column {field.name} ({kind}); write Parquet")
    if pa.types.is_duration(column.type):
        text = pc.binary_join_element_wise(text, column.type.unit, "")
    elif not (pa.types.is_integer(column.type) or pa.types.is_floating(column.type)):
        text = _safe(text)
    return text.fill_null("")


def _as_text(column: pa.Array) -> pa.Array:
    """Where Arrow has no table of time zones, as on Windows, a time is written in UTC."""
    try:
        return column.cast(pa.string())
    except pa.ArrowInvalid:
        if not pa.types.is_timestamp(column.type):
            raise
    in_utc = column.view(pa.timestamp(column.type.unit)).cast(pa.string())
    return pc.binary_join_element_wise(in_utc, "Z", "")


def _safe(cells: pa.StringArray) -> pa.StringArray:
    """Put an apostrophe before what a spreadsheet would run, and quotes where they are needed."""
    formula = pc.match_substring_regex(cells, _FORMULA)
    if pc.any(formula).as_py():
        formula = pc.and_not(formula, pc.match_substring_regex(cells, _SIGNED_NUMBER))
        cells = pc.if_else(formula, pc.binary_join_element_wise("'", cells, ""), cells)
    needs_quotes = pc.match_substring_regex(cells, _NEEDS_QUOTES)
    if pc.any(needs_quotes).as_py():
        quoted = pc.binary_join_element_wise('"', pc.replace_substring(cells, '"', '""'), '"', "")
        cells = pc.if_else(needs_quotes, quoted, cells)
    return cells
