"""What every picture's axes have in common."""

import textwrap
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.cm import ScalarMappable
from matplotlib.ticker import EngFormatter, MaxNLocator
from matplotlib.transforms import ScaledTranslation

MOST_CELLS_DRAWN = 60
"""On an axis. More lines between cells would only darken the picture."""

_MOST_ELONGATED = 12
_COLOUR_BAR_INCHES = 0.8
_LABEL_INCHES, _TITLE_LINE_INCHES, _TITLE_LETTER_INCHES = 0.45, 0.17, 0.075


def given_or_new(ax: Axes | None) -> Axes:
    if ax is not None:
        return ax
    from matplotlib import pyplot  # Starts a GUI backend, which saving a file does not need.

    return pyplot.subplots(layout="constrained")[1]


def frame_as_grid(ax: Axes, rows: tuple[float, float], columns: tuple[float, float]) -> None:
    """Rows run downwards, as in the text board. Cells are square unless that leaves a sliver."""
    ax.set(xlim=columns, ylim=rows[::-1])
    spans = rows[1] - rows[0], columns[1] - columns[0]
    ax.set_aspect("equal" if max(spans) <= _MOST_ELONGATED * min(spans) else "auto")
    for axis, span in zip((ax.yaxis, ax.xaxis), spans, strict=True):
        axis.set_major_locator(
            MaxNLocator("auto", integer=True, min_n_ticks=1, steps=[1, 2, 5, 10])
        )
        if span > 10**5:
            axis.set_major_formatter(EngFormatter(sep=""))


def rule_cells(ax: Axes, rows: range, columns: range, colour: str) -> None:
    """Lines between the cells, if there are few."""
    if max(len(rows), len(columns)) <= MOST_CELLS_DRAWN:
        across, down = (s.start + s.step * (np.arange(len(s) + 1) - 0.5) for s in (rows, columns))
        style: dict[str, Any] = {"colors": colour, "linewidths": 0.5, "alpha": 0.35, "zorder": 1.5}
        ax.hlines(across, down[0], down[-1], **style)
        ax.vlines(down, across[0], across[-1], **style)


def colour_bar(ax: Axes, colours: ScalarMappable, label: str, **options: Any) -> None:
    """As a child of the axes, so that it follows them when `caption` makes room."""
    bar = ax.figure.colorbar(colours, ax.inset_axes((1.03, 0, 0.04, 1)), label=label, **options)
    bar.minorticks_off()


def caption(ax: Axes, title: str) -> None:
    """A title above and a legend below, within the room that the figure gives these axes."""
    spec, figure = ax.get_subplotspec(), ax.figure
    room = ax.get_position(original=True) if spec is None else spec.get_position(figure)  # type: ignore[arg-type]
    width, height = np.divide(figure.bbox.size, figure.dpi)
    lines = textwrap.wrap(title, max(int(room.width * width / _TITLE_LETTER_INCHES), 20))
    ax.set_title("\n".join(lines), fontsize="medium")

    below_label = ax.transAxes + ScaledTranslation(0, -_LABEL_INCHES, figure.dpi_scale_trans)
    for columns in (4, 2, 1):
        legend = ax.legend(
            loc="upper center",
            bbox_to_anchor=(0.5, 0),
            bbox_transform=below_label,
            ncols=columns,
            frameon=False,
            fontsize="small",
            borderaxespad=0,
            columnspacing=1,
            handlelength=1.2,
            handletextpad=0.4,
            markerscale=0.8,
        )
        wide, tall = np.divide(legend.get_window_extent().size, figure.dpi)
        if wide <= 1.15 * room.width * width:  # It may use some of the gap between subplots.
            break
    if spec is not None:
        # Matplotlib's default layout makes room for none of them, so the picture gives way.
        below = min((_LABEL_INCHES + tall) / height, 0.6 * room.height)
        above = min((len(lines) - 1) * _TITLE_LINE_INCHES / height, 0.2 * room.height)
        beside = min(len(ax.child_axes) * _COLOUR_BAR_INCHES / width, 0.4 * room.width)
        ax.set_position(
            (room.x0, room.y0 + below, room.width - beside, room.height - below - above)
        )
        ax.set_in_layout(True)
