"""A kernel's own process: it imports the kernel, and takes a turn for each request.

Requests come pickled on standard input: a trial or a new first row for the last one, and whether to
warm up. Each gets its result, or an `InputError`, on standard output. If time runs out, `TIMED_OUT`
comes instead, and the process ends.
"""

import faulthandler
import gc
import os
import pickle
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import BinaryIO

import pyarrow as pa

from carambola._base.errors import InputError
from carambola._bench.cpus import keep_to_cpus
from carambola._bench.trial import Trial
from carambola._bench.turn import take_turn

TIMED_OUT = b"T"
"""How `faulthandler` begins its message, and no pickle does."""


def serve(requests: BinaryIO, replies: BinaryIO) -> None:
    name, spec, workers, timeout = pickle.load(requests)

    def reply(answer: object) -> None:
        pickle.dump(answer, replies)
        replies.flush()

    @contextmanager
    def watched() -> Iterator[None]:
        if timeout:  # Its thread needs no GIL, which a compiled loop may never give up.
            faulthandler.dump_traceback_later(timeout, file=replies, exit=True)
        try:
            yield
        finally:
            faulthandler.cancel_dump_traceback_later()

    try:
        keep_to_cpus(workers)  # First, since some libraries size their pools by the CPUs.
        with watched():
            began = time.perf_counter()
            play = spec.load()
        reply(time.perf_counter() - began)
        while (request := pickle.load(requests)) is not None:
            trial_or_row, warm_up = request
            if isinstance(trial_or_row, Trial):
                trial = trial_or_row
                gc.freeze()  # Or else each collection would go through the kernel's libraries.
            else:
                trial = trial.rotated(trial_or_row)
            turn = take_turn(name, play, trial, warm_up, watched=watched)
            gc.collect()  # While it waits, a kernel holds no arguments and no result.
            pa.default_memory_pool().release_unused()
            reply(turn)
    except InputError as error:
        if "thread" in str(error.__cause__).lower():
            error.args = (f"{error}; if it needs more threads than {workers}, raise --workers",)
        reply(error)


def main() -> None:
    with os.fdopen(os.dup(0), "rb") as requests, os.fdopen(os.dup(1), "wb") as replies:
        os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
        os.dup2(2, 1)  # What the kernel prints goes to standard error.
        with suppress(EOFError, pickle.UnpicklingError, ConnectionError):  # Our process is gone.
            serve(requests, replies)
