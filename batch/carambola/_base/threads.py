"""Run short tasks side by side, with a bounded number in flight.

Serial kernels on a thread pool, unlike Numba's `parallel=True`, are safe to call from several
threads and after a fork, and let Parquet encoding run in parallel too.
"""

import os
import re
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import contextmanager
from pathlib import Path
from typing import Any, Protocol, TypeVar

from carambola._base.rules import bounded
from carambola_kernels.jit import loading

T = TypeVar("T")
R = TypeVar("R")

MAX_WORKERS = 4096
CHUNK_ROWS = 2**18


class Executor(Protocol):
    """A `concurrent.futures.Executor`, or a Dask `Client`, whose futures act alike."""

    def submit(self, function: Callable[[Any], Any], item: Any, /) -> Any: ...


def checked_workers(workers: int) -> int:
    return bounded("workers", workers, 1, MAX_WORKERS)


def worker_count(workers: int | None) -> int:
    """Threads to start: at most one for each core that affinity and a container's quota allow."""
    wanted = MAX_WORKERS if workers is None else checked_workers(workers)
    return 1 if wanted == 1 else min(wanted, _usable_cores())


def _usable_cores() -> int:
    with loading:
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
    """`bounded_map` on new threads. An error or Ctrl-C does not wait for running tasks."""
    pool = ThreadPoolExecutor(workers)
    try:
        yield from bounded_map(pool, function, items, workers)
        pool.shutdown()
    finally:
        pool.shutdown(wait=False)


def for_each_chunk(
    function: Callable[[slice], None], rows: int, workers: int, chunk_rows: int = CHUNK_ROWS
) -> None:
    """Call `function` on slices that cover `rows`. The error raised is the earliest slice's."""
    chunks = [slice(start, start + chunk_rows) for start in range(0, rows, chunk_rows)]
    alone = workers == 1 or len(chunks) == 1
    calls = map(function, chunks) if alone else threaded_map(function, chunks, workers)
    for _ in calls:
        pass


@contextmanager
def held_to(cpus: int) -> Iterator[None]:
    """On Linux, keep this thread, and the threads and processes that it starts, on a few CPUs."""
    if not hasattr(os, "sched_setaffinity"):
        yield
        return
    allowed = os.sched_getaffinity(0)
    os.sched_setaffinity(0, sorted(sorted(allowed), key=_shares_an_earlier_core)[:cpus])
    try:
        yield
    finally:
        os.sched_setaffinity(0, allowed)


def _shares_an_earlier_core(cpu: int) -> bool:
    siblings = Path(f"/sys/devices/system/cpu/cpu{cpu}/topology/thread_siblings_list")
    return siblings.exists() and re.split(r"\D", siblings.read_text())[0] != str(cpu)
