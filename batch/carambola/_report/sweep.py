"""Write a report, or finish one."""

import os
import platform
import time
from collections import Counter
from collections.abc import Iterable, Iterator
from datetime import UTC, datetime
from functools import partial
from importlib.metadata import version
from pathlib import Path

import carambola
from carambola._base.errors import InputError, ReportError
from carambola._base.progress import announcing_compiles, notice, progress_bar
from carambola._base.system import files_under, patiently
from carambola._base.threads import Executor, threaded_map, worker_count
from carambola._base.wording import plural
from carambola._boards.grid import EvenSides
from carambola._boards.plan import Tally
from carambola._report import size
from carambola._report.cluster import Cluster
from carambola._report.contents import clear, mark_unfinished, mark_whole, own_parts
from carambola._report.describe import present_files
from carambola._report.folder import MANIFEST, local_folder, require_ours, sole_writer
from carambola._report.manifest import (
    DEFAULT_TABLES,
    Entry,
    Manifest,
    Parameters,
    read_manifest,
    refuse_later_format,
    write_manifest,
)
from carambola._report.reader import Report
from carambola._report.tables import TOTALS, StoredTable
from carambola._report.worker import Orders, check_worker, confirm_part, write_part

_CHECKPOINT_SECONDS = 5
_ROWS_WORTH_A_HINT = 10**10


def sweep(
    path: str | os.PathLike[str],
    max_size: int | None = None,
    *,
    n: EvenSides = None,
    m: EvenSides = None,
    cushions: int = 3,
    tables: Iterable[str] = DEFAULT_TABLES,
    workers: int | None = None,
    executor: Executor | None = None,
    overwrite: bool = False,
    progress: bool = False,
) -> Report:
    """Write the results of many boards to a folder of Parquet tables, or resume doing so.

    Parameters
    ----------
    path : str or Path
        A new or empty folder, or a report with the same parameters.
    max_size : int, optional
        The longest side, up to 10^6. If you omit `n` or `m`, it runs from 3 to this.
    n, m : int or range, optional
        The boards' rows and columns.
    cushions : int
        Cushions wanted before the red, from 0 to 100.
    tables : names
        Any of `boards`, `carambolas`, `runs` and `shots`. For a large size choose
        `("boards", "runs")`, which grow only with its square and still give every carambola.
    workers : int, optional
        The number of threads; by default one for each core. An `executor` gets at most
        `2 * workers` tasks at a time, and the default is then 16.
    executor : concurrent.futures.Executor or distributed.Client, optional
        Writes the files in place of local threads. Its workers must see `path`.
    overwrite : bool
        Replace the files that an earlier sweep wrote, and no others.
    progress : bool
        Show progress on standard error, or in the notebook.

    Returns
    -------
    Report

    Raises
    ------
    InputError
        If the folder is not a report, a file of yours is in the way, or the disk is too small.
    ReportError
        If another sweep is writing there, or the workers fail.

    Examples
    --------
    >>> report = carambola.sweep("size-100", 100, tables=["boards", "runs"])
    >>> len(report.boards()), len(report.runs()), len(report.carambolas())
    (9604, 13538, 698816)
    """
    parameters = Parameters.from_arguments(max_size, n, m, cushions, tables)
    threads = worker_count(workers)  # For planning and checking too, which stay here.
    cluster = None if executor is None else Cluster(executor, workers)
    folder = local_folder(path)
    require_ours(folder)

    with announcing_compiles(progress):
        is_new = not any(files_under(folder))
        # A new report is planned before its folder is made, so a refusal leaves nothing behind.
        planned = _planned(folder, parameters, [], threads, progress) if is_new else None
        with sole_writer(folder) as staging:
            orders = Orders(carambola.__version__, staging.absolute(), parameters.grid)
            if cluster:
                list(cluster.map(check_worker, [orders]))

            refuse_later_format(folder)  # We do not know which files are its own.
            parts = own_parts(folder, parameters.tables)
            if (parts or (folder / MANIFEST).exists()) and not overwrite:
                manifest = _same_sweep(folder, parameters)
                missing = _missing_parts(orders, manifest, threads, progress)
            else:
                manifest = planned or _planned(folder, parameters, parts, threads, progress)
                clear(folder, parts, parameters.tables, staging)
                missing = list(manifest.entries())
            for table in manifest.parts.keys() - {entry.table.name for entry in missing}:
                mark_whole(folder / table)  # A sweep may have stopped just after its last part.

            if manifest.complete and not missing:
                notice(progress, f"{folder} is already complete; nothing to do.")
            else:
                spread = cluster.map if cluster else partial(threaded_map, workers=threads)
                written = spread(partial(write_part, orders), missing)
                _finish(manifest, missing, orders, written, progress)
            return Report(folder, manifest, partial=False)


def _same_sweep(folder: Path, parameters: Parameters) -> Manifest:
    try:
        manifest = read_manifest(folder)
    except InputError:
        raise ReportError(f"{folder} has lost its manifest; sweep with --overwrite") from None
    stored, asked = manifest.parameters.options(), parameters.options()
    differences = [
        f"{name} is {stored[name]}, not {asked[name]}"
        for name in asked
        if stored[name] != asked[name]
    ]
    if differences:
        raise InputError(
            f"{folder} holds a report with other parameters: {'; '.join(differences)}. "
            "Choose another folder, or replace the report with --overwrite"
        )
    return manifest


def _missing_parts(orders: Orders, manifest: Manifest, threads: int, progress: bool) -> list[Entry]:
    """The parts that are absent or damaged. The others have their digests recorded."""
    folder, entries = orders.staging.parent, list(manifest.entries())
    missing: list[Entry] = []
    rows: Counter[StoredTable] = Counter()
    present = present_files(folder, manifest)

    def confirm(entry: Entry) -> tuple[int, str] | None:
        return confirm_part(orders, entry) if entry.name in present else None

    with progress_bar(progress, "Checking", len(entries), "parts") as advance:
        for entry, file in zip(entries, threaded_map(confirm, entries, threads), strict=True):
            entry.part.bytes, entry.part.sha256 = file or (None, None)
            if file is None:
                missing.append(entry)
                rows[entry.table] += entry.part.rows
            advance(1)
    if missing:
        tally = size.tally_of(orders.grid, threads, progress)
        size.require_disk(folder, orders.grid, tally, rows)
        notice(progress, f"Resuming: {len(missing):,} of {plural(len(entries), 'part')} to write.")
    return missing


def _planned(
    folder: Path, parameters: Parameters, old_parts: list[Path], threads: int, progress: bool
) -> Manifest:
    """The manifest of a report that is still to be written, if the disk can hold it."""
    grid = parameters.grid
    parameters.check_place(folder)
    reclaimed = sum(path.lstat().st_size for path in old_parts)

    def require_disk(tally: Tally) -> None:
        size.require_disk(
            folder, grid, tally, size.rows_of(tally, parameters.stored_tables), reclaimed
        )

    tally = size.tally_of(grid, threads, progress, require_disk)
    rows = size.rows_of(tally, parameters.stored_tables)
    if sum(rows.values()) > _ROWS_WORTH_A_HINT and (hint := size.compact_hint(grid, tally, rows)):
        notice(True, f"This sweep writes {sum(rows.values()):,} rows; {hint}.")
    libraries = {name: version(name) for name in ("numba", "numpy", "pyarrow")}
    return Manifest(
        format_version=parameters.format_version,
        parameters=parameters,
        package_version=carambola.__version__,
        created=datetime.now(UTC).isoformat(timespec="seconds"),
        libraries={"python": platform.python_version(), **libraries},
        totals={name: tally.totals[name] for name in TOTALS},
        parts={
            table.name: tally.parts(table.listing, size.part_rows(table, count))
            for table, count in rows.items()
        },
    )


def _finish(
    manifest: Manifest,
    missing: list[Entry],
    orders: Orders,
    written: Iterator[tuple[int, str]],
    progress: bool,
) -> None:
    """Keep the manifest in step with `written`, which starts only when it is read."""
    folder = orders.staging.parent
    manifest.complete = False
    write_manifest(manifest, folder, orders.staging)
    parts_left = Counter(entry.table.name for entry in missing)
    for table in parts_left:
        mark_unfinished(folder / table, orders.staging)
    for damaged in present_files(folder, manifest).intersection(entry.name for entry in missing):
        patiently((folder / damaged).unlink)

    saved = time.monotonic()
    rows = sum(entry.part.rows for entry in missing)
    with progress_bar(progress, "Sweeping", rows, "rows") as advance:
        for entry, file in zip(missing, written, strict=True):
            entry.part.bytes, entry.part.sha256 = file
            parts_left[entry.table.name] -= 1
            if not parts_left[entry.table.name]:
                mark_whole(folder / entry.table.name)
            advance(entry.part.rows)
            if time.monotonic() - saved > _CHECKPOINT_SECONDS:
                write_manifest(manifest, folder, orders.staging)
                saved = time.monotonic()
    manifest.complete = True
    write_manifest(manifest, folder, orders.staging)
