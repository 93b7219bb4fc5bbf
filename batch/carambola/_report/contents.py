"""Which files a sweep may replace, and how it keeps readers off a table until that is whole."""

import re
from collections.abc import Collection
from pathlib import Path

from carambola._base.atomic import published
from carambola._base.errors import InputError, ReportError
from carambola._base.system import files_in, patiently, sync_folder
from carambola._report.folder import MANIFEST, files_in_tables, has_our_manifest, manifest_bytes
from carambola._report.manifest import read_manifest
from carambola._report.part_file import written_by_us
from carambola._report.tables import TABLES

UNFINISHED = "part--unfinished.parquet"
"""It sorts first and matches every pattern that finds parts. It is text, so readers fail on it."""

_ADVICE = "This table is unfinished, or was dropped. Run `carambola info` on its report.\n"
_PART = re.compile(r"part-\d{6}\.parquet")


def own_parts(folder: Path, tables: Collection[str]) -> list[Path]:
    """The parts that a sweep wrote. Any other file in the way of these tables is refused."""
    files = [path for path in files_in_tables(folder) if path.name != UNFINISHED]
    try:
        named = {folder / entry.name for entry in read_manifest(folder).entries()}
    except (InputError, ReportError):  # The manifest is lost or damaged.
        named = {path for path in files if _PART.fullmatch(path.name)}
    # A part that no longer opens is taken for ours, so that it can be repaired.
    ours = {path for path in files if path in named and written_by_us(path) is not False}

    in_the_way = [path for path in files if path not in ours and path.parent.name in tables]
    in_the_way += [folder / table for table in tables if (folder / table).is_file()]
    if (folder / MANIFEST).exists() and not has_our_manifest(folder):
        emptied_by_a_crash = not manifest_bytes(folder).strip(b"\0")
        if not emptied_by_a_crash:
            in_the_way.append(folder / MANIFEST)
    if in_the_way:
        raise InputError(
            f"{min(in_the_way)} is in the way, and this report's sweep did not write it; "
            "move it out of the report, and sweep again"
        )
    return sorted(ours)


def clear(folder: Path, parts: list[Path], tables_kept: Collection[str], staging: Path) -> None:
    """Remove the manifest, these parts, and the folders that are no longer needed."""
    patiently(lambda: (folder / MANIFEST).unlink(missing_ok=True))  # First, so readers see why.
    for table in {part.parent for part in parts}:
        mark_unfinished(table, staging)
    for part in parts:
        patiently(part.unlink)
    for name in TABLES.keys() - tables_kept:
        _drop(folder / name, staging)


def _drop(table: Path, staging: Path) -> None:
    """One that holds a user's files keeps its marker, or readers might find a table of no rows."""
    if table.is_dir() and set(files_in(table)) <= {table / UNFINISHED}:
        patiently(lambda: table.rename(staging / table.name))


def mark_unfinished(table: Path, staging: Path) -> None:
    """A new folder appears with its marker inside, since pandas reads an empty one as no rows."""
    is_new = not table.exists()
    folder = staging / table.name if is_new else table
    folder.mkdir(exist_ok=True)
    with published(folder / UNFINISHED, staging) as draft:
        draft.write_text(_ADVICE)
    sync_folder(folder)
    if is_new:
        patiently(lambda: folder.rename(table))


def mark_whole(table: Path) -> None:
    if (table / UNFINISHED).exists():
        sync_folder(table)  # After a power cut, the marker must not be gone while a part is too.
        patiently((table / UNFINISHED).unlink)
