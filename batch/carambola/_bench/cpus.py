"""Give every kernel the same CPUs."""

import os
import re
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from carambola._base.chunks import move_to


@contextmanager
def held_to(cpus: int) -> Iterator[None]:
    """On Linux, keep this thread, its helpers, and all that it starts, on a few CPUs."""
    if not hasattr(os, "sched_setaffinity"):
        yield
        return
    allowed = os.sched_getaffinity(0)
    move_to(sorted(sorted(allowed), key=_shares_an_earlier_core)[:cpus])
    try:
        yield
    finally:
        move_to(allowed)


def _shares_an_earlier_core(cpu: int) -> bool:
    siblings = Path(f"/sys/devices/system/cpu/cpu{cpu}/topology/thread_siblings_list")
    return siblings.exists() and re.split(r"\D", siblings.read_text())[0] != str(cpu)
