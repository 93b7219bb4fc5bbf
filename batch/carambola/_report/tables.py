"""How each table is stored, and how `verify` checks its rows."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa

from carambola._base.arrow import LONGEST_DELTA, as_arrow, outcome_array
from carambola._boards.grid import Board, Grid
from carambola._boards.listing import BOARDS, CARAMBOLAS, RUNS, SHOTS, Listing
from carambola._boards.plan import Part
from carambola._boards.strips import boards_of
from carambola_kernels.arrays import Column, OutColumns
from carambola_kernels.columns import BOARD, RUN
from carambola_kernels.constants import CARAMBOLA, EARLY_HIT, ILLEGAL, OUTCOMES
from carambola_kernels.shots import empty_endings, play

TOTALS = ("shots", *OUTCOMES)
"""The columns of `boards` that add up."""

_LONG_LEG = 2000
_ROWS_WORTH_A_PAGE = 64
_JUMPING_COLUMNS = "shots", "corner", "cushion_limit"
"""They may jump by all of a board's shots, where `n` changes or the white meets a corner."""


class Group(NamedTuple):
    """One row group, as the kernel listed it and as Arrow holds it."""

    listed: OutColumns
    rows: pa.Table

    @property
    def span(self) -> tuple[Board, Board]:
        """The first and last board."""
        side = self.listed.item
        return (side(0, 0), side(1, 0)), (side(0, -1), side(1, -1))


@dataclass(frozen=True, eq=False)
class StoredTable:
    name: str
    listing: Listing
    carambolas: Callable[[Group], int]
    """How many these rows stand for. Every table adds up to the same total."""
    total_rows: Callable[[Grid, Mapping[str, int]], int | None]
    """What a manifest's grid and totals say that its rows must be, if they tell."""
    deltas: Callable[[Grid], Sequence[str]]
    """The columns that Parquet stores as differences; docs/performance.md gives the reasons."""
    zstd_level: int = -5
    jumping: Sequence[str] = ()
    """The columns whose steps may pass `LONGEST_DELTA`."""
    finish: Callable[[OutColumns, int], list[Any]] | None = None
    """From what the kernel listed to the table's arrays, if they are not just views of it."""
    replays: Callable[[Iterable[Column], int], bool] = lambda stored, cushions: True
    """Whether the per-shot kernel, which shares no listing with the tables, agrees with these."""
    replayed_per_row: int = 0
    packed_as: str | None = None
    """The table of runs that expands into this one."""
    least_part_rows: int = 2**22
    format_version: int = 1

    @cached_property
    def schema(self) -> pa.Schema:
        outcome = pa.dictionary(pa.int8(), pa.string())
        return pa.schema(
            pa.field(name, outcome if name == "outcome" else pa.int64(), nullable=False)
            for name in self.listing.columns
        )

    def groups(self, grid: Grid, part: Part, group_rows: int) -> Iterator[Group]:
        """A part's rows, listed afresh. Each group overwrites the last."""
        boards, rows = boards_of(grid), None
        for listed in self.listing.batches(boards, part.position(boards), part.rows, group_rows):
            if self.finish:
                rows = pa.table(self.finish(listed, grid.cushions), schema=self.schema)
            elif rows is None or len(rows) != listed.shape[1]:  # New views would hold the GIL.
                rows = pa.table([*map(as_arrow, listed)], schema=self.schema)
            yield Group(listed, rows)

    def __reduce__(self) -> tuple[Any, ...]:
        """A worker in another process is sent only the name."""
        return _named, (self.name,)


def _named(name: str) -> StoredTable:
    return TABLES[name]


def _played(listed: OutColumns, cushions: int) -> list[Any]:
    n, m, white_x, white_y, red_x, red_y, _, met, steps, end_x, end_y = listed
    shots, outcome = (n, m, white_x, white_y, red_x, red_y), np.empty(len(n), np.int8)
    play(shots, cushions, (outcome, met, steps, end_x, end_y))
    return [
        *map(as_arrow, shots),
        outcome_array(outcome),
        *map(as_arrow, (met, steps, end_x, end_y)),
    ]


def _carambolas_replay(stored: Iterable[Column], cushions: int) -> bool:
    """Whether every shot scores, at the step given."""
    n, m, white_x, white_y, red_x, red_y, steps = stored
    outcome, _, played_steps, _, _ = endings = empty_endings(len(n))
    play((n, m, white_x, white_y, red_x, red_y), cushions, endings)
    return bool((outcome == CARAMBOLA).all()) and np.array_equal(played_steps, steps)


def _runs_replay(stored: Iterable[Column], cushions: int) -> bool:
    """Whether both ends of every run score, and the steps beyond them are walls or crossings."""
    n, m, x, y, dx, dy, steps, length = stored
    white, last = np.zeros_like(n), length - 1
    endings = empty_endings(len(n))
    ends = (x, y, steps, -1), (x + last * dx, y + last * dy, steps + last, 1)
    for red_x, red_y, step, outwards in ends:
        if not _carambolas_replay((n, m, white, white, red_x, red_y, step), cushions):
            return False
        play((n, m, white, white, red_x + outwards * dx, red_y + outwards * dy), cushions, endings)
        if not ((endings[0] == ILLEGAL) | (endings[0] == EARLY_HIT)).all():
            return False
    return True


def _long_legs(grid: Grid) -> bool:
    """Plain values are quickest while a page holds many boards, whose legs repeat each other."""
    return min(grid.n.stop, grid.m.stop) > _LONG_LEG


def _smooth_board_columns(grid: Grid) -> list[str]:
    """Those with few steps too long for a delta, or none."""
    a, b = grid.n.stop - 2, grid.m.stop - 2  # Of the largest.
    shots_per_m = 4 * (a - 1)
    usual_step = shots_per_m * b
    if len(grid.m) >= _ROWS_WORTH_A_PAGE * (grid.cushions + 1):  # Corners come with cushions.
        usual_step = shots_per_m * (grid.m.step + grid.cushions + 1)
    steps = dict.fromkeys(_JUMPING_COLUMNS, usual_step)
    steps["early_hit"] = 4 * grid.cushions * min(a, b)  # No leg is longer than the shorter side.
    steps["steps_to_corner"] = a * b
    return [name for name in BOARDS.columns if steps.get(name, 0) <= LONGEST_DELTA]


_ALL = (
    StoredTable(
        "boards",
        BOARDS,
        carambolas=lambda group: int(group.listed[BOARD.carambola].sum()),
        total_rows=lambda grid, totals: grid.boards,
        deltas=_smooth_board_columns,
        jumping=_JUMPING_COLUMNS,
    ),
    StoredTable(
        "carambolas",
        CARAMBOLAS,
        carambolas=lambda group: len(group.rows),
        total_rows=lambda grid, totals: totals.get("carambola"),
        deltas=lambda grid: ("red_x", "red_y", "steps") if _long_legs(grid) else (),
        replays=_carambolas_replay,
        replayed_per_row=1,
        packed_as="runs",
    ),
    StoredTable(
        "shots",
        SHOTS,
        carambolas=lambda group: int((group.rows["outcome"].to_pandas() == "carambola").sum()),
        total_rows=lambda grid, totals: grid.shots,
        deltas=lambda grid: [name for name in SHOTS.columns if name != "outcome"],
        finish=_played,
        replayed_per_row=1,  # Listing them afresh plays them.
    ),
    StoredTable(
        "runs",
        RUNS,
        carambolas=lambda group: 4 * int(group.listed[RUN.length].sum()),
        total_rows=lambda grid, totals: None,
        deltas=lambda grid: ("m", "steps", "length"),
        zstd_level=-15,
        replays=_runs_replay,
        replayed_per_row=2,
        least_part_rows=2**20,  # A run costs more, and there are far fewer to share out.
        format_version=2,
    ),
)
TABLES = {table.name: table for table in _ALL}

COMPACT = TABLES["boards"], TABLES["runs"]
"""The tables that grow only with the number of boards."""
