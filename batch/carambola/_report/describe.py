"""What a report holds and what to do with it next, from its manifest and its files' sizes."""

from contextlib import suppress
from pathlib import Path
from typing import Any

import msgspec
from rich.filesize import decimal

from carambola._base.errors import InputError, ReportError
from carambola._base.system import files_in
from carambola._base.wording import aligned, plural
from carambola._report.folder import local_folder
from carambola._report.manifest import Manifest, Parameters, read_manifest
from carambola_kernels.constants import OUTCOMES


def finished_sizes(folder: Path, manifest: Manifest) -> dict[str, int]:
    """By name, the size of each part that is there, and no other size than it should be."""
    present = present_files(folder, manifest)
    sizes = {}
    for entry in manifest.entries():
        with suppress(FileNotFoundError):
            size = (folder / entry.name).stat().st_size if entry.name in present else None
            if size is not None and entry.part.bytes in (None, size):
                sizes[entry.name] = size
    return sizes


def present_files(folder: Path, manifest: Manifest) -> set[str]:
    """NFS remembers a name that was looked up and found absent, so list the folders instead."""
    tables = manifest.parts
    return {f"{table}/{path.name}" for table in tables for path in files_in(folder / table)}


def gap(folder: Path, manifest: Manifest) -> str | None:
    """Why the report is incomplete, if it is."""
    finished = finished_sizes(folder, manifest)
    absent = [entry.name for entry in manifest.entries() if entry.name not in finished]
    if absent:
        others = f" and {len(absent) - 1:,} more are" if len(absent) > 1 else " is"
        return f"{absent[0]}{others} missing or cut short"
    return None if manifest.complete else "the sweep has not finished"


def facts(folder: Path, manifest: Manifest) -> dict[str, Any]:
    counts = ("rows", "parts", "finished_rows", "finished_parts", "bytes")
    tables = {table: dict.fromkeys(counts, 0) for table in manifest.parts}
    finished = finished_sizes(folder, manifest)
    for entry in manifest.entries():
        table = tables[entry.table.name]
        table["rows"] += entry.part.rows
        table["parts"] += 1
        if entry.name in finished:
            table["finished_rows"] += entry.part.rows
            table["finished_parts"] += 1
            table["bytes"] += finished[entry.name]
    whole = all(table["finished_parts"] == table["parts"] for table in tables.values())
    return {
        "path": str(folder),
        "format_version": manifest.format_version,
        "parameters": msgspec.to_builtins(manifest.parameters),
        "command": manifest.parameters.command(folder),
        "package_version": manifest.package_version,
        "created": manifest.created,
        "libraries": dict(manifest.libraries),
        "complete": manifest.complete and whole,
        "totals": dict(manifest.totals),
        "tables": tables,
        "bytes": sum(table["bytes"] for table in tables.values()),
    }


def text(name: str, facts: dict[str, Any]) -> str:
    parameters, totals = facts["parameters"], facts["totals"]
    libraries = ", ".join(f"{library} {version}" for library, version in facts["libraries"].items())
    lines = {
        "report": f"{name} ({'complete' if facts['complete'] else 'INCOMPLETE'})",
        "boards": f"n {_sides(**parameters['n'])}, m {_sides(**parameters['m'])}",
        "cushions": str(parameters["cushions"]),
        "shots": f"{totals['shots']:,}, counted by formula",
    }
    width = len(f"{totals['shots']:,}")
    lines |= {f"  {outcome}": f"{totals[outcome]:>{width},}" for outcome in OUTCOMES}
    for table, counts in facts["tables"].items():
        planned = f"{plural(counts['rows'], 'row')} in {plural(counts['parts'], 'part')}"
        finished = "" if facts["complete"] else f", {counts['finished_parts']:,} finished"
        lines[f"table {table}"] = planned + finished
    lines["size"] = decimal(facts["bytes"])
    lines["written"] = f"{facts['created']} by carambola {facts['package_version']}"
    lines["format"] = f"version {facts['format_version']}; {libraries}"
    lines["command" if facts["complete"] else "to finish"] = facts["command"]
    return aligned(lines)


def _sides(start: int, stop: int, step: int) -> str:
    sides = range(start, stop, step)
    return f"{start} to {sides[-1]}" + (f" by {step}" if step > 1 else "") if sides else "none"


def how_to_go_on(path: str, parameters: Parameters, overwrite: bool) -> str:
    """Until its own manifest is in place, a sweep that overwrites has to start again."""
    with suppress(InputError, ReportError, OSError):
        manifest = read_manifest(local_folder(path))
        if manifest.parameters == parameters and not manifest.complete:
            without = ", without --overwrite," if overwrite else ""
            return f"Finished parts are kept: run the same command again{without} to resume."
    return "To go on, run the same command again."
