"""From stored runs to the rows of `carambolas`."""

from collections.abc import Iterable, Iterator

import numpy as np
import pyarrow as pa

from carambola._boards.listing import empty_columns
from carambola._boards.strips import board_keys, totals_before
from carambola._report.pieces import Piece, Targets
from carambola._report.tables import CARAMBOLAS
from carambola_kernels.arrays import Columns
from carambola_kernels.columns import RUN, SCORING_SHOT
from carambola_kernels.runs import expand_runs

_SCRATCH_ROWS = 2**13


def whole_boards(reads: Iterable[pa.Table]) -> Iterator[Columns]:
    """The same runs, cut only between boards, since each corner goes through all of a board's."""
    held = None
    for read in reads:
        rows = read if held is None else pa.concat_tables([held, read])
        keys = board_keys(rows["n"].to_numpy(), rows["m"].to_numpy())
        last_board = int(keys.searchsorted(keys[-1]))
        held = rows[last_board:]
        yield _as_array(rows[:last_board])
    if held is not None:
        yield _as_array(held)


def _as_array(runs: pa.Table) -> Columns:
    return np.array([column.to_numpy() for column in runs.columns])


def expanded(runs: Columns) -> Piece:
    first_runs = np.flatnonzero(np.diff(board_keys(runs[RUN.n], runs[RUN.m]), prepend=0))
    rows_before = 4 * totals_before(runs[RUN.length])
    first_rows = rows_before[first_runs]

    def write(rows: range, targets: Targets) -> None:
        board = first_rows.searchsorted(rows.start, "right") - 1
        first_run, skip = first_runs[board], rows.start - first_rows[board]
        # The kernel fills all seven columns, so it works in the cache and some are copied out.
        scratch = empty_columns(CARAMBOLAS, _SCRATCH_ROWS)
        for done in range(0, len(rows), _SCRATCH_ROWS):
            count = min(len(rows) - done, _SCRATCH_ROWS)
            first_run, skip = expand_runs(runs, first_run, skip, scratch, count)
            for name, target in targets.items():
                target[done : done + count] = scratch[getattr(SCORING_SHOT, name), :count]

    return Piece(range(rows_before[-1]), write)
