"""Run a command, and leave none of its processes behind.

This is a process of its own, between ours and the kernel's. Ours may be killed with no chance to
tidy up, and the kernel's may crash, or loop in compiled code where no handler runs.
"""

import ctypes
import os
import signal
import subprocess
import sys
import threading
from contextlib import suppress

import psutil

KILLED_BY = 128
"""As in a shell, the exit code after a signal is this plus its number."""

_PR_SET_CHILD_SUBREAPER = 36
_POLL_SECONDS, _GRACE_SECONDS = 0.05, 0.5


def main(parent: int, command: list[str]) -> int:
    """Run `command` until it ends, `parent` ends, or SIGTERM comes. It shares our streams."""
    told_to_stop = threading.Event()
    signal.signal(signal.SIGTERM, lambda *_: told_to_stop.set())
    if sys.platform == "linux":
        ctypes.CDLL(None).prctl(_PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0)  # Orphans become our children.

    child = subprocess.Popen(command, process_group=0)
    while child.returncode is None and os.getppid() == parent and not told_to_stop.is_set():
        with suppress(subprocess.TimeoutExpired):
            child.wait(_POLL_SECONDS)

    _end_descendants()
    if sys.platform != "linux":  # Orphans are then found only by their group.
        with suppress(OSError):
            os.killpg(child.pid, signal.SIGKILL)
    code = child.wait()
    return code if code >= 0 else KILLED_BY - code


def _end_descendants() -> None:
    """SIGTERM comes first, so that a pool's helper can free its shared memory."""
    ending = signal.SIGTERM
    while descendants := psutil.Process().children(recursive=True):
        for process in descendants:
            with suppress(psutil.NoSuchProcess):
                process.send_signal(ending)
        psutil.wait_procs(descendants, _GRACE_SECONDS)
        ending = signal.SIGKILL
