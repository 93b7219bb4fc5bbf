"""Read an Arrow column as whole numbers, however they are spelled, and never guess."""

import re
from contextlib import suppress
from decimal import Decimal

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from carambola._base.arrow import one_array
from carambola._base.errors import InputError, broken_rule
from carambola._base.frames import Numbers, whole_numbers
from carambola._base.rules import INT64_MAX, INT64_MIN

NUMBER = re.compile(r"[+-]?(\d+([.,]\d*)?|[.,]\d+)([eE][+-]?\d{1,4})?", re.ASCII)
THOUSANDS_OR_DECIMALS = re.compile(r"[+-]?[1-9]\d{0,2}[.,]\d{3}", re.ASCII)

DIGITS_OF_A_FLOAT = 15
_NO_VALUE = "", "NA", "NaN", "nan", "NULL", "null", "None", "<NA>", "N/A", "n/a", "#N/A", r"\N"


def read_numbers(name: str, column: pa.ChunkedArray, missing: int | None = None) -> Numbers:
    """A cell with no value is refused, unless `missing` is given to stand for it."""
    if column.type == pa.int64() and not column.null_count:
        return np.asarray(column)
    if pa.types.is_dictionary(column.type):
        column = column.cast(column.type.value_type)
    if pa.types.is_decimal(column.type):
        with suppress(pa.ArrowException):  # A fraction fails, and is named below.
            column = column.cast(pa.int64())
    if pa.types.is_string_view(column.type):
        column = column.cast(pa.large_string())
    if column.type not in (pa.string(), pa.large_string()):
        if missing is not None:
            column = pc.if_else(column.is_null(nan_is_null=True), missing, column)
        values = whole_numbers(name, column.to_pandas(integer_object_nulls=True))
        return values.astype(np.int64, copy=False)
    cells = one_array(column)
    if cells.null_count:
        cells = cells.fill_null("" if missing is None else str(missing))
    with suppress(pa.ArrowInvalid):
        if (numbers := _read_by_arrow(cells)) is not None:
            return np.asarray(numbers)
    if missing is None:
        return _read_spellings(name, cells)
    has_no_value = pc.is_in(pc.ascii_trim_whitespace(cells), pa.array(_NO_VALUE))
    return read_numbers(name, pa.chunked_array(pc.if_else(has_no_value, str(missing), cells)))


def _read_by_arrow(cells: pa.StringArray) -> pa.Int64Array | None:
    """The usual spellings: `5`, ` 5` and `5.0`. None where Arrow might guess, round or wrap."""
    _, _, buffer = cells.buffers()
    text = bytes(buffer or b"")
    has_letters = np.frombuffer(text, np.uint8).max(initial=0) > ord("9")  # As in hexadecimal.
    if has_letters or b"," in text:
        return None
    if b" " in text:
        cells = pc.ascii_trim_whitespace(cells)
    if b"." not in text:
        return cells.cast(pa.int64())
    lengths, points = np.asarray(pc.binary_length(cells)), np.asarray(pc.find_substring(cells, "."))
    may_be_thousands = (points > 0) & (lengths - points == len(".000"))
    if may_be_thousands.any() or lengths.max(initial=0) > DIGITS_OF_A_FLOAT:
        return None
    return cells.cast(pa.float64()).cast(pa.int64())  # A fraction fails.


def _read_spellings(name: str, cells: pa.StringArray) -> Numbers:
    """Parse each distinct spelling once, in order of first appearance."""
    encoded = cells.dictionary_encode()
    values = np.empty(len(encoded.dictionary), np.int64)
    for index, spelling in enumerate(encoded.dictionary.to_pylist()):
        try:
            values[index] = _parse(name, spelling)
        except InputError as error:
            error.row = pc.index(encoded.indices, index).as_py()
            raise
    return values.take(np.asarray(encoded.indices))


def _parse(name: str, cell: str) -> int:
    text = cell.strip().strip('"').replace("\N{MINUS SIGN}", "-")
    if not text:
        raise broken_rule(name, text, "the cell is empty")
    if THOUSANDS_OR_DECIMALS.fullmatch(text):
        rule = "ambiguous, as the separator may mean thousands or decimals; write plain digits"
        raise broken_rule(name, text, rule)
    if not NUMBER.fullmatch(text):
        raise broken_rule(name, text, "must be a whole number, in plain digits")
    number = Decimal(text.replace(",", "."))
    if not INT64_MIN <= number <= INT64_MAX:
        raise broken_rule(name, text, "must fit in a 64-bit integer")
    if number != int(number):
        raise broken_rule(name, text, "must be a whole number, not a fraction")
    return int(number)
