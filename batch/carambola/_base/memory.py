"""Refuse what cannot fit in memory, before allocating it."""

from collections.abc import Iterator
from contextlib import suppress
from itertools import product
from pathlib import Path, PurePosixPath
from typing import NamedTuple

import psutil
from rich.filesize import decimal

from carambola._base.errors import InputError

_OWN_GROUPS, _GROUPS = Path("/proc/self/cgroup"), Path("/sys/fs/cgroup")

_LIBRARY_BYTES = 400 * 10**6
"""Under a ulimit, Numba and our threads may still need this much after a result has its room."""


class _GroupFiles(NamedTuple):
    limits: tuple[str, ...]
    use: str
    statistics_prefix: str


# By controller, for versions 2 and 1. Past `memory.high` a process is not killed, but it crawls.
_GROUP_FILES = {
    "": _GroupFiles(("memory.max", "memory.high"), "memory.current", ""),
    "memory": _GroupFiles(("memory.limit_in_bytes",), "memory.usage_in_bytes", "total_"),
}


def available_memory() -> int:
    limits = [psutil.virtual_memory().available, *left_by_ulimit(), *_left_by_groups()]
    return max(min(limits), 0)


def left_by_ulimit() -> Iterator[int]:
    process = psutil.Process()
    for name, use in (("RLIMIT_AS", "vms"), ("RLIMIT_DATA", "data")):
        if hasattr(psutil, name):
            limit, _ = process.rlimit(getattr(psutil, name))
            if limit >= 0:
                left = limit - getattr(process.memory_info(), use)
                yield left - min(_LIBRARY_BYTES, left // 2)


def _left_by_groups() -> Iterator[int]:
    """Containers, SLURM and systemd set limits on a process's control group, or on one above it."""
    if not _OWN_GROUPS.exists():
        return
    for line in _OWN_GROUPS.read_text().splitlines():
        _, controller, own = line.split(":", 2)
        if files := _GROUP_FILES.get(controller):
            own_group = PurePosixPath(own).relative_to("/")
            for group, limit in product((own_group, *own_group.parents), files.limits):
                folder = _GROUPS / controller / group
                with suppress(OSError, ValueError):  # Out of sight, or "max".
                    yield int((folder / limit).read_text()) - _used_by_group(folder, files)


def _used_by_group(folder: Path, files: _GroupFiles) -> int:
    """Less its cache of files, which the system gives back on demand."""
    statistics = dict(map(str.split, (folder / "memory.stat").read_text().splitlines()))
    caches = (files.statistics_prefix + name for name in ("active_file", "inactive_file"))
    cached = sum(int(statistics.get(name, 0)) for name in caches)
    return int((folder / files.use).read_text()) - cached


def require_memory(rows: int, bytes_per_row: int, advice: str) -> None:
    needed, available = rows * bytes_per_row, available_memory()
    if needed > available:
        raise InputError(
            f"{rows:,} rows need {decimal(needed)} of memory, "
            f"and {decimal(available)} is available; {advice}"
        )
