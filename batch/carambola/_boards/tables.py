"""One record for each table. It holds all that differs between them."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import pyarrow as pa

from carambola._base.frames import outcome_array
from carambola._base.rules import ENDING_COLUMNS, SHOT_COLUMNS
from carambola._boards import replay
from carambola._boards.grid import Grid
from carambola_kernels.arrays import Column, OutColumns
from carambola_kernels.boards import (
    Boards,
    Position,
    count_outcomes,
    find_corners,
    list_shots,
    list_sides,
)
from carambola_kernels.constants import OUTCOMES
from carambola_kernels.runs import count_runs, list_carambolas, list_runs
from carambola_kernels.shots import play

Summary = dict[str, Column]
"""`n`, `m` and the `TOTALS` of some consecutive boards."""

TOTALS = ("shots", *OUTCOMES)
"""The columns of `boards` that add up."""

_LONG_LEG = 2000


@dataclass(frozen=True, eq=False)
class TableSpec:
    name: str
    columns: tuple[str, ...]
    kernel: Callable[[Boards, Position, OutColumns, int, int], Position]
    rows_per_board: Callable[[Summary, int], Column]
    """From a summary and the cushions."""
    carambolas: Callable[[pa.Table], int]
    """How many these rows stand for. Every table adds up to the same total."""
    total_rows: Callable[[Grid, Mapping[str, int]], int | None]
    """From the grid and the outcomes' totals, if they tell."""
    deltas: Callable[[Grid], Sequence[str]]
    """The columns that Parquet stores as differences; docs/performance.md gives the reasons."""
    statistics: tuple[str, ...] = ("n", "m")
    finish: Callable[[OutColumns, int], list[Any]] = lambda listed, cushions: list(listed)
    """From what the kernel listed to the table's arrays."""
    replays: Callable[[Sequence[Column], int], bool] = lambda stored, cushions: True
    """Whether the per-shot kernel agrees with these rows."""
    replayed_per_row: int = 0
    packed_as: "TableSpec | None" = None
    """The table of runs that expands into this one."""
    least_part_rows: int = 2**22
    format_version: int = 1

    @cached_property
    def schema(self) -> pa.Schema:
        outcome = pa.dictionary(pa.int8(), pa.string())
        return pa.schema(
            pa.field(name, outcome if name == "outcome" else pa.int64(), nullable=False)
            for name in self.columns
        )

    def __reduce__(self) -> str:
        """A worker in another process is sent the name of the constant below."""
        return self.name.upper()


def _played(listed: OutColumns, cushions: int) -> list[Any]:
    n, m, white_x, white_y, red_x, red_y, _, met, steps, end_x, end_y = listed
    shots, outcome = (n, m, white_x, white_y, red_x, red_y), np.empty(len(n), np.int8)
    play(shots, cushions, (outcome, met, steps, end_x, end_y))
    return [*shots, outcome_array(outcome), met, steps, end_x, end_y]


def describe_boards(cushions: int, out: OutColumns, start: int, stop: int) -> None:
    """Fill the columns of `boards` after `n` and `m`."""
    count_outcomes(cushions, out, start, stop)
    find_corners(out, start, stop)


def _list_boards(
    boards: Boards, position: Position, out: OutColumns, start: int, stop: int
) -> Position:
    position = list_sides(boards, position, out, start, stop)
    describe_boards(boards.cushions, out, start, stop)
    return position


def _runs_per_board(summary: Summary, cushions: int) -> Column:
    counts = np.empty_like(summary["n"])
    count_runs(summary["n"], summary["m"], cushions, counts)
    return counts


def _long_legs(grid: Grid) -> bool:
    """Plain values are quickest while a page holds many boards, whose legs repeat each other."""
    return min(grid.n.stop, grid.m.stop) > _LONG_LEG


BOARDS: TableSpec = TableSpec(
    "boards",
    ("n", "m", *TOTALS, "cushions_to_corner", "steps_to_corner"),
    _list_boards,
    rows_per_board=lambda summary, cushions: np.ones_like(summary["n"]),
    carambolas=lambda rows: int(np.sum(rows["carambola"].to_numpy())),
    total_rows=lambda grid, totals: grid.boards,
    deltas=lambda grid: BOARDS.columns,
)
RUNS = TableSpec(
    "runs",
    ("n", "m", "red_x", "red_y", "dx", "dy", "steps", "length"),
    list_runs,
    rows_per_board=_runs_per_board,
    carambolas=lambda rows: 4 * int(np.sum(rows["length"].to_numpy())),
    total_rows=lambda grid, totals: None,
    deltas=lambda grid: ("m", "red_x", "red_y", "steps", "length"),
    statistics=("n",),
    replays=replay.runs,
    replayed_per_row=2,
    least_part_rows=2**20,  # A run costs more, and there are far fewer to share out.
    format_version=2,
)
CARAMBOLAS = TableSpec(
    "carambolas",
    (*SHOT_COLUMNS, "steps"),
    list_carambolas,
    rows_per_board=lambda summary, cushions: summary["carambola"],
    carambolas=len,
    total_rows=lambda grid, totals: totals.get("carambola"),
    deltas=lambda grid: ("red_x", "red_y", "steps") if _long_legs(grid) else (),
    statistics=("n",),
    replays=replay.carambolas,
    replayed_per_row=1,
    packed_as=RUNS,
)
SHOTS = TableSpec(
    "shots",
    (*SHOT_COLUMNS, *ENDING_COLUMNS),
    list_shots,
    rows_per_board=lambda summary, cushions: summary["shots"],
    carambolas=lambda rows: int((rows["outcome"].to_pandas() == "carambola").sum()),
    total_rows=lambda grid, totals: grid.shots,
    deltas=lambda grid: (*SHOT_COLUMNS, *ENDING_COLUMNS[1:]),
    finish=_played,
    replayed_per_row=1,  # Listing them afresh plays them.
)

TABLES = {table.name: table for table in (BOARDS, CARAMBOLAS, SHOTS, RUNS)}

COMPACT = (BOARDS, RUNS)
"""The tables that grow only with the number of boards."""
