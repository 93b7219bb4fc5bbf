"""The part of a figure that one picture may fill, and how to stay inside it.

Matplotlib's default layout makes no room for text, its other layouts misjudge axes with square
cells, and none narrows a title or a legend. So a picture measures its own text, and gives way.
"""

import re
import textwrap
from itertools import chain
from typing import NamedTuple

from matplotlib import rcParams
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.gridspec import SubplotSpec
from matplotlib.text import Text
from matplotlib.transforms import Bbox

_POINTS_PER_INCH = 72
_FULL_SIZE_EMS = 24, 20  # The width and height that a picture needs to keep its text's size.
_SMALLEST_SCALE = 0.7
_EDGE_INCHES = 0.03
_LEAST_SHARE_KEPT = 0.25  # Of the axes' width or height, however much text there is.


def _room(ax: Axes) -> Bbox:
    """In pixels: the axes' place in their grid, and the margins that no neighbour uses."""
    left, bottom, right, top = ax.get_position(original=True).extents
    if (spec := ax.get_subplotspec()) is not None:
        grid, margins = spec.get_gridspec(), ax.figure.subplotpars
        outermost = spec.get_topmost_subplotspec() == spec
        if grid.ncols > 1:
            _, _, lefts, rights = grid.get_grid_positions(ax.figure)  # type: ignore[arg-type]
            left -= lefts[1] - rights[0]  # By custom, a gap holds the y labels on its right.
        if grid.ncols == 1 and outermost:
            left, right = left - margins.left, right + 1 - margins.right
        if grid.nrows == 1 and outermost:
            bottom, top = bottom - margins.bottom, top + 1 - margins.top
    in_figure = Bbox.from_extents(max(left, 0), max(bottom, 0), min(right, 1), min(top, 1))
    return in_figure.transformed(ax.figure.transSubfigure)


def room_in_points(ax: Axes) -> tuple[float, float]:
    room, points_per_pixel = _room(ax), _POINTS_PER_INCH / ax.figure.dpi
    return room.width * points_per_pixel, room.height * points_per_pixel


def scale_of(ax: Axes) -> float:
    """What to multiply the sizes of text and marks by: 1, or less in a small picture."""
    width, height = room_in_points(ax)
    full_width, full_height = (ems * float(rcParams["font.size"]) for ems in _FULL_SIZE_EMS)
    return max(min(width / full_width, height / full_height, 1), _SMALLEST_SCALE)


class Overhang(NamedTuple):
    """The inches of text on each side of some axes."""

    left: float
    bottom: float
    right: float
    top: float


def overhang_of(ax: Axes) -> Overhang:
    for artist in ax.artists:
        if isinstance(artist, _Keeper):
            artist.remove()  # It would add the margins of an earlier measure.
    frame = ax.bbox
    whole = ax.get_tightbbox(for_layout_only=True) or frame
    pixels = frame.x0 - whole.x0, frame.y0 - whole.y0, whole.x1 - frame.x1, whole.y1 - frame.y1
    return Overhang(*(side / ax.figure.dpi for side in pixels))


def frame_within(ax: Axes, overhang: Overhang, room: Bbox | None = None) -> Bbox:
    """In pixels: the axes' place, shrunk until their text is inside the room."""
    place, dpi = _place(ax), ax.figure.dpi
    if ax.get_subplotspec() is None or not ax.get_in_layout():
        return place  # The caller chose their exact position.
    room = room or _room(ax)
    left, bottom, right, top = ((inches + _EDGE_INCHES) * dpi for inches in overhang)
    x0, x1 = max(place.x0, room.x0 + left), min(place.x1, room.x1 - right)
    y0, y1 = max(place.y0, room.y0 + bottom), min(place.y1, room.y1 - top)
    width = max(x1 - x0, _LEAST_SHARE_KEPT * place.width)
    height = max(y1 - y0, _LEAST_SHARE_KEPT * place.height)
    return Bbox.from_bounds(x0, y0, width, height)


def _place(ax: Axes) -> Bbox:
    """In pixels: where the layout puts the axes, before they give way or square their cells."""
    return ax.get_position(original=True).transformed(ax.figure.transSubfigure)


def keep_in_room(ax: Axes, overhang: Overhang) -> None:
    """Make a subplot give way to its text at every drawing, whichever layout the figure has."""
    if ax.get_subplotspec() is not None:
        keeper = _Keeper(ax, overhang)
        ax.add_artist(keeper)
        ax.set_axes_locator(keeper)


class _Keeper(Artist):
    """Draws nothing. As the axes' locator, it has the last word on where they stand."""

    def __init__(self, ax: Axes, overhang: Overhang) -> None:
        super().__init__()
        self._ax, self._overhang = ax, overhang
        self.set_clip_on(False)

    def __call__(self, ax: object, renderer: object) -> Bbox:
        figure = self._ax.figure
        # A constrained layout ignores the grid's margins, and keeps neighbours apart by itself.
        room = Bbox(figure.bbox.get_points()) if self._constrained() else None
        frame = frame_within(self._ax, self._overhang, room)
        return frame.transformed(figure.transSubfigure.inverted())

    def get_window_extent(self, renderer: object = None) -> Bbox:
        """Ask for the text's whole margins. Beside square cells the layout would leave less."""
        if not self._constrained() or len(self._ax.figure.axes) == 1:
            return Bbox.null()
        place = _place(self._ax)
        left, bottom, right, top = (inches * self._ax.figure.dpi for inches in self._overhang)
        return Bbox([[place.x0 - left, place.y0 - bottom], [place.x1 + right, place.y1 + top]])

    def get_subplotspec(self) -> SubplotSpec | None:
        """`tight_layout` asks a locator for this."""
        return self._ax.get_subplotspec()

    def _constrained(self) -> bool:
        # Not by its class: while a figure is saved, a stand-in takes the layout's place.
        layout = self._ax.figure.get_layout_engine()
        return layout is not None and not layout.adjust_compatible


def wrap(text: Text, pixels: float) -> None:
    """Break a level or upright text into lines of at most this length, at a clause if it can."""
    words = text.get_text()
    at_a_clause = [words.replace(f"{stop} ", f"{stop}\n", 1) for stop in ":,"]
    numbers_tied = re.sub(r"(?<=\d) (?=\w)", "\N{NO-BREAK SPACE}", words)  # As in "3 cushions".
    ever_narrower = (
        textwrap.fill(numbers_tied, letters, break_long_words=False)
        for letters in range(len(words) * 2 // 3, 0, -2)
    )
    for lines in chain([words], at_a_clause, ever_narrower):
        text.set_text(lines)
        box = text.get_window_extent()
        length = box.height if text.get_rotation() == 90 else box.width
        if length <= pixels:
            return
