"""Arguments that several commands share."""

from contextlib import suppress
from decimal import Decimal
from pathlib import Path
from typing import Annotated

import typer
from typer import Argument, Option

_MOST_DIGITS = 4300  # As for Python's own `int`.


def whole(text: str | int) -> int:
    """An integer, which may be spelled 1e6. Typer also passes defaults through here."""
    spelling = str(text).lower()
    ambiguous = "." in spelling and "e" not in spelling  # 1.000 may mean a thousand.
    with suppress(ArithmeticError, ValueError):  # No number, or not a finite one.
        number = Decimal(spelling)
        digits = number.adjusted() + 1
        if digits > _MOST_DIGITS:
            raise typer.BadParameter(
                f"this number has {digits:,} digits, and the limit is {_MOST_DIGITS:,}"
            )
        if number == int(number) and not ambiguous:
            return int(number)
    raise typer.BadParameter(f"{text!r} is not a whole number, such as 1000000 or 1e6")


def sides(text: str) -> range:
    """A, A:B or A:B:STEP, with B included."""
    numbers = [whole(part) for part in text.split(":")]
    first = numbers[0]
    last = numbers[1] if len(numbers) > 1 else first
    step = numbers[2] if len(numbers) > 2 else 1
    if len(numbers) > 3 or first > last or step < 1:
        raise typer.BadParameter(
            f"{text!r} is not a side A, or a range A:B or A:B:STEP with A <= B"
        )
    return range(first, last + 1, step)


Cushions = Annotated[int, Option(parser=whole, metavar="K", help="Cushions wanted before the red.")]
MaxSize = Annotated[int, Option(parser=whole, metavar="N", help="The longest side.")]
Workers = Annotated[int | None, Option(metavar="W", help="Threads.  [default: one per core]")]
Encoding = Annotated[str, Option(metavar="NAME", help="The input's text encoding.")]
SidesN = Annotated[
    range | None,
    Option(parser=sides, metavar="A:B", help="Rows: A, A:B or A:B:STEP, ends included."),
]
SidesM = Annotated[
    range | None, Option(parser=sides, metavar="A:B", help="Columns, in the same form.")
]
TableOut = Annotated[
    Path | None,
    Option("--output", "-o", metavar="FILE", help=".csv, .tsv or .parquet.  [default: stdout]"),
]
# A string, since a Path would turn the // of a URL into a folder's name.
Folder = Annotated[str, Argument(metavar="DIR", help="A report's folder.")]
