"""Check each kernel, then time those that are right."""

import time
from collections.abc import Mapping
from dataclasses import dataclass, field
from statistics import median

import pandas as pd

from carambola._base.errors import InputError
from carambola._base.memory import require_memory
from carambola._base.progress import announcing_compiles, progress_bar
from carambola._base.rules import ENDING_COLUMNS, bounded, checked_sweep_cushions
from carambola._base.threads import worker_count
from carambola._bench.check import Trial, trials
from carambola._bench.entrants import FLOOR, OURS, STEPPER, Play, blaming, built_in
from carambola_kernels.constants import MAX_SIDE

_ROUNDS, _SECONDS_A_KERNEL = 5, 2
_STEPPER_STEPS = 4 * 10**8
_WARM_UP_SHOTS = 64
_BYTES_A_SHOT = 160
_NAME_WIDTH = 30


def benchmark(
    kernels: Mapping[str, Play] | None = None,
    *,
    shots: int = 10_000_000,
    max_size: int = 1000,
    cushions: int = 3,
    workers: int | None = None,
    progress: bool = False,
) -> pd.DataFrame:
    """Check your kernels, then time the right ones beside ours and its peers.

    Each is checked on every shot of the small boards, on `sample_shots`, and on the timed shots.

    Parameters
    ----------
    kernels : mapping of names to functions, optional
        Each is called as `play(n, m, white_x, white_y, red_x, red_y)`, with whole, read-only int64
        arrays. It returns a mapping or DataFrame with `outcome`, as names or as places in
        `OUTCOMES`, and any of `cushions, steps, end_x, end_y`.
    shots : int
        How many random shots are timed.
    max_size : int
        Their longest side.
    cushions : int
        From 0 to 100. A kernel is not told, so it must be written for this number.
    workers : int, optional
        Threads for ours and the peers, by default one a core. Yours does its own threading.
    progress : bool
        Show progress on standard error.

    Returns
    -------
    DataFrame
        A row for each `kernel`, fastest first: whether it is `correct`, its `shots_per_second`,
        that speed as a `ratio` to ours, the `compile_seconds` that its first call took extra, the
        `shots` timed, and how many `columns` it returns. A wrong kernel has no speed, and `fault`
        describes its first wrong shot. The memory floor gives no answers, so `correct` is missing.

    Raises
    ------
    InputError
        If a kernel raises an exception, or its result is malformed.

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
    shots, max_size = bounded("shots", shots, 1), bounded("max_size", max_size, 3, MAX_SIDE)
    cushions, workers = checked_sweep_cushions(cushions), worker_count(workers)
    ours, theirs = built_in(cushions, workers), {} if kernels is None else kernels
    if not isinstance(theirs, Mapping) or not all(map(callable, theirs.values())):
        raise InputError('kernels must map names to functions, such as {"mine": play}')
    if taken := [name for name in theirs if name in ours]:
        raise InputError(f"the name {taken[0]!r} belongs to a built-in kernel; choose another")
    require_memory(shots, _BYTES_A_SHOT, "time fewer shots")

    with announcing_compiles(progress):
        checks = trials(shots, max_size, cushions, workers)
    entrants = [_Entrant(name, play, checks) for name, play in {**theirs, **ours}.items()]
    entrants = [entrant for entrant in entrants if entrant.checks[-1]]
    with progress_bar(progress, "Checking", len(entrants), "kernels") as advance:
        for entrant in entrants:
            entrant.check()
            advance(1)
    with progress_bar(progress, "Timing", _ROUNDS * len(entrants), "turns") as advance:
        # They take turns, so that a drift in the machine's speed falls on all alike.
        for entrant in entrants * _ROUNDS:
            if not entrant.fault and sum(entrant.seconds) < _SECONDS_A_KERNEL:
                entrant.seconds.append(entrant.attempt(entrant.checks[-1]))
            advance(1)

    rows = pd.DataFrame(entrant.row() for entrant in entrants)
    rows = rows.astype({"correct": "boolean", "fault": "string"})
    rows.insert(
        3, "ratio", rows.shots_per_second / rows.shots_per_second[rows.kernel == OURS].item()
    )
    return rows.sort_values("shots_per_second", ascending=False, ignore_index=True)


@dataclass
class _Entrant:
    name: str
    play: Play
    checks: list[Trial]
    fault: str | None = None
    columns: int = 0
    compile_seconds: float = 0
    seconds: list[float] = field(default_factory=list)

    def __post_init__(self) -> None:
        if self.name == STEPPER:  # It pays by the step, so it gets the shots that it has time for.
            steps = (trial.expected["steps"].cumsum() for trial in self.checks)
            rows = (int(total.searchsorted(_STEPPER_STEPS)) for total in steps)
            self.checks = list(map(Trial.head, self.checks, rows))

    def check(self) -> None:
        few = self.checks[0].head(_WARM_UP_SHOTS)
        self.compile_seconds = max(self._timed(few)[0] - self._timed(few)[0], 0)
        for trial in self.checks[:-1]:
            if not self.fault:
                self.attempt(trial)

    def attempt(self, trial: Trial) -> float:
        seconds, result = self._timed(trial)
        try:
            self.fault = None if self.name == FLOOR else trial.first_fault(result)
        except InputError as error:
            raise InputError(f"the result of {self.name} is malformed: {error}") from None
        self.columns = sum(name in result for name in ENDING_COLUMNS)
        return seconds

    def _timed(self, trial: Trial) -> tuple[float, Mapping[str, object]]:
        with blaming(self.name):
            start = time.perf_counter()
            result = self.play(*trial.shots)
            return time.perf_counter() - start, result

    def row(self) -> dict[str, object]:
        shots = len(self.checks[-1])
        return {
            "kernel": self.name,
            "correct": None if self.name == FLOOR else not self.fault,
            "shots_per_second": float("nan") if self.fault else shots / median(self.seconds),
            "compile_seconds": self.compile_seconds,
            "shots": 0 if self.fault else shots,
            "columns": self.columns,
            "fault": self.fault,
        }


def as_text(ranking: pd.DataFrame) -> str:
    """The table within 80 columns, and then each wrong kernel's fault."""
    line = f"{{:<{_NAME_WIDTH}}} {{:>7}} {{:>14}} {{:>8}} {{:>7}} {{:>9}}".format
    lines, notes = (
        [line("kernel", "correct", "shots a second", "to ours", "columns", "compiling")],
        [],
    )
    for row in ranking.to_dict("records"):
        name, correct = row["kernel"], {True: "yes", False: "NO"}.get(row["correct"], "-")
        speed = f"{float(format(row['shots_per_second'], '.3g')):,.0f}", f"{row['ratio']:.3g}"
        if correct == "NO":
            speed = "-", "-"
            notes.append(f"\n{name}\n  {row['fault']}")
        elif row["shots"] < ranking.shots.max():
            notes.append(f"\n{name} was timed on the first {row['shots']:,} shots.")
        short = name if len(name) <= _NAME_WIDTH else f"...{name[3 - _NAME_WIDTH :]}"
        lines.append(
            line(short, correct, *speed, row["columns"], f"{row['compile_seconds']:.2f} s")
        )
    return "\n".join(lines + notes)
