"""One call of a kernel, timed and checked. It is the same in our process and in the kernel's."""

import importlib
import mmap
import re
import time
import traceback
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext
from pathlib import Path
from typing import NamedTuple

import numpy as np

from carambola._base.errors import InputError
from carambola._base.rules import ENDING_COLUMNS, SHOT_COLUMNS
from carambola._bench.entrants import BUILT_IN, Play
from carambola._bench.results import columns_of, in_memory
from carambola._bench.trial import Trial
from carambola_kernels.arrays import Column

_NOT_THE_USERS = str(Path(__file__).parent), importlib.__file__, "<frozen"
_RESULT_BYTES, _MOST_BYTES = 33, 512  # For one shot.
_MOST_CACHED_SHOTS = 500_000


class Turn(NamedTuple):
    seconds: float
    columns: int
    fault: str | None


def take_turn(
    name: str,
    play: Play,
    trial: Trial,
    *,
    answers: bool = True,
    watched: Callable[[], AbstractContextManager[None]] = nullcontext,
) -> Turn:
    """Raises `InputError` if the kernel raises, or its result is malformed."""
    shots = trial.shots
    make_room(len(trial))
    with watched(), blaming(name):
        start = time.perf_counter()
        result = in_memory(play(*shots))
        seconds = time.perf_counter() - start
    try:
        # The user's threads may still be writing, so their result is copied at once.
        got = columns_of(result, len(trial), copy=name not in BUILT_IN)
        if name not in BUILT_IN:
            seconds += _seconds_to_copy_changed(shots, trial)
        del shots, result  # Checking needs the room.
        fault = trial.first_fault(got) if answers else None
    except InputError as error:
        raise InputError(f"the result of {name} is malformed: {error}") from None
    return Turn(seconds, len(set(got).intersection(ENDING_COLUMNS)), fault)


def _seconds_to_copy_changed(shots: list[Column], trial: Trial) -> float:
    """A kernel that writes over its input saves the cost of new memory, and must not gain by it."""
    seconds, copies = 0.0, []
    for name, column in zip(SHOT_COLUMNS, shots, strict=True):
        if not np.array_equal(column, trial.column(name)):
            start = time.perf_counter()
            copies.append(column.copy())
            seconds += time.perf_counter() - start
    return seconds


@contextmanager
def blaming(action: str) -> Iterator[None]:
    """Report an exception of the user's code, with the line of theirs that it came through."""
    try:
        yield
    except (Exception, SystemExit) as error:
        frames = traceback.extract_tb(error.__traceback__)
        places = (
            f" at {Path(frame.filename).name}, line {frame.lineno}"
            for frame in frames
            if not frame.filename.startswith(_NOT_THE_USERS)
        )
        kind = type(error).__name__
        raise InputError(f"{action} raised {kind}{next(places, '')}: {error}") from error


def make_room(rows: int) -> None:
    """Touch and free the memory that a turn is likely to need, so that all get it at one price.

    A virtual machine takes back memory that has lain free for a second or two, and whoever needs it
    next pays to regain it. A kernel would then seem faster for coming after one that frees much.
    """
    room = np.empty(bytes_needed(rows), np.int8)
    room[:: mmap.PAGESIZE] = 1


def bytes_needed(rows: int) -> int:
    """For one result, or for all that an earlier turn in this process used."""
    one_result = rows * _RESULT_BYTES
    if rows <= _MOST_CACHED_SHOTS:  # More room would push the shots out of the processor's cache.
        return one_result
    return min(max(_freed_since_peak(), one_result), rows * _MOST_BYTES)


def _freed_since_peak() -> int:
    try:
        status = Path("/proc/self/status").read_bytes()
    except OSError:
        return 0
    kilobytes = dict(re.findall(rb"(Vm\w+):\s+(\d+)", status))
    return 1024 * (int(kilobytes.get(b"VmHWM", 0)) - int(kilobytes.get(b"VmRSS", 0)))
