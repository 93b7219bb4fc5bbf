"""What every picture's axes have in common."""

from matplotlib.axes import Axes
from matplotlib.ticker import MaxNLocator
from matplotlib.transforms import ScaledTranslation

_MOST_ELONGATED = 12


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
    for axis in (ax.xaxis, ax.yaxis):
        axis.set_major_locator(
            MaxNLocator("auto", integer=True, min_n_ticks=1, steps=[1, 2, 5, 10])
        )


def legend_below(ax: Axes, columns: int) -> None:
    below_label = ScaledTranslation(0, -0.45, ax.figure.dpi_scale_trans)
    ax.legend(
        loc="upper center",
        bbox_to_anchor=(0.5, 0),
        bbox_transform=ax.transAxes + below_label,
        ncols=columns,
        frameon=False,
        fontsize="small",
    )
