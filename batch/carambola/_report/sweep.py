"""Write a report, or finish one."""

import os
import platform
import time
from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from datetime import UTC, datetime
from functools import partial
from importlib.metadata import version
from pathlib import Path

import carambola
from carambola._base.errors import InputError, ReportError
from carambola._base.progress import announcing_compiles, notice, progress_bar
from carambola._base.rules import chosen
from carambola._base.text import plural
from carambola._base.threads import (
    EXECUTOR_WORKERS,
    Executor,
    bounded_map,
    threaded_map,
    worker_count,
)
from carambola._boards.grid import Grid, Sides
from carambola._boards.plan import make_plan
from carambola._boards.tables import TABLES, TableSpec
from carambola._report import size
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
    UnreadableManifestError,
    read_manifest,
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
    """Write a report on every board asked for, or what is missing from it, and open it.

    `n` and `m` are each an int or a range. An axis left out runs from 3 to `max_size`.
    Parts are written by `workers` threads, or by `executor`: a `concurrent.futures.Executor` or a
    Dask `Client`, which gets at most two tasks for each of `workers` at a time. `overwrite`
    replaces a report's own files and nothing else.
    """
    parameters = _checked_parameters(max_size, n, m, cushions, tables)
    workers = worker_count(EXECUTOR_WORKERS if executor and workers is None else workers)
    threads = min(workers, worker_count(None))  # For planning and checking, which stay here.
    folder = local_folder(path)
    require_ours(folder)

    with announcing_compiles(progress):
        if not folder.exists() or not any(folder.iterdir()):  # A refusal leaves nothing behind.
            size.require_disk(folder, parameters.grid, size.estimated_rows(parameters))
        with sole_writer(folder) as staging:
            run = Run(carambola.__version__, staging.absolute(), parameters.grid)
            if executor is not None:
                with _explaining_worker_failures():
                    executor.submit(check_worker, run).result()

            if has_contents(folder) and not overwrite:
                manifest = _same_sweep(folder, parameters)
                missing = _missing_parts(run, manifest, threads, progress)
            else:
                manifest = _start_afresh(folder, parameters, threads, progress)
                missing = list(manifest.entries())

            if missing or not manifest.complete:
                _finish(manifest, missing, run, executor, workers, progress)
            else:
                notice(progress, f"{folder} is already complete; nothing to do.")
            return open_report(folder)


def preview(
    path: str | None,
    max_size: int | None,
    n: Sides,
    m: Sides,
    cushions: int,
    tables: Iterable[str],
    workers: int | None,
) -> dict[str, str]:
    """A dry run: what `sweep` would write, as labelled lines."""
    parameters = _checked_parameters(max_size, n, m, cushions, tables)
    folder = local_folder(path or ".")
    if path:
        require_ours(folder)
    with announcing_compiles(enabled=True):
        return size.describe(parameters, folder, worker_count(workers))


def _checked_parameters(
    max_size: int | None, n: Sides, m: Sides, cushions: int, tables: Iterable[str]
) -> Parameters:
    wanted = chosen("tables", tables, list(TABLES))
    grid = Grid.from_arguments(max_size, n, m, cushions)
    return Parameters.of(grid, tuple(table for table in TABLES if table in wanted))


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
    with suppress(InputError, UnreadableManifestError):
        read_manifest(folder)  # Refuses a later format, whose files we do not know.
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


def _write_parts(
    run: Run, entries: list[Entry], executor: Executor | None, workers: int
) -> Iterator[tuple[int, str]]:
    if executor is None:
        yield from threaded_map(partial(write_part, run), entries, workers)
    else:
        with _explaining_worker_failures():
            yield from bounded_map(executor, partial(write_part, run), entries, workers)


def _finish(
    manifest: Manifest,
    missing: list[Entry],
    run: Run,
    executor: Executor | None,
    workers: int,
    progress: bool,
) -> None:
    """Write the missing parts, keeping the manifest in step, and mark it complete."""
    folder = run.staging.parent
    manifest.complete = False
    write_manifest(manifest, folder, run.staging)
    for table in manifest.parts:
        (folder / table).mkdir(exist_ok=True)

    saved = time.monotonic()
    rows = sum(entry.part.rows for entry in missing)
    written = _write_parts(run, missing, executor, workers)
    with progress_bar(progress, "Sweeping", rows, "rows") as advance:
        for entry, file in zip(missing, written, strict=True):
            entry.part.bytes, entry.part.sha256 = file
            advance(entry.part.rows)
            if time.monotonic() - saved > _CHECKPOINT_SECONDS:
                write_manifest(manifest, folder, run.staging)
                saved = time.monotonic()
    manifest.complete = True
    write_manifest(manifest, folder, run.staging)


@contextmanager
def _explaining_worker_failures() -> Iterator[None]:
    """Executors have errors of their own: a dead worker, a lost scheduler, a missing package."""
    try:
        yield
    except Exception as error:
        # A disk's error has a number and explains itself; a broken connection's has none.
        if isinstance(error, ReportError) or (isinstance(error, OSError) and error.errno):
            raise
        raise ReportError(
            f"the workers failed ({error!r}); check that they and any scheduler are running, and "
            f"have carambola version {carambola.__version__}, then sweep again"
        ) from error
