"""Count some boards' rows exactly, and cut their tables into parts of equal cost."""

import time
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from typing import Annotated

import msgspec
import numpy as np

from carambola._base.progress import progress_bar
from carambola._base.rules import INT64_MAX
from carambola._base.threads import threaded_map
from carambola._boards.grid import Board
from carambola._boards.listing import Listing
from carambola._boards.strips import Boards, totals_before
from carambola_kernels.arrays import Column, OutColumns
from carambola_kernels.columns import TALLY
from carambola_kernels.strips import Position
from carambola_kernels.tally import tally_strips

_STRETCHES_PER_TASK = 2**16
_SECONDS_TO_FIRST_CHECK = 1

_Count = Annotated[int, msgspec.Meta(ge=0, le=INT64_MAX)]


class Part(msgspec.Struct):
    """`rows` rows of a table, from row `skip` of board `first` to somewhere in board `last`."""

    rows: _Count = 0
    first: Board = (0, 0)
    skip: _Count = 0
    last: Board = (0, 0)
    # Of its file, once that is known to be sound.
    bytes: _Count | None = None
    sha256: str | None = None

    def position(self, boards: Boards) -> Position:
        return boards.position(boards.number(self.first), self.skip)


@dataclass(frozen=True)
class Tally:
    boards: Boards
    totals: dict[str, int]
    """For each field of `TALLY`."""
    strip_rows: dict[Listing, Column]
    """For the tables that may be cut into parts."""
    whole: bool
    """False while more boards are still to be counted."""

    @property
    def caveat(self) -> str:
        """For a refusal to put before its advice."""
        return "" if self.whole else "those are only the first boards' rows; "

    def rows(self, table: Listing) -> int:
        return self.totals[table.counted_as]

    def parts(self, table: Listing, part_rows: int) -> list[Part]:
        """Each has as many rows, so it may end inside a board. An empty table gets one part."""
        starts = range(0, self.rows(table), part_rows)
        return self.parts_at(table, starts, part_rows) or [Part()]

    def parts_at(self, table: Listing, starts: Sequence[int], part_rows: int) -> list[Part]:
        """The parts that start at these rows."""
        sizes = [min(part_rows, self.rows(table) - start) for start in starts]
        last_rows = [start + size - 1 for start, size in zip(starts, sizes, strict=True)]
        first_boards, skips = self._boards_of_rows(table, starts)
        last_boards, _ = self._boards_of_rows(table, last_rows)
        return list(map(Part, sizes, first_boards, skips, last_boards))

    def _boards_of_rows(self, table: Listing, rows: Sequence[int]) -> tuple[list[Board], list[int]]:
        """Each row's board, and its place among that board's rows."""
        strip, skip = self._strips_of_rows(table, rows)
        # Bisect all the strips at once. Each row is `skip` rows on from its board `low`.
        n, low, high, m, _ = self.boards.only_strips(strip).strips
        while (high - low > 1).any():
            middle = (low + high) // 2
            left_halves = self.boards.with_strips(n, low, middle)
            rows_on_left = table.rows_in(_tallied(left_halves))
            on_right = skip >= rows_on_left
            skip = np.where(on_right, skip - rows_on_left, skip)
            low = np.where(on_right, middle, low)
            high = np.where(on_right, high, middle)
        boards = list(zip(n.tolist(), m[low].tolist(), strict=True))
        return boards, skip.tolist()

    def _strips_of_rows(self, table: Listing, rows: Sequence[int]) -> tuple[Column, Column]:
        """Each row's strip, and its place among that strip's rows."""
        exact = _integer_type_for(self.rows(table))  # Only `shots` can pass int64.
        wanted: Column = np.array(rows, exact)
        rows_before = totals_before(self.strip_rows[table].astype(exact, copy=False))
        strip = rows_before.searchsorted(wanted, "right") - 1
        return strip, (wanted - rows_before[strip]).astype(np.int64)


def count_rows(
    boards: Boards,
    to_cut: Iterable[Listing],
    workers: int,
    progress: bool = False,
    check: Callable[[Tally], None] = lambda tally: None,
) -> Tally:
    """Count every table's rows and every outcome, and then call `check`, which may refuse them.

    With many cushions and sides the count takes a while. `check` then sees the boards so far, now
    and then, so that a refusal need not wait for the rest.
    """
    strip_rows = {table: np.empty_like(boards.strips.n) for table in to_cut}
    totals, done = dict.fromkeys(TALLY._fields, 0), 0

    def count(chunk: Boards) -> tuple[OutColumns, list[int]]:
        counts = _tallied(chunk)
        return counts, _exact_sums(counts)

    def so_far() -> Tally:
        counted = {table: rows[:done] for table, rows in strip_rows.items()}
        return Tally(boards.only_strips(slice(done)), totals, counted, done == len(boards.strips.n))

    started, wait = time.monotonic(), _SECONDS_TO_FIRST_CHECK
    with progress_bar(progress, "Counting", len(boards), "boards") as advance:
        for counts, sums in threaded_map(count, boards.chunks(_strips_per_task(boards)), workers):
            for table, rows in strip_rows.items():
                rows[done : done + counts.shape[1]] = table.rows_in(counts)
            for name, more in zip(TALLY._fields, sums, strict=True):
                totals[name] += more
            done += counts.shape[1]
            advance(sums[TALLY.boards])
            if time.monotonic() - started > wait:
                check(so_far())
                wait *= 2
    check(tally := so_far())
    return tally


def _strips_per_task(boards: Boards) -> int:
    """A strip costs as much as the families that it meets."""
    boards_per_strip = len(boards) // max(len(boards.strips.n), 1)
    stretches = min(boards_per_strip, len(boards.laws.cornered))
    return _STRETCHES_PER_TASK // (stretches + 1)


def _tallied(boards: Boards) -> OutColumns:
    counts = np.zeros((len(TALLY), len(boards.strips.n)), np.int64)
    tally_strips(boards.strips, boards.laws, counts)
    return counts


def _exact_sums(counts: OutColumns) -> list[int]:
    """One strip's shots fit in an int64, but many strips' may not."""
    bound = int(counts[TALLY.shots].max()) * counts.shape[1]
    sums: list[int] = counts.sum(axis=1, dtype=_integer_type_for(bound)).tolist()
    return sums


def _integer_type_for(largest: int) -> type:
    return np.int64 if largest <= INT64_MAX else object
