"""Commands that answer from their arguments, or in the exercise's text format."""

import sys
from decimal import Decimal
from pathlib import Path
from typing import Annotated

import typer
from typer import Argument, Option

import carambola
from carambola._base.errors import InputError
from carambola._base.streams import STANDARD_STREAM
from carambola._cli.exits import ignoring_a_closed_pipe
from carambola._cli.options import Cushions, Encoding, MaxSize, TableOut, sides, whole


def _number(name: str, meaning: str) -> object:
    return Argument(parser=whole, metavar=name, help=meaning)


def solve(
    source: Annotated[
        Path, Argument(metavar="FILE", help="The cases, or - for stdin.")
    ] = STANDARD_STREAM,
    cushions: Cushions = 3,
    encoding: Encoding = "utf-8",
    compare: Annotated[
        Path | None, Option(metavar="OUTPUT", help="Compare your program's output with ours.")
    ] = None,
    compare_encoding: Annotated[
        str | None, Option(metavar="NAME", help="OUTPUT's encoding, if it is not the input's.")
    ] = None,
) -> None:
    """Answer exercise P65201 of Jutge.org in its text format.

    A case is n, m, the white's x and y, and the red's; x is the row, from 0. The output's format is
    inferred from public solutions. With --compare, the first case that differs is named, and the
    exit code is 1.

    \b
    Examples:
      echo 3 9 0 0 1 7 | carambola solve
      carambola solve cases.inp --compare mine.out
    """
    from carambola._shots.compare import compare_with
    from carambola._shots.solve import answers

    solved = answers(source, encoding, cushions)
    if compare is None:
        for _, answer in solved:
            _write(answer)
        return
    if compare == source:
        raise InputError("the cases and the output to compare must be two different files")
    same, verdict = compare_with(compare, compare_encoding or encoding, solved, cushions)
    with ignoring_a_closed_pipe():
        _write(f"{verdict}\n")
    raise typer.Exit(0 if same else 1)


def _write(text: str) -> None:
    """At once, and as the same bytes in any locale."""
    sys.stdout.buffer.write(text.encode())
    sys.stdout.buffer.flush()


def cases(
    count: Annotated[int, _number("COUNT", "How many cases.")],
    max_size: MaxSize = 20,
    seed: Annotated[int, Option(metavar="S", help="Another seed gives other cases.")] = 0,
) -> None:
    """Print hard test cases for exercise P65201.

    Run your program on them, and give its output to "solve --compare".

    \b
    Example:
      carambola cases 1000 > cases.inp
    """
    from carambola._shots.solve import format_case, hard_cases

    sys.stdout.writelines(map(format_case, hard_cases(count, max_size, seed)))


def laws(
    cushions: Cushions = 3,
    per_board: Annotated[
        bool, Option("--per-board", help="Formulas for the number of carambolas on a board.")
    ] = False,
    total: Annotated[
        bool, Option("--total", help="The formula for their total, up to size N.")
    ] = False,
    output: TableOut = None,
) -> None:
    """Print the formulas that give every carambola on every board.

    On a board that meets the condition under "boards", the white on (0,0) scores with the red
    (red_x + i*dx, red_y + i*dy) at step steps + i, for each i from 0 to length - 1. A board may
    meet several conditions. The other corners are mirror images.

    With --per-board, every board meets exactly one condition. With --total, add up the terms whose
    condition holds. Both count all four corners.

    \b
    Examples:
      carambola laws
      carambola laws --per-board --cushions 5
      carambola laws --total --cushions 10 -o total.csv
    """
    from carambola._boards.formulas import boards_table, totals_table
    from carambola._boards.law_text import laws_table

    if per_board and total:
        raise InputError("give either --per-board or --total, not both")
    make_table = boards_table if per_board else totals_table if total else laws_table
    if output is None:
        print(make_table(cushions).as_text())
        return
    from carambola._files.output import saving

    with saving(output) as save:
        save(make_table(cushions).as_frame())


def count(
    size: Annotated[
        str, Argument(metavar="SIZE|A:B", help="The longest side, or a range of them.")
    ],
    cushions: Cushions = 3,
) -> None:
    """Print the exact number of carambolas up to a size.

    It counts all boards and four corners, by formula, so any size will do. A range prints a line of
    size and total for each.

    \b
    Examples:
      carambola count 1e12
      carambola count 3:100 --cushions 4
    """
    is_range = ":" in size
    for each in sides(size):
        total = carambola.count_carambolas(each, cushions=cushions)
        digits = str(Decimal(total))  # An int refuses to print more than 4,300 of them.
        print(f"{each} {digits}" if is_range else digits)


def show(
    n: Annotated[int, _number("N", "The board's rows.")],
    m: Annotated[int, _number("M", "Its columns.")],
    white_x: Annotated[int | None, _number("WHITE_X", "0 or N - 1.")] = None,
    white_y: Annotated[int | None, _number("WHITE_Y", "0 or M - 1.")] = None,
    red_x: Annotated[int | None, _number("RED_X", "From 1 to N - 2.")] = None,
    red_y: Annotated[int | None, _number("RED_Y", "From 1 to M - 2.")] = None,
    output: Annotated[
        Path | None, Option("--output", "-o", metavar="FILE", help="Draw it: .png, .svg or .pdf.")
    ] = None,
    cushions: Cushions = 3,
    unfolded: Annotated[bool, Option("--unfolded", help="Draw it across mirrored boards.")] = False,
) -> None:
    """Show a board's scoring reds, the white's path, or a shot.

    x is the row and y the column, both from 0. In a path, B is the white where it stops, = its
    trail, and b a red that it missed.

    \b
    Examples:
      carambola show 7 10                       # every red that scores
      carambola show 7 10 0 0                   # the path from (0,0)
      carambola show 7 10 0 0 4 2 -o shot.png   # with a red on (4,2)
    """
    from carambola._shots.scoring import Scoring

    white, red = _cell("white", white_x, white_y), _cell("red", red_x, red_y)
    if unfolded and not (white and output):
        raise InputError("--unfolded is a picture of a path; give a white, and a file with -o")
    shot = carambola.trace(n, m, white, red, cushions=cushions) if white else None
    if output is None:
        print(shot or Scoring.from_arguments(n, m, cushions))
        return
    from carambola._plot.figures import save_board, save_shot

    if shot:
        save_shot(shot, output, unfolded)
    else:
        save_board(n, m, cushions, output)


def _cell(ball: str, x: int | None, y: int | None) -> tuple[int, int] | None:
    if x is None:
        return None
    if y is None:
        raise InputError(f"the {ball} has its x, the row, but not its y, the column")
    return x, y
