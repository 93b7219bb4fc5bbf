"""What every picture's axes have in common."""

import math
from typing import Any

import numpy as np
from matplotlib import rcParams
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.cm import ScalarMappable
from matplotlib.colorbar import Colorbar
from matplotlib.font_manager import FontProperties
from matplotlib.ticker import AutoLocator, EngFormatter, MaxNLocator, ScalarFormatter
from matplotlib.transforms import ScaledTranslation, blended_transform_factory

from carambola._plot.room import Overhang, frame_within, keep_in_room, overhang_of, scale_of, wrap

GREY = "0.75"
"""For boards and reds with no carambola."""

MOST_CELLS_DRAWN = 60
"""On an axis. More lines between cells would only darken the picture."""

_MOST_ELONGATED = 12
_LARGEST_IN_FULL = 10**4  # Past this, ticks read 20k or 5M.
_BAR_GAP_INCHES, _BAR_INCHES = 0.08, 0.12


def given_or_new(ax: Axes | None) -> Axes:
    if ax is not None:
        return ax
    from matplotlib import pyplot  # Starts a GUI backend, which saving a file does not need.

    return pyplot.subplots(layout="constrained")[1]


def frame_as_grid(ax: Axes, rows: tuple[float, float], columns: tuple[float, float]) -> None:
    """Rows run downwards, as in the text board. Cells are square unless that leaves a sliver."""
    (top, bottom), (left, right) = rows, columns
    ax.set(xlim=(left, right), ylim=(bottom, top))
    height, width = bottom - top, right - left
    sliver = max(height, width) > _MOST_ELONGATED * min(height, width)
    ax.set_aspect("auto" if sliver else "equal")
    for axis, span in ((ax.yaxis, height), (ax.xaxis, width)):
        axis.set_major_locator(RoundTicks(at_least=2 if span >= 2 else 1))
        if span > _LARGEST_IN_FULL:
            axis.set_major_formatter(EngFormatter(sep=""))


class RoundTicks(MaxNLocator):
    """Round numbers, and no more of them than the axis can hold."""

    def __init__(self, whole: bool = True, at_least: int = 2) -> None:
        super().__init__("auto", integer=whole, min_n_ticks=at_least, steps=[1, 2, 5, 10])

    def __call__(self) -> list[float]:
        assert self.axis is not None
        low, high = sorted(self.axis.get_view_interval())
        ticks = [tick for tick in super().__call__() if low <= tick <= high]
        # To find two round ticks on a short axis, Matplotlib may crowd four onto it.
        most = self.axis.get_tick_space() + 1
        return ticks[:: max(math.ceil(len(ticks) / most), 1)]


def rule_cells(ax: Axes, rows: range, columns: range, colour: str) -> None:
    """Lines between the cells, if there are few."""
    if max(len(rows), len(columns)) <= MOST_CELLS_DRAWN:
        across, down = _cell_edges(rows), _cell_edges(columns)
        style: dict[str, Any] = {"colors": colour, "linewidths": 0.5, "alpha": 0.35, "zorder": 1.5}
        ax.hlines(across, down[0], down[-1], **style)
        ax.vlines(down, across[0], across[-1], **style)


def _cell_edges(centres: range) -> list[float]:
    return [centres.start + (i - 0.5) * centres.step for i in range(len(centres) + 1)]


def colour_bar(
    ax: Axes, colours: ScalarMappable, label: str, whole: bool = False, **options: Any
) -> Colorbar:
    """As a child of the axes, so that it follows them when they give way."""
    inches_past_axes = ax.figure.dpi_scale_trans + ScaledTranslation(1, 0, ax.transAxes)  # type: ignore[arg-type]
    beside = blended_transform_factory(inches_past_axes, ax.transAxes)
    scale = scale_of(ax)
    strip = ax.inset_axes((scale * _BAR_GAP_INCHES, 0, scale * _BAR_INCHES, 1), transform=beside)
    bar = ax.figure.colorbar(colours, strip, label=label, **options)
    if isinstance(bar.locator, AutoLocator):
        bar.locator = RoundTicks(whole)
    if isinstance(bar.formatter, ScalarFormatter):
        # A factor such as 1e6 would stand above the bar, in the title's way.
        bar.formatter.set_scientific(False)
        bar.formatter.set_useOffset(False)
        if np.abs(strip.get_ylim()).max() > _LARGEST_IN_FULL:
            bar.formatter = EngFormatter(sep="")
    return bar


def caption(ax: Axes, title: str, markerscale: float = 0.8) -> None:
    """Add a title above and a legend below, and fit the picture in its room. Call this last."""
    ax_and_bar = [ax, *(child for child in ax.get_children() if isinstance(child, Axes))]
    for part in ax_and_bar:
        _scale_text(part, scale_of(ax))
    x_label = ax.get_xlabel()
    overhang = _fit(ax, title, x_label, markerscale)

    # Only now is the height known. It settles the ticks and upright labels, and so the width.
    height = frame_within(ax, overhang).height
    title_gap = ax.title.get_window_extent().y0 - ax.bbox.y1  # Labels may reach this far.
    for part in ax_and_bar:
        wrap(part.yaxis.label, height + 2 * title_gap)
    _fit(ax, title, x_label, markerscale)


def _fit(ax: Axes, title: str, x_label: str, markerscale: float) -> Overhang:
    """Centre text above and below the axes, no wider than they are with what stands beside them."""
    if earlier_legend := ax.get_legend():
        earlier_legend.remove()
    beside = overhang_of(ax)
    width = frame_within(ax, beside).width + 2 * min(beside.left, beside.right) * ax.figure.dpi
    scale = scale_of(ax)
    wrap(ax.set_title(title, fontsize=scale * _points("medium")), width)
    wrap(ax.set_xlabel(x_label), width)
    _legend_below(ax, width, fontsize=scale * _points("small"), markerscale=markerscale)
    # The legend may be wider than square cells leave the axes, but it is known to fit.
    overhang = overhang_of(ax)._replace(left=beside.left, right=beside.right)
    keep_in_room(ax, overhang)
    return overhang


def _scale_text(ax: Axes, scale: float) -> None:
    if scale < 1:
        for name, axis in (("x", ax.xaxis), ("y", ax.yaxis)):
            axis.label.set_fontsize(scale * _points(rcParams["axes.labelsize"]))
            axis.labelpad = scale * rcParams["axes.labelpad"]
            axis.set_tick_params(
                labelsize=scale * _points(rcParams[f"{name}tick.labelsize"]),  # type: ignore[index]
                pad=scale * rcParams[f"{name}tick.major.pad"],  # type: ignore[index]
            )


def _points(font_size: str | float) -> float:
    return FontProperties(size=font_size).get_size_in_points()


def _legend_below(ax: Axes, width: float, **style: Any) -> None:
    """One entry for each label, in as many columns as fit in `width` pixels."""
    handles, labels = ax.get_legend_handles_labels()
    entries: dict[str, Artist] = {}
    for label, handle in zip(labels, handles, strict=True):
        entries.pop(label, None)  # A repeated label stands where it last came.
        entries[label] = handle
    if not entries:
        return
    x_axis = ax.xaxis.get_tightbbox() or ax.bbox
    inches_down = (ax.bbox.y0 - min(x_axis.y0, ax.bbox.y0)) / ax.figure.dpi
    below_x_axis = ax.transAxes + ScaledTranslation(0, -inches_down, ax.figure.dpi_scale_trans)
    for columns in (4, 2, 1):
        legend = ax.legend(
            entries.values(),
            entries.keys(),
            loc="upper center",
            bbox_to_anchor=(0.5, 0),
            bbox_transform=below_x_axis,
            ncols=columns,
            frameon=False,
            borderpad=0.1,
            borderaxespad=0.5,
            columnspacing=1,
            handlelength=1.2,
            handletextpad=0.4,
            **style,
        )
        if legend.get_window_extent().width <= width:
            break
