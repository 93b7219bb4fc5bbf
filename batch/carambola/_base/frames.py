"""From the caller's table to integer columns, and from result columns back to a DataFrame."""

from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from copy import deepcopy
from typing import Any, TypeAlias

import numpy as np
import pandas as pd
import pyarrow as pa
from numpy.typing import NDArray

from carambola._base.arrow import attrs_of
from carambola._base.errors import InputError, broken_rule
from carambola._base.rules import INT64_MAX, bounded, in_row

Tabular: TypeAlias = "pd.DataFrame | pa.Table | Mapping[str, Any]"
Numbers = NDArray[Any]
"""A column whose values are all exact int64s, in whatever type and layout it came."""

_ONE_ROW_OR_COLUMN = "it is one row or column; keep a row as in frame.iloc[[0]]"
_NUMBERS_AND_TEXT = "mixed", "mixed-integer"  # pandas calls a column of arrays "mixed" too.


def as_frame(table: Tabular, required: Sequence[str], advice: str = "") -> pd.DataFrame:
    """`table` as a DataFrame with each required column once. Changing it leaves `table` alone."""
    if isinstance(table, pd.DataFrame):
        frame = table
    elif isinstance(table, pd.Series):
        raise InputError(f"this Series is not a table: {_ONE_ROW_OR_COLUMN}")
    elif hasattr(table, "__arrow_c_stream__"):
        frame = _from_arrow(table)
    elif isinstance(table, Mapping):
        frame = _from_mapping(table)
    else:
        expected = "expected a DataFrame, an Arrow table or a dict of arrays"
        raise InputError(f"{expected}, not {type(table).__name__}{advice}")

    if frame.shape == (0, 0):
        frame = frame.reindex(columns=list(required))
    if indexed := [name for name in required if name in frame.index.names and name not in frame]:
        raise InputError(f"the index holds {', '.join(indexed)}; call reset_index() on the table")
    check_names(frame.columns.tolist(), required)
    return frame.astype(dict.fromkeys(required, "int64")) if frame.empty else frame


def _from_mapping(table: Mapping[str, Any]) -> pd.DataFrame:
    only_scalars = table and all(map(pd.api.types.is_scalar, table.values()))
    try:
        columns = {name: _unrounded(values) for name, values in table.items()}
        return pd.DataFrame(columns, index=pd.RangeIndex(1) if only_scalars else None)
    except (ValueError, TypeError, OverflowError, pa.ArrowException) as error:
        raise InputError(f"the columns do not make a table: {error}") from None


def _unrounded(values: Any) -> Any:
    """Left to itself, pandas turns integers into floats when one of them is missing."""
    is_arrow = hasattr(values, "__arrow_c_stream__") or hasattr(values, "__arrow_c_array__")
    if is_arrow and not isinstance(values, pd.Series):
        return _from_arrow(pa.table({"values": pa.chunked_array(values)}))["values"].array
    if not isinstance(values, list | tuple | np.ma.MaskedArray):
        return values
    column = pd.Series(values)
    if column.dtype.kind == "f":
        cells = values.tolist() if isinstance(values, np.ndarray) else values
        integers = (int(cell) for cell in cells if isinstance(cell, int | np.integer))
        if any(abs(integer) >= 2**53 for integer in integers):
            return pd.array(cells, object)
    return column.array


def _from_arrow(table: object) -> pd.DataFrame:
    try:
        rows = table if isinstance(table, pa.Table) else pa.table(table)
    except pa.ArrowException as error:
        cause = _ONE_ROW_OR_COLUMN if "non-struct" in str(error) else error
        raise InputError(f"this {type(table).__name__} is not a table: {cause}") from None
    frame: pd.DataFrame = rows.to_pandas(integer_object_nulls=True, types_mapper=_kept_as_arrow)
    frame.attrs = attrs_of(rows.schema)
    return frame


def _kept_as_arrow(kind: pa.DataType) -> pd.ArrowDtype | None:
    """NumPy and Python would round or reinterpret the values of these types."""
    lossy = pa.types.is_nested(kind) or kind == pa.time64("ns")
    return pd.ArrowDtype(kind) if lossy else None


def arrow_column(column: Any) -> pa.ChunkedArray:
    """A column of a DataFrame, whatever its dtype, or of an Arrow table. NaN becomes null."""
    if not isinstance(column, pd.Series):
        return column
    values: Any = column.array
    if isinstance(values, pd.Categorical) and values.codes.min(initial=0) >= 0:
        # Arrow would take a millisecond for each million rows, to find that none is missing.
        codes, categories = values.codes, pa.array(values.categories)
        return pa.chunked_array(pa.DictionaryArray.from_arrays(codes, categories, safe=False))
    # Arrow takes no sparse or big-endian array, no long double, and no mix of numbers and text.
    if isinstance(values, pd.arrays.SparseArray) or isinstance(column.dtype, np.dtype):
        values = column.to_numpy()
        if values.dtype.kind in "iuf":
            kind = np.float64 if values.dtype.kind == "f" else values.dtype.newbyteorder("=")
            values = values.astype(kind, copy=False)
        elif pd.api.types.infer_dtype(values) in _NUMBERS_AND_TEXT and not np.ndim(values[0]):
            values = column.astype("string")
    return pa.chunked_array(pa.array(values, from_pandas=True))


def check_names(names: Sequence[object], required: Sequence[str]) -> None:
    if missing := [name for name in required if name not in names]:
        raise InputError(
            f"missing column {', '.join(missing)}: the table needs {', '.join(required)}"
        )
    if repeated := [name for name in required if names.count(name) > 1]:
        raise InputError(f"column {repeated[0]} appears more than once; keep only one")


def whole_numbers(name: str, column: "pd.Series[Any]") -> Numbers:
    """Check a column, without copying one that is already made of numbers."""
    values = column.to_numpy()
    if values.dtype.kind == "i":
        return values
    if values.dtype == object and pd.api.types.infer_dtype(values, skipna=False) == "integer":
        with suppress(OverflowError):  # The slow way below names the row.
            return values.astype(np.int64)
    if column.hasnans:
        row = int(column.isna().argmax())
        raise broken_rule(name, column.iloc[row : row + 1].item(), "a value is missing", row)
    if values.dtype.kind == "u":
        illegal = values > INT64_MAX
    elif values.dtype.kind == "f":
        significant_bits = np.finfo(values.dtype).nmant + 1
        exact_below = 2 ** min(significant_bits, 62)
        illegal = (values != np.trunc(values)) | (np.abs(values) >= exact_below)
    else:
        return _checked_one_by_one(name, column.tolist())
    if illegal.any():
        row = int(illegal.argmax())
        with in_row(row):
            bounded(name, values[row].item())
        raise broken_rule(name, values[row].item(), f"too large to be exact in {values.dtype}", row)
    return values


def numbers_within(
    frame: pd.DataFrame,
    name: str,
    low: int,
    too_low: str,
    high: int = INT64_MAX,
    too_high: str = "",
) -> NDArray[np.int64]:
    """A column of whole numbers. The first that is out of bounds is refused by its row and rule."""
    with naming_rows(frame):
        values = whole_numbers(name, frame[name]).astype(np.int64, copy=False)
        for row in np.flatnonzero((values < low) | (values > high))[:1].tolist():
            rule = too_low if values[row] < low else too_high
            raise broken_rule(name, int(values[row]), rule, row)
    return values


def _checked_one_by_one(name: str, values: list[object]) -> Numbers:
    checked: list[int] = []
    try:
        for value in values:
            checked.append(bounded(name, value))
    except InputError as error:
        error.row = len(checked)
        raise
    return np.array(checked, np.int64)


def kernel_input(columns: Sequence[Numbers], rows: slice = slice(None)) -> Any:
    """A chunk as contiguous int64 arrays, converted only now, while it fits in the cache."""
    return tuple([np.ascontiguousarray(column[rows], np.int64) for column in columns])


@contextmanager
def naming_rows(frame: pd.DataFrame) -> Iterator[None]:
    """Add the row's position to a broken rule, and its label where that differs."""
    try:
        yield
    except InputError as error:
        if error.column is None:
            raise
        label = frame.index[error.row : error.row + 1].tolist()[0]
        label_is_position = repr(label) == str(error.row)
        index = "" if label_is_position else f" (index {label!r})"
        # From Python 3.12, a new error would leave this one in a cycle, with all the rows.
        error.args, error.column = (f"row {error.row}{index}, {error}",), None
        raise


def is_earlier_result(names: Sequence[object], results: Iterable[str]) -> bool:
    return all(names.count(result) == 1 for result in results)


def folded(name: object) -> str:
    """Without its letter case, which SQL and spreadsheets ignore."""
    return name.strip().casefold() if isinstance(name, str) else ""


def room_for(results: Collection[str], names: Sequence[Any]) -> tuple[list[str], dict[Any, str]]:
    """The columns that the results replace, and a new name for any other that is named like one."""
    replaced = list(results) if is_earlier_result(names, results) else []
    taken = {str(name).casefold() for name in names}
    new_names = {}
    for name in dict.fromkeys(name for name in names if folded(name) in results):
        if name not in replaced:
            new_name = f"input_{name}"
            while new_name.casefold() in taken:
                new_name = f"input_{new_name}"
            taken.add(new_name.casefold())
            new_names[name] = new_name
    return replaced, new_names


def with_results(
    frame: pd.DataFrame, results: Mapping[str, Any], cushions: int | str
) -> pd.DataFrame:
    """The results come last. If `cushions` names a column, `attrs` gets its new name."""
    replaced, new_names = room_for(results, frame.columns.tolist())
    if replaced:
        frame = frame.drop(columns=replaced)
    if new_names:
        frame = frame.rename(columns=new_names)
    return made_with(new_names.get(cushions, cushions), with_columns(frame, results))


def made_with(cushions: int | str, result: pd.DataFrame) -> pd.DataFrame:
    result.attrs["cushions"] = cushions
    return result


def with_columns(frame: pd.DataFrame, columns: Mapping[str, Any]) -> pd.DataFrame:
    """`frame.assign`, with no copy of the new columns."""
    new = pd.DataFrame(columns, frame.index, copy=False)
    if not set(columns).isdisjoint(frame.columns.tolist()):
        return frame.assign(**dict(new.items()))  # type: ignore[arg-type]
    joined = pd.concat([frame, new], axis=1)  # Far quicker than adding columns one by one.
    joined.attrs, joined.columns.name = deepcopy(frame.attrs), frame.columns.name
    return joined
