"""From stored runs to the rows of `carambolas`."""

from collections.abc import Iterable, Iterator, Sequence
from functools import partial

import numpy as np
import pandas as pd
import pyarrow as pa

from carambola._base.threads import for_each_chunk, worker_count
from carambola._boards.listing import empty_columns
from carambola._boards.tables import CARAMBOLAS
from carambola_kernels.arrays import Columns, OutColumns
from carambola_kernels.runs import expand_runs

_SCRATCH_ROWS = 2**13


def whole_boards(pieces: Iterable[pa.Table]) -> Iterator[Columns]:
    """The same runs, cut only between boards, since each corner goes through all of a board's."""
    held = None
    for piece in pieces:
        rows = piece if held is None else pa.concat_tables([held, piece])
        runs = np.array([column.to_numpy() for column in rows.columns])
        last_board = int(((runs[0] == runs[0, -1]) & (runs[1] == runs[1, -1])).argmax())
        held = rows[last_board:]
        yield runs[:, :last_board].copy()
    if held is not None:
        yield np.array([column.to_numpy() for column in held.columns])


def expanded(runs: Columns, columns: Sequence[str], most: int) -> Iterator[pd.DataFrame]:
    """These columns of the runs' carambolas, in frames of at most `most` rows."""
    firsts = np.flatnonzero(np.diff(runs[:2], prepend=0).any(axis=0))  # Each board's first run.
    rows_before = 4 * np.append(0, runs[-1].cumsum())
    tops, total = rows_before[firsts], int(rows_before[-1])
    kept = [CARAMBOLAS.columns.index(name) for name in columns]

    def fill(out: OutColumns, done: int, chunk: slice) -> None:
        board = tops.searchsorted(done + chunk.start, "right") - 1
        position = firsts[board], done + chunk.start - tops[board]
        # The kernel fills all seven columns, so it works in the cache and some are copied out.
        scratch = empty_columns(CARAMBOLAS, _SCRATCH_ROWS)
        for start in range(out.shape[1])[chunk][::_SCRATCH_ROWS]:
            target = out[:, start : start + _SCRATCH_ROWS]
            position = expand_runs(runs, position, scratch, target.shape[1])
            target[:] = scratch[kept, : target.shape[1]]

    for done in range(0, total, most):
        out = np.empty((len(columns), min(total - done, most)), np.int64)
        for_each_chunk(partial(fill, out, done), out.shape[1], worker_count(None))
        yield pd.DataFrame(out.T, columns=list(columns), copy=False)
