"""One kernel's entry in a contest: its turns, and the fault that ends them."""

import os
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Literal

import psutil

from carambola._base.errors import InputError
from carambola._bench.built_in import BUILT_IN
from carambola._bench.idle import PATIENCE, TICK, falls_idle, family_of
from carambola._bench.process import KernelProcess, StoppedError
from carambola._bench.spec import NoSuchKernelError
from carambola._bench.trial import Trial
from carambola._bench.turn import Turn

_FIRST_SHOTS = 64
_CPU_MARGIN, _TICKS_OF_DOUBT = 1.2, 10


@dataclass(eq=False)
class Entrant:
    name: str
    take_turn: Callable[[Trial, bool], Turn]
    """With or without a warm-up call."""
    keep_going: bool
    """Whether an exception of the kernel's, or a malformed result, is only noted as its fault."""
    answers: bool = True
    stepping: bool = False
    process: KernelProcess | None = None
    jamming: bool = False
    """Whether it keeps our own process busy, where nothing can stop it."""
    fault: str | None = None
    fault_kind: Literal["wrong", "error", "stopped"] | None = None
    columns: int = 0
    result_bytes: int = 0
    compile_seconds: float = 0
    cpu_seconds: float = 0

    def compile(self, trial: Trial) -> str | None:
        """Time its first call against its second. Returns what was wrong with them, if anything."""
        few = trial.only(slice(_FIRST_SHOTS))
        with self.noting_faults():
            first, second = (self.take_turn(few.rotated(rows), False) for rows in (1, 2))
            self.compile_seconds += max(first.seconds - second.seconds, 0)
            return first.fault or second.fault
        return None

    def attempt(self, trial: Trial, warm_up: bool = False) -> float:
        """The seconds that it took, which mean nothing if it now has a fault."""
        seconds = 0.0
        with self.noting_faults():
            turn = self.take_turn(trial, warm_up)
            seconds, cpu, self.columns, self.result_bytes, self.fault = turn
            self.cpu_seconds += cpu
            self.fault_kind = "wrong" if self.fault else None
        return seconds

    def family(self, rivals: Iterable["Entrant"]) -> list[psutil.Process]:
        """The processes in which it may leave threads at work. The built-in kernels leave none."""
        if self.process:
            return family_of(self.process.pid)
        if self.name in BUILT_IN:
            return []
        theirs = [each for rival in rivals if rival.process for each in rival.family(())]
        return [each for each in family_of(os.getpid()) if each not in theirs]

    def rest(self, family: list[psutil.Process]) -> None:
        """Wait until it is idle. If it never is, that is its fault."""
        if falls_idle(family):
            return
        still_busy = f"still busy {PATIENCE} s after a call of {self.name}"
        if self.process:
            self.process.end()
            advice = "let them sleep, as OMP_WAIT_POLICY=passive does for OpenMP's"
            if not self.fault:
                self.note_or_raise(InputError(f"threads were {still_busy}; {advice}"))
        else:
            self.jamming = True
            cause = f"your process or a child of it was {still_busy}, so no kernel can be timed"
            advice = "stop that work, or name the kernel as FILE:FUNCTION"
            self.note_or_raise(InputError(f"{cause}; {advice}"))

    def check_cores(self, seconds: float, workers: int) -> None:
        """Of its turns on one size. Only Linux can keep a kernel's own threads to a few CPUs."""
        allowed = _CPU_MARGIN * workers * seconds + _TICKS_OF_DOUBT * TICK
        if self.name not in BUILT_IN and not self.fault and self.cpu_seconds > allowed:
            cause = f"{self.name} used {self.cpu_seconds / seconds:.1f} cores"
            self.note_or_raise(InputError(f"{cause}, with workers={workers}; raise --workers"))

    def note_or_raise(self, error: InputError) -> None:
        if isinstance(error, NoSuchKernelError) or not self.keep_going:
            raise error
        self.fault, self.fault_kind = str(error), "error"

    @contextmanager
    def noting_faults(self) -> Iterator[None]:
        try:
            yield
        except StoppedError as error:
            self.fault, self.fault_kind = str(error), "stopped"
        except InputError as error:
            self.note_or_raise(error)
