"""Who takes a kernel's CPUs: a rival whose threads spin after its call, or other programs."""

import sys
import threading
import time
from contextlib import suppress
from pathlib import Path

import psutil

_LINUX_COARSE_CLOCK = 6
TICK = time.clock_getres(_LINUX_COARSE_CLOCK) if sys.platform == "linux" else 1 / 64
"""In seconds. The system adds up a running thread's CPU time only this often."""

PATIENCE = 1  # Second. OpenBLAS's and Intel OpenMP's threads spin for up to a fifth of that.
_WATCH = max(1.25 * TICK, 0.005)


def falls_idle(processes: list[psutil.Process]) -> bool:
    """It takes as long with no processes, so no kernel starts on a warmer machine than another."""
    deadline = time.monotonic() + PATIENCE
    while time.monotonic() < deadline:
        before = sum(map(_cpu_seconds, processes))
        time.sleep(_WATCH)
        used = abs(sum(map(_cpu_seconds, processes)) - before)
        if used < _WATCH / 5 and not any(map(_waits_for_a_cpu, processes)):
            return True
    return False


def seconds_of_others(cpus: frozenset[int], kernels: set[psutil.Process]) -> float:
    """The time that these CPUs have worked, less that of this process and the kernels'."""
    times = [each for cpu, each in enumerate(psutil.cpu_times(percpu=True)) if cpu in cpus]
    seconds = sum(each.user + each.system + getattr(each, "nice", 0.0) for each in times)
    for process in kernels | {psutil.Process()}:
        with suppress(psutil.Error):  # It has ended.
            seconds -= sum(process.cpu_times()[:4])  # With that of its children that have ended.
    return seconds


def family_of(pid: int) -> list[psutil.Process]:
    with suppress(psutil.NoSuchProcess):
        process = psutil.Process(pid)
        return [process, *process.children(recursive=True)]
    return []


def threads_of(process: psutil.Process) -> list[int]:
    """Only Linux tells them."""
    with suppress(OSError):
        if sys.platform == "linux":
            return [int(task.name) for task in Path(f"/proc/{process.pid}/task").iterdir()]
    return []


def _waits_for_a_cpu(process: psutil.Process) -> bool:
    """On a busy machine, a thread that spins may get no time while it is watched."""
    for thread in set(threads_of(process)) - {threading.get_native_id()}:
        with suppress(psutil.Error):
            if psutil.Process(thread).status() == psutil.STATUS_RUNNING:
                return True
    return False


def _cpu_seconds(process: psutil.Process) -> float:
    with suppress(OSError, psutil.Error):  # It has ended.
        if sys.platform == "linux":  # The clock of `clock_getcpuclockid`. psutil counts in 10 ms.
            return time.clock_gettime(~process.pid << 3 | 2)
        return sum(process.cpu_times()[:2])
    return 0
