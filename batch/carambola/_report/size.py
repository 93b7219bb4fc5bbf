"""How large a report will be, known before anything is written."""

import math
import shutil
from collections.abc import Iterable
from pathlib import Path

import numpy as np
import pyarrow as pa
from rich.filesize import decimal

from carambola._base.errors import InputError
from carambola._base.progress import announcing_compiles
from carambola._base.text import aligned, plural
from carambola._base.threads import worker_count
from carambola._boards.grid import Grid
from carambola._boards.listing import batches
from carambola._boards.plan import (
    board_at,
    estimate_rows,
    make_plan,
    row_ends,
    sample_summary,
    summarize,
)
from carambola._boards.tables import COMPACT, TableSpec
from carambola._report.folder import local_folder, require_ours
from carambola._report.manifest import Parameters
from carambola._report.part_file import GROUP_ROWS, encode

MAX_PART_ROWS = 2**28
_TARGET_PARTS = 1000
_TRIALS, _TRIAL_BOARDS = 4, 4096
_EXACT_PREVIEW_BOARDS = 10**7


def part_rows(grid: Grid, table: TableSpec) -> int:
    """Parts grow with the table, so that even a large one has only about a thousand."""
    groups = math.ceil(estimate_rows(grid, table) / _TARGET_PARTS / GROUP_ROWS)
    return min(max(groups * GROUP_ROWS, table.least_part_rows), MAX_PART_ROWS)


def bytes_per_row(grid: Grid, table: TableSpec) -> float:
    """Found by encoding a few row groups, since it varies tenfold with the boards' shape."""
    summary = sample_summary(grid)
    ends = row_ends(grid, table, summary)
    if not ends.any():
        return 0.0
    rates = []
    for index in ends.searchsorted((np.arange(_TRIALS) + 0.5) / _TRIALS * ends[-1]):
        near = grid.following(board_at(summary, index), _TRIAL_BOARDS)
        rows = min(int(row_ends(near, table, summarize(near, range(near.boards)))[-1]), GROUP_ROWS)
        with pa.MockOutputStream() as sink:
            encode(sink, grid, table, batches(near, table, (0, 0), rows, GROUP_ROWS))
            rates.append(sink.size() / rows)
    return float(np.mean(rates))


def estimate_bytes(grid: Grid, rows: dict[TableSpec, int]) -> int:
    return round(sum(count * bytes_per_row(grid, table) for table, count in rows.items() if count))


def estimated_rows(parameters: Parameters) -> dict[TableSpec, int]:
    return {table: estimate_rows(parameters.grid, table) for table in parameters.specs}


def compact_hint(grid: Grid, tables: Iterable[TableSpec]) -> str:
    """What the compact tables would take in place of these, unless these are compact."""
    if set(tables) <= set(COMPACT):
        return ""
    needed = estimate_bytes(grid, {table: estimate_rows(grid, table) for table in COMPACT})
    names = ",".join(table.name for table in COMPACT)
    return f"`--tables {names}` holds the same carambolas in about {decimal(needed)}"


def free_bytes(folder: Path) -> int:
    folder = folder.absolute()
    return shutil.disk_usage(next(path for path in (folder, *folder.parents) if path.exists())).free


def require_disk(folder: Path, grid: Grid, rows: dict[TableSpec, int], reclaimed: int = 0) -> None:
    free = free_bytes(folder) + reclaimed
    # The trial encoding is skipped where the rows would fit even without compression.
    uncompressed = sum(8 * len(table.columns) * count for table, count in rows.items())
    if uncompressed > free and (needed := estimate_bytes(grid, rows)) > free:
        hint = compact_hint(grid, rows)
        raise InputError(
            f"about {sum(rows.values()):,} rows need {decimal(needed)}, and the disk of {folder} "
            f"has {decimal(free)} free; sweep fewer boards, choose another disk, or use "
            f"`carambola count` for the total alone{hint and '; '}{hint}"
        )


def dry_run(parameters: Parameters, path: str | None, workers: int | None) -> str:
    folder = local_folder(path or ".")
    if path:
        require_ours(folder)
    with announcing_compiles(enabled=True):
        return aligned(_foretold(parameters, folder, worker_count(workers)))


def _foretold(parameters: Parameters, folder: Path, workers: int) -> dict[str, str]:
    """Rows are counted where that is quick, and otherwise sampled."""
    grid = parameters.grid
    by_formula = {table: table.total_rows(grid, {}) for table in parameters.specs}
    exact = {table: rows for table, rows in by_formula.items() if rows is not None}
    uncounted = {table: MAX_PART_ROWS for table in parameters.specs if table not in exact}
    if uncounted and grid.boards <= _EXACT_PREVIEW_BOARDS:
        exact |= make_plan(grid, uncounted, workers).rows()
    rows = estimated_rows(parameters) | exact

    lines = {"boards": f"{grid.boards:,}", "shots": f"{grid.shots:,}"}
    for table, count in rows.items():
        parts = max(math.ceil(count / part_rows(grid, table)), 1)
        about = "" if table in exact else "about "
        lines[f"table {table.name}"] = f"{about}{plural(count, 'row')} in {plural(parts, 'part')}"
    needed, free = estimate_bytes(grid, rows), free_bytes(folder)
    lines["size"] = f"about {decimal(needed)} ({needed:,} bytes)"
    lines["free space"] = decimal(free) + (", which is not enough" if needed > free else "")
    if hint := compact_hint(grid, rows):
        lines["smaller"] = hint
    return lines
