"""Read just the rows and columns asked for."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property, partial
from itertools import chain, islice
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa

from carambola._base.errors import ReportError
from carambola._base.frames import made_with
from carambola._base.memory import available_memory, require_memory
from carambola._base.threads import worker_count
from carambola._boards.choosing import boards_holding
from carambola._boards.grid import Board
from carambola._boards.listing import CARAMBOLAS, Piece
from carambola._boards.one_red import red_pieces
from carambola._boards.plan import count_rows
from carambola._boards.strips import Boards, board_keys
from carambola._report.describe import finished_sizes
from carambola._report.manifest import Entry, Manifest, current_manifest, refuse_if_replaced
from carambola._report.part_file import DamageError, group_spans, opened, read_groups
from carambola._report.pieces import assembled, copied, expanded, expanded_for, whole_boards
from carambola._report.tables import TABLES, StoredTable
from carambola.judge import Cell

_GROUPS_PER_READ, _GROUPS_PER_BATCH, _PIECES_PER_BATCH = 2, 8, 16
_HEADROOM = 1.2
"""A read takes the memory of its result, and a little for the row groups on their way there."""


@dataclass(frozen=True)
class Selection:
    folder: Path
    manifest: Manifest
    partial: bool
    table: StoredTable
    boards: Boards
    columns: list[str]
    red: Cell | None

    def frame(self) -> pd.DataFrame:
        pieces = chain.from_iterable(self._reads(_GROUPS_PER_READ))
        return made_with(self.boards.cushions, assembled(pieces, self.columns, self._room()))

    def batches(self) -> Iterator[pd.DataFrame]:
        for pieces in self._reads(_GROUPS_PER_BATCH):
            while batch := list(islice(pieces, _PIECES_PER_BATCH)):
                rows = sum(piece.rows for piece in batch)
                yield made_with(self.boards.cushions, assembled(batch, self.columns, rows))

    @cached_property
    def _needed(self) -> Boards:
        """The boards worth reading. Those too small for the red have no rows to filter out."""
        return self.boards if self.red is None else boards_holding(self.boards, self.red)

    @cached_property
    def _source(self) -> StoredTable:
        """The stored table that answers: `table` itself, or the runs that it is packed as."""
        stored, names = self.manifest.parts, (self.table.name, self.table.packed_as)
        sources = [TABLES[name] for name in names if name in stored]
        if len(sources) == 1:
            return sources[0]
        finished = finished_sizes(self.folder, self.manifest)
        # For a red there are far fewer runs to look through, but no row may be lost to speed.
        for source in reversed(sources) if self.red else sources:
            if all(entry.name in finished for entry in self._entries_of(source)):
                return source
        return self.table

    def _entries_of(self, table: StoredTable) -> list[Entry]:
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
        if self._source is self.table:
            stored = sum(entry.part.rows for entry in self._entries)
            if stored * row_bytes <= available_memory():  # Counting would load Numba.
                return stored
            rows = min(stored, self._counted_rows())
        else:
            rows = self._counted_rows()
        advice = f"narrow it with n=, m= or columns=, or iterate over batches({self.table.name!r})"
        require_memory(rows, row_bytes, advice)
        return rows

    def _counted_rows(self) -> int:
        """In a complete report."""
        listing, workers = self.table.listing, worker_count(None)
        if self.red is None:
            return count_rows(self.boards, [], workers).rows(listing)
        if listing is CARAMBOLAS:
            return sum(piece.rows for piece in red_pieces(self._needed, self.red, workers))
        return 4 * len(self._needed)  # A shot from each corner.

    def _reads(self, groups: int) -> Iterator[Iterator[Piece]]:
        """The pieces that come of each read, of so many row groups."""
        red = self.red
        if self._source is not self.table:
            runs = whole_boards(self._stored(self._source.listing.columns, groups))
            return map(expanded if red is None else partial(expanded_for, red), runs)
        if red is None:
            return map(copied, self._stored(self.columns, groups))
        reads = self._stored([*self.columns, "red_x", "red_y"], groups)
        return (copied(_with_red(rows, red)) for rows in reads)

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
                            rows = self._rows_of_chosen_boards(rows, [spans[i] for i in numbers])
                        if rows:
                            yield rows
            except DamageError as damage:
                refuse_if_replaced(self.folder, self.manifest)
                raise ReportError(
                    f"{self.folder / entry.name} is damaged: {damage}. "
                    f"To repair it, run: {parameters.command(self.folder)}"
                ) from None

    def _rows_of_chosen_boards(self, rows: pa.Table, spans: list[tuple[Board, Board]]) -> pa.Table:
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
