"""What a kernel returns: first brought into memory, and then read."""

from collections.abc import Mapping
from contextlib import suppress
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
from pandas.api.extensions import ExtensionArray

from carambola._base.errors import InputError
from carambola._base.frames import as_frame
from carambola._base.rules import ENDING_COLUMNS, SHOT_COLUMNS

_ARROW_COLUMNS = pa.Array, pa.ChunkedArray
_IN_MEMORY = list, np.ndarray, pd.Series, pd.Index, ExtensionArray, *_ARROW_COLUMNS
# What starts the work of Dask, of Polars and Spark, of a future, and of Ibis.
_EVALUATORS = "compute", "collect", "result", "execute"


def is_eager(result: object) -> bool:
    """Whether its type shows that no work has been put off."""
    parts = result.values() if type(result) is dict else [result]
    return all(isinstance(part, (pd.DataFrame, pa.Table, *_IN_MEMORY)) for part in parts)


def in_memory(result: Any) -> object:
    """Finish whatever work a lazy table or column has put off. Others are left as they are."""
    if isinstance(result, pd.DataFrame | pa.Table):
        return result
    if isinstance(result, Mapping):
        return {name: _column_in_memory(values) for name, values in result.items()}
    if hasattr(result, "__arrow_c_stream__"):
        stream = pa.chunked_array(result)
        if pa.types.is_struct(stream.type):
            return pa.Table.from_arrays(stream.flatten(), [field.name for field in stream.type])
        return {"outcome": stream}
    if hasattr(type(result), "columns"):  # A lazy table.
        return result
    column = _column_in_memory(result)
    return {"outcome": column} if isinstance(column, _IN_MEMORY) else result


def _column_in_memory(values: Any) -> object:
    if isinstance(values, _IN_MEMORY):
        return values
    if hasattr(values, "__arrow_c_stream__"):
        return pa.chunked_array(values)
    if hasattr(values, "__array__") or hasattr(values, "__array_interface__"):
        return np.asarray(values)
    with suppress(TypeError):  # It is no buffer.
        return np.asarray(memoryview(values))
    return values


def columns_of(result: Any, rows: int, copy: bool) -> dict[str, "pd.Series[Any]"]:
    """Of a result that is in memory. A malformed one raises `InputError`."""
    if isinstance(result, pa.Table):
        result = as_frame(result, required=())
    if not isinstance(result, Mapping | pd.DataFrame):
        _refuse_lazy("it", result)
        raise InputError(f"it is a {type(result).__name__}, not a table, a mapping or an array")
    if "outcome" not in result:
        raise InputError("it has no column `outcome`")
    columns = {}
    for name, values in result.items():
        if name not in (*ENDING_COLUMNS, *SHOT_COLUMNS) or name in columns:
            raise InputError(
                f"column {name!r} is repeated, or is not one of {', '.join(ENDING_COLUMNS)}"
            )
        columns[str(name)] = _series(str(name), values, rows, copy)
    return columns


def _series(name: str, values: Any, rows: int, copy: bool) -> "pd.Series[Any]":
    _refuse_lazy(f"column {name}", values)
    try:
        if isinstance(values, _ARROW_COLUMNS):
            values = as_frame(pa.table({name: values}), required=())[name]
        if (shape := np.shape(values)) != (rows,):
            raise ValueError(f"it has shape {shape}, for {rows:,} shots")
        return pd.Series(values, name=name, copy=copy)
    except (ValueError, TypeError) as error:
        raise InputError(f"column {name} needs one value for each shot: {error}") from None


def bytes_a_shot(result: Any, column: "pd.Series[Any]") -> float:
    """In one of `columns_of(result)`. The names of categories do not count."""
    if isinstance(returned := result[column.name], np.ndarray):  # pandas would shrink its text.
        return returned.itemsize
    return (column.nbytes - column.iloc[:0].nbytes) / len(column)


def _refuse_lazy(subject: str, value: object) -> None:
    kind = type(value)
    calls = [f"its .{method}()" for method in _EVALUATORS if hasattr(kind, method)]
    if hasattr(kind, "__next__"):
        calls.append("list() on it")
    if calls:
        raise InputError(f"{subject} is a lazy {kind.__name__}; call {calls[0]} in the kernel")
