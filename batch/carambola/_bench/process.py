"""Our end of a kernel's own process. `server` is the other end, and `keeper` stands between."""

import os
import pickle
import signal
import subprocess
import sys
import tempfile
from contextlib import suppress
from multiprocessing import Pipe
from types import ModuleType
from typing import Any, Self

from carambola._base.errors import InputError
from carambola._bench import keeper, server
from carambola._bench.server import Message
from carambola._bench.spec import Spec
from carambola._bench.trial import Trial
from carambola._bench.turn import Turn

_THREAD_LIMITS = (
    *("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS", "VECLIB_MAXIMUM_THREADS"),
    *("NUMBA_NUM_THREADS", "NUMEXPR_NUM_THREADS", "POLARS_MAX_THREADS", "RAYON_NUM_THREADS"),
    *("DASK_NUM_WORKERS", "PYTHON_CPU_COUNT"),
)
_SECONDS_TO_EXIT = 3
_STANDARD_ERROR = 2


class StoppedError(Exception):
    """The kernel crashed, or ran out of time. Its processes are gone."""


class KernelProcess:
    """Leaving its `with` block ends it, and every process that it started."""

    def __init__(self, name: str, spec: Spec, workers: int, timeout: float | None) -> None:
        self._name, self._spec, self._timeout = name, spec, timeout
        # It has no name, so nothing is left behind however we end.
        self._trial_file = tempfile.TemporaryFile()  # noqa: SIM115
        self._connection, theirs = Pipe()
        with theirs:
            self._keeper = _start([theirs.fileno(), self._trial_file.fileno()], workers)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, error: type[BaseException] | None, *_: object) -> None:
        try:
            if error is None:  # Let the kernel close its files and pools.
                with suppress(ConnectionError, subprocess.TimeoutExpired):
                    self._connection.send(Message.FINISH)
                    self._keeper.wait(_SECONDS_TO_EXIT)
        finally:
            self._connection.close()
            self._end()
            self._trial_file.close()

    def load(self) -> None:
        self._ask((self._name, self._spec, self._timeout is not None), "while it was imported")

    def take_turn(self, trial: Trial) -> Turn:
        self._trial_file.seek(0)
        pickle.dump(trial, self._trial_file, pickle.HIGHEST_PROTOCOL)
        self._trial_file.flush()
        turn: Turn = self._ask(Message.TAKE_TURN, f"on {len(trial):,} {trial.name}")
        return turn

    def _ask(self, request: object, when: str) -> Any:
        try:
            self._connection.send(request)
            while isinstance(reply := self._connection.recv(), Message):
                if reply is Message.USERS_CODE_BEGINS and not self._connection.poll(self._timeout):
                    self._end()
                    raise StoppedError(f"timed out after {self._timeout:g} s {when}")
        except (EOFError, ConnectionError):
            with suppress(subprocess.TimeoutExpired):
                self._keeper.wait(_SECONDS_TO_EXIT)
            raise StoppedError(f"crashed {when}, with {_cause(self._end())}") from None
        if isinstance(reply, InputError):
            raise reply
        return reply

    def _end(self) -> int:
        self._keeper.terminate()
        return self._keeper.wait()


def _start(files: list[int], workers: int) -> "subprocess.Popen[bytes]":
    """Not by `multiprocessing`, which would run the caller's script again, or fork its threads."""
    serving = _command(server, *files)
    return subprocess.Popen(
        _command(keeper, os.getpid(), workers, files, serving),
        stdin=subprocess.DEVNULL,
        stdout=_STANDARD_ERROR,  # Standard output is for the table.
        env=os.environ | dict.fromkeys(_THREAD_LIMITS, str(workers)),
        pass_fds=files,
        start_new_session=True,  # A signal to our whole group must not kill the keeper.
    )


def _command(module: ModuleType, *arguments: object) -> list[str]:
    """Runs the module's `main`. Modules are found as they are here, and prints show at once."""
    path = [str(folder) for folder in sys.path]
    lines = [
        f"import sys; sys.path[:] = {path!r}",
        f"from {module.__name__} import main",
        f"sys.exit(main(*{arguments!r}))",
    ]
    return [sys.executable, "-u", "-c", "; ".join(lines)]


def _cause(code: int) -> str:
    signals = {keeper.KILLED_BY + number: number.name for number in signal.Signals}
    return signals.get(code, f"exit code {code}")
