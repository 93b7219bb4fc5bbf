"""Read just the rows and columns asked for."""

import sys
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa

from carambola._base.errors import ReportError
from carambola._base.memory import available_memory, require_memory
from carambola._boards import reds
from carambola._boards.expand import expanded, whole_boards
from carambola._boards.grid import Grid
from carambola._boards.listing import empty_columns
from carambola._boards.plan import estimate_rows
from carambola._boards.tables import TableSpec
from carambola._report.manifest import Entry, Manifest, current_manifest
from carambola._report.part_file import GROUP_ROWS, DamageError, group_spans, opened, read_groups
from carambola.judge import Cell
from carambola_kernels.arrays import Columns
from carambola_kernels.constants import OUTCOMES

_GROUPS_PER_BATCH = 16


@dataclass(frozen=True)
class Selection:
    folder: Path
    manifest: Manifest
    partial: bool
    table: TableSpec
    source: TableSpec
    """The stored table that answers: `table` itself, or the runs that it is packed as."""
    boards: Grid
    columns: list[str]
    red: Cell | None

    def frame(self) -> pd.DataFrame:
        self._require_room()
        empty = self.table.schema.empty_table().select(self.columns)
        if self.source is self.table or self.red:
            return _to_frame(pa.concat_tables([empty, *self._pieces()]))
        runs = np.hstack([empty_columns(self.source, 0), *self._runs()])
        return next(expanded(runs, self.columns, sys.maxsize), _to_frame(empty))

    def batches(self) -> Iterator[pd.DataFrame]:
        if self.source is self.table or self.red:
            return map(_to_frame, self._pieces())
        most = _GROUPS_PER_BATCH * GROUP_ROWS
        return (frame for runs in self._runs() for frame in expanded(runs, self.columns, most))

    def _pieces(self) -> Iterator[pa.Table]:
        if self.red is None:
            return self._stored(self.columns)
        if self.source is self.table:
            red_x, red_y = (range(coordinate, coordinate + 1) for coordinate in self.red)
            return self._stored(self.columns, red_x=red_x, red_y=red_y)
        found = (reds.carambolas_with(self.red, runs) for runs in self._runs())
        pieces = (pa.table(list(rows), schema=self.table.schema) for rows in found if rows.size)
        return (piece.select(self.columns) for piece in pieces)

    def _runs(self) -> Iterator[Columns]:
        return whole_boards(self._stored(self.source.columns))

    @cached_property
    def _entries(self) -> list[Entry]:
        return [
            entry
            for entry in self.manifest.entries()
            if entry.table is self.source and self.boards.meets(entry.part.first, entry.part.last)
            if not self.partial or (self.folder / entry.name).exists()
        ]

    def _require_room(self) -> None:
        most = sum(entry.part.rows for entry in self._entries)
        if self.source is not self.table:
            most = self.manifest.totals["carambola"]
        bytes_per_row = 2 * 8 * len(self.columns)  # For a moment, both Arrow and pandas hold them.
        if most * bytes_per_row > available_memory():  # An estimate loads Numba.
            advice = (
                f"narrow it with n=, m= or columns=, or iterate over batches({self.table.name!r})"
            )
            if self.red:
                rows = reds.estimate_with(self.red, self.boards)
            else:
                rows = estimate_rows(self.boards, self.table)
            require_memory(min(most, rows), bytes_per_row, advice)

    def _stored(self, names: Sequence[str], **filters: range) -> Iterator[pa.Table]:
        parameters, wanted = self.manifest.parameters, self.boards
        axes = {"n": (wanted.n, parameters.grid.n), "m": (wanted.m, parameters.grid.m)}
        filters |= {axis: sides for axis, (sides, stored) in axes.items() if sides != stored}
        needed = list(dict.fromkeys([*names, *filters]))
        for entry in self._entries:
            try:
                with opened(self.folder / entry.name, entry.table, entry.part) as file:
                    # A sweep writes its manifest first, so a part of its own cannot pass for ours.
                    current_manifest(self.folder, parameters)
                    groups = [i for i, span in enumerate(group_spans(file)) if wanted.meets(*span)]
                    for start in range(0, len(groups), _GROUPS_PER_BATCH):
                        rows = read_groups(file, groups[start:][:_GROUPS_PER_BATCH], needed)
                        if rows := _filtered(rows, filters):
                            yield rows.select(names)
            except DamageError as damage:
                current_manifest(self.folder, parameters)
                raise ReportError(
                    f"{self.folder / entry.name} is damaged: {damage}. "
                    f"To mend it, run: {parameters.command(self.folder)}"
                ) from None


def _filtered(rows: pa.Table, filters: dict[str, range]) -> pa.Table:
    for axis, sides in filters.items():
        values = rows[axis].to_numpy()
        within = (values >= sides.start) & (values < sides.stop)
        rows = rows.filter(within & ((values - sides.start) % sides.step == 0))
    return rows


def _to_frame(rows: pa.Table) -> pd.DataFrame:
    frame: pd.DataFrame = rows.to_pandas()
    if "outcome" in frame:  # An empty table has no dictionary to take the categories from.
        frame["outcome"] = frame["outcome"].cat.set_categories(pd.Index(OUTCOMES))
    return frame
