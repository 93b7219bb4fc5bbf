"""One board, with the reds that score from each corner."""

from matplotlib.axes import Axes

from carambola._plot.axes import MOST_CELLS_DRAWN, given_or_new
from carambola._plot.felt import BALL, draw_board, finish, mark
from carambola._shots.scoring import Scoring

_COLOURS = ("#0072b2", "#d55e00", "#cc79a7", "#e69f00")  # Okabe and Ito's, for the colour-blind.
_SHAPES = "osD^"
_NUDGE = 0.2  # Of a cell.


def board(n: int, m: int, ax: Axes | None = None, *, cushions: int = 3) -> Axes:
    """Draw every red that scores on one board, in the colour of the white's corner.

    On a small board each red sits a little towards its corner, so a cell can show several. On a
    large one each run of reds is a line.

    Parameters
    ----------
    n, m : int
        The rows and columns, from 3 to 10^9.
    ax : Axes, optional
        Where to draw; by default a new figure.
    cushions : int
        Cushions wanted before the red, from 0 to 200.

    Returns
    -------
    Axes

    Examples
    --------
    >>> carambola.plot.board(7, 10).get_title()
    '7 by 10: 16 carambolas after 3 cushions'
    """
    scoring = Scoring.from_arguments(n, m, cushions)
    n, m = scoring.n, scoring.m
    ax = given_or_new(ax)
    draw_board(ax, n, m)
    red_size = min(1 + 80 / max(n, m), 7)  # In points, for a figure of the usual size.
    for white, colour, shape in zip(scoring.whites, _COLOURS, _SHAPES, strict=True):
        at_bottom, at_right = white
        corner = f"{'bottom' if at_bottom else 'top'} {'right' if at_right else 'left'}"
        mark(ax, [white], color=colour, label=corner, **{**BALL, "marker": shape})
        if max(n, m) <= MOST_CELLS_DRAWN:
            down = _NUDGE if at_bottom else -_NUDGE
            right = _NUDGE if at_right else -_NUDGE
            reds = ((x + down, y + right) for x, y in scoring.reds(white))
            mark(ax, reds, color=colour, ls="", marker=shape, ms=red_size)
        else:
            for ends in scoring.ends(white):
                mark(ax, ends, color=colour, marker=shape, ms=3, alpha=0.8)
    return finish(ax, scoring.headline, (0, n - 1), (0, m - 1))
