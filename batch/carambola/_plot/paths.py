"""One shot, on its board and unfolded."""

import math
from collections.abc import Iterable
from typing import TYPE_CHECKING, Any

from matplotlib.axes import Axes
from matplotlib.colors import ListedColormap

from carambola._base.errors import InputError
from carambola._plot.axes import given_or_new
from carambola._plot.felt import BALL, FELT, INK, OTHER_FELT, RED, WALL, draw_board, finish, mark
from carambola._shots.scoring import MAX_DRAWN_CUSHIONS, Scoring
from carambola.judge import Cell
from carambola_kernels.unfolding import ceil_div, corner, leg_start

if TYPE_CHECKING:  # A trace imports the pictures, to draw itself in a notebook.
    from carambola._shots.trace import Trace

_MOST_DOTS = 100


def shot(trace: "Trace", ax: Axes | None = None) -> Axes:
    """Draw a shot's path, its numbered cushions, and the reds that would have scored.

    Parameters
    ----------
    trace : Trace
        From `carambola.trace`, with at most 200 cushions.
    ax : Axes, optional
        Where to draw; by default a new figure.

    Returns
    -------
    Axes

    Examples
    --------
    >>> ax = carambola.plot.shot(carambola.trace(7, 10, white=(0, 0), red=(4, 2)))
    >>> ax.get_title()
    '7 by 10: carambola after 3 cushions, 16 steps'
    >>> ax.figure.savefig("shot.svg")
    """
    walls = _wall_steps(trace)
    ax = given_or_new(ax)
    draw_board(ax, trace.n, trace.m)
    played = [step for step in walls if step < trace.steps] + [trace.steps]
    mark(ax, map(trace.cell_at, played), color=INK, zorder=3)
    if rest := [step for step in walls if step > trace.steps]:
        onward = map(trace.cell_at, [trace.steps, *rest])
        mark(ax, onward, color="grey", ls=":", label="with no red")

    scoring = Scoring(trace.n, trace.m, trace.cushions_wanted)
    label = f"reds that score ({scoring.per_corner:,})"
    if scoring.per_corner <= _MOST_DOTS:
        reds = scoring.reds(trace.white)
        mark(ax, reds, ls="", marker="o", color=RED, mfc="white", zorder=3, label=label)
    else:
        for number, ends in enumerate(scoring.ends(trace.white)):
            mark(ax, ends, color=RED, alpha=0.5, linewidth=5, label=None if number else label)

    _draw_balls(ax, trace)
    _number_cushions(ax, trace.cushion_points)
    title = f"{trace.n:,} by {trace.m:,}: {trace.headline}"
    return finish(ax, title, (0, trace.n - 1), (0, trace.m - 1))


def unfolded(trace: "Trace", ax: Axes | None = None) -> Axes:
    """Draw a shot as one straight line across mirrored boards, each with its image of the red.

    Parameters
    ----------
    trace : Trace
        From `carambola.trace`, with at most 200 cushions.
    ax : Axes, optional
        Where to draw; by default a new figure.

    Returns
    -------
    Axes

    Examples
    --------
    >>> carambola.plot.unfolded(carambola.trace(7, 10, white=(0, 0), red=(4, 2))).get_title()
    'Unfolded: carambola after 3 cushions, 16 steps'
    """
    cushion_steps = _wall_steps(trace)[1 : trace.cushions + 1]
    ax = given_or_new(ax)
    a, b = trace.n - 1, trace.m - 1
    white_x, white_y = trace.white
    down = -1 if white_x else 1
    across = -1 if white_y else 1

    # The real board is in row 0 and column 0 of the mirrored ones.
    rows = sorted(down * i for i in range(ceil_div(trace.steps, a)))
    columns = sorted(across * j for j in range(ceil_div(trace.steps, b)))
    top, bottom = rows[0] * a, (rows[-1] + 1) * a
    left, right = columns[0] * b, (columns[-1] + 1) * b
    shades = [[(i + j) % 2 for j in columns] for i in rows]
    felts = ListedColormap([FELT, OTHER_FELT])
    edges = range(left, right + 1, b), range(top, bottom + 1, a)
    ax.pcolormesh(*edges, shades, cmap=felts, vmin=0, vmax=1, edgecolors=WALL, lw=0.8)
    draw_board(ax, trace.n, trace.m, felt=False)

    red_x, red_y = trace.red or trace.white
    if trace.red:
        images = [(_mirrored(red_x, a, i), _mirrored(red_y, b, j)) for i in rows for j in columns]
        size = 6 if len(rows) + len(columns) < 20 else 2
        mark(ax, images, ls="", marker="o", ms=size, color=RED, alpha=0.6, label="images")

    steps = 0, *cushion_steps, trace.steps
    line = [(white_x + down * step, white_y + across * step) for step in steps]
    mark(ax, line, color=INK)
    _draw_balls(ax, trace)
    if trace.cell_at(trace.steps) == trace.red:
        mark(ax, line[-1:], color=RED, label="hit", **{**BALL, "marker": "*", "ms": 17})
    _number_cushions(ax, line[1:-1])

    # The far end of a long board would squeeze the line into a corner.
    reach = 2 * max(trace.steps, min(a, b), abs(red_x - white_x), abs(red_y - white_y))
    rows_shown = max(top, white_x - reach), min(bottom, white_x + reach)
    columns_shown = max(left, white_y - reach), min(right, white_y + reach)
    return finish(ax, f"Unfolded: {trace.headline}", rows_shown, columns_shown)


def _mirrored(position: int, span: int, copy: int) -> int:
    """Where a row or column lies in this copy of the board. Every other copy is flipped."""
    return copy * span + (span - position if copy % 2 else position)


def cushions_drawn(trace: "Trace") -> int:
    """The cushions before the scoring leg, or before the corner if that comes first."""
    a, b = trace.n - 1, trace.m - 1
    cushions_to_corner, _ = corner(a, b, math.gcd(a, b))
    return min(trace.cushions_wanted, cushions_to_corner)


def _wall_steps(trace: "Trace") -> list[int]:
    """The steps of the start and of each wall that a ball with no red would reach."""
    if not hasattr(trace, "cushions_wanted"):
        raise InputError(
            f"expected a trace, not {type(trace).__name__}; "
            "make one with carambola.trace(n, m, white=(x, y), red=(x, y))"
        )
    cushions = cushions_drawn(trace)
    if cushions > MAX_DRAWN_CUSHIONS:
        raise InputError(
            f"this path has {cushions:,} cushions, and a picture shows at most "
            f"{MAX_DRAWN_CUSHIONS}; ask for fewer, or print the shot as text"
        )
    return [leg_start(leg, trace.n - 1, trace.m - 1) for leg in range(cushions + 2)]


def _draw_balls(ax: Axes, trace: "Trace") -> None:
    mark(ax, [trace.white], color="white", label="white", **BALL)
    if trace.red:
        mark(ax, [trace.red], color=RED, label="red", **BALL)


def _number_cushions(ax: Axes, cells: Iterable[Cell]) -> None:
    disc = {"boxstyle": "circle,pad=0.2", "facecolor": INK, "edgecolor": "none"}
    style: dict[str, Any] = {"color": "white", "ha": "center", "va": "center", "zorder": 5}
    for number, (x, y) in enumerate(cells, 1):
        ax.text(y, x, str(number), size=8, bbox=disc, **style)
