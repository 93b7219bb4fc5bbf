"""One call of a kernel, timed and checked. It is the same in our process and in the kernel's."""

import importlib
import random
import re
import time
import traceback
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext
from pathlib import Path
from typing import NamedTuple

import numpy as np

from carambola._base.errors import InputError
from carambola._base.memory import left_by_ulimit
from carambola._base.rules import ENDING_COLUMNS, SHOT_COLUMNS
from carambola._bench.built_in import BUILT_IN, Play
from carambola._bench.results import bytes_a_shot, columns_of, in_memory, is_eager
from carambola._bench.trial import Trial
from carambola_kernels.arrays import Column, OutCodes

_NOT_THE_USERS = str(Path(__file__).parent), importlib.__file__, "<frozen"
_PADDING_ARRAYS, _PADDING_BYTES_A_SHOT = 12, 48
_MOST_PADDING_BYTES = 48 * 2**20  # Past 32 MB, malloc takes another region, which must move too.

chance = random.SystemRandom()
"""Not the `random` module's own generator, which a kernel may seed."""


class Turn(NamedTuple):
    seconds: float
    cpu_seconds: float
    columns: int
    result_bytes: int
    fault: str | None


def take_turn(
    name: str,
    play: Play,
    trial: Trial,
    warm_up: bool = False,
    *,
    answers: bool = True,
    watched: Callable[[], AbstractContextManager[None]] = nullcontext,
) -> Turn:
    """Raises `InputError` if the kernel raises, or its result is malformed.

    A warm-up call comes just before the timed one. As in a plain timer's loop, it wakes the cores
    and the kernel's threads, and leaves its freed memory for the next call.
    """
    padding = random_padding(len(trial))
    # Turns start at ever later rows, so no timed call repeats a warm-up call.
    warm_up_shots = trial.rotated(trial.start - 1).shots if warm_up else None
    shots = trial.shots
    if warm_up_shots:
        with watched(), blaming(name):
            _timed_call(play, warm_up_shots)
    with watched(), blaming(name):
        result, seconds, cpu_seconds = _timed_call(play, shots)
    del padding, warm_up_shots
    try:
        # The user's threads may still be writing, so their result is copied at once.
        got = columns_of(result, len(trial), copy=name not in BUILT_IN)
        if name not in BUILT_IN:
            seconds += _seconds_to_copy_changed(shots, trial)
        endings = [column for column in got if column in ENDING_COLUMNS]
        size = sum(bytes_a_shot(result, got[column]) for column in endings)
        del shots, result  # Checking needs the room.
        fault = trial.first_fault(got) if answers else None
    except InputError as error:
        raise InputError(f"the result of {name} is malformed: {error}") from None
    return Turn(seconds, cpu_seconds, len(endings), round(size), fault)


def _timed_call(play: Play, shots: list[Column]) -> tuple[object, float, float]:
    """The result, its seconds and its CPU seconds. The clock runs on only for a lazy result."""
    cpu_start, start = time.process_time(), time.perf_counter()
    returned = play(*shots)
    stop = time.perf_counter()
    result = in_memory(returned)
    if not is_eager(returned):
        stop = time.perf_counter()
    return result, stop - start, time.process_time() - cpu_start


def random_padding(rows: int) -> list[OutCodes]:
    """Untouched arrays of random sizes, which move the arrays that are made after them.

    A process would otherwise use the same addresses in every turn, and one whose arrays lay well
    among the huge pages would always beat an identical copy. A single array may fall in a gap.
    """
    shares_of_room = (max(left // (2 * _PADDING_ARRAYS), 1) for left in left_by_ulimit())
    most_bytes = min(rows * _PADDING_BYTES_A_SHOT, _MOST_PADDING_BYTES, *shares_of_room)
    return [np.empty(chance.randrange(most_bytes), np.int8) for _ in range(_PADDING_ARRAYS)]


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
        message = f"{action} raised {kind}{next(places, '')}: {error}"
        if re.search(r"\barrays?\b", str(error)):  # As from code that expects one shot.
            message += "\nA kernel gets six int64 arrays, with all the shots in one call."
        raise InputError(message) from error
