"""Arguments that several commands share."""

import re
from typing import Annotated

import typer
from typer import Argument, Option


def _sides(text: str) -> range:
    match = re.fullmatch(r"(\d{1,18})(?::(\d{1,18})(?::([1-9]\d{0,17}))?)?", text.strip())
    if match and int(match[1]) <= int(match[2] or match[1]):
        return range(int(match[1]), int(match[2] or match[1]) + 1, int(match[3] or 1))
    raise typer.BadParameter(f"{text!r} is not a side A, or a range A:B or A:B:STEP with A <= B")


Cushions = Annotated[int, Option(metavar="K", help="Cushions wanted before the red.")]
Workers = Annotated[int | None, Option(metavar="W", help="Threads.  [default: one a core]")]
Encoding = Annotated[str, Option(metavar="NAME", help="The input's text encoding.")]
Sides = Annotated[
    range | None, Option(parser=_sides, metavar="A:B", help="Sides from A to B, both included.")
]
# A string, since a Path would turn the // of a URL into a folder's name.
Folder = Annotated[str, Argument(metavar="DIR", help="A report.")]
