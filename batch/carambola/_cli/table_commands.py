"""Commands that stream a user's table through a kernel."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from carambola._base.errors import InputError
from carambola._cli.options import Encoding, TableOut, Workers, whole

TableIn = Annotated[
    Path, Argument(metavar="FILE", help="CSV, TSV, Parquet, a folder of Parquet, or - for stdin.")
]
Verbatim = Annotated[
    bool,
    Option(
        "--verbatim",
        help="Keep text as it is: no apostrophes in CSV, and no conversion in Parquet.",
    ),
]


def simulate(
    source: TableIn,
    output: TableOut = None,
    cushions: Annotated[
        int | None,
        Option(
            parser=whole,
            metavar="K",
            help="Cushions wanted.  [default: from Parquet metadata, or 3]",
        ),
    ] = None,
    cushions_from: Annotated[
        str | None, Option(metavar="COLUMN", help="Take each shot's cushions from this column.")
    ] = None,
    encoding: Encoding = "utf-8",
    workers: Workers = None,
    verbatim: Verbatim = False,
) -> None:
    """Play a table of shots.

    It needs the columns n, m, white_x, white_y, red_x and red_y, and adds outcome, cushions,
    steps, end_x and end_y. A board has n rows and m columns; x is the row and y the column, both
    from 0. The white is on a corner, and the red on an interior cell. Other columns pass through,
    but an earlier result, with all five of those columns, is replaced.

    \b
    Example:
      carambola simulate shots.csv -o played.parquet
    """
    from carambola._files.inputs import Input
    from carambola._files.jobs import simulate_job
    from carambola._files.pipeline import run

    if cushions is not None and cushions_from is not None:
        raise InputError("give either --cushions or --cushions-from, not both")
    given = cushions_from if cushions is None else cushions
    table = Input(source, encoding)
    run(simulate_job(given, table), table, output, workers, verbatim)


def move(
    source: TableIn,
    output: TableOut = None,
    dt: Annotated[
        int | None,
        Option(parser=whole, metavar="T", help="The time to move, unless it is a column."),
    ] = None,
    encoding: Encoding = "utf-8",
    workers: Workers = None,
    verbatim: Verbatim = False,
) -> None:
    """Move balls that bounce around rectangles.

    It needs the integer columns width, height, x, y, vx and vy. Each ball bounces in its own
    rectangle, from (0, 0) to (width, height). Other columns pass through.

    \b
    Example:
      carambola move balls.csv --dt 10
    """
    from carambola._files.inputs import Input
    from carambola._files.jobs import move_job
    from carambola._files.pipeline import run

    run(move_job(dt), Input(source, encoding), output, workers, verbatim)
