"""One record for each table. It holds all that differs between them."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import pyarrow as pa

from carambola._base.frames import outcome_array
from carambola._boards import replay
from carambola._boards.grid import Grid
from carambola_kernels.arrays import Column, OutColumns
from carambola_kernels.boards import list_boards
from carambola_kernels.columns import BOARD, RUN, SCORING_SHOT, SHOT
from carambola_kernels.constants import OUTCOMES
from carambola_kernels.laws import Laws
from carambola_kernels.rows import list_shots
from carambola_kernels.runs import list_carambolas, list_runs
from carambola_kernels.shots import play
from carambola_kernels.strips import Position, Strips

TOTALS = ("shots", *OUTCOMES)
"""The columns of `boards` that add up."""

_LONG_LEG = 2000


@dataclass(frozen=True, eq=False)
class TableSpec:
    name: str
    columns: tuple[str, ...]
    kernel: Callable[[Strips, Laws, Position, OutColumns, int, int], Position]
    counted_as: str
    """The field of `TALLY` that counts its rows."""
    carambolas: Callable[[pa.Table], int]
    """How many these rows stand for. Every table adds up to the same total."""
    total_rows: Callable[[Grid, Mapping[str, int]], int | None]
    """What a manifest's grid and totals say that its rows must be, if they tell."""
    deltas: Callable[[Grid], Sequence[str]]
    """The columns that Parquet stores as differences; docs/performance.md gives the reasons."""
    zstd_level: int = -5
    finish: Callable[[OutColumns, int], list[Any]] = lambda listed, cushions: list(listed)
    """From what the kernel listed to the table's arrays."""
    replays: Callable[[Sequence[Column], int], bool] = lambda stored, cushions: True
    """Whether the per-shot kernel agrees with these rows."""
    replayed_per_row: int = 0
    packed_as: "TableSpec | None" = None
    """The table of runs that expands into this one."""
    least_part_rows: int = 2**22
    format_version: int = 1

    @property
    def row_bytes(self) -> int:
        """In memory, at most."""
        return 8 * len(self.columns)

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


def _long_legs(grid: Grid) -> bool:
    """Plain values are quickest while a page holds many boards, whose legs repeat each other."""
    return min(grid.n.stop, grid.m.stop) > _LONG_LEG


BOARDS: TableSpec = TableSpec(
    "boards",
    BOARD._fields,
    list_boards,
    counted_as="boards",
    carambolas=lambda rows: int(np.sum(rows["carambola"].to_numpy())),
    total_rows=lambda grid, totals: grid.boards,
    deltas=lambda grid: BOARDS.columns,
)
RUNS = TableSpec(
    "runs",
    RUN._fields,
    list_runs,
    counted_as="runs",
    carambolas=lambda rows: 4 * int(np.sum(rows["length"].to_numpy())),
    total_rows=lambda grid, totals: None,
    deltas=lambda grid: ("m", "steps", "length"),
    zstd_level=-15,
    replays=replay.runs,
    replayed_per_row=2,
    least_part_rows=2**20,  # A run costs more, and there are far fewer to share out.
    format_version=2,
)
CARAMBOLAS = TableSpec(
    "carambolas",
    SCORING_SHOT._fields,
    list_carambolas,
    counted_as="carambola",
    carambolas=len,
    total_rows=lambda grid, totals: totals.get("carambola"),
    deltas=lambda grid: ("red_x", "red_y", "steps") if _long_legs(grid) else (),
    replays=replay.carambolas,
    replayed_per_row=1,
    packed_as=RUNS,
)
SHOTS = TableSpec(
    "shots",
    SHOT._fields,
    list_shots,
    counted_as="shots",
    carambolas=lambda rows: int((rows["outcome"].to_pandas() == "carambola").sum()),
    total_rows=lambda grid, totals: grid.shots,
    deltas=lambda grid: [name for name in SHOT._fields if name != "outcome"],
    finish=_played,
    replayed_per_row=1,  # Listing them afresh plays them.
)

TABLES = {table.name: table for table in (BOARDS, CARAMBOLAS, SHOTS, RUNS)}

COMPACT = (BOARDS, RUNS)
"""The tables that grow only with the number of boards."""
