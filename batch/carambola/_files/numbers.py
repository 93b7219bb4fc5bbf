"""Read a file's column as whole numbers, however they are spelled, and never guess."""

import re
from contextlib import suppress
from decimal import Decimal

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from carambola._base.errors import InputError, broken_rule
from carambola._base.frames import Numbers, whole_numbers
from carambola._base.rules import INT64_MAX, INT64_MIN
from carambola._files.block import one_array

NUMBER = re.compile(r"[+-]?(\d+([.,]\d*)?|[.,]\d+)([eE][+-]?\d{1,4})?", re.ASCII)
_THOUSANDS_OR_DECIMALS = re.compile(r"[+-]?[1-9]\d{0,2}[.,]\d{3}", re.ASCII)


def read_numbers(name: str, column: pa.ChunkedArray) -> Numbers:
    if pa.types.is_dictionary(column.type):
        column = column.cast(column.type.value_type)
    if pa.types.is_string_view(column.type):
        column = column.cast(pa.large_string())
    is_text = column.type in (pa.string(), pa.large_string())
    if column.null_count or not is_text:
        values = whole_numbers(name, column.to_pandas(integer_object_nulls=True))
        return values.astype(np.int64, copy=False)
    cells = one_array(column)
    _, _, text = cells.buffers()
    has_letters = np.frombuffer(text or b"", np.uint8).max(initial=0) > ord("9")
    if not has_letters:  # Arrow would also take hexadecimal, and wrap it.
        with suppress(pa.ArrowInvalid):
            return np.asarray(cells.cast(pa.int64()))
    return _read_spellings(name, cells)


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
    if _THOUSANDS_OR_DECIMALS.fullmatch(text):
        rule = "ambiguous, as the mark may set off thousands or decimals; write plain digits"
        raise broken_rule(name, text, rule)
    if not NUMBER.fullmatch(text):
        raise broken_rule(name, text, "must be a whole number, in plain digits")
    number = Decimal(text.replace(",", "."))
    if not INT64_MIN <= number <= INT64_MAX:
        raise broken_rule(name, text, "must fit in a 64-bit integer")
    if number != int(number):
        raise broken_rule(name, text, "must be a whole number, not a fraction")
    return int(number)
