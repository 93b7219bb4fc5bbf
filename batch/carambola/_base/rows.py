"""A list of tuples, or a 2-D array, as a table: `boards=[(7, 10), (9, 14)]`."""

from collections.abc import Sequence
from typing import Any, TypeAlias

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from carambola._base.errors import InputError, brief
from carambola._base.frames import Tabular, as_frame
from carambola._base.rules import refuse_misplaced_names

TableOrRows: TypeAlias = "Tabular | Sequence[Sequence[int]] | NDArray[Any]"


def table_or_rows(given: TableOrRows, columns: Sequence[str]) -> pd.DataFrame:
    """As `as_frame`, but rows that have exactly these columns, in this order, will do too."""
    columns = list(dict.fromkeys(columns))  # As when `n` also gives the cushions.
    shape = f"rows of {len(columns)} numbers, as in [({', '.join(columns)}), ...]"
    if isinstance(given, np.ndarray):
        if given.dtype.names:
            raise InputError("got a structured array; convert it with pd.DataFrame(rows)")
        if given.shape[1:] != (len(columns),):
            raise InputError(f"the array has shape {given.shape}; give {shape}")
        return as_frame(dict(zip(columns, given.T, strict=True)), columns)
    if not isinstance(given, list | tuple):
        return as_frame(given, columns, f"; or give {shape}, which list(rows) may make of it")
    for number, row in enumerate(given):
        if not isinstance(row, list | tuple):  # An array may as well be a column.
            raise InputError(
                f"row {number} is a {type(row).__name__}; give {shape}. Give arrays that are "
                f"columns as dict({columns[0]}=..., ...), arrays that are rows as the 2-D array "
                "np.array(rows), and dicts or database rows as pd.DataFrame(map(dict, rows))"
            )
        if len(row) != len(columns):
            raise InputError(f"row {number} is {brief(row)}; give {shape}")
    for row in {type(row): row for row in given}.values():  # A named tuple's names are its type's.
        refuse_misplaced_names(row, columns)
    by_column = {name: [row[place] for row in given] for place, name in enumerate(columns)}
    return as_frame(by_column, columns)
