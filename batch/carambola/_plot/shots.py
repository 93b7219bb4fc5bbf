"""One shot, on its board and unfolded."""

import math
from collections.abc import Iterable, Iterator
from typing import Any

from matplotlib.axes import Axes
from matplotlib.colors import ListedColormap
from matplotlib.patches import Rectangle

from carambola._base.errors import InputError
from carambola._base.text import headline
from carambola._plot.axes import frame_as_grid, given_or_new, legend_below
from carambola._plot.traced import Traced
from carambola.judge import Cell
from carambola_kernels.unfolding import ceil_div, corner, leg_start, run_from, scoring_leg

MAX_DRAWN_CUSHIONS = 200
_MOST_DOTS = 100

_FELT, _OTHER_FELT, _INK, _RED = "#d9ecdc", "#f1f8f2", "#1f2d3a", "#d62728"
_BALL: dict[str, Any] = {"ls": "", "marker": "o", "markersize": 10, "mec": _INK, "zorder": 4}


def shot(trace: Traced, ax: Axes | None = None) -> Axes:
    """The path with its numbered cushions, and the reds that would have scored."""
    a, b = trace.n - 1, trace.m - 1
    walls = _wall_steps(trace)
    ax = given_or_new(ax)
    ax.add_patch(Rectangle((0, 0), b, a, facecolor=_FELT, edgecolor="seagreen", linewidth=2))
    played = [step for step in walls if step < trace.steps] + [trace.steps]
    _plot(ax, map(trace.cell_at, played), color=_INK, zorder=3)
    if rest := [step for step in walls if step > trace.steps]:
        onward = map(trace.cell_at, [trace.steps, *rest])
        _plot(ax, onward, color=_INK, ls=":", alpha=0.5, label="path without this red")

    runs = list(_scoring_runs(trace))
    reds = sum(map(len, runs))
    label = f"reds that score ({reds:,})"
    if reds <= _MOST_DOTS:
        cells = (trace.cell_at(step) for run in runs for step in run)
        _plot(ax, cells, ls="", marker="o", color=_RED, mfc="white", zorder=3, label=label)
    else:
        for number, run in enumerate(runs):
            ends = map(trace.cell_at, (run[0], run[-1]))
            _plot(ax, ends, color=_RED, alpha=0.5, linewidth=5, label=None if number else label)

    _draw_balls(ax, trace.white, trace.red)
    _number_cushions(ax, trace.cushion_points)
    return _finish(ax, f"{trace.n:,} by {trace.m:,}: {_headline(trace)}", (0, a), (0, b))


def unfolded(trace: Traced, ax: Axes | None = None) -> Axes:
    """The same shot as one straight line across mirrored boards, each with the red's image."""
    a, b = trace.n - 1, trace.m - 1
    walls = _wall_steps(trace)[1 : trace.cushions + 1]
    ax = given_or_new(ax)
    (white_x, white_y), (red_x, red_y) = trace.white, trace.red
    down, across = -1 if white_x else 1, -1 if white_y else 1
    rows = sorted(down * i for i in range(ceil_div(trace.steps, a)))
    columns = sorted(across * j for j in range(ceil_div(trace.steps, b)))
    top, bottom, left, right = rows[0] * a, rows[-1] * a + a, columns[0] * b, columns[-1] * b + b

    shades = [[(i + j) % 2 for j in columns] for i in rows]
    felts = ListedColormap([_FELT, _OTHER_FELT])
    edges = range(left, right + 1, b), range(top, bottom + 1, a)
    ax.pcolormesh(*edges, shades, cmap=felts, vmin=0, vmax=1, edgecolors="seagreen", lw=0.3)
    ax.add_patch(Rectangle((0, 0), b, a, fill=False, edgecolor="seagreen", linewidth=2))
    images = (
        (i * a + (a - red_x if i % 2 else red_x), j * b + (b - red_y if j % 2 else red_y))
        for i in rows
        for j in columns
    )
    size = 6 if len(rows) + len(columns) < 20 else 2
    _plot(ax, images, ls="", marker="o", ms=size, color=_RED, alpha=0.6, label="images of the red")

    line = [(white_x + down * step, white_y + across * step) for step in (0, *walls, trace.steps)]
    _plot(ax, line, color=_INK)
    _draw_balls(ax, trace.white, trace.red)
    _number_cushions(ax, line[1:-1])
    return _finish(ax, f"Unfolded: {_headline(trace)}", (top, bottom), (left, right))


def cushions_drawn(trace: Traced) -> int:
    """The cushions before the scoring leg, or before the corner if that comes first."""
    a, b = trace.n - 1, trace.m - 1
    return min(trace.cushions_wanted, corner(a, b, math.gcd(a, b))[0])


def _wall_steps(trace: Traced) -> list[int]:
    """The steps of the start and of each wall that a ball with no red would reach."""
    cushions = cushions_drawn(trace)
    if cushions > MAX_DRAWN_CUSHIONS:
        raise InputError(
            f"this path has {cushions:,} cushions, and a picture shows at most "
            f"{MAX_DRAWN_CUSHIONS}; ask for fewer, or print the shot as text"
        )
    return [leg_start(leg, trace.n - 1, trace.m - 1) for leg in range(cushions + 2)]


def _scoring_runs(trace: Traced) -> Iterator[range]:
    a, b = trace.n - 1, trace.m - 1
    step, end, _, _ = scoring_leg(a, b, trace.cushions_wanted)
    while step < end:
        run = range(step + 1, step + 1 + run_from(step + 1, end, a, b))
        step = run.stop
        if run:
            yield run


def _headline(trace: Traced) -> str:
    return headline(trace.outcome, trace.cushions, trace.steps)


def _plot(ax: Axes, cells: Iterable[Cell], **style: Any) -> None:
    cells = list(cells)
    ax.plot([y for _, y in cells], [x for x, _ in cells], **style)


def _draw_balls(ax: Axes, white: Cell, red: Cell) -> None:
    _plot(ax, [white], color="white", label="white", **_BALL)
    _plot(ax, [red], color=_RED, label="red", **_BALL)


def _number_cushions(ax: Axes, cells: Iterable[Cell]) -> None:
    disc = {"boxstyle": "circle,pad=0.2", "facecolor": _INK, "edgecolor": "none"}
    for number, (x, y) in enumerate(cells, 1):
        ax.text(
            y, x, str(number), color="white", size=8, ha="center", va="center", bbox=disc, zorder=5
        )


def _finish(ax: Axes, title: str, rows: tuple[int, int], columns: tuple[int, int]) -> Axes:
    margin_x, margin_y = (max(0.5, (high - low) / 25) for low, high in (rows, columns))
    frame_as_grid(
        ax, (rows[0] - margin_x, rows[1] + margin_x), (columns[0] - margin_y, columns[1] + margin_y)
    )
    ax.set(title=title, xlabel="y (column)", ylabel="x (row)")
    legend_below(ax, columns=4)
    return ax
