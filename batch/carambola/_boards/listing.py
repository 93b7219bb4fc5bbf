"""How each table's rows are listed, from any row on."""

from collections.abc import Callable, Iterable, Iterator
from typing import Any, NamedTuple

import numpy as np

from carambola._base.progress import Advance
from carambola._base.threads import threaded_map
from carambola._boards.strips import Boards
from carambola_kernels.arrays import Column, OutColumns
from carambola_kernels.boards import list_boards
from carambola_kernels.columns import BOARD, RUN, SCORING_SHOT, SHOT, TALLY
from carambola_kernels.laws import Laws
from carambola_kernels.rows import list_shots
from carambola_kernels.runs import list_carambolas, list_runs
from carambola_kernels.strips import Position, Strips

_PADDING_ROWS = 72
"""Columns a power of two apart would push each other out of the processor's cache."""


class Listing(NamedTuple):
    columns: tuple[str, ...]
    kernel: Callable[[Strips, Laws, Position, OutColumns, int, int], Position]
    counted_as: str
    """The field of `TALLY` that counts its rows."""

    @property
    def row_bytes(self) -> int:
        """In memory, at most."""
        return 8 * len(self.columns)

    def rows_in(self, tallies: OutColumns) -> Column:
        """Its rows in each strip that was tallied."""
        rows: Column = tallies[getattr(TALLY, self.counted_as)]
        return rows

    def empty(self, rows: int) -> OutColumns:
        return np.empty((len(self.columns), rows), np.int64)

    def batches(
        self, boards: Boards, position: Position, rows: int, batch_rows: int
    ) -> Iterator[OutColumns]:
        """`rows` rows from `position` on. Each batch overwrites the last, to stay in the cache."""
        out = self.empty(min(rows, batch_rows) + _PADDING_ROWS)
        strips, laws = boards.strips, boards.laws
        for done in range(0, rows, batch_rows):
            count = min(rows - done, batch_rows)
            position = self.kernel(strips, laws, position, out, 0, count)
            yield out[:, :count]


BOARDS = Listing(BOARD._fields, list_boards, counted_as="boards")
CARAMBOLAS = Listing(SCORING_SHOT._fields, list_carambolas, counted_as="carambola")
RUNS = Listing(RUN._fields, list_runs, counted_as="runs")
SHOTS = Listing(SHOT._fields, list_shots, counted_as="shots")


class Piece(NamedTuple):
    """Some rows of a result, which any thread can write."""

    rows: int
    write: Callable[[Any, int, int], object]
    """Takes the result's columns, and the start and stop of its own rows among them."""


def write_pieces(
    pieces: Iterable[Piece], out: object, workers: int, advance: Advance = lambda rows: None
) -> int:
    """Write each piece below the one before, on threads. Returns the rows written."""
    stop = 0

    def placed() -> Iterator[tuple[Piece, int]]:
        nonlocal stop
        for piece in pieces:
            stop += piece.rows
            yield piece, stop - piece.rows

    def write(task: tuple[Piece, int]) -> int:
        piece, start = task
        piece.write(out, start, start + piece.rows)
        return piece.rows

    for rows in threaded_map(write, placed(), workers):
        advance(rows)
    return stop
