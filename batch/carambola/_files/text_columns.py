"""Give the columns of a text file the names and types that they should have in Parquet.

A column becomes numbers or booleans only if that changes no cell's meaning. The rules look at a
cell's *shape*, in which every digit but 0 is 1, so they run once for each shape and not each cell.
"""

import re
import threading
from enum import IntFlag, auto
from functools import lru_cache

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from carambola._base.numbers import DIGITS_OF_A_FLOAT, THOUSANDS_OR_DECIMALS
from carambola_kernels.arrays import Column

_TO_SHAPE, _TO_POINTS = bytes.maketrans(b"23456789", b"1" * 8), bytes.maketrans(b",", b".")
_MISSING = "", "NA", "NaN", "nan"
_BOOLEANS = "True", "False", "TRUE", "FALSE", "true", "false"
# A plus sign or a leading zero says more than the number does, as in a telephone number.
_NUMBER = re.compile(r"-?(?=[.,]?[01])(?:0|1[01]*)?(?:([.,])([01]*))?([eE][+-]?[01]+)?")
_COLUMNS_AT_ONCE = 64  # One by one, a wide table would spend its time in calls.
_FIRST_DECIMALS_BIT, _MOST_DECIMALS = 16, 46


class Has(IntFlag):
    """What a cell has, or any cell of a column. A higher bit stands for each count of decimals."""

    TEXT, BOOLEAN, DIGITS, NOT_WHOLE, INFINITY = auto(), auto(), auto(), auto(), auto()
    POINT, COMMA, NEEDLESS_ZERO, UNSIGNED_EXPONENT = auto(), auto(), auto(), auto()
    MANY_DIGITS, LONG_INTEGER = auto(), auto()


class ColumnTypes:
    """What the blocks so far have shown. Threads may share it."""

    def __init__(self, schema: pa.Schema, delimiter: str, verbatim: bool) -> None:
        self._fields = list(map(pa.Field.with_name, schema, _with_every_name(schema.names)))
        to_type = [kind == pa.string() and not verbatim for kind in schema.types]
        self._seen = np.where(to_type, 0, int(Has.TEXT))
        self._delimiter, self._lock = delimiter, threading.Lock()

    def typed(self, rows: pa.Table) -> pa.Table:
        """In the types that suit these rows and all before them. Later rows may need others."""
        columns = rows.columns
        undecided = np.flatnonzero((self._seen & Has.TEXT) == 0).tolist() if len(rows) else []
        for start in range(0, len(undecided), _COLUMNS_AT_ONCE):
            places = undecided[start : start + _COLUMNS_AT_ONCE]
            cells = pa.concat_arrays([chunk for place in places for chunk in columns[place].chunks])
            values, traits = _values_and_traits(cells, self._delimiter)
            self._note(places, np.bitwise_or.reduce(traits.reshape(-1, len(rows)), axis=1))
            for place, first in zip(places, range(0, len(cells), len(rows)), strict=True):
                try:
                    if kind := _type_of(int(self._seen[place])):
                        columns[place] = values.slice(first, len(rows)).cast(kind)
                except pa.ArrowInvalid:  # It is past int64.
                    self._note([place], Has.TEXT)
        fields = map(pa.Field.with_type, self._fields, (column.type for column in columns))
        return pa.table(columns, schema=pa.schema(fields, rows.schema.metadata))

    def _note(self, places: list[int], traits: Column | int) -> None:
        with self._lock:
            self._seen[places] |= traits


@lru_cache
def _type_of(has: int) -> pa.DataType | None:
    """None for text, which loses nothing, and so is the answer to any doubt."""
    if has == Has.BOOLEAN:
        return pa.bool_()
    if has & (Has.TEXT | Has.BOOLEAN) or not has & Has.DIGITS:
        return None
    if not has & Has.NOT_WHOLE:
        return pa.int64()
    decimals_differ = (has >> _FIRST_DECIMALS_BIT).bit_count() > 1
    doubts = (
        has & Has.NEEDLESS_ZERO and decimals_differ,  # Versions 3.9 and 3.10, or 950 and 1.700.
        has & Has.UNSIGNED_EXPONENT and not has & (Has.POINT | Has.COMMA),  # A code such as 12E3.
        has & Has.POINT and has & Has.COMMA,
        has & Has.LONG_INTEGER,
    )
    return None if any(doubts) else pa.float64()


@lru_cache(maxsize=2**16)
def _traits(shape: str, delimiter: str) -> int:
    if shape in _MISSING:
        return 0
    if shape in _BOOLEANS:
        return Has.BOOLEAN
    if shape in ("inf", "-inf"):
        return Has.INFINITY | Has.NOT_WHOLE
    if not (number := _NUMBER.fullmatch(shape)):
        return Has.TEXT
    mark, decimals, exponent = number.groups("")
    # Semicolons come with decimal commas, and then a point may separate thousands.
    is_doubtful = THOUSANDS_OR_DECIMALS.fullmatch(shape) if delimiter == ";" else mark == ","
    if is_doubtful:
        return Has.TEXT
    is_whole, is_long = not (mark or exponent or shape == "-0"), len(shape) > DIGITS_OF_A_FLOAT
    found = {
        Has.NOT_WHOLE: not is_whole,
        Has.POINT: mark == ".",
        Has.COMMA: mark == ",",
        Has.NEEDLESS_ZERO: decimals.endswith("0") and decimals != "0",
        Has.UNSIGNED_EXPONENT: exponent[1:].isdigit(),
        Has.MANY_DIGITS: not is_whole and (is_long or exponent),
        Has.LONG_INTEGER: is_whole and is_long,
    }
    decimals_bit = 1 << (_FIRST_DECIMALS_BIT + min(len(decimals), _MOST_DECIMALS))
    return decimals_bit + Has.DIGITS + sum(trait for trait, is_there in found.items() if is_there)


def _values_and_traits(cells: pa.StringArray, delimiter: str) -> tuple[pa.StringArray, Column]:
    """Each cell spelled as Arrow casts it, or null if it is text or missing, and what it `Has`."""
    cells = pc.ascii_trim_whitespace(cells.fill_null(""))
    shapes = _translated(cells, _TO_SHAPE).dictionary_encode()
    of_shapes = [_traits(shape, delimiter) for shape in shapes.dictionary.to_pylist()]
    traits = np.array(of_shapes, np.int64).take(np.asarray(shapes.indices))
    has_value = (traits & (Has.DIGITS | Has.INFINITY | Has.BOOLEAN)) > 0
    values = pc.if_else(has_value, _translated(cells, _TO_POINTS), None)
    if len(long := np.flatnonzero(traits & Has.MANY_DIGITS)):
        traits[long[_rounded_in_a_float(values.take(long))]] |= Has.TEXT
    return values, traits


def _translated(cells: pa.StringArray, table: bytes) -> pa.StringArray:
    _, offsets, text = cells.buffers()
    translated = pa.py_buffer(bytes(text).translate(table))
    return pa.StringArray.from_buffers(len(cells), offsets, translated)


def _rounded_in_a_float(written: pa.StringArray) -> Column:
    """The places of the cells that their float, printed with as many digits, does not give back."""
    floats = written.cast(pa.float64())
    shortest = floats.cast(pa.string())
    doubtful = np.flatnonzero(pc.not_equal(written, shortest))
    digits = _significant_digits(written.take(doubtful))
    differs = pc.not_equal(digits, _significant_digits(shortest.take(doubtful)))
    doubtful, digits = doubtful[np.asarray(differs)], digits.filter(differs)

    # Arrow prints only the shortest digits, so Python prints the rest, such as `np.savetxt`'s 19.
    decimals = np.asarray(pc.binary_length(digits)) - 1
    pairs = zip(decimals.tolist(), np.asarray(floats)[doubtful].tolist(), strict=True)
    printed = pa.array([f"{value:.{places}e}" for places, value in pairs], pa.string())
    is_rounded = pc.not_equal(digits, _significant_digits(printed))
    return np.compress(is_rounded, doubtful)


def _significant_digits(numbers: pa.StringArray) -> pa.StringArray:
    return pc.ascii_trim(pc.replace_substring_regex(numbers, r"[eE].*|[-.]", ""), "0")


def _with_every_name(names: list[str]) -> list[str]:
    """As pandas names a column that has none."""
    spare, taken = [f"Unnamed: {i}" for i in range(len(names))], set(names)
    unused = [f"{name}.1" if name in taken else name for name in spare]
    return [name or other for name, other in zip(names, unused, strict=True)]
