"""A list of tuples, or a 2-D array, as a table: `boards=[(7, 10), (9, 14)]`."""

from collections.abc import Sequence
from typing import Any, TypeAlias

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from carambola._base.errors import InputError, brief
from carambola._base.frames import Tabular, as_frame

TableOrRows: TypeAlias = "Tabular | Sequence[Sequence[int]] | NDArray[Any]"


def table_or_rows(given: TableOrRows, columns: Sequence[str]) -> pd.DataFrame:
    """As `as_frame`, but rows that have exactly these columns, in this order, will do too."""
    columns = list(dict.fromkeys(columns))  # As when `n` also gives the cushions.
    shape = f"rows of {len(columns)} numbers, as in [({', '.join(columns)}), ...]"
    if isinstance(given, np.ndarray):
        if given.shape[1:] != (len(columns),):
            raise InputError(f"the array has shape {given.shape}; give {shape}")
        return as_frame(dict(zip(columns, given.T, strict=True)), columns)
    if isinstance(given, list | tuple):
        for number, row in enumerate(given):
            if not _is_row(row, columns):
                raise InputError(f"row {number} is {brief(row)}; give {shape}")
        by_column = {name: [row[place] for row in given] for place, name in enumerate(columns)}
        return as_frame(by_column, columns)
    return as_frame(given, columns)


def _is_row(row: Any, columns: Sequence[str]) -> bool:
    if isinstance(row, np.ndarray):
        return row.ndim == 1 and len(row) == len(columns)
    # A named tuple from `itertuples` may have the right names in another order.
    fields = zip(getattr(row, "_fields", ()), columns, strict=False)
    is_misnamed = any(field in columns and field != column for field, column in fields)
    return isinstance(row, list | tuple) and len(row) == len(columns) and not is_misnamed
