"""Share the rows of one call among threads, at so little cost that a short call gains too."""

import os
import threading
from collections import deque
from collections.abc import Callable
from functools import cache
from queue import SimpleQueue

CHUNK_ROWS = 2**18
HELPER_NAME = "carambola helper"

_HEAD_START_ROWS = 2**14
"""Added to the first chunk, which the calling thread starts on while a helper is still waking."""


def for_each_chunk(
    function: Callable[[slice], None], rows: int, workers: int, chunk_rows: int = CHUNK_ROWS
) -> None:
    """Call `function` on slices that cover `rows`. The error raised is the earliest slice's."""
    size = min(rows // workers + _HEAD_START_ROWS, chunk_rows)
    starts = range(0, rows, size)
    untaken = iter(starts)
    finished: SimpleQueue[int] = SimpleQueue()
    errors: dict[int, Exception] = {}

    def take_chunks() -> None:
        for start in untaken:
            try:
                if not errors or start < min(errors):
                    function(slice(start, start + size))
            except Exception as error:
                errors[start] = error
            finished.put(start)

    try:
        for number in range(min(workers, len(starts)) - 1):
            _helper(os.getpid(), number).put(take_chunks)
        take_chunks()
        for _ in starts:  # Not for the helpers, which may be busy with another caller's rows.
            finished.get()
    finally:
        deque(untaken, maxlen=0)  # After Ctrl-C, leave them nothing to take.
    if errors:
        raise errors[min(errors)]


@cache
def _helper(process: int, number: int) -> SimpleQueue[Callable[[], None]]:
    """The tasks of a thread that stays for later calls. A forked process starts its own.

    A new thread, or even a `Future`, would cost much of what it saves on 100,000 shots.
    """
    tasks: SimpleQueue[Callable[[], None]] = SimpleQueue()

    def serve() -> None:
        while True:
            tasks.get()()

    threading.Thread(target=serve, name=HELPER_NAME, daemon=True).start()
    return tasks
