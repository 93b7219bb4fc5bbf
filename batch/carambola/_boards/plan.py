"""Count a grid's rows, and cut its tables into parts of equal cost."""

from collections.abc import Callable, Mapping
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from carambola._base.threads import threaded_map
from carambola._boards.grid import Board, Grid
from carambola._boards.listing import sides_of
from carambola._boards.part import Part
from carambola._boards.tables import TOTALS, Summary, TableSpec
from carambola_kernels.arrays import Column
from carambola_kernels.boards import count_outcomes

CHUNK_BOARDS = 2**16
_SAMPLE_SIDES = 2**7


class Plan(NamedTuple):
    totals: dict[str, int]
    parts: dict[TableSpec, list[Part]]

    def rows(self) -> dict[TableSpec, int]:
        return {table: sum(part.rows for part in parts) for table, parts in self.parts.items()}


def summarize(grid: Grid, boards: range) -> Summary:
    """Of the boards with these numbers."""
    names = ("n", "m", *TOTALS)
    out = sides_of(grid, boards, len(names))
    count_outcomes(grid.cushions, out, 0, len(boards))
    return dict(zip(names, out, strict=True))


def row_ends(grid: Grid, table: TableSpec, summary: Summary) -> Column:
    """The table's rows up to the end of each board."""
    return np.cumsum(table.rows_per_board(summary, grid.cushions))


def board_at(summary: Summary, index: int) -> Board:
    return int(summary["n"][index]), int(summary["m"][index])


def make_plan(
    grid: Grid,
    part_rows: Mapping[TableSpec, int],
    workers: int,
    advance: Callable[[int], None] = lambda boards: None,
) -> Plan:
    """Total the outcomes, and cut each table named in `part_rows` into parts of that size.

    Cost goes with rows, so a part may end inside a board. An empty table gets one empty part.
    """

    def count(boards: range) -> tuple[Summary, dict[str, int], dict[TableSpec, Column]]:
        summary = summarize(grid, boards)
        totals = {name: int(summary[name].sum()) for name in TOTALS}
        return summary, totals, {table: row_ends(grid, table, summary) for table in part_rows}

    plan = Plan(dict.fromkeys(TOTALS, 0), {table: [] for table in part_rows})
    for summary, totals, ends in threaded_map(count, grid.chunks(CHUNK_BOARDS), workers):
        for name in TOTALS:
            plan.totals[name] += totals[name]
        for table, parts in plan.parts.items():
            _extend(parts, part_rows[table], summary, ends[table])
        advance(len(summary["n"]))
    return Plan(plan.totals, {table: parts or [Part()] for table, parts in plan.parts.items()})


def _extend(parts: list[Part], part_rows: int, summary: Summary, ends: Column) -> None:
    done, total = 0, int(ends[-1])
    while done < total:
        if not parts or parts[-1].rows == part_rows:
            index = int(ends.searchsorted(done, "right"))
            skip = done - (int(ends[index - 1]) if index else 0)
            parts.append(Part(first=board_at(summary, index), skip=skip))
        part = parts[-1]
        taken = min(part_rows - part.rows, total - done)
        done += taken
        part.rows += taken
        part.last = board_at(summary, int(ends.searchsorted(done)))


@lru_cache(maxsize=1)
def sample_summary(grid: Grid) -> Summary:
    sample = grid.sample(_SAMPLE_SIDES)
    return summarize(sample, range(sample.boards))


def estimate_rows(grid: Grid, table: TableSpec) -> int:
    """The table's rows, from a sample: at once for any grid, and exactly for a small one."""
    rows = table.rows_per_board(sample_summary(grid), grid.cushions)
    return int(rows.sum()) * grid.boards // max(len(rows), 1)
