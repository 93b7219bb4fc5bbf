"""Counts of many boards or reds.

Each picture streams its table into a fixed number of bins. Every row counts, and none is sampled
away.
"""

import math
from collections.abc import Sequence
from typing import Any

import numpy as np
from matplotlib import colormaps
from matplotlib.axes import Axes
from matplotlib.colors import LogNorm
from matplotlib.ticker import LogLocator, MaxNLocator

from carambola._base.errors import InputError
from carambola._base.frames import Numbers, Tabular
from carambola._base.text import plural
from carambola._plot.axes import caption, colour_bar, frame_as_grid, given_or_new, rule_cells
from carambola._plot.source import Counts, of_boards, of_table
from carambola._report.reader import Report

_GREY = "0.75"
_MAP_CELLS = 500  # On each axis: few enough for every cell to get a pixel.
_RATIO_BINS, _SHARE_BINS = 800, 400


def board_map(report: "Report | Tabular", ax: Axes | None = None) -> Axes:
    """Draw the carambolas of each `n` by `m` board, with boards that have none in grey.

    Past 500 sides a cell stands for a block of boards. It shows their mean, or grey if any of
    them has none, so that those thin lines never vanish.

    Parameters
    ----------
    report : Report or DataFrame
        A report with the `boards` table, or that table's `n`, `m` and `carambola`.
    ax : Axes, optional
        Where to draw; by default a new figure.

    Returns
    -------
    Axes

    Examples
    --------
    >>> carambola.plot.board_map(carambola.summarize_boards(60)).get_title()
    'Carambolas by board'
    """
    counts = of_boards(report)
    ax = _map(counts, ax, "board", any_barren=True)
    ax.set(xlabel="m", ylabel="n")
    which = "by board" if counts.cushions is None else f"after {plural(counts.cushions, 'cushion')}"
    caption(ax, f"Carambolas {which}")
    return ax


def red_map(reds: Tabular, ax: Axes | None = None) -> Axes:
    """Draw the carambolas of each red, with reds that never score in grey.

    Past 500 rows or columns a cell stands for a block of reds, and shows their mean.

    Parameters
    ----------
    reds : DataFrame
        `red_x`, `red_y` and `carambola`, as from `summarize_reds`.
    ax : Axes, optional
        Where to draw; by default a new figure.

    Returns
    -------
    Axes

    Examples
    --------
    >>> carambola.plot.red_map(carambola.summarize_reds(60)).get_title()
    'Carambolas by red'
    """
    ax = _map(of_table(reds, "red_x", "red_y", lowest=1), ax, "red", any_barren=False)
    ax.set(xlabel="red_y (column)", ylabel="red_x (row)")
    caption(ax, "Carambolas by red")
    return ax


def _map(counts: Counts, ax: Axes | None, noun: str, any_barren: bool) -> Axes:
    down, across = counts.rows, counts.columns
    tall, wide = (math.ceil(len(axis) / _MAP_CELLS) for axis in (down, across))
    rows, columns = math.ceil(len(down) / tall), math.ceil(len(across) / wide)
    present, total, barren = np.zeros((3, rows * columns))
    for x, y, carambolas in counts.batches:
        i, j = (x - down.start) // (down.step * tall), (y - across.start) // (across.step * wide)
        for sums, weights in ((present, None), (total, carambolas), (barren, carambolas == 0)):
            sums += np.bincount(i * columns + j, weights, len(sums))
    grey = barren >= (1 if any_barren else np.maximum(present, 1))
    with np.errstate(invalid="ignore"):  # A cell with no rows is left blank.
        shown = np.where(grey, -1, total / present).reshape(rows, columns)

    ax = given_or_new(ax)
    (top, bottom), (left, right) = _span(down, rows * tall), _span(across, columns * wide)
    image = ax.imshow(
        shown,
        cmap=colormaps["viridis"].with_extremes(under=_GREY),
        vmin=0,
        vmax=np.nanmax(shown, initial=1),
        extent=(left, right, bottom, top),
        interpolation="nearest",
    )
    rule_cells(ax, down, across, "white")
    frame_as_grid(ax, _span(down, len(down)), _span(across, len(across)))
    single = tall == wide == 1
    label = "carambolas" if single else f"mean of {tall:,} by {wide:,} {noun}s"
    colour_bar(ax, image, label, ticks=MaxNLocator("auto", integer=True))
    some = any_barren and not single
    ax.plot([], [], "s", color=_GREY, label=f"has a {noun} with none" if some else "no carambola")
    return ax


def aspect_ratio(report: "Report | Tabular", ax: Axes | None = None) -> Axes:
    """Draw each board's scoring reds, scaled by its shorter side, against its aspect ratio.

    The count stops changing once the scoring leg ends before the far wall, so longer boards share
    the right edge. Of boards that would overlap, the one with the longest shorter side is drawn.

    Parameters
    ----------
    report : Report or DataFrame
        A report with the `boards` table, or that table's `n`, `m` and `carambola`.
    ax : Axes, optional
        Where to draw; by default a new figure.

    Returns
    -------
    Axes

    Examples
    --------
    >>> carambola.plot.aspect_ratio(carambola.summarize_boards(60)).get_title()
    'Count against aspect ratio'
    """
    counts = of_boards(report)
    if counts.cushions is None:
        unsettled = (ratio[share < 1] for _, ratio, share in map(_scaled, counts.batches))
        widest = math.ceil(max(ratios.max(initial=1) for ratios in unsettled)) + 1
    else:
        widest = counts.cushions + 2
    sides = np.zeros((_RATIO_BINS + 1) * (_SHARE_BINS + 1), np.int64)
    ratios, shares = np.zeros((2, len(sides)))
    for a, ratio, share in map(_scaled, counts.batches):
        ratio = np.minimum(ratio, widest)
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
    colour_bar(ax, dots, "a = shorter side - 1", ticks=LogLocator(subs=(1, 3)), format="{x:,.0f}")
    ax.set_xlabel(f"b / a, with b = longer side - 1 ({widest} means {widest}+)")
    ax.set(ylabel="(reds from a corner + 1) / a", ylim=(-0.03, 1.03))
    caption(ax, "Count against aspect ratio")
    return ax


def _scaled(batch: Sequence[Numbers]) -> tuple[Numbers, Numbers, Numbers]:
    """Each board's `a`, its `b / a`, and the share of a full leg that scores."""
    n, m, carambolas = batch
    a, b = np.minimum(n, m) - 1, np.maximum(n, m) - 1
    # A leg of `a` steps has `a - 1` cells, so adding one lets small boards meet large ones.
    share = np.where(carambolas > 0, (carambolas / 4 + 1) / a, 0)
    if share[at := share.argmax()] > 1:
        raise InputError(f"a {n[at]} by {m[at]} board cannot have {carambolas[at]} carambolas")
    return a, b / a, share


def _span(sides: range, count: int) -> tuple[float, float]:
    """The outer edges of the first `count` sides' cells."""
    low = sides.start - sides.step / 2
    return low, low + count * sides.step
