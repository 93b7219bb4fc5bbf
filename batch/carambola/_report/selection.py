"""Read just the rows and columns asked for."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property, partial
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa

from carambola._base.errors import ReportError
from carambola._base.memory import available_memory, require_memory
from carambola._base.threads import worker_count
from carambola._boards import one_red
from carambola._boards.choosing import holding
from carambola._boards.expand import expanded, whole_boards
from carambola._boards.grid import Board
from carambola._boards.plan import count_rows, require_room
from carambola._boards.strips import Boards, board_keys
from carambola._report.describe import finished_sizes
from carambola._report.manifest import Entry, Manifest, current_manifest, refuse_if_replaced
from carambola._report.part_file import DamageError, group_spans, opened, read_groups
from carambola._report.pieces import Piece, assembled, from_arrow
from carambola._report.tables import CARAMBOLAS, TableSpec
from carambola.judge import Cell

_BATCH_ROWS = 2**21
_GROUPS_PER_BATCH = 16
_GROUPS_PER_READ = 4
_HEADROOM = 1.2
"""A read takes the memory of its result, and a little for the row groups on their way there."""


@dataclass(frozen=True)
class Selection:
    folder: Path
    manifest: Manifest
    partial: bool
    table: TableSpec
    boards: Boards
    columns: list[str]
    red: Cell | None

    def frame(self) -> pd.DataFrame:
        return assembled(self._pieces(_GROUPS_PER_READ), self.columns, self._room())

    def batches(self) -> Iterator[pd.DataFrame]:
        for piece in self._pieces(_GROUPS_PER_BATCH):
            for batch in piece.split(_BATCH_ROWS):
                yield assembled([batch], self.columns, len(batch.rows))

    @cached_property
    def _needed(self) -> Boards:
        """The boards worth reading. Those too small for the red have no rows to filter out."""
        return self.boards if self.red is None else holding(self.boards, self.red)

    @cached_property
    def _source(self) -> TableSpec:
        """The stored table that answers: `table` itself, or the runs that it is packed as."""
        stored = self.manifest.parameters.specs
        sources = [each for each in (self.table, self.table.packed_as) if each and each in stored]
        if len(sources) == 1:
            return sources[0]
        finished = finished_sizes(self.folder, self.manifest)
        # For a red there are far fewer runs to look through, but no row may be lost to speed.
        for source in reversed(sources) if self.red else sources:
            if all(entry.name in finished for entry in self._entries_of(source)):
                return source
        return self.table

    def _entries_of(self, table: TableSpec) -> list[Entry]:
        entries = (entry for entry in self.manifest.entries() if entry.table is table)
        return [
            entry for entry in entries if self._needed.between(entry.part.first, entry.part.last)
        ]

    @cached_property
    def _entries(self) -> list[Entry]:
        entries = self._entries_of(self._source)
        if self.partial:
            return [entry for entry in entries if (self.folder / entry.name).exists()]
        return entries

    def _room(self) -> int:
        """The most rows that there can be. If they cannot fit in memory, they are refused."""
        row_bytes = round(_HEADROOM * 8 * len(self.columns))
        advice = f"narrow it with n=, m= or columns=, or iterate over batches({self.table.name!r})"
        workers = worker_count(None)
        if self._source is self.table:
            most = sum(entry.part.rows for entry in self._entries)
        else:
            most = self.manifest.totals["carambola"]
        if most * row_bytes <= available_memory():  # Counting would load Numba.
            return most

        if self.red is None and not self.partial:
            check = partial(require_room, self.table, row_bytes, advice)
            return count_rows(self.boards, [], workers, check=check).rows(self.table)
        if self.red is None:
            rows = count_rows(self.boards, [], workers).rows(self.table)
        elif self.table is CARAMBOLAS:
            rows = sum(one_red.counted(self._needed, self.red, workers))
        else:
            rows = 4 * len(self._needed)  # A shot from each corner.
        require_memory(min(most, rows), row_bytes, advice)
        return min(most, rows)

    def _pieces(self, groups: int) -> Iterator[Piece]:
        red = self.red
        if self._source is not self.table:
            runs = whole_boards(self._stored(self._source.columns, groups))
            if red is None:
                return map(expanded, runs)
            found = (list(one_red.among_runs(some, red)) for some in runs)
            return (from_arrow(pa.table(rows, schema=self.table.schema)) for rows in found)
        if red is None:
            return map(from_arrow, self._stored(self.columns, groups))
        reads = self._stored([*self.columns, "red_x", "red_y"], groups)
        return (from_arrow(_with_red(rows, red)) for rows in reads)

    def _stored(self, names: Sequence[str], groups: int) -> Iterator[pa.Table]:
        """These columns of the chosen boards' rows, from so many row groups at a time."""
        parameters = self.manifest.parameters
        every_board = len(self.boards) == parameters.grid.boards
        needed = list(dict.fromkeys(names if every_board else [*names, "n", "m"]))
        for entry in self._entries:
            try:
                with opened(self.folder / entry.name, entry.table, entry.part) as file:
                    # A sweep writes its manifest first, so a part of its own cannot pass for ours.
                    current_manifest(self.folder, parameters)
                    spans = group_spans(file)
                    wanted = [i for i, span in enumerate(spans) if self._needed.between(*span)]
                    for start in range(0, len(wanted), groups):
                        numbers = wanted[start : start + groups]
                        rows = read_groups(file, numbers, needed)
                        if not every_board:
                            rows = self._chosen(rows, [spans[i] for i in numbers])
                        if rows:
                            yield rows
            except DamageError as damage:
                refuse_if_replaced(self.folder, self.manifest)
                raise ReportError(
                    f"{self.folder / entry.name} is damaged: {damage}. "
                    f"To mend it, run: {parameters.command(self.folder)}"
                ) from None

    def _chosen(self, rows: pa.Table, spans: list[tuple[Board, Board]]) -> pa.Table:
        """The rows are in order, so each chosen board's are found by search."""
        (first, _), (_, last) = spans[0], spans[-1]
        wanted = board_keys(*self.boards.sides(self.boards.between(first, last)))
        keys = board_keys(rows["n"].to_numpy(), rows["m"].to_numpy())
        edges = keys.searchsorted(np.column_stack([wanted, wanted + 1]).ravel())
        # From one edge to the next, rows are left out and kept in turn.
        lengths = np.diff(edges, prepend=0, append=len(keys))
        return rows.filter(np.repeat(np.arange(len(lengths)) % 2 == 1, lengths))


def _with_red(rows: pa.Table, red: Cell) -> pa.Table:
    return rows.filter((rows["red_x"].to_numpy() == red[0]) & (rows["red_y"].to_numpy() == red[1]))
