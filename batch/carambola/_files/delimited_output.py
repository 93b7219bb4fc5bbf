"""Write blocks as CSV or TSV, in which a spreadsheet finds nothing to run."""

from contextlib import suppress
from functools import reduce
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from carambola._base.arrow import one_array
from carambola._base.errors import InputError
from carambola._base.rules import INT64_MAX
from carambola_kernels.arrays import Column
from carambola_kernels.lines import join_cells, text_with_room

_SMALL_NUMBERS = pa.arange(0, 2**14).cast(pa.string())
_MOST_DAYS = 10**7  # From 1970. Arrow counts years in 16 bits.

_SIGN = "[-=+@\uff1d\uff0b\uff0d\uff20]"  # With the full-width forms.
_FORMULA = rf"(\s*{_SIGN}|[\t\r\n])"
_SIGNED_NUMBER = r"(?i:[+\-](inf|infinity|[0-9., ]*([0-9.]e[+\-]?[0-9]+)?%?))"
# A spreadsheet set to semicolons meets our quote in the middle of its cell, and ignores it.
_INNER_STARTS = ";", "\r", "\n", ';"', '\r"', '\n"'  # It takes a doubled quote for empty text.
_NEEDS_QUOTES = [
    r'["\r\n]',
    "^$",  # Empty text is not a missing value.
    r"(^|;)\s*'",  # DuckDB may take an apostrophe for a quote.
    rf"[,;|\t]{_FORMULA}",  # A spreadsheet set to another separator would start a cell there.
]


class Dialect(NamedTuple):
    delimiter: str
    verbatim: bool = False
    """Whether a formula is left without an apostrophe."""


class Lines(NamedTuple):
    text: bytes | memoryview
    guarded: int
    """How many cells gained an apostrophe."""


def header_line(dialect: Dialect, names: list[str]) -> Lines:
    cells, guarded = _safe(pa.array([name or None for name in names], pa.string()), dialect)
    return Lines(f"{dialect.delimiter.join(cells.to_pylist())}\n".encode(), len(guarded))


def encode_delimited(dialect: Dialect, rows: pa.Table) -> Lines:
    """Each cell is the number of a text. Arrow's writer is slower, and quotes all text or none."""
    cells = np.empty((rows.num_columns, len(rows)), np.int64)
    texts, text_count, most_bytes, guarded = [_SMALL_NUMBERS], len(_SMALL_NUMBERS), cells.size, 0
    for field, column, numbers in zip(rows.schema, map(one_array, rows), cells, strict=True):
        if _holds_small_numbers(field, column):
            numbers[:] = np.asarray(column)
            most_bytes += len(column) * len(str(len(_SMALL_NUMBERS)))
            continue
        values, places = _values_and_places(column)
        own, guarded_places = _as_cells(field, values, dialect)
        np.add(places, text_count, out=numbers, dtype=np.int64)
        texts.append(own)
        text_count += len(own)
        most_bytes += int(np.asarray(pc.binary_length(own)).take(places).sum())
        guarded += int(np.isin(places, guarded_places).sum())

    joined = pa.concat_arrays(texts).cast(pa.large_string())
    _, offsets, data = joined.buffers()
    starts = np.frombuffer(offsets, np.int64, len(joined) + 1)
    text_bytes, text_words = text_with_room(len(data))
    text_bytes[: len(data)] = memoryview(data).cast("B")
    marks = np.array([ord(dialect.delimiter)] * (rows.num_columns - 1) + [ord("\n")], np.int64)
    lines, line_words = text_with_room(most_bytes)
    return Lines(lines[: join_cells(cells, starts, text_words, marks, line_words)], guarded)


def _holds_small_numbers(field: pa.Field, column: pa.Array) -> bool:
    if not pa.types.is_integer(field.type) or column.null_count or _extension(field):
        return False
    values = np.asarray(column)
    return bool(values.min(initial=0) >= 0 and values.max(initial=0) < len(_SMALL_NUMBERS))


def _values_and_places(column: pa.Array) -> tuple[pa.Array, Column]:
    """The values to spell, and each cell's place among them."""
    if pa.types.is_dictionary(column.type) and not column.null_count:
        return column.dictionary, np.asarray(column.indices)
    return column, np.arange(len(column))


def _extension(field: pa.Field) -> str:
    """The name of a type such as pandas' periods, whose stored value is not its meaning."""
    unregistered = (field.metadata or {}).get(b"ARROW:extension:name", b"").decode(errors="replace")
    return str(getattr(field.type, "extension_name", unregistered))


def _as_cells(field: pa.Field, column: pa.Array, dialect: Dialect) -> tuple[pa.Array, list[int]]:
    """The column's meaning as safe text, and the places of the cells that gained an apostrophe."""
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
    elif pa.types.is_temporal(column.type) and not _are_real_times(column):
        raise InputError(
            f"CSV cannot hold column {field.name}, which has a date outside the calendar or a time "
            "outside the day; write Parquet"
        )
    elif not (pa.types.is_integer(column.type) or pa.types.is_floating(column.type)):
        return _safe(text, dialect)
    return text.fill_null(""), []


def _are_real_times(column: pa.Array) -> bool:
    """For any other, Arrow would write a complaint in the cell, or some other time."""
    stored = column.drop_null().view(f"int{column.type.bit_width}")
    low, high = (pc.min(stored).as_py() or 0), (pc.max(stored).as_py() or 0)
    unit: Any = getattr(column.type, "unit", "ms" if column.type == pa.date64() else "D")
    day = int(np.timedelta64(1, "D") // np.timedelta64(1, unit))
    if pa.types.is_time(column.type):
        return low >= 0 and high < day
    return max(-low, high) < min(_MOST_DAYS * day, INT64_MAX)  # DuckDB's infinity is the latter.


def _as_text(column: pa.Array) -> pa.Array:
    """Where Arrow has no table of time zones, as on Windows, a time is written in UTC."""
    try:
        return column.cast(pa.string())
    except pa.ArrowInvalid:
        if not pa.types.is_timestamp(column.type):
            raise
    in_utc = column.view(pa.timestamp(column.type.unit)).cast(pa.string())
    return pc.binary_join_element_wise(in_utc, "Z", "")


def _safe(cells: pa.StringArray, dialect: Dialect) -> tuple[pa.StringArray, list[int]]:
    """Put an apostrophe before what a spreadsheet would run, and quotes where they are needed."""
    guarded = []
    at_risk = pc.match_substring_regex(cells, f'^{_FORMULA}|[;\r\n]"?{_FORMULA}')
    if pc.any(at_risk).as_py() and not dialect.verbatim:
        before, cells = cells, reduce(_guarded_after, _INNER_STARTS, _guarded(cells, _FORMULA, "$"))
        guarded = pc.indices_nonzero(pc.not_equal(before, cells)).to_pylist()
    needs_quotes = pc.match_substring_regex(cells, "|".join([dialect.delimiter, *_NEEDS_QUOTES]))
    if pc.any(needs_quotes).as_py():
        quoted = pc.binary_join_element_wise('"', pc.replace_substring(cells, '"', '""'), '"', "")
        cells = pc.if_else(needs_quotes, quoted, cells)
    return cells.fill_null(""), guarded


def _guarded(cells: pa.StringArray, formula: str, end: str) -> pa.StringArray:
    is_number = pc.match_substring_regex(cells, rf"^\s*{_SIGNED_NUMBER}\s*{end}")
    is_formula = pc.and_not(pc.match_substring_regex(cells, f"^{formula}"), is_number)
    return pc.if_else(is_formula, pc.binary_join_element_wise("'", cells, ""), cells)


def _guarded_after(cells: pa.StringArray, start: str) -> pa.StringArray:
    if not pc.any(pc.match_substring(cells, start)).as_py():
        return cells
    pieces = pc.split_pattern(cells, start)
    texts = _guarded(pieces.values, rf"[ \t\f]*{_SIGN}", end=r"($|[;\r\n])")
    guarded = pa.ListArray.from_arrays(pieces.offsets, texts, mask=cells.is_null())
    return pc.binary_join(guarded, start)
