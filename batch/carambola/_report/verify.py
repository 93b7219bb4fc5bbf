"""Check a report against its checksums, and against the kernels."""

from collections import Counter
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from typing import NamedTuple

from carambola._base.errors import ReportError
from carambola._base.progress import announcing_compiles, progress_bar
from carambola._base.threads import threaded_map
from carambola._boards.exhaustive import recount
from carambola._boards.grid import Grid
from carambola._report.contents import UNFINISHED
from carambola._report.describe import present_files
from carambola._report.manifest import Entry, Manifest
from carambola._report.part_file import (
    DamageError,
    group_spans,
    opened,
    read_groups,
    size_and_digest,
)

_MOST_FAULTS_SHOWN = 20


class Verified(NamedTuple):
    """What `Report.verify` checked.

    Attributes
    ----------
    parts, rows : int
        Files and rows that were read, and compared with recomputed ones.
    replayed : int
        Stored shots, or ends of runs, that were played again one by one.
    reds_tested : int
        Shots decided one by one by `exhaustive`.

    Examples
    --------
    >>> carambola.sweep("size-20", 20).verify().replayed
    3472
    """

    parts: int
    rows: int
    replayed: int
    reds_tested: int


def verify(
    folder: Path, manifest: Manifest, exhaustive: bool, workers: int, progress: bool
) -> Verified:
    grid, entries = manifest.parameters.grid, list(manifest.entries())
    rows = sum(entry.part.rows for entry in entries)
    faults = list(_strays(folder, manifest))
    with announcing_compiles(progress):
        findings = threaded_map(partial(_examine, folder, grid), entries, workers)
        held: Counter[str] = Counter()
        with progress_bar(progress, "Verifying", rows, "rows") as advance:
            for entry, (fault, carambolas) in zip(entries, findings, strict=True):
                if fault:
                    faults.append(f"{entry.name}: {fault}")
                held[entry.table.name] += carambolas
                advance(entry.part.rows)
        if not manifest.complete:
            faults.append("the sweep has not finished")
        if faults:
            raise ReportError(_describe(faults, folder, manifest))
        for table in manifest.parts:
            if held[table] != (total := manifest.totals["carambola"]):
                raise ReportError(
                    f"{folder} has {held[table]:,} carambolas in `{table}`, and its manifest "
                    f"counts {total:,}; run: {manifest.parameters.command(folder)} --overwrite"
                )
        reds_tested = recount(grid, workers, progress) if exhaustive else 0
    replayed = sum(entry.part.rows * entry.table.replayed_per_row for entry in entries)
    return Verified(len(entries), rows, replayed, reds_tested)


def _examine(folder: Path, grid: Grid, entry: Entry) -> tuple[str | None, int]:
    """A part's fault, if it has one, and the carambolas that it holds."""
    try:
        carambolas = _check_rows(folder, grid, entry)
    except DamageError as damage:
        return str(damage), 0
    # Page checksums leave out page headers and the footer, whose statistics other readers trust.
    if entry.part.sha256 not in (None, size_and_digest(folder / entry.name)[1]):
        return "its checksum is not the one in the manifest", 0
    return None, carambolas


def _check_rows(folder: Path, grid: Grid, entry: Entry) -> int:
    """List the rows again, to show that none is lost or repeated, and then replay them."""
    table, _, part = entry
    carambolas, spans = 0, []
    with opened(folder / entry.name, table, part) as file:
        group_rows = file.metadata.row_group(0).num_rows if part.rows else 1
        for number, group in enumerate(table.groups(grid, part, group_rows)):
            if not read_groups(file, [number]).equals(group.rows):
                raise DamageError("its rows are not the ones that belong there")
            if not table.replays(group.listed, grid.cushions):
                raise DamageError("it holds a shot that does not score as stored")
            carambolas += table.carambolas(group)
            spans.append(group.span)
        # Readers skip parts and row groups by these, so a wrong one would hide rows.
        if spans != group_spans(file):
            raise DamageError("its index of row groups names the wrong boards")
    if spans and (spans[0][0], spans[-1][1]) != (part.first, part.last):
        raise DamageError("the manifest names the wrong first or last board; use --overwrite")
    return carambolas


def _strays(folder: Path, manifest: Manifest) -> Iterator[str]:
    """Other tools read a table's whole folder, so any extra file changes their answer."""
    names = {entry.name for entry in manifest.entries()}
    if not manifest.complete:
        names |= {f"{table}/{UNFINISHED}" for table in manifest.parts}
    for name in sorted(present_files(folder, manifest) - names):
        yield f"{name}: it does not belong to this report"


def _describe(faults: list[str], folder: Path, manifest: Manifest) -> str:
    lines = faults[:_MOST_FAULTS_SHOWN]
    if len(faults) > len(lines):
        lines.append(f"and {len(faults) - len(lines):,} more")
    command = manifest.parameters.command(folder)
    advice = f"To repair it, remove any file named above from the report, and run: {command}"
    return "\n  ".join([f"{folder} failed verification:", *lines]) + f"\n{advice}"
