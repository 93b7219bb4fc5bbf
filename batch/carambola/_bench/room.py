"""Give each turn its memory at the same price.

A virtual machine takes back memory that has lain free for a second or two, and whoever needs it
next pays to regain it. A kernel would then seem faster for coming after one that frees much.
"""

import mmap
import re
from pathlib import Path

import numpy as np

_RESULT_BYTES, _MOST_BYTES = 33, 512  # For one shot.
_MOST_CACHED_SHOTS = 500_000


def make_room(rows: int) -> None:
    """Touch and free the memory that a turn on this many shots is likely to need."""
    room = np.empty(bytes_needed(rows), np.int8)
    room[:: mmap.PAGESIZE] = 1


def bytes_needed(rows: int) -> int:
    """For one result, or for all that an earlier turn in this process used."""
    one_result = rows * _RESULT_BYTES
    if rows <= _MOST_CACHED_SHOTS:  # More room would push the shots out of the processor's cache.
        return one_result
    return min(max(_freed_since_peak(), one_result), rows * _MOST_BYTES)


def _freed_since_peak() -> int:
    try:
        status = Path("/proc/self/status").read_bytes()
    except OSError:
        return 0
    kilobytes = dict(re.findall(rb"(Vm\w+):\s+(\d+)", status))
    return 1024 * (int(kilobytes.get(b"VmHWM", 0)) - int(kilobytes.get(b"VmRSS", 0)))
