"""A value for each of many boards or reds, as an image.

A table streams into a fixed number of cells. Every row counts, and none is sampled away.
"""

import math
from typing import Any, NamedTuple

import numpy as np
from matplotlib.axes import Axes
from matplotlib.colors import ListedColormap
from matplotlib.image import AxesImage
from numpy.typing import NDArray

from carambola._base.errors import InputError
from carambola._base.frames import Tabular
from carambola._base.wording import plural
from carambola._plot.axes import (
    GREY,
    caption,
    colour_bar,
    frame_as_grid,
    given_or_new,
    rule_cells,
    with_options,
)
from carambola._plot.source import Floats, Source, of_boards, of_reds
from carambola._report.reader import Report

_MOST_CELLS = 500  # On each axis: few enough for every cell to get a pixel.


def board_map(
    report: "Report | Tabular", ax: Axes | None = None, *, column: str = "carambola", **options: Any
) -> Axes:
    """Draw the carambolas of each `n` by `m` board, or any other column.

    Boards with no carambola are grey. Past 500 sides a cell stands for a block of boards. It shows
    their mean, or grey if any of them has none, so that those thin lines never vanish.

    Parameters
    ----------
    report : Report or DataFrame
        A report with the `boards` table, or a table with `n`, `m` and the column. A board may
        be repeated only with the same value.
    ax : Axes, optional
        Where to draw; by default a new figure.
    column : str
        Any numeric column. Only `carambola` has grey. Missing and infinite values are left out.
    options
        Other keywords go to `imshow`, such as `cmap`, `vmax` and `norm`. Maps with the same limits
        share a colour scale. The colour bar comes to a point where values pass a limit.

    Returns
    -------
    Axes

    Examples
    --------
    >>> boards = carambola.summarize_boards(60).eval("share = carambola / shots")
    >>> carambola.plot.board_map(boards).get_title()
    'Carambolas by board'
    >>> carambola.plot.board_map(boards, column="share", cmap="magma", vmax=0.1).get_title()
    'share by board'
    """
    source = of_boards(report, column)
    cells = _gather(source, column)
    ax = given_or_new(ax)
    _draw_means(ax, cells, column, "boards", options)
    if column == "carambola":
        label = "has a board with none" if cells.are_blocks else "no carambola"
        _draw_grey(ax, cells.zeros > 0, label)
    ax.set(xlabel="m", ylabel="n")
    which = "by board" if source.cushions is None else f"after {plural(source.cushions, 'cushion')}"
    caption(ax, f"{_subject(column)} {which}")
    return ax


def red_map(
    reds: Tabular, ax: Axes | None = None, *, column: str = "carambola", **options: Any
) -> Axes:
    """Draw the carambolas of each red, or any other column.

    A grey red scores on none of the boards that were counted; it may on others. Past 500 rows or
    columns a cell stands for a block of reds, and shows their mean.

    Parameters
    ----------
    reds : DataFrame
        `red_x`, `red_y` and the column, as from `summarize_reds`.
    ax : Axes, optional
        Where to draw; by default a new figure.
    column : str
        Any numeric column. Only `carambola` has grey. Missing and infinite values are left out.
    options
        Other keywords go to `imshow`, as in `board_map`.

    Returns
    -------
    Axes

    Examples
    --------
    >>> carambola.plot.red_map(carambola.summarize_reds(60), norm="log").get_title()
    'Carambolas by red'
    """
    cells = _gather(of_reds(reds, column), column)
    ax = given_or_new(ax)
    _draw_means(ax, cells, column, "reds", options)
    if column == "carambola":
        all_zero = (cells.counts > 0) & (cells.zeros == cells.counts)
        _draw_grey(ax, all_zero, "none on these boards")
    ax.set(xlabel="red_y (column)", ylabel="red_x (row)")
    caption(ax, f"{_subject(column)} by red")
    return ax


class _Cells(NamedTuple):
    """The image's cells. Each stands for a block of `tall` rows by `wide` columns of the source."""

    source: Source
    tall: int
    wide: int
    counts: Floats  # Of the values in each cell.
    zeros: Floats
    means: Floats  # NaN in a cell with no values.

    @property
    def are_blocks(self) -> bool:
        return self.tall * self.wide > 1


def _gather(source: Source, column: str) -> _Cells:
    rows, columns = source.rows, source.columns
    tall, wide = math.ceil(len(rows) / _MOST_CELLS), math.ceil(len(columns) / _MOST_CELLS)
    height, width = math.ceil(len(rows) / tall), math.ceil(len(columns) / wide)
    counts, zeros, totals = np.zeros((3, height * width))
    for x, y, values in source.batches:
        down = (x - rows.start) // (rows.step * tall)
        across = (y - columns.start) // (columns.step * wide)
        known = np.isfinite(values)
        cell, values = (down * width + across)[known], values[known]
        counts += np.bincount(cell, minlength=len(counts))
        zeros += np.bincount(cell[values == 0], minlength=len(zeros))
        totals += np.bincount(cell, weights=values, minlength=len(totals))
    if not counts.any():
        raise InputError(f"column {column} has no values to draw")
    means = totals / np.where(counts > 0, counts, np.nan)
    images = (flat.reshape(height, width) for flat in (counts, zeros, means))
    return _Cells(source, tall, wide, *images)


def _draw_means(ax: Axes, cells: _Cells, column: str, noun: str, options: dict[str, Any]) -> None:
    rows, columns = cells.source.rows, cells.source.columns
    rule_cells(ax, rows, columns, "white")
    frame_as_grid(ax, _span(rows, len(rows)), _span(columns, len(columns)))

    height, width = cells.means.shape
    first_row, last_row = _span(rows, height * cells.tall)
    left, right = _span(columns, width * cells.wide)
    extent = left, right, last_row, first_row
    if options.get("origin") == "lower":
        ax.invert_yaxis()
        extent = left, right, first_row, last_row

    defaults: dict[str, Any] = {
        "origin": "upper",
        "aspect": ax.get_aspect(),
        "interpolation": "nearest",
    }
    least, greatest = np.nanmin(cells.means), np.nanmax(cells.means)
    plain_counts = column == "carambola" and options.get("norm") is None
    if plain_counts:
        defaults |= {"vmin": min(least, 0), "vmax": max(greatest, 1)}
    image = ax.imshow(cells.means, extent=extent, **with_options(defaults, options))

    label = "carambolas" if column == "carambola" else str(column)
    if cells.are_blocks:
        label = f"mean of {cells.tall:,} by {cells.wide:,} {noun}"
    colour_bar(ax, image, label, whole=plain_counts, extend=_ends_passed(image, cells.means))


def _ends_passed(image: AxesImage, values: Floats) -> str:
    """Which ends of the colour scale have values beyond them, in `colorbar`'s words."""
    low, high = image.get_clim()
    known = values[np.isfinite(values)]
    # A log scale leaves out zeros.
    coloured = known[~np.ma.getmaskarray(image.norm(known))]  # type: ignore[arg-type]
    below, above = (coloured < low).any(), (coloured > high).any()
    if below and above:
        return "both"
    return "min" if below else "max" if above else "neither"


def _draw_grey(ax: Axes, grey: NDArray[np.bool_], label: str) -> None:
    """A second image over the first, so that it holds whatever the colours and their scale."""
    means = ax.images[-1]
    ax.imshow(
        np.ma.masked_equal(grey, False),
        cmap=ListedColormap([GREY]),
        extent=means.get_extent(),
        origin=means.origin,
        aspect=ax.get_aspect(),
        interpolation="nearest",
        zorder=means.get_zorder(),
    )
    ax.plot([], [], "s", color=GREY, label=label)


def _subject(column: str) -> str:
    return "Carambolas" if column == "carambola" else column


def _span(centres: range, count: int) -> tuple[float, float]:
    """The outer edges of the first `count` cells."""
    low = centres.start - centres.step / 2
    return low, low + count * centres.step
