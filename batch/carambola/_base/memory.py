"""Refuse what cannot fit in memory, before allocating it."""

from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path, PurePosixPath

import psutil
from rich.filesize import decimal

from carambola._base.errors import InputError

_OWN_GROUPS, _GROUPS = Path("/proc/self/cgroup"), Path("/sys/fs/cgroup")
# By controller, for versions 2 and 1: the limit, the use, and the prefix of the statistics.
_GROUP_FILES = {
    "": ("memory.max", "memory.current", ""),
    "memory": ("memory.limit_in_bytes", "memory.usage_in_bytes", "total_"),
}


def available_memory() -> int:
    limits = [psutil.virtual_memory().available, *_left_by_ulimit(), *_left_by_groups()]
    return max(min(limits), 0)


def _left_by_ulimit() -> Iterator[int]:
    process = psutil.Process()
    for name, use in (("RLIMIT_AS", "vms"), ("RLIMIT_DATA", "data")):
        if hasattr(psutil, name) and (limit := process.rlimit(getattr(psutil, name))[0]) >= 0:
            yield limit - getattr(process.memory_info(), use)


def _left_by_groups() -> Iterator[int]:
    """Containers, SLURM and systemd set limits on a process's control group, or on one above it."""
    for line in _OWN_GROUPS.read_text().splitlines() if _OWN_GROUPS.exists() else ():
        _, controller, own = line.split(":", 2)
        if controller in _GROUP_FILES:
            limit, use, prefix = _GROUP_FILES[controller]
            for group in (PurePosixPath(own), *PurePosixPath(own).parents):
                folder = _GROUPS / controller / group.relative_to("/")
                with suppress(OSError, ValueError):  # Out of sight, or "max".
                    left = int((folder / limit).read_text()) - int((folder / use).read_text())
                    stats = dict(map(str.split, (folder / "memory.stat").read_text().splitlines()))
                    cached = (f"{prefix}active_file", f"{prefix}inactive_file")
                    yield left + sum(int(stats.get(name, 0)) for name in cached)


def require_memory(rows: int, bytes_per_row: int, advice: str) -> None:
    needed, available = rows * bytes_per_row, available_memory()
    if needed > available:
        raise InputError(
            f"about {rows:,} rows need {decimal(needed)} of memory, "
            f"and {decimal(available)} is available; {advice}"
        )
