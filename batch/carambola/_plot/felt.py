"""Drawing on a board: its cells, and marks on them."""

from collections.abc import Iterable
from typing import Any

from matplotlib.axes import Axes
from matplotlib.patches import Rectangle

from carambola._plot.axes import caption, frame_as_grid, rule_cells

FELT, OTHER_FELT, WALL = "#d9ecdc", "#f1f8f2", "seagreen"
INK, RED = "#1f2d3a", "#d62728"
BALL: dict[str, Any] = {
    "ls": "",
    "marker": "o",
    "ms": 10,
    "mec": INK,
    "zorder": 4,
    "clip_on": False,
}

Span = tuple[int, int]


def draw_board(ax: Axes, n: int, m: int, *, felt: bool = True) -> None:
    """The walls run through the middle of the border cells, where the ball bounces."""
    ax.add_patch(Rectangle((0, 0), m - 1, n - 1, fill=felt, fc=FELT, ec=WALL, linewidth=2))


def mark(ax: Axes, cells: Iterable[tuple[float, float]], **style: Any) -> None:
    """Plot cells, each `(x, y)` with `x` the row."""
    cells = list(cells)
    ax.plot([y for _, y in cells], [x for x, _ in cells], **style)


def finish(ax: Axes, title: str, rows: Span, columns: Span) -> Axes:
    """Frame these rows and columns, and show their cells if there are few."""
    (top, bottom), (left, right) = rows, columns
    rule_cells(ax, range(top, bottom + 1), range(left, right + 1), WALL)
    frame_as_grid(ax, _with_margin(top, bottom), _with_margin(left, right))
    ax.set(xlabel="y (column)", ylabel="x (row)")
    caption(ax, title)
    return ax


def _with_margin(low: int, high: int) -> tuple[float, float]:
    margin = max(0.5, (high - low) / 25)
    return low - margin, high + margin
