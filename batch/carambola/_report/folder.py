"""A report's folder: how it is recognised, and who may write there."""

import errno
import os
import re
import shutil
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager, suppress
from pathlib import Path
from uuid import uuid4

from filelock import FileLock, SoftFileLock, Timeout

from carambola._base.errors import InputError, ReportError
from carambola._base.system import files_in, files_under, patiently
from carambola._report.part_file import written_by_us
from carambola._report.tables import TABLES

FORMAT = "carambola-report"
MANIFEST = "manifest.json"

_LOCK = ".carambola.lock"
_SOFT_LOCK = ".carambola.soft-lock"  # Held for as long as it exists.
_STAGING = ".carambola-staging-"
_OUR_FORMAT = re.compile(rf'"format":\s*"{FORMAT}"'.encode())
_KERNEL_ENOTSUPP = 524  # Linux's own number, which some drivers let out, as Cray's DVS does.
_NO_FLOCK = {errno.ENOSYS, errno.ENOLCK, errno.EOPNOTSUPP, errno.ENOTSUP, _KERNEL_ENOTSUPP}


def local_folder(path: str | os.PathLike[str]) -> Path:
    if re.match(r"[A-Za-z][\w+.-]+://", os.fspath(path)):
        raise InputError(
            f"{path} is a URL; a report needs a local or shared file system, which renames "
            "atomically, so copy it to or from there"
        )
    return Path(path).expanduser()


def require_ours(folder: Path) -> None:
    """Refuse to write anywhere but in a new or empty folder, or in a report."""
    keep_out_of_tables(folder)
    if not folder.exists():
        return
    if not folder.is_dir():
        raise InputError(f"{folder} is a file; a report needs a folder")
    if (file := next(files_under(folder), None)) and not was_report(folder):
        raise InputError(
            f"{folder} is not empty and is not a report: it holds {file.relative_to(folder)}; "
            "move that, or choose a new or empty folder"
        )
    for name in (_LOCK, *TABLES):
        if (folder / name).is_symlink():
            raise InputError(f"{folder / name} is a link, and a sweep stays inside its report")


def was_report(folder: Path) -> bool:
    """Whether a sweep has written here. A copy or a wreck may keep only one of its signs."""
    return (
        any((folder / lock).exists() for lock in (_LOCK, _SOFT_LOCK))
        or any(folder.glob(f"{_STAGING}*"))
        or has_our_manifest(folder)
        or any(map(written_by_us, files_in_tables(folder)))
    )


def has_our_manifest(folder: Path) -> bool:
    return (folder / MANIFEST).is_file() and bool(_OUR_FORMAT.search(manifest_bytes(folder)))


def is_table(folder: Path) -> bool:
    return folder.name in TABLES and has_our_manifest(folder.parent)


def keep_out_of_tables(target: Path) -> None:
    for folder in filter(is_table, target.resolve().parents):
        raise InputError(
            f"{target} is inside the table `{folder.name}` of a report, where other programs "
            "would read it as rows of that table; write it somewhere else"
        )


def manifest_bytes(folder: Path) -> bytes:
    return patiently((folder / MANIFEST).read_bytes)  # A sweep may be replacing it.


def files_in_tables(folder: Path) -> list[Path]:
    return [path for table in TABLES for path in files_in(folder / table)]


@contextmanager
def sole_writer(folder: Path) -> Iterator[Path]:
    """Lock the report, and yield a staging folder for this run alone.

    Parts are published only by a rename out of that folder. Removing it therefore shuts out the
    run's stragglers, such as cancelled tasks on a cluster, before another run changes the plan.
    """
    folder.mkdir(parents=True, exist_ok=True)
    with _locked(folder):
        for abandoned in list(folder.glob(f"{_STAGING}*")):
            _discard(abandoned)
        staging = _new_staging_name(folder)
        try:
            staging.mkdir()
            yield staging
        finally:
            with suppress(PermissionError):  # If a file in it is open, the next run removes it.
                _discard(staging)


def _locked(folder: Path) -> AbstractContextManager[object]:
    try:
        # Before 4.1, filelock's own fallback takes a lock that is still held.
        return FileLock(folder / _LOCK, fallback_to_soft=False).acquire(timeout=0)
    except Timeout:
        raise ReportError(f"another sweep is writing to {folder}; wait for it to end") from None
    except OSError as error:
        if error.errno not in _NO_FLOCK:
            raise
    try:
        return SoftFileLock(folder / _SOFT_LOCK).acquire(timeout=0)
    except Timeout:
        raise ReportError(
            f"the file system of {folder} has no flock, so a lock may outlive its sweep; "
            f"if none is running, remove {folder / _SOFT_LOCK}"
        ) from None


def _new_staging_name(folder: Path) -> Path:
    return folder / f"{_STAGING}{uuid4().hex}"


def _discard(staging: Path) -> None:
    if staging.exists():  # The rename is what shuts writers out, as it is atomic.
        moved = patiently(lambda: staging.rename(_new_staging_name(staging.parent)))
        shutil.rmtree(moved, ignore_errors=True)
