"""Wait until a kernel is idle. Threads that spin after its call would take its rival's CPUs."""

import sys
import time
from contextlib import suppress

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
        if abs(sum(map(_cpu_seconds, processes)) - before) < _WATCH / 5:
            return True
    return False


def family_of(pid: int) -> list[psutil.Process]:
    with suppress(psutil.NoSuchProcess):
        process = psutil.Process(pid)
        return [process, *process.children(recursive=True)]
    return []


def _cpu_seconds(process: psutil.Process) -> float:
    with suppress(OSError, psutil.Error):  # It has ended.
        if sys.platform == "linux":  # The clock of `clock_getcpuclockid`. psutil counts in 10 ms.
            return time.clock_gettime(~process.pid << 3 | 2)
        return sum(process.cpu_times()[:2])
    return 0
