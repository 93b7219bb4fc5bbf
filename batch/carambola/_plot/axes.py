"""What every picture's axes have in common. The figure's layout is left to Matplotlib."""

import math
import textwrap
from typing import Any

from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.cm import ScalarMappable
from matplotlib.colorbar import Colorbar
from matplotlib.ticker import AutoLocator, EngFormatter, Formatter, MaxNLocator, ScalarFormatter

MOST_CELLS_DRAWN = 60
"""On an axis. More lines between cells would only darken the picture."""

_MOST_ELONGATED = 12
_LARGEST_IN_FULL = 10**4  # Past this, ticks read 20k or 5M.
_TITLE_LETTERS = 60
_X_AXIS_EMS = 4.3  # The height of its ticks and label, in the legend's font.


class TrueLabels(Formatter):
    """Each label is its tick's whole value. No offset or factor stands apart, to be overlooked."""

    def __call__(self, value: float, pos: int | None = None) -> str:
        low, high = sorted(self.axis.get_view_interval())  # type: ignore[union-attr]
        span, largest = high - low, max(-low, high)
        if span > max(_LARGEST_IN_FULL, largest / 1000):  # It keeps only six digits.
            return EngFormatter(sep="")(value)
        without_noise = round(value, 6 - math.floor(math.log10(span))) + 0.0  # Nor a minus zero.
        return self.fix_minus(f"{without_noise:.15g}")


def given_or_new(ax: Axes | None) -> Axes:
    if ax is not None:
        return ax
    from matplotlib import pyplot  # Starts a GUI backend, which saving a file does not need.

    return pyplot.subplots(layout="compressed")[1]


def frame_as_grid(ax: Axes, rows: tuple[float, float], columns: tuple[float, float]) -> None:
    """Rows run downwards, as in the text board. Cells are square unless that leaves a sliver."""
    (top, bottom), (left, right) = rows, columns
    ax.set(xlim=(left, right), ylim=(bottom, top))
    height, width = bottom - top, right - left
    sliver = max(height, width) > _MOST_ELONGATED * min(height, width)
    ax.grid(False)  # A style's grid would run through the middle of the cells.
    ax.set_aspect("auto" if sliver else "equal")
    for axis, span in ((ax.yaxis, height), (ax.xaxis, width)):
        axis.set_major_locator(round_ticks(at_least=2 if span >= 2 else 1))
        axis.set_major_formatter(TrueLabels())


def round_ticks(whole: bool = True, at_least: int = 2) -> MaxNLocator:
    return MaxNLocator("auto", integer=whole, min_n_ticks=at_least, steps=[1, 2, 5, 10])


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
    bar = ax.figure.colorbar(colours, ax=ax, label=label, **options)
    if isinstance(bar.locator, AutoLocator):
        bar.locator = round_ticks(whole)
    if isinstance(bar.formatter, ScalarFormatter):
        bar.formatter = TrueLabels()
    return bar


def caption(ax: Axes, title: str, columns: int = 2, markerscale: float = 0.8) -> None:
    """Add a title above, and a legend below with one entry for each label."""
    ax.set_title(textwrap.fill(title, _TITLE_LETTERS), fontsize="medium")
    entries: dict[str, Artist] = {}
    for handle, label in zip(*ax.get_legend_handles_labels(), strict=True):
        entries.pop(label, None)  # A repeated label stands where it last came.
        entries[label] = handle
    if entries:
        ax.legend(
            entries.values(),
            entries.keys(),
            loc="upper center",
            bbox_to_anchor=(0.5, 0),
            borderaxespad=_X_AXIS_EMS,
            ncols=columns,
            markerscale=markerscale,
            fontsize="small",
            frameon=False,
            borderpad=0,
            columnspacing=1,
            handlelength=1.2,
        )
