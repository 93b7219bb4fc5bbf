"""Draw values on a grid as an image.

A table streams into a fixed number of cells. Every row counts, and none is sampled away.
"""

import math
from typing import Any, NamedTuple

import numpy as np
from matplotlib.axes import Axes
from matplotlib.colors import LinearSegmentedColormap, Normalize, to_rgba
from matplotlib.image import AxesImage
from numpy.typing import NDArray

from carambola._base.errors import InputError
from carambola._plot.axes import MOST_CELLS_DRAWN, colour_bar, frame_as_grid, rule_cells
from carambola._plot.colours import no_carambola_colour, with_options
from carambola._plot.source import Floats, Source

_MOST_CELLS = 500  # On each axis.
_AVERAGED: dict[str, Any] = {"interpolation": "antialiased", "interpolation_stage": "rgba"}
"""Cells that share a pixel are averaged, and those with several pixels stay sharp."""
_DOTS: dict[str, Any] = {"marker": "s", "s": 9, "linewidths": 0, "clip_on": False, "zorder": 3}

Mask = NDArray[np.bool_]


class Cells(NamedTuple):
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

    @property
    def lone(self) -> Mask:
        """Cells that get a dot, since they would fade among their blank neighbours."""
        known = self.counts > 0
        down, across = (np.arange(size) * MOST_CELLS_DRAWN // size for size in known.shape)
        tile = np.add.outer(down * MOST_CELLS_DRAWN, across)
        cells_in_tile = np.bincount(tile.ravel())[tile]
        known_in_tile = np.bincount(tile.ravel(), weights=known.ravel())[tile]
        in_sparse_tile: Mask = 4 * known_in_tile < cells_in_tile
        return known & in_sparse_tile

    def middles(self, which: Mask) -> tuple[Floats, Floats]:
        """Of these cells, across and then down."""
        rows, columns = self.source.rows, self.source.columns
        down, across = np.nonzero(which)
        middle_row = down * self.tall + (self.tall - 1) / 2
        middle_column = across * self.wide + (self.wide - 1) / 2
        return columns.start + middle_column * columns.step, rows.start + middle_row * rows.step


def gathered(source: Source, column: str) -> Cells:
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
    return Cells(source, tall, wide, *images)


def draw_means(
    ax: Axes, cells: Cells, column: str, noun: str, colorbar: bool, options: dict[str, Any]
) -> None:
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

    defaults = _AVERAGED | {"origin": "upper", "aspect": ax.get_aspect()}
    least, greatest = np.nanmin(cells.means), np.nanmax(cells.means)
    plain_counts = column == "carambola" and options.get("norm") is None
    if plain_counts:
        defaults |= {"vmin": min(least, 0), "vmax": max(greatest, 1)}
    image = ax.imshow(_squared(cells.means), extent=extent, **with_options(defaults, options))
    if (lone := cells.lone).any():
        colours: dict[str, Any] = {"c": cells.means[lone], "cmap": image.cmap, "norm": image.norm}
        across, down = cells.middles(lone)
        ax.scatter(across, down, **colours, **_DOTS)

    label = "carambolas" if column == "carambola" else str(column)
    if cells.are_blocks:
        label = f"mean of {cells.tall:,} by {cells.wide:,} {noun}"
    if colorbar:
        colour_bar(ax, image, label, whole=plain_counts, extend=_ends_passed(image, cells.means))


def _squared(image: NDArray[Any]) -> NDArray[Any]:
    """Repeat the cells of the shorter axis, or averaging the longer one would blur these too."""
    longest = max(image.shape)
    if longest <= MOST_CELLS_DRAWN:
        return image
    height, width = image.shape
    return image.repeat(longest // height, axis=0).repeat(longest // width, axis=1)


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


def draw_zeros(ax: Axes, cells: Cells, label: str) -> None:
    """Cover each cell in proportion to its zeros, in a colour that is not on the scale."""
    means, shares = ax.images[-1], cells.zeros / cells.counts.clip(1)
    colour = no_carambola_colour(ax, means.cmap)
    clear_to_opaque = LinearSegmentedColormap.from_list("", [to_rgba(colour, 0), to_rgba(colour)])
    cover: dict[str, Any] = {"cmap": clear_to_opaque, "norm": Normalize(0, 1)}
    ax.imshow(
        _squared(shares),
        extent=means.get_extent(),
        origin=means.origin,
        aspect=ax.get_aspect(),
        zorder=means.get_zorder(),
        mouseover=False,  # The toolbar then reads the value beneath.
        **cover,
        **_AVERAGED,
    )
    if (lone := cells.lone & (shares > 0)).any():
        across, down = cells.middles(lone)
        ax.scatter(across, down, c=shares[lone], **cover, **_DOTS)
    ax.plot([], [], "s", color=colour, label=label)


def _span(centres: range, count: int) -> tuple[float, float]:
    """The outer edges of the first `count` cells."""
    low = centres.start - centres.step / 2
    return low, low + count * centres.step
