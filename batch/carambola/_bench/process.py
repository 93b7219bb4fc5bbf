"""Our end of a kernel's own process. `server` is the other end, and `keeper` stands between.

Windows has no keeper, so there a kernel must end its own helpers.
"""

import os
import pickle
import signal
import subprocess
import sys
from contextlib import suppress
from tempfile import TemporaryDirectory
from types import ModuleType
from typing import Any, Self

from carambola._base.errors import InputError
from carambola._base.system import WINDOWS
from carambola._bench import keeper, server
from carambola._bench.spec import Spec
from carambola._bench.trial import Trial
from carambola._bench.turn import Turn

_LIKE_OPENMP_IF_UNSET = "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS", "NUMEXPR_NUM_THREADS"
_THREAD_LIMITS = (
    *("OMP_NUM_THREADS", *_LIKE_OPENMP_IF_UNSET, "VECLIB_MAXIMUM_THREADS", "NUMBA_NUM_THREADS"),
    *("POLARS_MAX_THREADS", "RAYON_NUM_THREADS", "DASK_NUM_WORKERS", "PYTHON_CPU_COUNT"),
)
_SECONDS_TO_EXIT = 3


class StoppedError(Exception):
    """The kernel crashed, or ran out of time. Its processes are gone."""


class KernelProcess:
    """Leaving its `with` block ends it, and every process that it started."""

    def __init__(self, name: str, spec: Spec, workers: int, timeout: float | None) -> None:
        self._settings, self._timeout = (name, spec, workers, timeout), timeout
        # Numba's usual cache would still serve old code after an edit to a helper in another file.
        self._cache = TemporaryDirectory(prefix="carambola-", ignore_cleanup_errors=True)
        self._keeper: Any = _start(workers, self._cache.name)
        self.pid: int = self._keeper.pid
        self._shots_sent: object = None

    def __enter__(self) -> Self:
        return self

    def __exit__(self, error: type[BaseException] | None, *_: object) -> None:
        try:
            if error is None:  # Let the kernel close its files and pools.
                with suppress(OSError, subprocess.TimeoutExpired):
                    self._send(None)
                    self._keeper.wait(_SECONDS_TO_EXIT)
        finally:
            self.end()
            self._cache.cleanup()
            self._keeper.stdout.close()
            with suppress(OSError):  # A request may be left unsent.
                self._keeper.stdin.close()

    def load(self) -> float:
        """Returns the seconds that the import took."""
        return float(self._ask(self._settings, "while it was imported"))

    def take_turn(self, trial: Trial, warm_up: bool) -> Turn:
        trial_or_row = trial.start if trial.stored is self._shots_sent else trial
        self._shots_sent = trial.stored
        turn: Turn = self._ask((trial_or_row, warm_up), f"on {len(trial):,} {trial.name}")
        return turn

    def _send(self, request: object) -> None:
        pickle.dump(request, self._keeper.stdin, pickle.HIGHEST_PROTOCOL)
        self._keeper.stdin.flush()

    def _ask(self, request: object, when: str) -> Any:
        try:
            self._send(request)
            if self._keeper.stdout.peek(1).startswith(server.TIMED_OUT):
                self.end()
                raise StoppedError(f"timed out after {self._timeout:g} s {when}")
            reply = pickle.load(self._keeper.stdout)
        except (EOFError, OSError, pickle.UnpicklingError):
            with suppress(subprocess.TimeoutExpired):
                self._keeper.wait(_SECONDS_TO_EXIT)
            raise StoppedError(f"crashed {when}, with {_cause(self.end())}") from None
        if isinstance(reply, InputError):
            raise reply
        return reply

    def end(self) -> int:
        self._keeper.terminate()
        return int(self._keeper.wait())


def _start(workers: int, cache: str) -> "subprocess.Popen[bytes]":
    """Not by `multiprocessing`, which would run the caller's script again, or fork its threads."""
    serving = _command(server)
    limits = {name: _lowered(name, workers) for name in _THREAD_LIMITS}
    return subprocess.Popen(
        serving if WINDOWS else _command(keeper, os.getpid(), serving),
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        env=os.environ | limits | {"NUMBA_CACHE_DIR": cache},
        start_new_session=True,  # A signal to our whole group must not kill the keeper.
    )


def _lowered(limit: str, workers: int) -> str:
    """The caller's own value stays if it is lower."""
    unset = os.environ.get("OMP_NUM_THREADS", "") if limit in _LIKE_OPENMP_IF_UNSET else ""
    own = os.environ.get(limit, unset)
    return own if own.isdecimal() and 0 < int(own) < workers else str(workers)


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
