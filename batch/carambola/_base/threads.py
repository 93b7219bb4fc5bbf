"""Run short tasks side by side, with a bounded number in flight.

Serial kernels on a thread pool, unlike Numba's `parallel=True`, are safe to call from several
threads and after a fork, and let Parquet encoding run in parallel too.
"""

import os
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from functools import lru_cache
from itertools import chain, islice
from typing import Any, Protocol, TypeVar

from carambola._base.rules import bounded
from carambola._base.system import allowed_cpus
from carambola_kernels.jit import fork_lock

T = TypeVar("T")
R = TypeVar("R")

MAX_WORKERS = 4096
_FEWEST_SHARED_ROWS = 2**15  # On fewer, to wake a second thread costs more than it saves.


class Executor(Protocol):
    """A `concurrent.futures.Executor`, or a Dask `Client`, whose futures act alike."""

    def submit(self, function: Callable[[Any], Any], item: Any, /) -> Any: ...


def checked_workers(workers: int) -> int:
    return bounded("workers", workers, 1, MAX_WORKERS)


def worker_count(workers: int | None, rows: int = _FEWEST_SHARED_ROWS) -> int:
    """Threads to start: at most one for each core that affinity and a container's quota allow."""
    wanted = MAX_WORKERS if workers is None else checked_workers(workers)
    if wanted == 1 or rows < _FEWEST_SHARED_ROWS:
        return 1
    return min(wanted, _usable_cores(os.getpid(), allowed_cpus(), os.getenv("LOKY_MAX_CPU_COUNT")))


@lru_cache(maxsize=1)
def _usable_cores(*circumstances: object) -> int:
    """Counted again only if these change, since loky reads several files."""
    with fork_lock:
        from loky import cpu_count  # Here, so that commands with no threads start sooner.

    return int(cpu_count())


def bounded_map(
    executor: Executor,
    function: Callable[[T], R],
    items: Iterable[T],
    workers: int,
    result: Callable[[Any], R] = Future.result,
) -> Iterator[R]:
    """Like `executor.map`, but only two tasks a worker are submitted ahead of the results."""
    pending: deque[Future[R]] = deque()
    try:
        for item in items:
            if len(pending) == 2 * workers:
                yield result(pending.popleft())
            pending.append(executor.submit(function, item))
        while pending:
            yield result(pending.popleft())
    finally:
        for future in pending:
            future.cancel()


def threaded_map(function: Callable[[T], R], items: Iterable[T], workers: int) -> Iterator[R]:
    """`bounded_map` on new threads. An error or Ctrl-C does not wait for the tasks on them."""
    items = iter(items)
    if len(ahead := deque(islice(items, 2))) < 2:  # A thread would only delay a lone task.
        yield from map(function, ahead)
        return
    items = chain((ahead.popleft() for _ in range(2)), items)
    pool = ThreadPoolExecutor(workers)
    try:
        yield from bounded_map(pool, function, items, workers)
        pool.shutdown()
    finally:
        pool.shutdown(wait=False)
