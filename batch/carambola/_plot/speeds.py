"""The speeds of kernels, with their spread."""

import textwrap
from collections.abc import Callable, Iterator
from itertools import cycle
from typing import Any

import numpy as np
import pandas as pd
from matplotlib import rcParams
from matplotlib.axes import Axes
from matplotlib.ticker import EngFormatter, NullFormatter

from carambola._base.errors import InputError
from carambola._base.frames import Tabular, as_frame
from carambola._base.rules import ENDING_COLUMNS
from carambola._base.wording import plural
from carambola._bench.built_in import OURS
from carambola._plot.axes import caption, given_or_new

_SPEEDS = "shots_per_second", "slowest", "fastest"
_PROVENANCE: dict[str, Callable[[Any], str]] = {
    "max_size": "sides to {:,}".format,
    "cushions": lambda count: plural(count, "cushion"),
    "version": "carambola {}".format,
    "cpu": str,
}
_NEEDED = "kernel", "workers", "shots", "shots_asked", "columns", *_SPEEDS, *_PROVENANCE
_SPEED_LABEL = "shots a second (median, range)"
_LINE_STYLES, _MARKERS = ("-", "--", ":", "-."), "osD^vP*"
_NAME_LETTERS = 24
_OF_FIVE = " ({:.0f}\xa0of\xa05\xa0columns)"  # Kept on one line.


def ranking(table: Tabular, ax: Axes | None = None) -> Axes:
    """Draw kernels' speeds: bars for one number of shots, and lines for several.

    Whiskers run from the slowest turn to the fastest. A kernel with a fault is left out, and one
    that returns fewer than the five columns says how many.

    Parameters
    ----------
    table : DataFrame, or Arrow or Polars table
        From `benchmark`, or saved by `carambola bench -o`. Several may be concatenated: repeats are
        pooled, and runs with another `max_size`, `cushions`, `version` or `cpu` stay separate.
    ax : Axes, optional
        Where to draw, by default on a new figure.

    Returns
    -------
    Axes

    Examples
    --------
    >>> ax = carambola.plot.ranking(carambola.benchmark(shots=[1000, 10_000]))
    >>> ax.get_xlabel(), ax.get_ylabel()
    ('shots in a call', 'shots a second (median, range)')
    """
    rows = as_frame(table, _NEEDED).dropna(subset="shots_per_second").reset_index(drop=True)
    if rows.empty:
        raise InputError("no kernel in this table has a speed, so there is nothing to draw")
    speeds = _pooled(rows)
    ax = given_or_new(ax)
    if speeds.groupby("kernel").shots.nunique().max() > 1:
        _draw_lines(ax, speeds)
        title = "Speed"
    else:
        _draw_bars(ax, speeds)
        title = plural(speeds.shots.max(), "shot")
    caption(ax, ", ".join([title, *_in_common(rows)]), columns=3)
    return ax


def _in_common(rows: pd.DataFrame) -> Iterator[str]:
    """What was measured and where, as far as all rows agree."""
    for column in ("max_size", "cushions", "cpu"):
        if rows[column].nunique() == 1:
            yield _literal(_PROVENANCE[column](rows[column][0]))


def _pooled(rows: pd.DataFrame) -> pd.DataFrame:
    """One row for each point, with the fastest kernel first."""
    names = rows.kernel.astype(str)
    for column, in_words in _PROVENANCE.items():
        if rows[column].nunique() > 1:
            names += ", " + rows[column].map(in_words)
    fewer = rows["columns"] < len(ENDING_COLUMNS)  # Such a kernel may even beat the memory floor.
    names = names.mask(fewer, names + rows["columns"].map(_OF_FIVE.format))
    # The stepper has time for about as many shots of each large size. These make one point.
    cut_short = rows.shots < rows.shots_asked
    shots = rows.shots.mask(cut_short, rows.shots.map(lambda count: int(float(f"{count:.2g}"))))
    points = rows.assign(kernel=names, shots=shots)
    speeds = points.groupby(["kernel", "workers", "shots"], as_index=False).agg(
        speed=("shots_per_second", "median"), slowest=("slowest", "min"), fastest=("fastest", "max")
    )
    return speeds.sort_values("speed", ascending=False)


def _draw_bars(ax: Axes, speeds: pd.DataFrame) -> None:
    names = speeds.kernel.unique().tolist()
    height = 0.8 / speeds.workers.nunique()
    for number, (_, bars) in enumerate(speeds.groupby("workers")):
        middles = bars.kernel.map(names.index) - 0.4 + (number + 0.5) * height
        whiskers = {"xerr": _spread(bars), "ecolor": rcParams["text.color"], "capsize": 2}
        drawn = ax.barh(middles, bars.speed, height, label=_threads(bars), **whiskers)
        values = [EngFormatter(sep="")(float(f"{speed:.3g}")) for speed in bars.speed]
        ax.bar_label(drawn, values, padding=3, fontsize="small")
    ax.set_yticks(range(len(names)), [_label(name) for name in names])
    # From zero, so that twice the speed is twice the length. The values need room on the right.
    ax.set(
        xlabel=_SPEED_LABEL, xlim=(0, 1.15 * speeds.fastest.max()), ylim=(len(names) - 0.5, -0.5)
    )
    ax.xaxis.set_major_formatter(EngFormatter(sep=""))


def _draw_lines(ax: Axes, speeds: pd.DataFrame) -> None:
    """A colour and marker for each kernel, and a style of line for each number of threads."""
    most_threads_first = sorted(speeds.workers.unique(), reverse=True)
    styles = dict(zip(most_threads_first, cycle(_LINE_STYLES)))
    kernels = speeds.groupby("kernel", sort=False)
    for number, ((name, points), marker) in enumerate(zip(kernels, cycle(_MARKERS))):
        colour = rcParams["text.color"] if name == OURS else f"C{number}"
        for _, line in points.sort_values("shots").groupby("workers"):
            style = styles[line.workers.iloc[0]]
            ax.errorbar(
                *(line.shots, line.speed, _spread(line)),
                color=colour,
                linestyle=style,
                marker=marker,
                markersize=4,
                markerfacecolor=colour if style == "-" else ax.get_facecolor(),
                elinewidth=0.8,
            )
        ax.plot([], [], color=colour, marker=marker, label=_label(str(name)))
    for workers, style in styles.items():
        ax.plot([], [], color="grey", linestyle=style, label=plural(workers, "thread"))
    ax.set(xlabel="shots in a call", ylabel=_SPEED_LABEL)
    _rule(ax, "x")
    _rule(ax, "y")


def _spread(points: pd.DataFrame) -> list["pd.Series[float]"]:
    return [points.speed - points.slowest, points.fastest - points.speed]


def _threads(points: pd.DataFrame) -> str:
    return plural(points.workers.iloc[0], "thread")


def _rule(ax: Axes, name: str) -> None:
    """Make an axis logarithmic, with at least two ticks, which read 10k or 1M."""
    ax.set(**{f"{name}scale": "log"})
    axis = ax.xaxis if name == "x" else ax.yaxis
    low, high = np.log10(axis.get_view_interval())
    if np.floor(high) <= np.ceil(low):
        ax.set(**{f"{name}lim": (10 ** np.floor(low), 10 ** np.ceil(high))})
    axis.set_major_formatter(EngFormatter(sep=""))
    axis.set_minor_formatter(NullFormatter())
    axis.grid(alpha=0.3)
    ax.set_axisbelow(True)


def _label(name: str) -> str:
    # A legend would skip a label that starts with an underscore.
    return _literal(textwrap.fill(f" {name}" if name.startswith("_") else name, _NAME_LETTERS))


def _literal(text: str) -> str:
    return text.replace("$", r"\$")
