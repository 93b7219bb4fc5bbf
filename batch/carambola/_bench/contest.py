"""Kernels take turns: first each is checked, and then those that are right are timed."""

import time
from collections.abc import Iterator, Mapping
from contextlib import ExitStack, contextmanager
from functools import partial
from itertools import chain, count, takewhile

import numpy as np

from carambola._base.progress import progress_bar
from carambola._base.system import allowed_cpus
from carambola._bench.built_in import BUILT_IN, OURS, PEERS, Play, ours
from carambola._bench.check import length_trials
from carambola._bench.cpus import Hold
from carambola._bench.entrant import Entrant
from carambola._bench.idle import seconds_of_others
from carambola._bench.process import KernelProcess
from carambola._bench.spec import Spec
from carambola._bench.trial import Trial
from carambola._bench.turn import chance, take_turn

FEWEST_TURNS, MOST_TURNS = 6, 1000  # Under six give no interval.

_SECONDS_TO_COMPARE = 9  # Fixed, since to stop once a difference shows would spoil the interval.
_TURNS_FOR_A_SPREAD = 3
_ENOUGH_SECONDS, _MOST_SECONDS = 2, 10  # For one kernel on one size.
_STEPPER_STEPS = 10**8

# A slower call would gain little from a warm-up call. Nor would a longer one, as malloc keeps no
# freed column of over 32 MB.
_MOST_SECONDS_WARMED_UP, _MOST_SHOTS_WARMED_UP = 0.25, 2**22

# Each turn starts at the next row. The first is random, since a cache may outlive the run.
_rotations = count(chance.randrange(2**32))


@contextmanager
def entered(
    kernels: Mapping[str, Play | Spec],
    cushions: int,
    workers: int,
    timeout: float | None,
    keep_going: bool,
) -> Iterator[list[Entrant]]:
    """The user's kernels, ours and the peers. Processes last as long as the `with` block."""
    with ExitStack() as stack:
        processes = {
            name: stack.enter_context(KernelProcess(name, kernel, workers, timeout))
            for name, kernel in kernels.items()
            if isinstance(kernel, Spec)
        }
        entrants = []
        for name, kernel in {**kernels, OURS: ours(cushions, workers)}.items():
            if isinstance(kernel, Spec):
                process = processes[name]
                entrant = Entrant(name, process.take_turn, keep_going, process=process)
                with entrant.noting_faults():
                    entrant.compile_seconds = process.load()
            else:
                entrant = Entrant(name, partial(take_turn, name, kernel), keep_going)
            entrants.append(entrant)
        for name, peer in PEERS.items():
            turn = partial(take_turn, name, peer.play(cushions, workers), answers=peer.answers)
            entrants.append(Entrant(name, turn, keep_going, peer.answers, peer.stepping))
        yield entrants


def check_each(entrants: list[Entrant], trials: list[Trial], resting: bool, progress: bool) -> None:
    with progress_bar(progress, "Checking", len(entrants), "kernels") as advance:
        for entrant in entrants:
            first_fault = None if entrant.fault else entrant.compile(trials[0])
            lengths = () if entrant.name in BUILT_IN else length_trials(trials[0])
            for trial in filter(len, map(partial(_share, entrant), chain(trials, lengths))):
                if entrant.fault:
                    break
                entrant.attempt(trial)
            if first_fault and not entrant.fault:  # A later one is shown on a smaller board.
                entrant.fault, entrant.fault_kind = first_fault, "wrong"
            if resting and not _is_jammed(entrants):
                entrant.rest(entrant.family(entrants))
            advance(1)


def time_each(
    entrants: list[Entrant],
    trial: Trial,
    turns: int | None,
    baseline: str,
    workers: int,
    hold: Hold,
    progress: bool,
) -> Iterator[tuple[Entrant, int, list[float], float]]:
    """Each entrant that has time for any shots, how many, each round's seconds, and `cores_busy`.

    The user's kernels and the baseline are compared: they play in every round, so that a drift in
    the machine's speed falls on them alike. Each round has a random order, so that none gains by
    its place, or by whom it follows. A kernel may compile or start a pool for each new length, so
    its first call comes before the rounds, and before its CPUs are held.
    """
    shares = {entrant: share for entrant in entrants if len(share := _share(entrant, trial))}
    compared = [each for each in shares if each.name == baseline or each.name not in BUILT_IN]
    seconds: dict[Entrant, list[float]] = {entrant: [] for entrant in shares}
    spent = dict.fromkeys(shares, 0.0)  # With our own work around each turn.
    families, first = {}, {}

    def is_due(entrant: Entrant) -> bool:
        rivals = sum(not each.fault for each in compared)
        in_time = rivals > 1 and sum(spent[each] for each in compared) < _SECONDS_TO_COMPARE
        owed_a_turn = entrant in compared and (turns is not None or in_time)
        return not entrant.fault and (owed_a_turn or _has_time_left(seconds[entrant]))

    def play(entrant: Entrant, warm_up: bool) -> float:
        taken = entrant.attempt(shares[entrant].rotated(next(_rotations)), warm_up)
        if entrant not in families:  # Its first call on this size may have started helpers.
            families[entrant] = entrant.family(entrants)
        if turns != 0 and not _is_jammed(entrants):
            entrant.rest(families[entrant])
        return taken

    for entrant in filter(is_due, shares):
        first[entrant] = play(entrant, warm_up=False)
        entrant.cpu_seconds = 0

    cpus, at_start = allowed_cpus(), set(chain(*families.values()))
    start, others_before = time.monotonic(), seconds_of_others(cpus, at_start)
    action = f"Playing {len(trial):,} shots"
    with hold(), progress_bar(progress, action, turns, "rounds") as advance:
        for _ in range(MOST_TURNS if turns is None else turns):
            if not (due := list(filter(is_due, shares))):
                break
            chance.shuffle(due)
            for entrant in takewhile(lambda _: not _is_jammed(entrants), due):
                began = time.monotonic()
                is_quick = min([first[entrant], *seconds[entrant]]) < _MOST_SECONDS_WARMED_UP
                warm_up = is_quick and len(trial) <= _MOST_SHOTS_WARMED_UP
                seconds[entrant].append(play(entrant, warm_up))
                spent[entrant] += time.monotonic() - began
            advance(1)
    at_end = {process for entrant in families for process in entrant.family(entrants)}
    elapsed, others = time.monotonic() - start, seconds_of_others(cpus, at_end) - others_before
    # CPU time is counted in coarse ticks, and that of a process that has ended may be lost.
    busy = max(others / elapsed, 0) if elapsed >= 1 and at_start <= at_end else np.nan
    for entrant in shares:
        entrant.check_cores(sum(seconds[entrant]), workers)
    return ((entrant, len(share), seconds[entrant], busy) for entrant, share in shares.items())


def _share(entrant: Entrant, trial: Trial) -> Trial:
    """All the shots, or for a stepper those that it has time for."""
    if not entrant.stepping:
        return trial
    steps_so_far = trial.column("steps").cumsum(dtype=np.int64)
    return trial.only(slice(steps_so_far.searchsorted(_STEPPER_STEPS)))


def _is_jammed(entrants: list[Entrant]) -> bool:
    return any(entrant.jamming for entrant in entrants)


def _has_time_left(turns: list[float]) -> bool:
    allowed = _MOST_SECONDS if len(turns) < _TURNS_FOR_A_SPREAD else _ENOUGH_SECONDS
    return len(turns) < FEWEST_TURNS and sum(turns) < allowed
