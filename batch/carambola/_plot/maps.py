"""A report's boards, as a map and against their aspect ratio.

Both stream the table into a fixed number of bins. Every board counts, and none is sampled away.
"""

import math
from collections.abc import Iterator
from typing import Any

import numpy as np
from matplotlib import colormaps
from matplotlib.axes import Axes
from matplotlib.colors import LogNorm
from numpy.typing import NDArray

from carambola._base.errors import InputError
from carambola._base.text import plural
from carambola._boards.grid import Grid
from carambola._plot.axes import frame_as_grid, given_or_new, legend_below
from carambola._report.reader import Report, grid_of

_GREY = "0.75"
_MAP_CELLS = 500  # On each axis: few enough for every cell to get a pixel.
_RATIO_BINS, _SHARE_BINS = 800, 400


def board_map(report: Report, ax: Axes | None = None) -> Axes:
    """The carambolas of each `n` by `m` board, with boards that have none in grey.

    On a large report a cell stands for a block of boards. It shows their mean, or grey if any of
    them has none, so that those thin lines never vanish.
    """
    grid = _grid_to_draw(report)
    tall, wide = (math.ceil(len(sides) / _MAP_CELLS) for sides in (grid.n, grid.m))
    rows, columns = math.ceil(len(grid.n) / tall), math.ceil(len(grid.m) / wide)
    boards, total, barren = np.zeros((3, rows * columns))
    for n, m, carambolas in _boards(report):
        i, j = (
            (n - grid.n.start) // (grid.n.step * tall),
            (m - grid.m.start) // (grid.m.step * wide),
        )
        for sums, weights in ((boards, None), (total, carambolas), (barren, carambolas == 0)):
            sums += np.bincount(i * columns + j, weights, len(sums))

    ax = given_or_new(ax)
    with np.errstate(invalid="ignore"):  # A partial report leaves cells with no boards, and blank.
        shown = np.where(barren > 0, -1, total / boards).reshape(rows, columns)
    (top, bottom), (left, right) = _span(grid.n, rows * tall), _span(grid.m, columns * wide)
    image = ax.imshow(
        shown,
        cmap=colormaps["viridis"].with_extremes(under=_GREY),
        vmin=0,
        vmax=np.nanmax(shown, initial=1),
        extent=(left, right, bottom, top),
        interpolation="nearest",
    )
    frame_as_grid(ax, _span(grid.n, len(grid.n)), _span(grid.m, len(grid.m)))
    single = tall == wide == 1
    mean = "" if single else f", mean of {tall} by {wide} boards"
    ax.figure.colorbar(image, ax=ax, label=f"carambolas{mean}", shrink=0.8)
    ax.plot([], [], "s", color=_GREY, label="no carambola" if single else "has a board with none")
    ax.set(title=f"Carambolas after {plural(grid.cushions, 'cushion')}", xlabel="m", ylabel="n")
    legend_below(ax, columns=1)
    return ax


def aspect_ratio(report: Report, ax: Axes | None = None) -> Axes:
    """Each board's scoring reds, scaled by its shorter side, against its aspect ratio.

    The count stops changing once the scoring leg ends before the far wall, so longer boards share
    the right edge. Of boards that would overlap, the one with the longest shorter side is drawn.
    """
    widest = _grid_to_draw(report).cushions + 2
    sides = np.zeros((_RATIO_BINS + 1) * (_SHARE_BINS + 1), np.int64)
    ratios, shares = np.zeros((2, len(sides)))
    for n, m, carambolas in _boards(report):
        a, b = np.minimum(n, m) - 1, np.maximum(n, m) - 1
        ratio = np.minimum(b / a, widest)
        # A leg of `a` steps has `a - 1` cells, so adding one lets small boards meet large ones.
        share = np.where(carambolas > 0, (carambolas / 4 + 1) / a, 0)
        column = ((ratio - 1) / (widest - 1) * _RATIO_BINS).astype(np.int64)
        bins = np.ceil(share * _SHARE_BINS).astype(np.int64) * (_RATIO_BINS + 1) + column
        np.maximum.at(sides, bins, a)
        best = sides[bins] == a
        ratios[bins[best]], shares[bins[best]] = ratio[best], share[best]

    ax = given_or_new(ax)
    drawn = np.argsort(sides)[np.count_nonzero(sides == 0) :]
    scoring, barren = drawn[shares[drawn] > 0], drawn[shares[drawn] == 0]
    style: dict[str, Any] = {"s": 7, "linewidths": 0, "rasterized": True}
    norm = LogNorm(2, max(int(sides.max()), 10))
    dots = ax.scatter(
        ratios[scoring], shares[scoring], c=sides[scoring], cmap="plasma_r", norm=norm, **style
    )
    ax.scatter(ratios[barren], shares[barren], color=_GREY, label="no carambola", **style)
    ax.figure.colorbar(dots, ax=ax, label="a = shorter side - 1", shrink=0.8)
    ax.set(title="Count against aspect ratio", ylim=(-0.03, 1.03))
    ax.set_xlabel(f"b / a, with b = longer side - 1 ({widest} stands for {widest} or more)")
    ax.set_ylabel("(scoring reds from one corner + 1) / a")
    legend_below(ax, columns=1)
    return ax


def _grid_to_draw(report: Report) -> Grid:
    if not isinstance(report, Report):
        raise InputError(f"expected a Report from open_report, not {type(report).__name__}")
    grid = grid_of(report)
    if not grid.boards:
        raise InputError(f"{report.path} has no boards to draw")
    return grid


def _boards(report: Report) -> Iterator[list[NDArray[np.int64]]]:
    for batch in report.batches("boards", columns=["n", "m", "carambola"]):
        yield [batch[name].to_numpy() for name in batch.columns]


def _span(sides: range, count: int) -> tuple[float, float]:
    """The outer edges of the first `count` sides' cells."""
    low = sides.start - sides.step / 2
    return low, low + count * sides.step
