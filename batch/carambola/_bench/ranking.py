"""Rank kernels at each size and number of threads, in one table."""

import platform
import re
from collections.abc import Iterable, Mapping
from contextlib import suppress
from numbers import Real
from pathlib import Path
from typing import Any

import pandas as pd

import carambola
from carambola._base.errors import InputError, broken_rule
from carambola._base.memory import require_memory
from carambola._base.progress import announcing_compiles, notice
from carambola._base.rules import bounded, checked_sweep_cushions
from carambola._base.threads import worker_count
from carambola._bench.built_in import BUILT_IN, OURS, Play
from carambola._bench.check import timed_trial, untimed_trials
from carambola._bench.contest import MOST_TURNS, check_each, entered, time_each
from carambola._bench.cpus import borrowing_cpus
from carambola._bench.scores import Row, ranking_of, verdict
from carambola._bench.spec import Spec
from carambola_kernels.constants import MAX_SIDE

_BYTES_A_SHOT = 160
_BYTES_A_SHOT_IN_EACH_PROCESS = 42  # A trial, with the longest sides.
_LONGEST_TIMEOUT = 10**6


def benchmark(
    kernels: Mapping[str, Play | str] | None = None,
    *,
    shots: int | Iterable[int] = 1_000_000,
    max_size: int = 1000,
    cushions: int = 3,
    workers: int | Iterable[int] | None = None,
    timeout: float | None = None,
    progress: bool = False,
    turns: int | None = None,
    baseline: str = OURS,
    keep_going: bool = False,
) -> pd.DataFrame:
    """Check your kernels, then time the correct ones beside the built-in kernels.

    Each is checked on every shot with sides up to 20, on `sample_shots`, on calls of many lengths,
    and on the timed shots. Each timed call, or *turn*, follows a warm-up call.

    Parameters
    ----------
    kernels : dict of names to kernels, optional
        A kernel is called as `play(n, m, white_x, white_y, red_x, red_y)`, with six int64 arrays.
        It returns the outcomes, as names or as indexes into `OUTCOMES`. Or it returns a table or a
        dict with `outcome` and any of `cushions, steps, end_x, end_y`. Give the function, to run
        it in this process, or `"FILE:FUNCTION"` or `"MODULE:FUNCTION"`, to run it in its own.
    shots : int or list of int
        How many random shots are timed.
    max_size : int
        Their longest side.
    cushions : int
        From 0 to 100. A kernel is not told, so it must be written for this number.
    workers : int or list of int, optional
        Threads for the built-in kernels; by default, and at most, one for each core. Your kernel
        starts its own threads, and is limited to this many cores while it is timed.
    timeout : float, optional
        The seconds allowed for the import, or for one call, of a kernel in its own process.
    progress : bool
        Show progress on standard error.
    turns : int, optional
        Timed calls for each of your kernels and the baseline, up to 1,000. By default they get as
        many as fit in nine seconds, on each size. With 0, kernels are only checked.
    baseline : str
        The kernel that each speed is compared with: one of yours, or a built-in one.
    keep_going : bool
        If a kernel raises an exception, put that in its `fault`, and rank the others.

    Returns
    -------
    DataFrame
        A row for each `kernel`, number of `workers` and number of shots, fastest first.

        - `correct`: missing for the memory floor, which gives no answers.
        - `fault_kind`, `fault`: why a kernel has no speed: `wrong`, `stopped` or `error`, and the
          details.
        - `shots_per_second`, `slowest`, `fastest`, `turns`: the speed of the median turn, the two
          extremes, and the number of turns.
        - `ratio`, `baseline`: the median ratio of its speed to that kernel's, with the same shots
          and workers. Above 1 is faster. It is missing if either has no speed.
        - `ratio_low`, `ratio_high`: its 95% confidence interval, given six turns or more.
        - `shots_asked`, `shots`: how many you asked for, and how many were timed. The Numba stepper
          plays fewer, and has no row if one shot is too slow. It is 0 if nothing was timed.
        - `compile_seconds`: its import, plus what the first call took beyond the second.
        - `columns`, `result_bytes`: how many result columns it returns, and their bytes per shot.
        - `cores_busy`: the mean cores that other programs used. Missing if timed for under 1 s.
        - `max_size`, `cushions`, `version`, `cpu`, `date`: the other arguments, carambola's
          version, the processor, and when the run began, in UTC.

    Raises
    ------
    InputError
        Without `keep_going`, if a kernel raises an exception, its result is malformed, it uses
        more cores than `workers`, or its threads are still busy a second after its call.

    Examples
    --------
    >>> def never(n, m, white_x, white_y, red_x, red_y):
    ...     return {"outcome": ["cushion_limit"] * len(n)}
    >>> ranking = carambola.benchmark({"never": never}, shots=1000).set_index("kernel")
    >>> print(ranking.fault["never"])
    wrong on 35,132 of 116,964 shots of the small boards, first at row 0
      expected  outcome early_hit
      got       outcome cushion_limit
      see it    carambola show 3 3 0 0 1 1
    """
    theirs = _checked_kernels({} if kernels is None else kernels)
    sizes = sorted({bounded("shots", size, 1) for size in _one_or_more("shots", shots)})
    max_size = bounded("max_size", max_size, 3, MAX_SIDE)
    cushions, timeout = checked_sweep_cushions(cushions), _checked_timeout(timeout)
    turns = None if turns is None else bounded("turns", turns, 0, MOST_TURNS)
    if baseline not in (names := [*theirs, *BUILT_IN]):
        raise broken_rule("baseline", baseline, f"choose one of {', '.join(map(str, names))}")
    thread_counts = _thread_counts(workers, progress)
    in_processes = _BYTES_A_SHOT_IN_EACH_PROCESS * len(theirs)
    require_memory(sizes[-1], _BYTES_A_SHOT + in_processes, "time fewer shots")
    provenance = _provenance(max_size, cushions)

    rows: list[Row] = []
    wrong: dict[str, str | None] = {}
    for threads in thread_counts:
        # Thread pools are sized at import, so each number of threads has new processes.
        with (
            borrowing_cpus(threads, for_functions=any(map(callable, theirs.values()))) as hold,
            entered(theirs, cushions, threads, timeout, keep_going) as entrants,
        ):
            with announcing_compiles(progress):
                checks = untimed_trials(sizes[-1], max_size, cushions, threads)
            check_each(entrants, checks, turns != 0, progress)
            for size in sizes:
                trial = timed_trial(size, max_size, cushions, threads)
                setting = {"workers": threads, "shots_asked": size}
                timed = time_each(entrants, trial, turns, baseline, threads, hold, progress)
                rows += [verdict(*each) | setting for each in timed]
                del trial  # Before the next is made.
        wrong |= {each.name: each.fault for each in entrants if each.fault_kind == "wrong"}
    for row in rows:
        if row["kernel"] in wrong:  # One wrong answer voids all its speeds.
            row.update(correct=False, fault=wrong[row["kernel"]], fault_kind="wrong")
    return ranking_of(rows, baseline, provenance)


def _checked_kernels(kernels: Mapping[str, Play | str]) -> dict[str, Play | Spec]:
    if not isinstance(kernels, Mapping) or not all(
        callable(kernel) or isinstance(kernel, str) for kernel in kernels.values()
    ):
        raise InputError(
            'kernels must map names to functions, such as {"mine": play} or {"mine": "a.py:play"}'
        )
    if taken := [name for name in kernels if name in BUILT_IN]:
        raise InputError(f"the name {taken[0]!r} belongs to a built-in kernel; choose another")
    return {
        name: Spec.parse(kernel) if isinstance(kernel, str) else kernel
        for name, kernel in kernels.items()
    }


def _one_or_more(name: str, value: Any) -> list[Any]:
    values = list(value) if pd.api.types.is_list_like(value) else [value]
    if not values:
        raise broken_rule(name, value, "give at least one number")
    return values


def _thread_counts(workers: int | Iterable[int] | None, progress: bool) -> list[int]:
    granted = set()
    for asked in _one_or_more("workers", workers):
        granted.add(threads := worker_count(asked))
        if asked not in (None, threads):
            notice(
                progress, f"Using {threads} of the {asked} workers asked for, one for each core."
            )
    return sorted(granted)


def _checked_timeout(timeout: object) -> float | None:
    if timeout is None:
        return None
    if not (isinstance(timeout, Real) and 0 < float(timeout) <= _LONGEST_TIMEOUT):
        rule = f"must be more than 0 and at most {_LONGEST_TIMEOUT:,} seconds"
        raise broken_rule("timeout", timeout, rule)
    return float(timeout)


def _provenance(max_size: int, cushions: int) -> dict[str, Any]:
    return {
        "max_size": max_size,
        "cushions": cushions,
        "version": carambola.__version__,
        "cpu": _cpu_name(),
        "date": pd.Timestamp.now("UTC").as_unit("s"),
    }


def _cpu_name() -> str:
    with suppress(OSError):
        if model := re.search(r"^model name\s*: (.+)", Path("/proc/cpuinfo").read_text(), re.M):
            return model[1]
    return platform.processor() or platform.machine()
