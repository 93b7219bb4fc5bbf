"""What a worker does. It is the same on a thread, in a process and on a cluster."""

import os
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

import pyarrow as pa

import carambola
from carambola._base.atomic import published
from carambola._base.errors import ReportError
from carambola._boards.grid import Grid
from carambola._report.manifest import Entry
from carambola._report.part_file import GROUP_ROWS, encode, size_and_digest
from carambola._report.tables import Group


class Orders(NamedTuple):
    """What every task of one sweep is told."""

    version: str
    staging: Path
    grid: Grid


def check_worker(orders: Orders) -> None:
    if carambola.__version__ != orders.version:
        raise ReportError(
            f"a worker runs carambola version {carambola.__version__} and this sweep "
            f"{orders.version}; install the same version everywhere"
        )
    # Only this sweep has a staging folder of this name, so another disk at the same path fails too.
    if not orders.staging.is_dir():
        raise ReportError(
            f"a worker cannot see {orders.staging.parent}; "
            "the report must be on a shared file system, at the same path for every worker"
        )


def write_part(orders: Orders, entry: Entry) -> tuple[int, str]:
    """Publish one part, and return its size and digest. Doing it twice does no harm."""
    check_worker(orders)
    path = orders.staging.parent / entry.name
    with published(path, orders.staging) as draft:
        return _write(orders, entry, draft)


def confirm_part(orders: Orders, entry: Entry) -> tuple[int, str] | None:
    """The size and digest of a part that is there and sound.

    If the manifest has no digest for it yet, it is compared with a fresh copy.
    """
    path = orders.staging.parent / entry.name
    if not path.is_file():
        return None
    expected = entry.part.sha256
    if expected is None:
        copy = orders.staging / f"{entry.table.name}-{entry.number}"
        _, expected = _write(orders, entry, copy)
        copy.unlink()
    file = size_and_digest(path)
    return file if file[1] == expected else None


def _write(orders: Orders, entry: Entry, path: Path) -> tuple[int, str]:
    with pa.OSFile(str(path), "wb") as sink:
        encode(sink, orders.grid, entry.table, entry.part, _groups_while_wanted(orders, entry))
    return size_and_digest(path)


def _groups_while_wanted(orders: Orders, entry: Entry) -> Iterator[Group]:
    staging = str(orders.staging)
    for group in entry.table.groups(orders.grid, entry.part, GROUP_ROWS):
        if not os.access(staging, os.F_OK):  # `Path.is_dir` would hold the GIL for longer.
            raise ReportError("the sweep has stopped")
        yield group
