"""Join a Dask cluster. Dask is only an executor to the sweep, and is imported only here."""

import logging
from collections.abc import Iterator
from contextlib import contextmanager

from carambola._base.errors import InputError, ReportError
from carambola._base.threads import EXECUTOR_WORKERS, MAX_WORKERS, Executor

_PATIENCE_SECONDS = 5


@contextmanager
def dask_executor(address: str, workers: int | None) -> Iterator[tuple[Executor, int]]:
    """Yield the cluster as an executor, with `workers` or else enough to keep it busy."""
    try:
        from distributed import Client
    except ImportError:
        raise InputError(
            "--scheduler needs the optional extra `dask`: in a clone, pip install '.[dask]'"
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
            workers = min(max(threads, EXECUTOR_WORKERS), MAX_WORKERS)
        # Not `get_executor()`: its futures never end if fetching a result fails.
        yield client, workers
