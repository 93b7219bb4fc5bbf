"""Time every kernel on the same CPUs and threads, and take no more than that from the caller."""

import os
import re
import sys
import threading
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, ExitStack, contextmanager, suppress
from pathlib import Path

from carambola._base.chunks import HELPER_NAME
from carambola._bench.idle import family_of, threads_of
from carambola_kernels.jit import fork_lock

Hold = Callable[[], AbstractContextManager[None]]

_locks: dict[int, threading.RLock] = {}  # By process, since a fork may inherit one that is held.
_SET_BY_THREADPOOLCTL = "KMP_DUPLICATE_LIB_OK"


@contextmanager
def borrowing_cpus(workers: int, for_functions: bool) -> Iterator[Hold]:
    """Yields a hold for the timed turns alone, as a pool that starts under it may stay small.

    The CPUs are chosen now, since under `OMP_PROC_BIND` libgomp pins the thread that loads it.
    """

    def release() -> None:
        for process, thread in _threads(for_functions):  # A new one gets its process's CPUs.
            _move(thread, own.get(thread) or own.get(process) or allowed)

    @contextmanager
    def hold() -> Iterator[None]:
        with ExitStack() as stack:
            stack.callback(release)
            if for_functions:
                _lower_pools(workers, stack)
            for _, thread in _threads(for_functions):
                _move(thread, own.get(thread, chosen) & chosen or chosen)
            yield

    # A second benchmark would take the first one's hold for the caller's own choice.
    with _locks.setdefault(os.getpid(), threading.RLock()):
        own = {thread: _cpus_of(thread) for _, thread in _threads(for_functions)}
        allowed, chosen = _cpus_of(0), _best_cpus(workers)
        try:
            yield hold
        finally:
            release()


def keep_to_cpus(count: int) -> None:
    """For a kernel's own process. They are the CPUs that the caller's is held to."""
    chosen = _best_cpus(count)
    for _, thread in _threads(whole_family=True):
        _move(thread, chosen)


def _lower_pools(workers: int, stack: ExitStack) -> None:
    """Those of OpenMP, BLAS and Numba that have more threads, until the stack closes."""
    with fork_lock:
        was_set = _SET_BY_THREADPOOLCTL in os.environ
        from threadpoolctl import ThreadpoolController

        if not was_set:
            os.environ.pop(_SET_BY_THREADPOOLCTL, None)

    pools = ThreadpoolController()
    larger = [pool.filepath for pool in pools.lib_controllers if (pool.num_threads or 0) > workers]
    # Only its context manager lets other threads limit OpenBLAS again afterwards.
    stack.enter_context(pools.select(filepath=larger).limit(limits=workers))
    with suppress(KeyError, ValueError):  # Numba's threads have not started.
        numba = sys.modules["numba"]
        numba.threading_layer()  # To ask their number would start them, and spoil a fork.
        if (threads := numba.get_num_threads()) > workers:
            stack.callback(numba.set_num_threads, threads)
            numba.set_num_threads(workers)


def _threads(whole_family: bool) -> list[tuple[int, int]]:
    """The process and number of each. The built-in kernels use only this one and our helpers."""
    if not hasattr(os, "sched_setaffinity"):  # Only Linux can choose CPUs.
        return []
    if whole_family:
        family = family_of(os.getpid())
        return [(process.pid, thread) for process in family for thread in threads_of(process)]
    helpers = [each.native_id for each in threading.enumerate() if each.name == HELPER_NAME]
    return [(os.getpid(), thread) for thread in (threading.get_native_id(), *helpers) if thread]


def _cpus_of(thread: int) -> set[int]:
    with suppress(AttributeError, ProcessLookupError):  # They cannot be chosen, or it has ended.
        return os.sched_getaffinity(thread)
    return set()


def _move(thread: int, cpus: set[int]) -> None:
    with suppress(ProcessLookupError, PermissionError):  # It has ended, or is another user's.
        os.sched_setaffinity(thread, cpus)


def _best_cpus(count: int) -> set[int]:
    whole_cores_first = sorted(sorted(_cpus_of(0)), key=_shares_an_earlier_core)
    return set(whole_cores_first[:count])


def _shares_an_earlier_core(cpu: int) -> bool:
    siblings = Path(f"/sys/devices/system/cpu/cpu{cpu}/topology/thread_siblings_list")
    return siblings.exists() and re.split(r"\D", siblings.read_text())[0] != str(cpu)
