"""The command line. Each command imports what it needs, so that the others start at once."""

import json
import os
import re
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from decimal import Decimal
from pathlib import Path
from typing import Annotated, NoReturn

import typer
from typer import Argument, Option

import carambola
from carambola._base.errors import InputError, ReportError
from carambola._base.streams import STANDARD_STREAM, opened_text
from carambola._base.text import aligned, plural

# Plain help starts faster, and never reads a user's text as markup.
app = typer.Typer(
    add_completion=False,
    no_args_is_help=True,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
    context_settings={"help_option_names": ["-h", "--help"]},
)


def _say(message: object) -> None:
    print(message, file=sys.stderr)


def _fail(code: int, message: object) -> NoReturn:
    _say(f"Error: {message}")
    raise typer.Exit(code)


@contextmanager
def _exit_codes() -> Iterator[None]:
    try:
        yield
        sys.stdout.flush()
    except InputError as error:
        _fail(2, error)
    except BrokenPipeError:
        os._exit(0)  # The reader has all it wants, and a normal exit would flush again.
    except (ReportError, OSError) as error:
        _fail(1, error)
    except MemoryError:
        _fail(1, "out of memory")
    except KeyboardInterrupt:
        os._exit(130)  # Files are tidy by now, and a normal exit would wait for every thread.


def _command(function: Callable[..., None]) -> Callable[..., None]:
    return app.command()(_exit_codes()(function))


def _sides(text: str) -> range:
    match = re.fullmatch(r"(\d{1,18})(?::(\d{1,18})(?::([1-9]\d{0,17}))?)?", text.strip())
    if match and int(match[1]) <= int(match[2] or match[1]):
        return range(int(match[1]), int(match[2] or match[1]) + 1, int(match[3] or 1))
    raise typer.BadParameter(f"{text!r} is not a side A, or a range A:B or A:B:STEP with A <= B")


def _print_version(asked: bool) -> None:
    if asked:
        print(carambola.__version__)
        raise typer.Exit


Cushions = Annotated[int, Option(metavar="K", help="Cushions wanted before the red.")]
Workers = Annotated[int | None, Option(metavar="W", help="Threads.  [default: one a core]")]
Encoding = Annotated[str, Option(metavar="NAME", help="The input's text encoding.")]
Sides = Annotated[
    range | None, Option(parser=_sides, metavar="A:B", help="Sides from A to B, both included.")
]
# A string, since a Path would turn the // of a URL into a folder's name.
Folder = Annotated[str, Argument(metavar="DIR", help="A report.")]
TableIn = Annotated[
    Path, Argument(metavar="FILE", help="CSV, TSV, Parquet, a folder of Parquet, or - for stdin.")
]
TableOut = Annotated[
    Path | None,
    Option("--output", "-o", metavar="FILE", help=".csv, .tsv or .parquet.  [default: stdout]"),
]


@app.callback()
def _main(
    version: Annotated[
        bool, Option("--version", callback=_print_version, is_eager=True, help="Show the version.")
    ] = False,
) -> None:
    """Exact batch analysis of diagonal billiards."""


@_command
def sweep(
    max_size: Annotated[
        int | None, Argument(metavar="MAX_SIZE", help="The longest side, unless --n or --m says.")
    ] = None,
    output: Annotated[
        str | None, Option("--output", "-o", metavar="DIR", help="The report's folder.")
    ] = None,
    n: Sides = None,
    m: Sides = None,
    cushions: Cushions = 3,
    tables: Annotated[
        str, Option(metavar="NAMES", help="Any of boards, carambolas and shots.")
    ] = "boards,carambolas",
    workers: Workers = None,
    scheduler: Annotated[
        str | None, Option(metavar="ADDRESS", help="Write on the Dask cluster at tcp://HOST:PORT.")
    ] = None,
    dry_run: Annotated[bool, Option("--dry-run", help="Show the size; write nothing.")] = False,
    overwrite: Annotated[bool, Option("--overwrite", help="Replace an existing report.")] = False,
) -> None:
    """Sweep every board up to a size into a report, or finish one."""
    if not (output or dry_run):
        raise InputError("name the report's folder with -o DIR")
    try:
        from carambola._report.cluster import dask_executor
        from carambola._report.sweep import preview

        names = tables.lower().replace(",", " ").split()
        if dry_run or not output:
            print(aligned(preview(output, max_size, n, m, cushions, names, workers)))
            return
        started = time.perf_counter()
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
        _say(f"Interrupted. {_how_to_go_on(overwrite)}")
        raise
    except OSError as error:
        _fail(1, f"cannot write {output}: {error}. {_how_to_go_on(overwrite)}")
    table = Path(output, "carambolas" if "carambolas" in names else names[0])
    _say(f"{report}\n\nDone in {time.perf_counter() - started:.1f} s. To open it:")
    _say(f"  import pandas as pd; pd.read_parquet({json.dumps(str(table), ensure_ascii=False)})")


def _how_to_go_on(overwrite: bool) -> str:
    without = ", without --overwrite," if overwrite else ""
    return f"Finished parts are kept: run the same command again{without} to resume."


@_command
def info(
    folder: Folder,
    as_json: Annotated[bool, Option("--json", help="Print JSON.")] = False,
) -> None:
    """Describe a report, without reading its rows."""
    report = carambola.open_report(folder, partial=True)
    print(json.dumps(report.info(), indent=2) if as_json else report)


@_command
def verify(
    folder: Folder,
    exhaustive: Annotated[
        bool, Option("--exhaustive", help="Also test every red of every board.")
    ] = False,
    workers: Workers = None,
) -> None:
    """Check a report's parts, and replay every carambola."""
    report = carambola.open_report(folder, partial=True)
    done = report.verify(exhaustive=exhaustive, workers=workers, progress=True)
    tested = f", {plural(done.reds_tested, 'shot')} tested red by red" if exhaustive else ""
    print(
        f"{folder} is sound: {plural(done.parts, 'part')}, {plural(done.rows, 'row')}, "
        f"{plural(done.replayed, 'stored shot')} replayed{tested}."
    )


@_command
def plot(
    folder: Folder,
    output: Annotated[Path, Option("--output", "-o", metavar="FILE", help=".png, .svg or .pdf.")],
) -> None:
    """Draw a report's boards: a map, and the count against the aspect ratio."""
    from carambola._plot.figures import save_report

    save_report(carambola.open_report(folder), output)


@_command
def simulate(
    source: TableIn,
    output: TableOut = None,
    cushions: Cushions = 3,
    encoding: Encoding = "utf-8",
    workers: Workers = None,
) -> None:
    """Play a table of shots: n, m, white_x, white_y, red_x, red_y."""
    from carambola._files.pipeline import run, simulate_job

    run(simulate_job(cushions), source, output, encoding, workers)


@_command
def move(
    source: TableIn,
    output: TableOut = None,
    dt: Annotated[int | None, Option(metavar="T", help="The time, unless it is a column.")] = None,
    encoding: Encoding = "utf-8",
    workers: Workers = None,
) -> None:
    """Move a table of free balls: width, height, x, y, vx, vy."""
    from carambola._files.pipeline import move_job, run

    run(move_job(dt), source, output, encoding, workers)


@_command
def solve(
    source: Annotated[
        Path, Argument(metavar="FILE", help="Six integers a case, or - for stdin.")
    ] = STANDARD_STREAM,
    cushions: Cushions = 3,
    encoding: Encoding = "utf-8",
) -> None:
    """Answer exercise P65201 in its own text format."""
    from carambola._shots.solve import solve

    # Bytes that cannot be decoded fail their own case, after the cases before it are printed.
    with opened_text(source, encoding, errors="replace") as text:
        solve(text, sys.stdout.buffer, cushions)


@_command
def count(
    max_size: Annotated[int, Argument(metavar="MAX_SIZE", help="The longest side.")],
    cushions: Cushions = 3,
    workers: Workers = None,
) -> None:
    """Print the exact number of carambolas up to a size."""
    total = carambola.count_carambolas(max_size, cushions=cushions, workers=workers, progress=True)
    print(Decimal(total))  # An int refuses to print more than 4,300 digits.


@_command
def show(
    n: int,
    m: int,
    white_x: int,
    white_y: int,
    red_x: int,
    red_y: int,
    output: Annotated[
        Path | None, Option("--output", "-o", metavar="FILE", help="Draw it: .png, .svg or .pdf.")
    ] = None,
    cushions: Cushions = 3,
    unfolded: Annotated[bool, Option("--unfolded", help="Draw it across mirrored boards.")] = False,
) -> None:
    """Show one shot, as text or as a picture."""
    if unfolded and output is None:
        raise InputError("--unfolded is a picture; name its file with -o")
    shot = carambola.trace(n, m, (white_x, white_y), (red_x, red_y), cushions=cushions)
    if output is None:
        print(shot)
    else:
        from carambola._plot.figures import save_shot

        save_shot(shot, output, unfolded)


def main() -> None:
    app(prog_name="carambola")
