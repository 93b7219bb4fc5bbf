"""One call of a kernel, timed and checked. It is the same in our process and in the kernel's."""

import importlib
import time
import traceback
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext
from pathlib import Path
from typing import Any, NamedTuple

from carambola._base.errors import InputError
from carambola._base.rules import ENDING_COLUMNS
from carambola._bench.entrants import Play
from carambola._bench.results import in_memory
from carambola._bench.room import make_room
from carambola._bench.trial import Trial

_NOT_THE_USERS = str(Path(__file__).parent), importlib.__file__, "<frozen"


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
        result: Any = in_memory(play(*shots))
        seconds = time.perf_counter() - start
    del shots  # Checking needs the room.
    try:
        fault = trial.first_fault(result) if answers else None
    except InputError as error:
        raise InputError(f"the result of {name} is malformed: {error}") from None
    names = result.keys() if hasattr(result, "keys") else result.column_names
    return Turn(seconds, len(set(names).intersection(ENDING_COLUMNS)), fault)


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
