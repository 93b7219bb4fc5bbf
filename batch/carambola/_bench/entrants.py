"""The kernels that a benchmark compares: ours, the peers, and the user's own."""

import importlib.util
import sys
import traceback
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

from carambola._base.errors import InputError
from carambola._base.rules import ENDING_COLUMNS
from carambola._base.threads import CHUNK_ROWS, for_each_chunk
from carambola._shots.simulate import play_columns
from carambola_kernels import peers
from carambola_kernels.arrays import Column, Endings, Shots
from carambola_kernels.shots import empty_endings

Play = Callable[..., Any]
"""From the six columns of some shots to a mapping or DataFrame of their endings."""

OURS, NUMPY, STEPPER, FLOOR = "carambola", "NumPy", "Numba stepper", "memory floor"


class Peer(NamedTuple):
    kernel: Callable[[Shots, int, Endings], None]
    chunk_rows: int = CHUNK_ROWS
    answers: bool = True
    """False for a yardstick, whose result is not checked."""
    stepping: bool = False
    """It pays by the step, so it gets only the shots that it has time for."""

    def play(self, cushions: int, workers: int) -> Play:
        return threaded(self.kernel, cushions, workers, self.chunk_rows)


PEERS = {
    NUMPY: Peer(peers.unfold_in_numpy, peers.NUMPY_CHUNK_ROWS),
    STEPPER: Peer(peers.step_shots, 2**10, stepping=True),
    FLOOR: Peer(peers.read_and_write, answers=False),
}


def built_in(cushions: int, workers: int) -> dict[str, Play]:
    others = {name: peer.play(cushions, workers) for name, peer in PEERS.items()}
    return {OURS: lambda *shots: play_columns(shots, cushions, workers), **others}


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


def load(specs: Iterable[str]) -> dict[str, Play]:
    """The functions named as `FILE:FUNCTION`. Each file is imported once."""
    modules: dict[Path, object] = {}
    kernels = {}
    for spec in specs:
        file, _, name = spec.rpartition(":")
        if not (file and name.isidentifier()):
            raise InputError(f"{spec!r} is not FILE:FUNCTION, such as mine.py:play")
        path = Path(file).resolve()
        if not path.is_file():
            raise InputError(f"cannot read {file}: there is no such file")
        if path not in modules:
            modules[path] = _imported(path)
        kernels[spec] = getattr(modules[path], name, None)
        if not callable(kernels[spec]):
            raise InputError(f"{file} has no function {name}")
    return kernels  # type: ignore[return-value]


def _imported(path: Path) -> object:
    # Numba's cache records the module's name, so it keeps its usual one where that is free.
    name = f"{path.stem}_{len(sys.modules)}" if path.stem in sys.modules else path.stem
    spec = importlib.util.spec_from_file_location(name, path)
    if spec is None or spec.loader is None:
        raise InputError(f"{path.name} is not a Python file; its name must end in .py")
    sys.path.append(str(path.parent))
    sys.modules[name] = module = importlib.util.module_from_spec(spec)
    with blaming(f"importing {path.name}"):
        spec.loader.exec_module(module)
    return module


@contextmanager
def blaming(action: str) -> Iterator[None]:
    """Report an exception of the user's code, with the line of theirs that it came through."""
    try:
        yield
    except (Exception, SystemExit) as error:
        frames = traceback.extract_tb(error.__traceback__)
        others = str(Path(__file__).parent), "<frozen"
        places = [
            f" at {Path(frame.filename).name}, line {frame.lineno}"
            for frame in frames
            if not frame.filename.startswith(others)
        ]
        raise InputError(
            f"{action} raised {type(error).__name__}{''.join(places[:1])}: {error}"
        ) from error
