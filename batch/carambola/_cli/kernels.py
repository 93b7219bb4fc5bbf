"""The command that checks and times kernels."""

from pathlib import Path
from typing import Annotated

import typer
from typer import Argument, Option

import carambola
from carambola._cli.options import Cushions, MaxSize, Workers, whole


def bench(
    kernels: Annotated[
        list[str] | None, Argument(metavar="FILE:FUNCTION", help="Your own kernels.")
    ] = None,
    shots: Annotated[
        int, Option(parser=whole, metavar="N", help="Random shots to time.")
    ] = 10_000_000,
    max_size: MaxSize = 1000,
    cushions: Cushions = 3,
    workers: Workers = None,
    output: Annotated[
        Path | None,
        Option("--output", "-o", metavar="FILE", help="Save the table: .csv, .tsv or .parquet."),
    ] = None,
) -> None:
    """Check your kernels, and time them beside ours.

    A kernel is a function play(n, m, white_x, white_y, red_x, red_y) of six int64 arrays. It
    returns a dict with "outcome" and any of "cushions", "steps", "end_x" and "end_y". An outcome is
    "carambola", "early_hit", "corner" or "cushion_limit", or 0 to 3 in that order. A wrong kernel
    gets no speed, and the exit code is 1.

    \b
    Example:
      carambola bench mine.py:play --shots 1e6
    """
    from carambola._bench.entrants import load
    from carambola._bench.ranking import as_text
    from carambola._files.output import saving

    with saving(output) as save:
        ranking = carambola.benchmark(
            load(kernels or []),
            shots=shots,
            max_size=max_size,
            cushions=cushions,
            workers=workers,
            progress=True,
        )
        print(as_text(ranking), flush=True)
        save(ranking)
    if not ranking.correct.all():
        raise typer.Exit(1)
