"""Put a DataFrame together from stored rows or runs, in little more memory than it takes itself."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import partial
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
from numpy.typing import NDArray

from carambola._base.threads import worker_count
from carambola._boards.listing import CARAMBOLAS, Piece, write_pieces
from carambola._boards.strips import board_keys, totals_before
from carambola.judge import Cell
from carambola_kernels.arrays import Columns
from carambola_kernels.columns import RUN
from carambola_kernels.constants import OUTCOMES
from carambola_kernels.one_red import find_red
from carambola_kernels.runs import expand_runs

_Targets = Mapping[str, NDArray[Any]]

_ROWS_PER_PIECE = 2**17
_NOT_WANTED = np.empty(0, np.int64)
_MOST_THREADS = 4
"""Copying waits for memory, and each thread keeps more pieces alive."""


def assembled(pieces: Iterable[Piece], names: Sequence[str], most_rows: int) -> pd.DataFrame:
    """Each column is an array of its own, so that it can give back the room left unused."""
    columns: _Targets = {
        name: np.empty(most_rows, np.int8 if name == "outcome" else np.int64) for name in names
    }
    rows = write_pieces(pieces, columns, worker_count(_MOST_THREADS, most_rows))
    for column in columns.values():
        column.resize(rows, refcheck=False)  # Every task has ended, so no view is in use.
    frame = pd.DataFrame(columns, copy=False)
    if "outcome" in columns:
        frame["outcome"] = pd.Categorical.from_codes(columns["outcome"], pd.Index(OUTCOMES))
    return frame


def copied(table: pa.Table) -> Iterator[Piece]:
    def copy(rows: pa.Table, targets: _Targets, start: int, stop: int) -> None:
        for name, target in targets.items():
            np.concatenate([_values(chunk) for chunk in rows[name].chunks], out=target[start:stop])

    for first in range(0, len(table), _ROWS_PER_PIECE):
        rows = table.slice(first, _ROWS_PER_PIECE)
        yield Piece(len(rows), partial(copy, rows))


def _values(chunk: pa.Array) -> Any:
    """Outcomes become their codes, whatever their order in the chunk's own dictionary."""
    if not pa.types.is_dictionary(chunk.type):
        return chunk.to_numpy()
    codes = np.array([OUTCOMES.index(name) for name in chunk.dictionary.to_pylist()], np.int8)
    return codes[chunk.indices.to_numpy()]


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


def expanded(runs: Columns) -> Iterator[Piece]:
    """The rows of `carambolas` that these runs stand for."""
    first_runs = np.flatnonzero(np.diff(board_keys(runs[RUN.n], runs[RUN.m]), prepend=0))
    rows_before = 4 * totals_before(runs[RUN.length])
    first_rows, rows = rows_before[first_runs], int(rows_before[-1])

    def expand(first: int, targets: _Targets, start: int, stop: int) -> None:
        board = first_rows.searchsorted(first, "right") - 1
        out: Any = tuple(targets.get(name, _NOT_WANTED) for name in CARAMBOLAS.columns)
        expand_runs(runs, first_runs[board], first - first_rows[board], out, start, stop)

    for first in range(0, rows, _ROWS_PER_PIECE):
        yield Piece(min(rows - first, _ROWS_PER_PIECE), partial(expand, first))


def expanded_for(red: Cell, runs: Columns) -> Iterator[Piece]:
    """Only the rows with this red."""
    out = CARAMBOLAS.empty(4 * runs.shape[1])
    found = out[:, : find_red(runs, red, out)].copy()
    return copied(pa.table(list(found), CARAMBOLAS.columns))
