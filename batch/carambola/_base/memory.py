"""Refuse what cannot fit in memory, before allocating it."""

from contextlib import suppress
from pathlib import Path

import psutil
from rich.filesize import decimal

from carambola._base.errors import InputError

_CONTAINER_LIMIT = Path("/sys/fs/cgroup/memory.max")


def available_memory() -> int:
    available = psutil.virtual_memory().available
    with suppress(OSError, ValueError):  # psutil sees the host, not a container's limit.
        available = min(available, int(_CONTAINER_LIMIT.read_text()))
    return available


def require_memory(rows: int, bytes_per_row: int, advice: str) -> None:
    needed, available = rows * bytes_per_row, available_memory()
    if needed > available:
        raise InputError(
            f"about {rows:,} rows need {decimal(needed)} of memory, "
            f"and {decimal(available)} is available; {advice}"
        )
