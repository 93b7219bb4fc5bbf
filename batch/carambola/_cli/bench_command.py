"""The command that checks and times kernels."""

from contextlib import nullcontext
from pathlib import Path
from typing import Annotated, Any

import typer
from typer import Argument, Option

import carambola
from carambola._base.errors import InputError
from carambola._base.streams import say
from carambola._cli.exits import ignoring_a_closed_pipe
from carambola._cli.options import Cushions, MaxSize, whole


def wholes(text: str) -> list[int]:
    numbers = text.split(",")
    if any(number.startswith("0") and len(number) == 3 for number in numbers[1:]):
        raise typer.BadParameter(f"a comma in {text!r} starts a new number; write 1000 or 1e3")
    return [whole(number) for number in numbers]


def bench(
    kernels: Annotated[
        list[str] | None,
        Argument(metavar="SPEC...", help="Your own kernels: FILE:FUNCTION or MODULE:FUNCTION."),
    ] = None,
    shots: Annotated[
        Any, Option(parser=wholes, metavar="N,...", help="How many random shots to time.")
    ] = "1e6",
    max_size: MaxSize = 1000,
    cushions: Cushions = 3,
    workers: Annotated[
        Any, Option(parser=wholes, metavar="W,...", help="Threads.  [default: one per core]")
    ] = None,
    timeout: Annotated[
        float | None, Option(metavar="SECONDS", help="Limit on a kernel's import, or on one call.")
    ] = None,
    turns: Annotated[
        int | None,
        Option(
            parser=whole,
            metavar="N",
            help="Timed calls of your kernels; 0 only checks.  [default: for 9 s]",
        ),
    ] = None,
    baseline: Annotated[
        str, Option(metavar="NAME", help="The kernel that speeds are compared with.")
    ] = "carambola",
    output: Annotated[
        Path | None,
        Option("--output", "-o", metavar="FILE", help="Save the table: .csv, .tsv or .parquet."),
    ] = None,
    plot: Annotated[
        Path | None, Option(metavar="FILE", help="Draw the speeds: .png, .svg or .pdf.")
    ] = None,
) -> None:
    """Check your kernels, and time them beside ours.

    A kernel is a function play(n, m, white_x, white_y, red_x, red_y) of six int64 arrays. It
    returns the outcomes, or a dict or table with "outcome" and any of "cushions", "steps", "end_x"
    and "end_y". An outcome is "carambola", "early_hit", "corner" or "cushion_limit", or 0 to 3 in
    that order. A kernel is not told --cushions, so it must be written for that number.

    Each kernel runs in its own process. The exit code is 1 if one is wrong, crashes or times out.
    It is 2 if one raises, stays busy after a call, or returns a malformed result. The others are
    still ranked. A ratio above 1 means faster than the baseline.

    \b
    Examples:
      carambola bench mine.py:play --turns 0
      carambola bench old.py:play new.py:play --baseline old.py:play
      carambola bench --shots 1e3,1e4 --workers 1,2 -o run.csv --plot run.png
    """
    from carambola._bench.printout import as_text
    from carambola._files.output import saving

    if plot and turns == 0:
        raise InputError("--turns 0 measures no speed, so --plot would have nothing to draw")
    if plot:
        from carambola._plot.figures import saved_figure

    specs = {spec: spec for spec in kernels or []}
    with saved_figure(plot) if plot else nullcontext() as figure:
        with saving(output) as save:
            ranking = carambola.benchmark(
                specs,
                shots=shots,
                max_size=max_size,
                cushions=cushions,
                workers=workers,
                timeout=timeout,
                turns=turns,
                baseline=baseline,
                progress=True,
                keep_going=True,
            )
            with ignoring_a_closed_pipe():
                print(as_text(ranking), flush=True)
            save(ranking)
        if figure:
            carambola.plot.ranking(ranking, figure.add_subplot())
    errors = ranking.fault[ranking.fault_kind == "error"].unique()
    for error in errors:
        say(f"Error: {error}")
    if not ranking.correct.all():
        raise typer.Exit(2 if len(errors) else 1)
