"""Whole figures, for files and notebooks. They leave pyplot's global state alone."""

import io
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING

from matplotlib import rc_context
from matplotlib.figure import Figure

from carambola._base.atomic import replacing
from carambola._base.errors import InputError
from carambola._plot import board, maps, paths, ratios
from carambola._report.folder import keep_out_of_tables
from carambola._report.reader import Report
from carambola._shots.scoring import MAX_DRAWN_CUSHIONS

if TYPE_CHECKING:  # A trace imports the pictures, to draw itself in a notebook.
    from carambola._shots.trace import Trace

_FORMATS = ("png", "svg", "pdf")
_DPI = 150
_ONE_PICTURE, _TWO_PICTURES = (6.4, 5.4), (12, 5.4)  # Inches.


@contextmanager
def saved_figure(path: Path, inches: tuple[float, float] = _ONE_PICTURE) -> Iterator[Figure]:
    """Check that `path` can be written, yield a figure to draw on, and then save it there."""
    form = path.suffix.lower().removeprefix(".")
    if form not in _FORMATS:
        raise InputError(f"unknown format for {path}; its name must end in .png, .svg or .pdf")
    keep_out_of_tables(path)
    with replacing(path) as draft:
        draft.touch()
        figure = Figure(inches, layout="compressed")
        yield figure
        with rc_context({"pdf.fonttype": 42}):  # TrueType, since journals refuse Type 3.
            figure.savefig(draft, format=form, dpi=_DPI, bbox_inches="tight")


def save_shot(trace: "Trace", path: Path, unfolded: bool) -> None:
    draw = paths.unfolded if unfolded else paths.shot
    with saved_figure(path) as figure:
        draw(trace, figure.add_subplot())


def save_board(n: int, m: int, cushions: int, path: Path) -> None:
    with saved_figure(path) as figure:
        board.board(n, m, figure.add_subplot(), cushions=cushions)


def save_report(report: Report, path: Path) -> None:
    with saved_figure(path, _TWO_PICTURES) as figure:
        maps.board_map(report, figure.add_subplot(1, 2, 1))
        ratios.aspect_ratio(report, figure.add_subplot(1, 2, 2))


def notebook_picture(trace: "Trace") -> bytes | None:
    if paths.cushions_drawn(trace) > MAX_DRAWN_CUSHIONS:
        return None
    figure, picture = Figure(_ONE_PICTURE, layout="compressed"), io.BytesIO()
    paths.shot(trace, figure.add_subplot())
    figure.savefig(picture, format="png", bbox_inches="tight")
    return picture.getvalue()
