"""The boards' counts against their shape. With sides `a + 1 <= b + 1`, the ratio is `b / a`."""

import math
from collections.abc import Iterable
from typing import Any, NamedTuple

import numpy as np
from matplotlib import rcParams
from matplotlib.axes import Axes
from matplotlib.cbook import normalize_kwargs
from matplotlib.collections import PathCollection
from matplotlib.markers import MarkerStyle
from matplotlib.ticker import LogLocator, MultipleLocator
from numpy.typing import NDArray

from carambola._base.errors import InputError
from carambola._base.frames import Tabular
from carambola._plot.axes import caption, colour_bar, given_or_new, round_ticks
from carambola._plot.colours import no_carambola_colour, refuse_values_by_row, with_options
from carambola._plot.source import Batch, Floats, Integers, Source, of_boards
from carambola._report.reader import Report

_RATIO_BINS, _SHARE_BINS = 800, 400


def aspect_ratio(
    report: "Report | Tabular", ax: Axes | None = None, *, column: str | None = None, **options: Any
) -> Axes:
    """Draw each board's scoring reds, scaled by its shorter side, against its aspect ratio.

    Sides are measured from wall to wall, so they are `n - 1` and `m - 1`. The height of a dot is
    `(carambola / 4 + 1) / short side`, or 0 with no carambola: the share of a full leg, from one
    cushion to the next, on which a red scores. The 1 is added as a leg has one step more than reds.

    Past some ratio the count stops changing, so an arrowhead stands for all longer boards. Where
    dots would overlap, only the largest board is drawn. A board and its mirror image, `m` by `n`,
    share one dot, and `column` shows the value of only one of them.

    Parameters
    ----------
    report : Report or DataFrame
        A report with the `boards` table, or that table's `n`, `m` and `carambola`.
    ax : Axes, optional
        Where to draw; by default a new figure.
    column : str, optional
        A numeric column to colour the dots by, in place of the shorter side. Boards with a missing
        or infinite value are left out.
    options
        Other keywords go to `scatter`, each with one value for all dots. With a `color` or a
        `label`, and no `column`, the dots have one colour, and several calls with the same `ax`
        share its legend.

    Returns
    -------
    Axes

    Examples
    --------
    >>> ax = carambola.plot.aspect_ratio(carambola.summarize_boards(60), label="3 cushions")
    >>> four = carambola.summarize_boards(60, cushions=4)
    >>> carambola.plot.aspect_ratio(four, ax, color="black", label="4 cushions").get_title()
    'Count against aspect ratio'
    >>> ax = carambola.plot.aspect_ratio(four, column="cushions_to_corner")
    >>> ax.collections[0].colorbar.ax.get_ylabel()
    'cushions_to_corner'
    """
    refuse_values_by_row(options)
    colours = [options.pop(name) for name in ("c", "color") if name in options]
    colours = [colour for colour in colours if colour is not None]
    if len(colours) + (column is not None) > 1:
        raise InputError("give only one of column, color and c")
    if colours:  # As `c`, `scatter` may take (1, 0, 0) for three values.
        options["color"] = colours[0]
    source = of_boards(report, "carambola")
    widest = _widest_ratio(source)
    batches = map(_dots, source.batches)
    if column is not None:
        batches = map(_with_values, batches, of_boards(report, column).batches)
    dots = _thinned(batches, widest)
    if not len(dots.a):
        raise InputError(f"column {column} has no values to draw")

    ax = given_or_new(ax)
    if column is not None:
        _colour_by_column(ax, dots, column, options)
    elif "color" in options or "label" in options:
        _draw(ax, dots.ratio, dots.share, **options)
    else:
        _colour_by_side(ax, dots, options)
    if dots.ratio.max() == widest:
        ax.plot(widest, 1, ">", color=rcParams["text.color"], ms=3, label="and longer")
    left, right = ax.get_xlim()
    ax.xaxis.set_major_locator(MultipleLocator(1) if left + 2 < right < 10 else round_ticks())
    ax.set_xlabel("long side / short side")
    ax.set(ylabel="scoring share of a leg", ylim=(-0.03, 1.03), yticks=[0, 0.5, 1])
    caption(ax, "Count against aspect ratio", columns=3, markerscale=2)
    return ax


def _draw(ax: Axes, ratio: Floats, share: Floats, **options: Any) -> PathCollection:
    """Small dots, with an outline only where the options call for one."""
    options = normalize_kwargs(options, PathCollection)  # So `lw` and `linewidths` are one option.
    marker, face, edge = map(options.get, ("marker", "facecolor", "edgecolor"))
    if is_hollow := edge is None and isinstance(face, str) and face.lower() == "none":
        del options["facecolor"]
    is_filled = not is_hollow and (marker is None or MarkerStyle(marker).is_filled())
    width = 0 if is_filled and edge is None else 0.7
    options = {"s": 7, "linewidth": width, "rasterized": True} | options
    dots = ax.scatter(ratio, share, **options)
    if is_hollow:  # The outline takes the face's colour. With None, it follows the colour map.
        dots.set(edgecolor=None if "c" in options else dots.get_facecolor(), facecolor="none")
    return dots


class _Dots(NamedTuple):
    a: Integers
    ratio: Floats
    share: Floats  # Of a full leg, that scores.
    value: NDArray[Any]  # To colour by.


def _dots(batch: Batch) -> _Dots:
    n, m, carambolas = batch
    a, b = np.minimum(n, m) - 1, np.maximum(n, m) - 1
    reds_per_corner = carambolas / 4
    possible = (reds_per_corner >= 0) & (reds_per_corner <= a - 1)
    if not possible.all():
        i = possible.argmin()
        raise InputError(f"a {n[i]} by {m[i]} board cannot have {carambolas[i]:.12g} carambolas")
    share = np.where(carambolas > 0, (reds_per_corner + 1) / a, 0)
    return _Dots(a, b / a, share, value=a)


def _with_values(dots: _Dots, same_boards: Batch) -> _Dots:
    _, _, values = same_boards
    has_value = np.isfinite(values)
    return _Dots._make(field[has_value] for field in dots._replace(value=values))


def _widest_ratio(source: Source) -> float:
    """Where longer boards are drawn: past the ratio from which the whole leg always scores."""
    if source.cushions is not None:
        return source.cushions + 2
    n, m, carambolas = map(np.concatenate, zip(*source.batches, strict=True))
    _, ratios, shares, _ = _dots((n, m, carambolas))
    guess, noted = math.ceil(ratios[shares < 1].max(initial=1)) + 1, source.noted_cushions
    least = max(guess, int(noted) + 2) if isinstance(noted, int | np.integer) else guess
    # A table may lack the boards that score less, so only the ratio of one that it holds is sure.
    longer, past_all = ratios[ratios >= least], max(guess, int(ratios.max()) + 1)
    return float(longer.min() if len(longer) else past_all)


def _thinned(batches: Iterable[_Dots], widest: float) -> _Dots:
    """The largest board in each bin of the picture. The largest come last, to be drawn on top."""
    bins = (_RATIO_BINS + 1) * (_SHARE_BINS + 1)
    kept = _Dots(np.zeros(bins, np.int64), *np.zeros((3, bins)))
    for a, ratio, share, values in batches:
        ratio = np.minimum(ratio, widest)
        row = np.ceil(share * _SHARE_BINS).astype(np.int64)
        column = ((ratio - 1) / (widest - 1) * _RATIO_BINS).astype(np.int64)
        bin_of = row * (_RATIO_BINS + 1) + column
        np.maximum.at(kept.a, bin_of, a)
        largest = np.flatnonzero(kept.a[bin_of] == a)
        filled, first_in_bin = np.unique(bin_of[largest], return_index=True)
        drawn = largest[first_in_bin]
        kept.ratio[filled], kept.share[filled] = ratio[drawn], share[drawn]
        kept.value[filled] = values[drawn]
    filled = np.flatnonzero(kept.a)
    order = filled[np.argsort(kept.a[filled])]
    return _Dots._make(field[order] for field in kept)


def _colour_by_column(ax: Axes, dots: _Dots, column: str, options: dict[str, Any]) -> None:
    grey = dots.share == 0 if column == "carambola" else np.zeros(len(dots.a), bool)
    coloured = _scatter(ax, dots, grey, {"cmap": "viridis"} | options)  # A style's may be too pale.
    colour_bar(ax, coloured, str(column), whole=bool((dots.value % 1 == 0).all()))


def _colour_by_side(ax: Axes, dots: _Dots, options: dict[str, Any]) -> None:
    defaults: dict[str, Any] = {"cmap": "plasma_r"}
    if "norm" not in options:
        defaults |= {"norm": "log", "vmin": 2, "vmax": max(dots.a.max(), 10)}
    coloured = _scatter(ax, dots, dots.share == 0, with_options(defaults, options))
    ticks = None if "norm" in options else LogLocator(subs=(1, 3))
    bar = colour_bar(ax, coloured, "short side", ticks=ticks, format="{x:,.0f}")
    bar.minorticks_off()


def _scatter(
    ax: Axes, dots: _Dots, grey: NDArray[np.bool_], options: dict[str, Any]
) -> PathCollection:
    """Returns the dots that are coloured by value."""
    coloured = _draw(ax, dots.ratio[~grey], dots.share[~grey], c=dots.value[~grey], **options)
    if grey.any():
        colour = no_carambola_colour(ax, coloured.cmap)
        shape = {name: options[name] for name in options.keys() & {"s", "marker"}}
        _draw(ax, dots.ratio[grey], dots.share[grey], color=colour, label="no carambola", **shape)
    return coloured
