"""The shots that every kernel must get right."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import product

import numpy as np

from carambola._base.errors import InputError
from carambola._base.rules import bounded, checked_sweep_cushions
from carambola._base.threads import worker_count
from carambola._bench.built_in import Play
from carambola._bench.trial import Trial
from carambola._bench.turn import take_turn
from carambola._shots.sample import sample_shots
from carambola_kernels.arrays import Columns
from carambola_kernels.constants import MAX_SIDE

_SMALL_SIDE = 20
_MOST_HARD_SHOTS, _FEWEST_HARD_SHOTS = 100_000, 10_000

_LENGTHS = 1, 2, 3, 7, 31, 257, 4099, 2**16, 1_048_583
"""Under a vector, just past a chunk, whole chunks, and a prime large enough to start threads.
There are few, since a tracing compiler pays for each."""


def check_kernel(play: Play, *, max_size: int = 1000, cushions: int = 3) -> None:
    """Check a kernel as `benchmark` does, without timing it. Call it from your own tests.

    Parameters
    ----------
    play : function
        A kernel, as for `benchmark`. It gets every shot with sides up to 20, 100,000 hard and
        100,000 uniformly random `sample_shots`, and calls of 1 to 1,048,583 shots.
    max_size : int
        The longest side.
    cushions : int
        From 0 to 100. The kernel is not told, so it must be written for this number.

    Returns
    -------
    None
        If every shot is right.

    Raises
    ------
    AssertionError
        With the first wrong shot.
    InputError
        If the kernel raises an exception, or its result is malformed.

    Examples
    --------
    >>> def never(n, m, white_x, white_y, red_x, red_y):
    ...     return {"outcome": ["cushion_limit"] * len(n)}
    >>> carambola.check_kernel(never)
    Traceback (most recent call last):
    ...
    AssertionError: wrong on 35,132 of 116,964 shots of the small boards, first at row 0
      expected  outcome early_hit
      got       outcome cushion_limit
      see it    carambola show 3 3 0 0 1 1
    """
    __tracebackhide__ = True  # pytest then shows the caller's line, and not this docstring.
    if not callable(play):
        raise InputError(f"play must be a function, not {type(play).__name__}")
    max_size = bounded("max_size", max_size, 3, MAX_SIDE)
    cushions = checked_sweep_cushions(cushions)
    for trial in trials(_MOST_HARD_SHOTS, max_size, cushions, worker_count(None)):
        if fault := take_turn("the kernel", play, trial).fault:
            raise AssertionError(fault)


def trials(count: int, max_size: int, cushions: int, workers: int) -> list[Trial]:
    arguments = count, max_size, cushions, workers
    small, hard = untimed_trials(*arguments)
    return [small, hard, *length_trials(small), timed_trial(*arguments)]


def untimed_trials(count: int, max_size: int, cushions: int, workers: int) -> list[Trial]:
    """The simplest come first, so that a fault is shown on a small board."""
    hard = min(max(count, _FEWEST_HARD_SHOTS), _MOST_HARD_SHOTS)
    inputs = {
        "shots of the small boards": _every_shot(min(max_size, _SMALL_SIDE)),
        "hard shots": sample_shots(hard, max_size, cushions=cushions).to_numpy().T,
    }
    return [Trial.of(name, shots, cushions, workers) for name, shots in inputs.items()]


def length_trials(small: Trial) -> Iterator[Trial]:
    """Each length twice, with another outcome in every row the second time.

    So a row that the kernel never writes is wrong at least once, whatever it happens to hold.
    """
    random = np.random.default_rng(0)
    outcome = small.column("outcome")
    by_outcome = np.argsort(outcome, kind="stable")
    _, starts, counts = np.unique(outcome[by_outcome], return_index=True, return_counts=True)
    for length in _LENGTHS:
        changes = random.integers(1, max(len(counts), 2), length + 1)
        kinds = changes.cumsum() % len(counts)  # No two neighbours are alike.
        rows = by_outcome[starts[kinds] + random.integers(counts[kinds])]
        for shifted in (rows[:-1], rows[1:]):
            yield replace(small.only(shifted), name="shots in one call")


def timed_trial(count: int, max_size: int, cushions: int, workers: int) -> Trial:
    shots = sample_shots(count, max_size, aimed=False).to_numpy().T
    return Trial.of("timed shots", shots, cushions, workers)


def _every_shot(max_size: int) -> Columns:
    shots: list[tuple[int, ...]] = []
    for n, m in sorted(product(range(3, max_size + 1), repeat=2), key=max):
        shots += product([n], [m], (0, n - 1), (0, m - 1), range(1, n - 1), range(1, m - 1))
    return np.array(shots).T
