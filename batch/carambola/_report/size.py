"""How large a report will be, known before anything is written."""

import math
import shutil
from collections.abc import Callable, Iterable, Mapping
from pathlib import Path

import pyarrow as pa
from rich.filesize import decimal

from carambola._base.errors import InputError
from carambola._base.progress import announcing_compiles
from carambola._base.threads import worker_count
from carambola._base.wording import aligned, plural
from carambola._boards.grid import Grid
from carambola._boards.plan import Tally, count_rows
from carambola._boards.strips import boards_of
from carambola._report.folder import local_folder, require_ours
from carambola._report.manifest import Parameters
from carambola._report.part_file import GROUP_ROWS, encode
from carambola._report.tables import COMPACT, TABLES, StoredTable
from carambola_kernels.unfolding import ceil_div

MAX_PART_ROWS = 2**28
_TARGET_PARTS = 1000
_TRIALS = 4

Rows = Mapping[StoredTable, int]


def tally_of(
    grid: Grid, workers: int, progress: bool, check: Callable[[Tally], None] = lambda tally: None
) -> Tally:
    """One that can cut any table, since a hint may name others than those asked for."""
    listings = [table.listing for table in TABLES.values()]
    return count_rows(boards_of(grid), listings, workers, progress, check)


def rows_of(tally: Tally, tables: Iterable[StoredTable]) -> Rows:
    return {table: tally.rows(table.listing) for table in tables}


def part_rows(table: StoredTable, rows: int) -> int:
    """Past a thousand parts they grow with the table, until they reach `MAX_PART_ROWS`."""
    groups = math.ceil(rows / _TARGET_PARTS / GROUP_ROWS)
    return min(max(groups * GROUP_ROWS, table.least_part_rows), MAX_PART_ROWS)


def bytes_per_row(grid: Grid, tally: Tally, table: StoredTable) -> float:
    """Found by encoding a few row groups, since it varies tenfold with the boards' shape."""
    last_start = max(tally.rows(table.listing) - GROUP_ROWS, 0)
    starts = {last_start * (2 * trial + 1) // (2 * _TRIALS) for trial in range(_TRIALS)}
    trials = tally.parts_at(table.listing, list(starts), GROUP_ROWS)
    encoded = 0
    for trial in trials:
        with pa.MockOutputStream() as sink:
            encode(sink, grid, table, trial, table.groups(grid, trial, GROUP_ROWS))
            encoded += sink.size()
    return encoded / sum(trial.rows for trial in trials)


def estimate_bytes(grid: Grid, tally: Tally, rows: Rows) -> int:
    sizes = (count * bytes_per_row(grid, tally, table) for table, count in rows.items() if count)
    return round(sum(sizes))


def compact_hint(grid: Grid, tally: Tally, tables: Iterable[StoredTable]) -> str:
    """What the compact tables would take in place of these, unless these are compact."""
    if set(tables) <= set(COMPACT) or not tally.whole:
        return ""
    needed = estimate_bytes(grid, tally, rows_of(tally, COMPACT))
    names = ",".join(table.name for table in COMPACT)
    return f"`--tables {names}` holds the same carambolas in about {decimal(needed)}"


def free_bytes(folder: Path) -> float:
    """Infinite where the file system reports no size, as ramfs and some network mounts do."""
    folder = folder.absolute()
    disk = shutil.disk_usage(next(path for path in (folder, *folder.parents) if path.exists()))
    return disk.free if disk.total else math.inf


def _spelled(free: float) -> str:
    return "unknown" if math.isinf(free) else decimal(int(free))


def require_disk(folder: Path, grid: Grid, tally: Tally, rows: Rows, reclaimed: int = 0) -> None:
    free = free_bytes(folder) + reclaimed
    if sum(table.listing.row_bytes * count for table, count in rows.items()) <= free:
        return  # They fit even without compression, so no trial is needed.
    needed = estimate_bytes(grid, tally, rows)
    if needed > free:
        hint = compact_hint(grid, tally, rows)
        raise InputError(
            f"{sum(rows.values()):,} rows need about {decimal(needed)}, and the disk of {folder} "
            f"has {_spelled(free)} free; {tally.caveat}sweep fewer boards, choose another disk, or "
            f"use `carambola count` for the total alone{f'; {hint}' if hint else ''}"
        )


def dry_run(parameters: Parameters, path: str | None, workers: int | None) -> str:
    """Say what a sweep would write."""
    folder, grid = local_folder(path or "."), parameters.grid
    if path:
        require_ours(folder)
        parameters.check_place(folder)
    with announcing_compiles(enabled=True):
        tally = tally_of(grid, worker_count(workers), progress=True)
        rows = rows_of(tally, parameters.stored_tables)
        needed, free = estimate_bytes(grid, tally, rows), free_bytes(folder)
        hint = compact_hint(grid, tally, rows)

    lines = {
        "boards": f"{grid.boards:,}",
        "shots": f"{grid.shots:,}",
        "carambolas": f"{tally.totals['carambola']:,}",
    }
    for table, count in rows.items():
        parts = max(ceil_div(count, part_rows(table, count)), 1)
        lines[f"table {table.name}"] = f"{plural(count, 'row')} in {plural(parts, 'part')}"
    lines["size"] = f"about {decimal(needed)} ({needed:,} bytes)"
    lines["free space"] = _spelled(free) + (", which is not enough" if needed > free else "")
    if hint:
        lines["smaller"] = hint
    return aligned(lines)
