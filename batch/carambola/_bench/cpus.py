"""Give every kernel the same CPUs and threads, and give the caller back its own."""

import os
import re
import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from types import ModuleType

from threadpoolctl import threadpool_limits

from carambola._bench.idle import family_of, threads_of

_one_at_a_time = threading.RLock()  # A second benchmark would restore the limits of the first.


@contextmanager
def held_to(workers: int) -> Iterator[None]:
    """Only around timed turns: a pool that starts meanwhile may keep this size for good."""
    with left_as_it_was(), threadpool_limits(workers):
        keep_to_cpus(workers)
        if numba := _running_numba():
            numba.set_num_threads(min(workers, numba.config.NUMBA_NUM_THREADS))
        yield


@contextmanager
def left_as_it_was() -> Iterator[None]:
    """Restore Numba's number of threads, and every thread's CPUs. A new one gets its process's."""
    with _one_at_a_time:
        numba_threads = numba.get_num_threads() if (numba := _running_numba()) else None
        before = {thread: cpus for _, thread, cpus in _threads()}
        try:
            yield
        finally:
            for process, thread, _ in _threads():
                _move(thread, before.get(thread) or before.get(process) or before[os.getpid()])
            if numba := _running_numba():
                numba.set_num_threads(numba_threads or numba.config.NUMBA_NUM_THREADS)


def keep_to_cpus(count: int) -> None:
    """On Linux, keep every thread of this process and its helpers on the same few CPUs."""
    if threads := list(_threads()):
        allowed = sorted(os.sched_getaffinity(0))
        chosen = set(sorted(allowed, key=_shares_an_earlier_core)[:count])
        for _, thread, own in threads:
            _move(thread, own & chosen or chosen)


def _threads() -> Iterator[tuple[int, int, set[int]]]:
    """The process, number and CPUs of each. There are none where CPUs cannot be chosen."""
    for process in family_of(os.getpid()) if hasattr(os, "sched_setaffinity") else ():
        for thread in threads_of(process):
            with suppress(ProcessLookupError):
                yield process.pid, thread, os.sched_getaffinity(thread)


def _move(thread: int, cpus: set[int]) -> None:
    with suppress(ProcessLookupError, PermissionError):  # It has ended, or is another user's.
        os.sched_setaffinity(thread, cpus)


def _shares_an_earlier_core(cpu: int) -> bool:
    siblings = Path(f"/sys/devices/system/cpu/cpu{cpu}/topology/thread_siblings_list")
    return siblings.exists() and re.split(r"\D", siblings.read_text())[0] != str(cpu)


def _running_numba() -> ModuleType | None:
    """Only if its threads have started. To ask their number would start them, and spoil a fork."""
    with suppress(KeyError, ValueError):
        sys.modules["numba"].threading_layer()
        return sys.modules["numba"]
    return None
