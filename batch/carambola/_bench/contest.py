"""Kernels take turns: first each is checked, and then those that are right are timed."""

import time
from collections.abc import Callable, Iterator, Mapping
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from functools import partial
from itertools import chain, count
from typing import Literal

import numpy as np

from carambola._base.errors import InputError
from carambola._base.progress import progress_bar
from carambola._bench.check import length_trials
from carambola._bench.cpus import held_to
from carambola._bench.entrants import BUILT_IN, OURS, PEERS, Play, ours
from carambola._bench.process import KernelProcess, StoppedError
from carambola._bench.spec import NoSuchKernelError, Spec
from carambola._bench.trial import Trial
from carambola._bench.turn import Turn, chance, take_turn

FEWEST_TURNS, MOST_TURNS = 6, 1000  # Under six give no interval.

_SECONDS_TO_COMPARE = 8  # Fixed, since to stop once a difference shows would spoil the interval.
_TURNS_FOR_A_SPREAD = 3
_ENOUGH_SECONDS, _MOST_SECONDS = 2, 10  # For one kernel on one size.
_STEPPER_STEPS = 10**8
_WARM_UP_SHOTS = 64

# Each turn starts at the next row. The first is random, since a cache may outlive the run.
_rotations = count(chance.randrange(2**32))


@dataclass(eq=False)
class Entrant:
    name: str
    take_turn: Callable[[Trial], Turn]
    keep_going: bool
    """Whether an exception of the kernel's, or a malformed result, is only noted as its fault."""
    answers: bool = True
    stepping: bool = False
    fault: str | None = None
    fault_kind: Literal["wrong", "error", "stopped"] | None = None
    columns: int = 0
    result_bytes: int = 0
    compile_seconds: float = 0

    def share(self, trial: Trial) -> Trial:
        """All the shots, or for a stepper those that it has time for."""
        if not self.stepping:
            return trial
        steps_so_far = trial.column("steps").cumsum(dtype=np.int64)
        return trial.only(slice(steps_so_far.searchsorted(_STEPPER_STEPS)))

    def warm_up(self, trial: Trial) -> None:
        few = trial.only(slice(_WARM_UP_SHOTS))
        with self.noting_faults():
            first, second = (self.take_turn(few.rotated(rows)).seconds for rows in (1, 2))
            self.compile_seconds = max(first - second, 0)

    def attempt(self, trial: Trial) -> float:
        """The seconds that it took, which mean nothing if it now has a fault."""
        seconds = 0.0
        with self.noting_faults():
            seconds, self.columns, self.result_bytes, self.fault = self.take_turn(trial)
            self.fault_kind = "wrong" if self.fault else None
        return seconds

    @contextmanager
    def noting_faults(self) -> Iterator[None]:
        try:
            yield
        except StoppedError as error:
            self.fault, self.fault_kind = str(error), "stopped"
        except InputError as error:
            if isinstance(error, NoSuchKernelError) or not self.keep_going:
                raise
            self.fault, self.fault_kind = str(error), "error"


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
        if any(isinstance(kernel, Spec) for kernel in kernels.values()):
            stack.enter_context(held_to(workers))  # Ours too, so that all have the same CPUs.
        processes = {
            name: stack.enter_context(KernelProcess(name, kernel, workers, timeout))
            for name, kernel in kernels.items()
            if isinstance(kernel, Spec)
        }
        entrants = []
        for name, kernel in {**kernels, OURS: ours(cushions, workers)}.items():
            if isinstance(kernel, Spec):
                entrant = Entrant(name, processes[name].take_turn, keep_going)
                with entrant.noting_faults():
                    processes[name].load()
            else:
                entrant = Entrant(name, partial(take_turn, name, kernel), keep_going)
            entrants.append(entrant)
        for name, peer in PEERS.items():
            turn = partial(take_turn, name, peer.play(cushions, workers), answers=peer.answers)
            entrants.append(Entrant(name, turn, keep_going, peer.answers, peer.stepping))
        yield entrants


def check_each(entrants: list[Entrant], trials: list[Trial], progress: bool) -> None:
    with progress_bar(progress, "Checking", len(entrants), "kernels") as advance:
        for entrant in entrants:
            if not entrant.fault:
                entrant.warm_up(trials[0])
            lengths = () if entrant.name in BUILT_IN else length_trials(trials[0])
            for trial in filter(len, map(entrant.share, chain(trials, lengths))):
                if entrant.fault:
                    break
                entrant.attempt(trial)
            advance(1)


def time_each(
    entrants: list[Entrant], trial: Trial, turns: int | None, baseline: str, progress: bool
) -> Iterator[tuple[Entrant, int, list[float]]]:
    """Each entrant that has time for any shots, with how many, and the seconds of each round.

    The user's kernels and the baseline are compared: they play in every round, so that a drift in
    the machine's speed falls on them alike. Each round has a random order, so that none gains by
    its place, or by whom it follows. With zero `turns`, one round is checked but not timed.
    """
    shares = {entrant: share for entrant in entrants if len(share := entrant.share(trial))}
    compared = [each for each in shares if each.name == baseline or each.name not in BUILT_IN]
    seconds: dict[Entrant, list[float]] = {entrant: [] for entrant in shares}
    rounds = MOST_TURNS if turns is None else max(turns, 1)
    spent = dict.fromkeys(shares, 0.0)  # With our own work around each turn.

    def is_due(entrant: Entrant) -> bool:
        rivals = sum(not each.fault for each in compared)
        in_time = rivals > 1 and sum(spent[each] for each in compared) < _SECONDS_TO_COMPARE
        owed_a_turn = entrant in compared and (turns is not None or in_time)
        return not entrant.fault and (owed_a_turn or _has_time_left(seconds[entrant]))

    with progress_bar(progress, f"Playing {len(trial):,} shots", turns, "rounds") as advance:
        for _ in range(rounds):
            if not (due := list(filter(is_due, shares))):
                break
            chance.shuffle(due)
            for entrant in due:
                began = time.monotonic()
                seconds[entrant].append(entrant.attempt(shares[entrant].rotated(next(_rotations))))
                spent[entrant] += time.monotonic() - began
            advance(1)
    return ((entrant, len(share), seconds[entrant][:turns]) for entrant, share in shares.items())


def _has_time_left(turns: list[float]) -> bool:
    allowed = _MOST_SECONDS if len(turns) < _TURNS_FOR_A_SPREAD else _ENOUGH_SECONDS
    return len(turns) < FEWEST_TURNS and sum(turns) < allowed
