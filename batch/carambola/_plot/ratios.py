"""The boards' counts against their shape. With sides `a + 1 <= b + 1`, the ratio is `b / a`."""

import math
from typing import Any, NamedTuple

import numpy as np
from matplotlib import rcParams
from matplotlib.axes import Axes
from matplotlib.ticker import LogLocator, MultipleLocator

from carambola._base.errors import InputError
from carambola._base.frames import Tabular
from carambola._plot.axes import GREY, caption, colour_bar, given_or_new, round_ticks, with_options
from carambola._plot.source import Batch, Floats, Integers, Source, of_boards
from carambola._report.reader import Report

_RATIO_BINS, _SHARE_BINS = 800, 400


def aspect_ratio(report: "Report | Tabular", ax: Axes | None = None, **options: Any) -> Axes:
    """Draw each board's scoring reds, scaled by its shorter side, against its aspect ratio.

    Sides are measured from wall to wall, so they are `n - 1` and `m - 1`. A full leg is as long as
    the short side, and a board's share is its scoring reds from one corner, plus one, over that.

    The count stops changing once the scoring leg ends before the far wall, so an arrowhead stands
    for longer boards. Of boards that would overlap, the one with the longest shorter side is drawn.

    Parameters
    ----------
    report : Report or DataFrame
        A report with the `boards` table, or that table's `n`, `m` and `carambola`.
    ax : Axes, optional
        Where to draw; by default a new figure.
    options
        Other keywords go to `scatter`. Dots are coloured by the shorter side, unless you give a
        `color` or a `label`. Then they have one colour, and several calls can share one axes and
        its legend.

    Returns
    -------
    Axes

    Examples
    --------
    >>> ax = carambola.plot.aspect_ratio(carambola.summarize_boards(60), label="3 cushions")
    >>> four = carambola.summarize_boards(60, cushions=4)
    >>> carambola.plot.aspect_ratio(four, ax, color="black", label="4 cushions").get_title()
    'Count against aspect ratio'
    """
    source = of_boards(report, "carambola")
    widest = _widest_ratio(source)
    dots = _thinned(source, widest)

    ax = given_or_new(ax)
    style: dict[str, Any] = {"s": 7, "linewidths": 0, "rasterized": True}
    if "color" in options or "label" in options:
        ax.scatter(dots.ratio, dots.share, **(style | options))
    else:
        _colour_by_side(ax, dots, style, options)
    if dots.ratio.max() == widest:
        ax.plot(widest, 1, ">", color=rcParams["text.color"], ms=3, label="and longer")
    ax.xaxis.set_major_locator(MultipleLocator(1) if ax.get_xlim()[1] < 10 else round_ticks())
    ax.set_xlabel("long side / short side")
    ax.set(ylabel="scoring share of a leg", ylim=(-0.03, 1.03), yticks=[0, 0.5, 1])
    caption(ax, "Count against aspect ratio", columns=3, markerscale=2)
    return ax


class _Dots(NamedTuple):
    a: Integers
    ratio: Floats
    share: Floats  # Of a full leg, that scores.


def _dots(batch: Batch) -> _Dots:
    n, m, carambolas = batch
    a, b = np.minimum(n, m) - 1, np.maximum(n, m) - 1
    reds_per_corner = carambolas / 4
    possible = (reds_per_corner >= 0) & (reds_per_corner <= a - 1)
    if not possible.all():
        i = possible.argmin()
        raise InputError(f"a {n[i]} by {m[i]} board cannot have {carambolas[i]:.12g} carambolas")
    # A leg of `a` steps has `a - 1` cells, so adding one lets small boards meet large ones.
    share = np.where(carambolas > 0, (reds_per_corner + 1) / a, 0)
    return _Dots(a, b / a, share)


def _widest_ratio(source: Source) -> int:
    """One past the ratio from which the whole leg always scores."""
    if source.cushions is not None:
        return source.cushions + 2
    settled: float = max(
        dots.ratio[dots.share < 1].max(initial=1) for dots in map(_dots, source.batches)
    )
    return math.ceil(settled) + 1


def _thinned(source: Source, widest: int) -> _Dots:
    """The largest board in each bin of the picture. The largest come last, to be drawn on top."""
    bins = (_RATIO_BINS + 1) * (_SHARE_BINS + 1)
    kept = _Dots(np.zeros(bins, np.int64), np.zeros(bins), np.zeros(bins))
    for a, ratio, share in map(_dots, source.batches):
        ratio = np.minimum(ratio, widest)
        row = np.ceil(share * _SHARE_BINS).astype(np.int64)
        column = ((ratio - 1) / (widest - 1) * _RATIO_BINS).astype(np.int64)
        bin_of = row * (_RATIO_BINS + 1) + column
        np.maximum.at(kept.a, bin_of, a)
        largest = kept.a[bin_of] == a
        kept.ratio[bin_of[largest]] = ratio[largest]
        kept.share[bin_of[largest]] = share[largest]
    filled = np.flatnonzero(kept.a)
    order = filled[np.argsort(kept.a[filled])]
    return _Dots(kept.a[order], kept.ratio[order], kept.share[order])


def _colour_by_side(ax: Axes, dots: _Dots, style: dict[str, Any], options: dict[str, Any]) -> None:
    a, ratio, share = dots
    scores = share > 0
    colours: dict[str, Any] = {"c": a[scores], "cmap": "plasma_r"}
    if "norm" not in options:
        colours |= {"norm": "log", "vmin": 2, "vmax": max(a.max(), 10)}
    coloured = ax.scatter(ratio[scores], share[scores], **with_options(style | colours, options))
    ax.scatter(ratio[~scores], share[~scores], color=GREY, label="no carambola", **style)
    ticks = None if "norm" in options else LogLocator(subs=(1, 3))
    bar = colour_bar(ax, coloured, "short side", ticks=ticks, format="{x:,.0f}")
    bar.minorticks_off()
