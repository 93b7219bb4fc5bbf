"""The built-in kernels of a benchmark: ours and the peers."""

from collections.abc import Callable
from functools import partial
from typing import Any, NamedTuple

from carambola._base.chunks import CHUNK_ROWS, for_each_chunk
from carambola._base.rules import ENDING_COLUMNS
from carambola._shots.simulate import play_columns
from carambola_kernels import peers
from carambola_kernels.arrays import Column, Endings, Shots
from carambola_kernels.shots import empty_endings

Play = Callable[..., Any]
"""From the six columns of some shots to a table of their endings."""

OURS, NUMPY, STEPPER, FLOOR = "carambola", "NumPy", "Numba stepper", "memory floor"


class Peer(NamedTuple):
    kernel: Callable[[Shots, int, Endings], None]
    chunk_rows: int = CHUNK_ROWS
    answers: bool = True
    """False for the memory floor, whose result is not checked."""
    stepping: bool = False
    """It pays by the step, so it gets only the shots that it has time for."""

    def play(self, cushions: int, workers: int) -> Play:
        return threaded(self.kernel, cushions, workers, self.chunk_rows)


PEERS = {
    NUMPY: Peer(peers.unfold_in_numpy, peers.NUMPY_CHUNK_ROWS),
    STEPPER: Peer(peers.step_shots, 2**10, stepping=True),
    FLOOR: Peer(peers.read_and_write, answers=False),
}
BUILT_IN = OURS, *PEERS


def ours(cushions: int, workers: int) -> Play:
    return lambda *shots: play_columns(shots, cushions, workers)


def threaded(
    kernel: Callable[[Shots, int, Endings], None],
    cushions: int,
    workers: int,
    chunk_rows: int = CHUNK_ROWS,
) -> Play:
    def play_chunk(columns: tuple[Any, ...], rows: slice) -> None:
        chunk: Any = tuple(column[rows] for column in columns)
        kernel(chunk[:6], cushions, chunk[6:])

    def play(*shots: Column) -> dict[str, Any]:
        endings = empty_endings(len(shots[0]))
        for_each_chunk(partial(play_chunk, shots + endings), len(shots[0]), workers, chunk_rows)
        return dict(zip(ENDING_COLUMNS, endings, strict=True))

    return play
