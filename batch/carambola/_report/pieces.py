"""Put a DataFrame together from pieces, in little more memory than it takes itself."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from functools import partial
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
import pyarrow as pa
from numpy.typing import NDArray

from carambola._base.threads import threaded_map, worker_count
from carambola_kernels.constants import OUTCOMES

Targets = Mapping[str, NDArray[Any]]

_ROWS_PER_TASK = 2**17
_MOST_THREADS = 4
"""Copying waits for memory, and each thread keeps more pieces alive."""


class Piece(NamedTuple):
    """Some rows of a table, which can be copied out by any thread."""

    rows: range
    write: Callable[[range, Targets], None]
    """Copies some of `rows` into an array for each column wanted."""

    def split(self, most: int) -> Iterator["Piece"]:
        for start in range(0, len(self.rows), most):
            yield Piece(self.rows[start : start + most], self.write)


def from_arrow(table: pa.Table) -> Piece:
    def write(rows: range, targets: Targets) -> None:
        for name, target in targets.items():
            column = table[name][rows.start : rows.stop]
            np.concatenate([_values(chunk) for chunk in column.chunks], out=target)

    return Piece(range(len(table)), write)


def _values(chunk: pa.Array) -> Any:
    """Outcomes become their codes, whatever their order in the chunk's own dictionary."""
    if not pa.types.is_dictionary(chunk.type):
        return chunk.to_numpy()
    codes = np.array([OUTCOMES.index(name) for name in chunk.dictionary.to_pylist()], np.int8)
    return codes[chunk.indices.to_numpy()]


def assembled(pieces: Iterable[Piece], names: Sequence[str], most_rows: int) -> pd.DataFrame:
    """Room that the pieces leave unused is never touched, so it takes no memory."""
    columns: Targets = {
        name: np.empty(most_rows, np.int8 if name == "outcome" else np.int64) for name in names
    }
    filled = 0

    def tasks() -> Iterator[Callable[[], None]]:
        nonlocal filled
        for piece in pieces:
            for rows, write in piece.split(_ROWS_PER_TASK):
                targets = {name: columns[name][filled : filled + len(rows)] for name in names}
                filled += len(rows)
                yield partial(write, rows, targets)

    for _ in threaded_map(lambda task: task(), tasks(), worker_count(_MOST_THREADS)):
        pass
    for column in columns.values():
        column.resize(filled, refcheck=False)  # Every task has ended, so no view is in use.
    frame = pd.DataFrame(columns, copy=False)
    if "outcome" in columns:
        frame["outcome"] = pd.Categorical.from_codes(columns["outcome"], pd.Index(OUTCOMES))
    return frame
