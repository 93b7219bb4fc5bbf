"""Share the rows of one call among threads, at so little cost that a short call gains too."""

import os
import threading
from collections import deque
from collections.abc import Callable
from queue import SimpleQueue

CHUNK_ROWS = 2**18
HELPER_NAME = "carambola helper"

_HEAD_START_ROWS = 2**14
"""Added to the first chunk, which the calling thread starts on while a helper is still waking."""

_Tasks = SimpleQueue[Callable[[], None]]
_helpers: dict[int, _Tasks] = {}
if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_helpers.clear)


def for_each_chunk(
    function: Callable[[slice], None], rows: int, workers: int, chunk_rows: int = CHUNK_ROWS
) -> None:
    """Call `function` on slices that cover `rows`. The error raised is the earliest slice's."""
    size = min(rows // workers + _HEAD_START_ROWS, chunk_rows)
    starts = range(0, rows, size)
    if workers == 1 or len(starts) == 1:
        for start in starts:
            function(slice(start, start + size))
        return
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
            _helper(number).put(take_chunks)
        take_chunks()
        for _ in starts:  # Not for the helpers, which may be busy with another caller's rows.
            finished.get()
        if errors:
            raise errors[min(errors)]
    finally:
        deque(untaken, maxlen=0)  # After Ctrl-C, leave them nothing to take.
        errors.clear()  # Their tracebacks lead back here, and that cycle would keep the columns.


def _helper(number: int) -> _Tasks:
    """The tasks of a thread that stays for later calls.

    A new thread, or even a `Future`, would cost much of what it saves on 100,000 shots.
    """
    if number not in _helpers:
        tasks: _Tasks = SimpleQueue()
        threading.Thread(target=_serve, args=[tasks], name=HELPER_NAME, daemon=True).start()
        _helpers[number] = tasks
    return _helpers[number]


def _serve(tasks: _Tasks) -> None:
    while True:
        tasks.get()()
