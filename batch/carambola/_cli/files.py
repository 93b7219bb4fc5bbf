"""Commands that stream a user's table through a kernel."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from carambola._cli.options import Cushions, Encoding, Workers, whole

TableIn = Annotated[
    Path, Argument(metavar="FILE", help="CSV, TSV, Parquet, a folder of Parquet, or - for stdin.")
]
TableOut = Annotated[
    Path | None,
    Option("--output", "-o", metavar="FILE", help=".csv, .tsv or .parquet.  [default: stdout]"),
]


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


def move(
    source: TableIn,
    output: TableOut = None,
    dt: Annotated[
        int | None, Option(parser=whole, metavar="T", help="The time, unless it is a column.")
    ] = None,
    encoding: Encoding = "utf-8",
    workers: Workers = None,
) -> None:
    """Move a table of free balls: width, height, x, y, vx, vy."""
    from carambola._files.pipeline import move_job, run

    run(move_job(dt), source, output, encoding, workers)
