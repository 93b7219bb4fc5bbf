"""The values that a picture draws, from a report or a table, a batch at a time."""

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from carambola._base.errors import InputError
from carambola._base.frames import Tabular, as_frame, numbers_within
from carambola._boards.grid import Grid
from carambola._report.reader import Report, grid_of
from carambola_kernels.constants import MAX_SIDE

Integers = NDArray[np.int64]
Floats = NDArray[np.float64]
Batch = tuple[Integers, Integers, Floats]
"""Rows, columns, and the value at each. A missing value is NaN."""

_BATCH_ROWS = 2**20
_NUMERIC = ("integer", "floating", "mixed-integer-float", "decimal", "boolean", "empty")


class Source(NamedTuple):
    rows: range
    columns: range
    batches: Iterable[Batch]  # A report's can be read only once.
    cushions: int | None = None  # A report's. A table's `attrs` are not trusted to label a picture.
    noted_cushions: object = None  # Those `attrs`.


def of_boards(boards: "Report | Tabular", column: str) -> Source:
    if not isinstance(boards, Report):
        return _of_table(boards, "n", "m", column, lowest=3)
    grid, frames = _grid_to_draw(boards), boards.batches("boards", columns=["n", "m", column])
    batches = (_batch(frame, "n", "m", column) for frame in frames)
    return Source(grid.n, grid.m, batches, grid.cushions)


def of_reds(reds: "Report | Tabular", column: str) -> Source:
    if not isinstance(reds, Report):
        return _of_table(reds, "red_x", "red_y", column, lowest=1)
    grid, frame = _grid_to_draw(reds), as_frame(reds.reds(), [column])
    parts = (frame[start : start + _BATCH_ROWS] for start in range(0, len(frame), _BATCH_ROWS))
    batches = (_batch(part, "red_x", "red_y", column) for part in parts)
    return Source(range(1, grid.n[-1] - 1), range(1, grid.m[-1] - 1), batches, grid.cushions)


def _grid_to_draw(report: Report) -> Grid:
    grid = grid_of(report)
    if not grid.boards:
        raise InputError(f"{report.path} has no boards to draw")
    return grid


def _batch(frame: pd.DataFrame, down: str, across: str, column: str) -> Batch:
    return frame[down].to_numpy(), frame[across].to_numpy(), _floats(frame, column)


def _of_table(table: Tabular, down: str, across: str, column: str, lowest: int) -> Source:
    frame = as_frame(table, [down, across, column])
    if frame.empty:
        raise InputError("the table has no rows to draw")
    limits = lowest, f"must be at least {lowest}", MAX_SIDE, f"must be at most {MAX_SIDE:,}"
    rows, columns = numbers_within(frame, down, *limits), numbers_within(frame, across, *limits)
    values = _floats(frame, column)

    places = rows * (MAX_SIDE + 1) + columns
    _, firsts, which_first = np.unique(places, return_index=True, return_inverse=True)
    first_values = values[firsts][which_first]
    differs = ~np.isclose(values, first_values, rtol=0, atol=0, equal_nan=True)
    if differs.any():
        i = differs.argmax()
        raise InputError(
            f"{down} = {rows[i]}, {across} = {columns[i]} has two values of {column}, "
            f"{first_values[i]:.12g} and {values[i]:.12g}; keep one, or group the table first"
        )
    parts = np.split(firsts, range(_BATCH_ROWS, len(firsts), _BATCH_ROWS))
    batches = [(rows[part], columns[part], values[part]) for part in parts]
    return Source(_covering(rows), _covering(columns), batches, None, frame.attrs.get("cushions"))


def _floats(frame: pd.DataFrame, name: str) -> Floats:
    kind = pd.api.types.infer_dtype(frame[name])
    if kind not in _NUMERIC:
        raise InputError(f"column {name} must hold numbers to be drawn, not {kind} values")
    return frame[name].to_numpy(np.float64, na_value=np.nan)


def _covering(values: Integers) -> range:
    """The shortest range that holds them all."""
    low = int(values.min())
    step = np.gcd.reduce(values - low)
    return range(low, int(values.max()) + 1, int(step) or 1)
