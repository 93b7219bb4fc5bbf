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
from carambola._base.text import plural
from carambola._base.threads import (
    Executor,
    threaded_map,
    worker_count,
)
from carambola._boards.grid import Sides
from carambola._boards.plan import make_plan
from carambola._boards.tables import TableSpec
from carambola._report import size
from carambola._report.cluster import Cluster
from carambola._report.folder import (
    has_contents,
    local_folder,
    remove_parts,
    require_ours,
    sole_writer,
    stored_parts,
)
from carambola._report.manifest import (
    DEFAULT_TABLES,
    Entry,
    Manifest,
    Parameters,
    read_manifest,
    refuse_later_format,
    write_manifest,
)
from carambola._report.reader import Report, open_report
from carambola._report.worker import Run, check_worker, confirm_part, write_part

_CHECKPOINT_SECONDS = 5
_ROWS_WORTH_A_HINT = 10**10


def sweep(
    path: str | os.PathLike[str],
    max_size: int | None = None,
    *,
    n: Sides = None,
    m: Sides = None,
    cushions: int = 3,
    tables: Iterable[str] = DEFAULT_TABLES,
    workers: int | None = None,
    executor: Executor | None = None,
    overwrite: bool = False,
    progress: bool = False,
) -> Report:
    """Write a report on every board asked for, or write what is missing from it.

    Parameters
    ----------
    path : str or Path
        A new or empty folder, or a report with the same parameters.
    max_size : int, optional
        The longest side, up to 10^6. An axis left out runs from 3 to this.
    n, m : int or range, optional
        The boards' rows and columns.
    cushions : int
        Cushions wanted before the red, from 0 to 100.
    tables : names
        Any of `boards`, `carambolas`, `runs` and `shots`. For a large size choose
        `("boards", "runs")`, which grow with its square and still give every carambola.
    workers : int, optional
        Threads, by default one a core. An `executor` gets at most two tasks at a time for each, and
        the default is then 16.
    executor : concurrent.futures.Executor or distributed.Client, optional
        Writes the parts instead. Its workers must see `path`.
    overwrite : bool
        Replace a report's own files, and nothing else.
    progress : bool
        Show progress on standard error, or in the notebook.

    Returns
    -------
    Report

    Raises
    ------
    InputError
        If the folder holds something else, or the disk is too small.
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
        if not folder.exists() or not any(folder.iterdir()):  # A refusal leaves nothing behind.
            size.require_disk(folder, parameters.grid, size.estimated_rows(parameters))
        with sole_writer(folder) as staging:
            run = Run(carambola.__version__, staging.absolute(), parameters.grid)
            if cluster:
                list(cluster.map(check_worker, [run]))

            if has_contents(folder) and not overwrite:
                manifest = _same_sweep(folder, parameters)
                missing = _missing_parts(run, manifest, threads, progress)
            else:
                manifest = _start_afresh(folder, parameters, threads, progress)
                missing = list(manifest.entries())

            if missing or not manifest.complete:
                spread = cluster.map if cluster else partial(threaded_map, workers=threads)
                _finish(manifest, missing, run, spread(partial(write_part, run), missing), progress)
            else:
                notice(progress, f"{folder} is already complete; nothing to do.")
            return open_report(folder)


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


def _missing_parts(run: Run, manifest: Manifest, threads: int, progress: bool) -> list[Entry]:
    """The parts that are absent or damaged. The others have their digests recorded."""
    folder, entries = run.staging.parent, list(manifest.entries())
    missing: list[Entry] = []
    rows: Counter[TableSpec] = Counter()
    confirmations = threaded_map(partial(confirm_part, run), entries, threads)
    with progress_bar(progress, "Checking", len(entries), "parts") as advance:
        for entry, file in zip(entries, confirmations, strict=True):
            entry.part.bytes, entry.part.sha256 = file or (None, None)
            if file is None:
                missing.append(entry)
                rows[entry.table] += entry.part.rows
            advance(1)
    if missing:
        size.require_disk(folder, run.grid, rows)
        notice(progress, f"Resuming: {len(missing):,} of {plural(len(entries), 'part')} to write.")
    for entry in missing:
        (folder / entry.name).unlink(missing_ok=True)
    return missing


def _start_afresh(folder: Path, parameters: Parameters, threads: int, progress: bool) -> Manifest:
    """Plan the report, and only then remove the one before it."""
    refuse_later_format(folder)  # We do not know which files are its own.
    grid = parameters.grid
    reclaimed = sum(path.lstat().st_size for path in stored_parts(folder))
    estimated = size.estimated_rows(parameters)
    size.require_disk(folder, grid, estimated, reclaimed)
    if (rows := sum(estimated.values())) > _ROWS_WORTH_A_HINT and (
        hint := size.compact_hint(grid, estimated)
    ):
        notice(True, f"This sweep writes about {rows:,} rows; {hint}.")
    part_rows = {table: size.part_rows(grid, table) for table in parameters.specs}
    with progress_bar(progress, "Planning", grid.boards, "boards") as advance:
        plan = make_plan(grid, part_rows, threads, advance)
    remove_parts(folder)
    libraries = {name: version(name) for name in ("numba", "numpy", "pyarrow")}
    return Manifest(
        format_version=parameters.format_version,
        parameters=parameters,
        package_version=carambola.__version__,
        created=datetime.now(UTC).isoformat(timespec="seconds"),
        libraries={"python": platform.python_version(), **libraries},
        totals=plan.totals,
        parts={table.name: parts for table, parts in plan.parts.items()},
    )


def _finish(
    manifest: Manifest,
    missing: list[Entry],
    run: Run,
    written: Iterator[tuple[int, str]],
    progress: bool,
) -> None:
    """Keep the manifest in step with `written`, which starts only when it is read."""
    folder = run.staging.parent
    manifest.complete = False
    write_manifest(manifest, folder, run.staging)
    for table in manifest.parts:
        (folder / table).mkdir(exist_ok=True)

    saved = time.monotonic()
    rows = sum(entry.part.rows for entry in missing)
    with progress_bar(progress, "Sweeping", rows, "rows") as advance:
        for entry, file in zip(missing, written, strict=True):
            entry.part.bytes, entry.part.sha256 = file
            advance(entry.part.rows)
            if time.monotonic() - saved > _CHECKPOINT_SECONDS:
                write_manifest(manifest, folder, run.staging)
                saved = time.monotonic()
    manifest.complete = True
    write_manifest(manifest, folder, run.staging)
