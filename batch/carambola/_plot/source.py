"""The counts that a map draws, from a report or a table, a batch at a time."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np

from carambola._base.errors import InputError, broken_rule
from carambola._base.frames import Numbers, Tabular, as_frame, naming_rows, whole_numbers
from carambola._report.reader import Report, grid_of
from carambola_kernels.constants import MAX_SIDE

_BATCH_ROWS = 2**20


class Counts(NamedTuple):
    """Each batch is a row, a column and the carambolas there. A report's can be read only once."""

    rows: range
    columns: range
    batches: Iterable[Sequence[Numbers]]
    cushions: int | None = None  # A table does not say.


def of_boards(source: "Report | Tabular") -> Counts:
    if not isinstance(source, Report):
        return of_table(source, "n", "m", lowest=3)
    grid = grid_of(source)
    if not grid.boards:
        raise InputError(f"{source.path} has no boards to draw")
    frames = source.batches("boards", columns=["n", "m", "carambola"])
    batches = ([frame[name].to_numpy() for name in frame.columns] for frame in frames)
    return Counts(grid.n, grid.m, batches, grid.cushions)


def of_table(table: Tabular, row: str, column: str, lowest: int) -> Counts:
    floors = {row: lowest, column: lowest, "carambola": 0}
    frame = as_frame(table, list(floors))
    if frame.empty:
        raise InputError("the table has no rows to draw")
    with naming_rows(frame):
        columns = [whole_numbers(name, frame[name]) for name in floors]
        for (name, floor), values in zip(floors.items(), columns, strict=True):
            if values[at := int(values.argmin())] < floor:
                raise broken_rule(name, int(values[at]), f"must be at least {floor}", at)
            if floor and values[at := int(values.argmax())] > MAX_SIDE:
                raise broken_rule(name, int(values[at]), f"must be at most {MAX_SIDE:,}", at)
    columns = [values.astype(np.int64, copy=False) for values in columns]
    batches = [
        [values[start : start + _BATCH_ROWS] for values in columns]
        for start in range(0, len(frame), _BATCH_ROWS)
    ]
    return Counts(_covering(columns[0]), _covering(columns[1]), batches)


def _covering(values: Numbers) -> range:
    """The shortest range that holds them all."""
    low = int(values.min())
    step = np.gcd.reduce(values - low)
    return range(low, int(values.max()) + 1, int(step) or 1)
