"""Where files, pipes, CPUs and shells differ on Windows and macOS."""

import errno
import os
import shlex
import time
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import TypeVar

T = TypeVar("T")

WINDOWS = os.name == "nt"
_TRIES, _SECONDS_BETWEEN_TRIES = 300, 0.01
_METADATA_FILES = ".DS_Store", "._", ".snakemake_timestamp"


def patiently(action: Callable[[], T]) -> T:
    """On Windows, any reader or virus scanner keeps a file from being replaced or removed."""
    tries_left = _TRIES
    while True:
        try:
            return action()
        except PermissionError as error:
            if not WINDOWS:
                raise
            tries_left -= 1
            if not tries_left:
                error.strerror = f"{error.strerror} (close any program that has it open)"
                raise
        time.sleep(_SECONDS_BETWEEN_TRIES)


def files_in(folder: Path) -> list[Path]:
    """Without macOS metadata files and Snakemake's timestamp. A missing folder has none."""
    paths = folder.glob("*")
    return [path for path in paths if not path.name.startswith(_METADATA_FILES) or path.is_dir()]


def files_under(folder: Path) -> Iterator[Path]:
    """At any depth. A link counts as a file."""
    for path in sorted(files_in(folder)):
        yield from files_under(path) if path.is_dir() and not path.is_symlink() else [path]


def sync_folder(folder: Path) -> None:
    """Put the names of its files on the disk. Windows and some file systems have no call for it."""
    if WINDOWS:
        return
    descriptor = os.open(folder, os.O_RDONLY)
    try:
        os.fsync(descriptor)
    except OSError as error:
        if error.errno not in (errno.EINVAL, errno.ENOTSUP):
            raise
    finally:
        os.close(descriptor)


def allowed_cpus() -> frozenset[int]:
    if hasattr(os, "sched_getaffinity"):
        return frozenset(os.sched_getaffinity(0))
    import psutil  # Here, so that commands with no threads start sooner.

    own = psutil.Process().cpu_affinity() if WINDOWS else None  # macOS cannot choose CPUs.
    return frozenset(own or range(os.cpu_count() or 1))


def quoted(path: Path) -> str:
    """For a command that the user will paste."""
    return f'"{path}"' if WINDOWS else shlex.quote(str(path))


def is_closed_pipe(error: BaseException) -> bool:
    if WINDOWS and getattr(error, "errno", None) == errno.EINVAL:  # It may mean much else.
        try:
            os.write(1, b"\n")
        except OSError:
            return True
    return isinstance(error, BrokenPipeError)
