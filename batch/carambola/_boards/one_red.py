"""The carambolas of one red, on boards that all hold it."""

from collections.abc import Iterator
from itertools import accumulate

from carambola._base.memory import require_memory
from carambola._base.progress import progress_bar
from carambola._base.threads import threaded_map
from carambola._boards.listing import empty_columns
from carambola._boards.strips import Boards
from carambola._report.tables import CARAMBOLAS
from carambola.judge import Cell
from carambola_kernels.arrays import Columns, OutColumns
from carambola_kernels.one_red import count_red, find_red, list_red

_LEGS_PER_TASK = 2**15
_FEWEST_TASKS = 16


def counted(boards: Boards, red: Cell, workers: int) -> list[int]:
    """The rows of each of `_chunks`."""

    def count(chunk: Boards) -> int:
        return count_red(chunk.strips, chunk.laws, red)

    return list(threaded_map(count, _chunks(boards), workers))


def listed(boards: Boards, red: Cell, workers: int, progress: bool) -> OutColumns:
    counts = counted(boards, red, workers)
    require_memory(sum(counts), CARAMBOLAS.row_bytes, "narrow n or m, or ask for fewer boards")
    out = empty_columns(CARAMBOLAS, sum(counts))

    def fill(task: tuple[Boards, int, int]) -> int:
        chunk, start, rows = task
        list_red(chunk.strips, chunk.laws, red, out, start)
        return rows

    chunks = zip(_chunks(boards), counts, accumulate(counts, initial=0), strict=False)
    tasks = ((chunk, start, rows) for chunk, rows, start in chunks if rows)
    with progress_bar(progress, "Listing", sum(counts), "rows") as advance:
        for rows in threaded_map(fill, tasks, workers):
            advance(rows)
    return out


def among_runs(runs: Columns, red: Cell) -> OutColumns:
    out = empty_columns(CARAMBOLAS, 4 * runs.shape[1])
    return out[:, : find_red(runs, red, out)].copy()


def _chunks(boards: Boards) -> Iterator[Boards]:
    """A few strips are shared out too, since each may hold a million rows."""
    strips = min(_LEGS_PER_TASK // (boards.cushions + 1), len(boards.strips.n) // _FEWEST_TASKS)
    return boards.chunks(strips + 1)
