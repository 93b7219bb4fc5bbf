"""Commands that answer from their arguments, or in the exercise's text format."""

import sys
from decimal import Decimal
from pathlib import Path
from typing import Annotated

import typer
from typer import Argument, Option

import carambola
from carambola._base.errors import InputError
from carambola._base.streams import STANDARD_STREAM, opened_text
from carambola._cli.options import Cushions, Encoding, MaxSize, sides, whole


def solve(
    source: Annotated[
        Path, Argument(metavar="FILE", help="Six integers a case, or - for stdin.")
    ] = STANDARD_STREAM,
    cushions: Cushions = 3,
    encoding: Encoding = "utf-8",
    compare: Annotated[
        Path | None, Option(metavar="OUTPUT", help="Hold your program's output to ours.")
    ] = None,
) -> None:
    """Answer exercise P65201 in its own text format."""
    from carambola._shots.compare import compare_with
    from carambola._shots.solve import answers

    # Bytes that cannot be decoded fail their own case, after the cases before it are printed.
    with opened_text(source, encoding, errors="replace") as text:
        if compare is None:
            for _, answer in answers(text, cushions):
                sys.stdout.buffer.write(answer.encode())
                sys.stdout.buffer.flush()
            return
        if compare == source:
            raise InputError("the cases and the output to compare must be two different files")
        same, verdict = compare_with(compare, encoding, answers(text, cushions))
    print(verdict, flush=True)
    raise typer.Exit(0 if same else 1)


def cases(
    count: Annotated[int, Argument(parser=whole, metavar="COUNT", help="How many.")],
    max_size: MaxSize = 20,
    seed: Annotated[int, Option(metavar="S", help="Another seed gives other cases.")] = 0,
) -> None:
    """Print hard test cases for the exercise."""
    from carambola._shots.sample import sampled_chunks
    from carambola._shots.solve import format_case

    for shots in sampled_chunks(count, max_size, 3, seed):
        sys.stdout.writelines(map(format_case, shots.T.tolist()))


def count(
    size: Annotated[
        str, Argument(metavar="SIZE|A:B", help="The longest side, or a range of them.")
    ],
    cushions: Cushions = 3,
    workers: Annotated[int | None, Option(hidden=True)] = None,
) -> None:
    """Print the exact number of carambolas up to a size."""
    for each in sides(size):
        total = carambola.count_carambolas(each, cushions=cushions, workers=workers)
        # An int refuses to print more than 4,300 digits.
        print(*[each] * (":" in size), Decimal(total))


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
