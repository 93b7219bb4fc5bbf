"""Commands that write or read a report."""

import json
import time
from contextlib import ExitStack
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

import carambola
from carambola._base.errors import InputError
from carambola._base.streams import say
from carambola._base.wording import plural
from carambola._cli.exits import fail
from carambola._cli.options import Cushions, Folder, SidesM, SidesN, Workers, whole


def sweep(
    max_size: Annotated[
        int | None,
        Argument(
            parser=whole, metavar="MAX_SIZE", help="The longest side; --n and --m override it."
        ),
    ] = None,
    output: Annotated[
        str | None, Option("--output", "-o", metavar="DIR", help="The report's folder.")
    ] = None,
    n: SidesN = None,
    m: SidesM = None,
    cushions: Cushions = 3,
    tables: Annotated[
        str, Option(metavar="NAMES", help="Any of boards, carambolas, runs and shots.")
    ] = "boards,carambolas",
    workers: Workers = None,
    scheduler: Annotated[
        str | None, Option(metavar="ADDRESS", help="Write on the Dask cluster at tcp://HOST:PORT.")
    ] = None,
    dry_run: Annotated[bool, Option("--dry-run", help="Estimate the size; write nothing.")] = False,
    overwrite: Annotated[bool, Option("--overwrite", help="Replace an existing report.")] = False,
) -> None:
    """Sweep every board up to a size into a report, or finish one.

    A report is a folder of Parquet tables. "boards" has a row per board, "carambolas" per scoring
    shot, "runs" per straight line of scoring reds, and "shots" per shot. Past size 1000 or so,
    choose boards,runs: runs hold the same carambolas in far fewer rows. After any interruption, run
    the same command again.

    \b
    Examples:
      carambola sweep 200 -o size-200
      carambola sweep 1e4 --tables boards,runs --dry-run
      carambola sweep --n 7 --m 3:100 --cushions 5 -o seven-rows
    """
    if not (output or dry_run):
        raise InputError("name the report's folder with -o DIR")
    from carambola._report.cluster import dask_executor
    from carambola._report.describe import how_to_go_on
    from carambola._report.manifest import Parameters
    from carambola._report.size import dry_run as estimate

    names = tables.lower().replace(",", " ").split()
    parameters = Parameters.from_arguments(max_size, n, m, cushions, names)
    if dry_run or not output:
        print(estimate(parameters, output, workers))
        return
    started = time.perf_counter()
    try:
        with ExitStack() as stack:
            executor = None
            if scheduler is not None:
                executor, workers = stack.enter_context(dask_executor(scheduler, workers))
            report = carambola.sweep(
                output,
                max_size,
                n=n,
                m=m,
                cushions=cushions,
                tables=names,
                workers=workers,
                executor=executor,
                overwrite=overwrite,
                progress=True,
            )
    except KeyboardInterrupt:
        say(f"Interrupted. {how_to_go_on(output, parameters, overwrite)}")
        raise
    except OSError as error:
        fail(1, f"cannot write {output}: {error}. {how_to_go_on(output, parameters, overwrite)}")
    say(f"{report}\n\nDone in {time.perf_counter() - started:.1f} s. To open it:")
    say(f"  import carambola; report = carambola.open_report({output!r})")


def info(
    folder: Folder,
    as_json: Annotated[bool, Option("--json", help="Print JSON.")] = False,
) -> None:
    """Describe a report, without reading its rows.

    \b
    Example:
      carambola info size-200
    """
    report = carambola.open_report(folder, partial=True)
    print(json.dumps(report.info(), indent=2) if as_json else report)


def verify(
    folder: Folder,
    exhaustive: Annotated[
        bool, Option("--exhaustive", help="Also test every red of every board.")
    ] = False,
    workers: Workers = None,
) -> None:
    """Check a report's files, and play its shots again.

    If it is damaged, the exit code is 1 and the message says how to repair it.

    \b
    Example:
      carambola verify size-200 --exhaustive
    """
    report = carambola.open_report(folder, partial=True)
    done = report.verify(exhaustive=exhaustive, workers=workers, progress=True)
    tested = f", {plural(done.reds_tested, 'shot')} tested red by red" if exhaustive else ""
    print(
        f"{folder} is sound: {plural(done.parts, 'part')}, {plural(done.rows, 'row')}, "
        f"{plural(done.replayed, 'stored shot')} replayed{tested}."
    )


def plot(
    folder: Folder,
    output: Annotated[Path, Option("--output", "-o", metavar="FILE", help=".png, .svg or .pdf.")],
) -> None:
    """Draw a report's carambolas by board and by aspect ratio.

    \b
    Example:
      carambola plot size-200 -o map.png
    """
    from carambola._plot.figures import save_report

    save_report(carambola.open_report(folder), output)
