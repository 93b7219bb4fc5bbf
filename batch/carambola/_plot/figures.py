"""Whole figures, for files and notebooks. They leave pyplot's global state alone."""

import io
from pathlib import Path
from typing import TYPE_CHECKING

from matplotlib.figure import Figure

from carambola._base.atomic import replacing
from carambola._base.errors import InputError
from carambola._plot import board, maps, paths, ratios
from carambola._report.reader import Report
from carambola._shots.scoring import MAX_DRAWN_CUSHIONS

if TYPE_CHECKING:  # A trace imports the pictures, to draw itself in a notebook.
    from carambola._shots.trace import Trace

_FORMATS = ("png", "svg", "pdf")
DPI = 150
_ONE_PICTURE = 6.4, 5.4  # Inches.


def save_shot(trace: "Trace", path: Path, unfolded: bool) -> None:
    _save(_shot_figure(trace, unfolded), path, picture_format(path))


def save_board(n: int, m: int, cushions: int, path: Path) -> None:
    figure = Figure(figsize=_ONE_PICTURE)
    board.board(n, m, figure.add_subplot(), cushions=cushions)
    _save(figure, path, picture_format(path))


def save_report(report: Report, path: Path) -> None:
    form = picture_format(path)
    figure = Figure(figsize=(12, 5.4), layout="constrained")
    maps.board_map(report, figure.add_subplot(1, 2, 1))
    ratios.aspect_ratio(report, figure.add_subplot(1, 2, 2))
    _save(figure, path, form)


def notebook_picture(trace: "Trace") -> bytes | None:
    if paths.cushions_drawn(trace) > MAX_DRAWN_CUSHIONS:
        return None
    picture = io.BytesIO()
    _shot_figure(trace, unfolded=False).savefig(picture, format="png", bbox_inches="tight")
    return picture.getvalue()


def _shot_figure(trace: "Trace", unfolded: bool) -> Figure:
    figure = Figure(figsize=_ONE_PICTURE)
    (paths.unfolded if unfolded else paths.shot)(trace, figure.add_subplot())
    return figure


def picture_format(path: Path) -> str:
    form = path.suffix.lower().removeprefix(".")
    if form not in _FORMATS:
        raise InputError(f"cannot tell which format {path} is; end it in .png, .svg or .pdf")
    return form


def _save(figure: Figure, path: Path, form: str) -> None:
    with replacing(path) as draft:
        figure.savefig(draft, format=form, dpi=DPI, bbox_inches="tight")
