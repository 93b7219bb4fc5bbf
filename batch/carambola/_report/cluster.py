"""Workers elsewhere. Dask is only an executor to the sweep, and is imported only here."""

import logging
import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from typing import Any, TypeVar

import carambola
from carambola._base.errors import InputError, ReportError
from carambola._base.threads import MAX_WORKERS, Executor, bounded_map, checked_workers

T = TypeVar("T")
R = TypeVar("R")

_USUAL_WORKERS = 16
_PATIENCE_SECONDS = 5
_DESERTED_SECONDS = 60


class Cluster:
    """The caller's executor, with its failures explained."""

    def __init__(self, executor: Executor, workers: int | None) -> None:
        self._executor = executor
        self._workers = _USUAL_WORKERS if workers is None else checked_workers(workers)
        self._manned_at = float("inf")  # The first worker may wait in a queue for any time.

    def map(self, function: Callable[[T], R], items: Iterable[T]) -> Iterator[R]:
        try:
            yield from bounded_map(self._executor, function, items, self._workers, self._result)
        except Exception as error:
            # A disk's error has a number and explains itself; a broken connection's has none.
            if isinstance(error, ReportError) or (isinstance(error, OSError) and error.errno):
                raise
            raise ReportError(
                f"the workers failed ({error!r}); check that they and any scheduler are running, "
                f"and have carambola version {carambola.__version__}, then sweep again"
            ) from error

    def _result(self, future: Any) -> Any:
        """Dask itself would wait forever for its workers to come back."""
        threads = getattr(self._executor, "nthreads", None)
        if threads is None:
            return future.result()
        while True:
            try:
                result = future.result(timeout=_PATIENCE_SECONDS)
            except TimeoutError:
                if future.status == "error":
                    raise
                if threads():
                    self._manned_at = time.monotonic()
                elif time.monotonic() - self._manned_at > _DESERTED_SECONDS:
                    break
            else:
                self._manned_at = time.monotonic()
                return result
        raise ReportError(
            f"the cluster has had no workers for {_DESERTED_SECONDS} seconds. Finished parts are "
            "kept: start workers, and sweep again without overwriting to resume"
        )


@contextmanager
def dask_executor(address: str, workers: int | None) -> Iterator[tuple[Executor, int]]:
    """Yield the cluster as an executor, with `workers` or else enough to keep it busy."""
    try:
        from distributed import Client
    except ImportError:
        raise InputError(
            '--scheduler needs the optional extra `dask`: in a clone, pip install ".[dask]"'
        ) from None

    # Dask logs a traceback for each failure that it also raises, and we report those ourselves.
    for logger in ("distributed", "distributed.client"):
        logging.getLogger(logger).setLevel(logging.CRITICAL)
    try:
        client = Client(address, timeout=_PATIENCE_SECONDS, set_as_default=False)
    except ValueError as error:
        raise InputError(f"{address!r} is no scheduler address, tcp://HOST:PORT: {error}") from None
    except OSError as error:
        raise ReportError(f"cannot reach a Dask scheduler at {address}: {error}") from None
    with client:
        try:
            client.wait_for_workers(1, timeout=_PATIENCE_SECONDS)
        except TimeoutError:
            raise ReportError(
                f"the scheduler at {address} has no workers; start one with `dask worker {address}`"
            ) from None
        if workers is None:
            threads = sum(client.nthreads().values())
            workers = min(max(threads, _USUAL_WORKERS), MAX_WORKERS)
        # Not `get_executor()`: its futures never end if fetching a result fails.
        yield client, workers
