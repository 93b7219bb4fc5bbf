"""Maps of a value for each of many boards or reds."""

from typing import Any

from matplotlib.axes import Axes

from carambola._base.frames import Tabular
from carambola._base.wording import plural
from carambola._plot.axes import caption, given_or_new
from carambola._plot.cells import draw_means, draw_zeros, gathered
from carambola._plot.colours import refuse_values_by_row
from carambola._plot.source import Source, of_boards, of_reds
from carambola._report.reader import Report


def board_map(
    report: "Report | Tabular",
    ax: Axes | None = None,
    *,
    column: str = "carambola",
    colorbar: bool = True,
    **options: Any,
) -> Axes:
    """Draw the carambolas of each `n` by `m` board, or any other column.

    Boards with no carambola are grey, or another colour if the colour map has greys of its own.
    With over 500 values of `n` or `m`, a cell stands for a block of boards. It shows their mean,
    and is grey in proportion to those that have none. Cells that share a pixel are averaged, and a
    small one with few neighbours is drawn as a dot.

    Parameters
    ----------
    report : Report or DataFrame
        A report with the `boards` table, or a table with `n`, `m` and the column. A board may
        be repeated only with the same value.
    ax : Axes, optional
        Where to draw; by default a new figure.
    column : str
        Any numeric column. Only `carambola` marks its zeros. Missing and infinite values are
        left out.
    colorbar : bool
        False leaves it out, so that several maps can share one.
    options
        Other keywords go to `imshow`, such as `cmap`, `vmax` and `norm`. Maps with the same limits
        share a colour scale. The colour bar comes to a point where values pass a limit.

    Returns
    -------
    Axes

    Examples
    --------
    >>> boards = carambola.summarize_boards(60).eval("share = carambola / shots")
    >>> carambola.plot.board_map(boards).get_title()
    'Carambolas by board'
    >>> carambola.plot.board_map(boards, column="share", cmap="magma", vmax=0.1).get_title()
    'share by board'
    """
    refuse_values_by_row(options)
    source = of_boards(report, column)
    cells = gathered(source, column)
    ax = given_or_new(ax)
    draw_means(ax, cells, column, "boards", colorbar, options)
    if column == "carambola":
        draw_zeros(ax, cells, "no carambola")
    ax.set(xlabel="m", ylabel="n")
    caption(ax, _title(column, "board", source))
    return ax


def red_map(
    reds: "Report | Tabular",
    ax: Axes | None = None,
    *,
    column: str = "carambola",
    colorbar: bool = True,
    **options: Any,
) -> Axes:
    """Draw the carambolas of each red, or any other column.

    A grey red scores on none of the boards that were counted; it may on others. Past 500 rows or
    columns a cell stands for a block of reds, as in `board_map`.

    Parameters
    ----------
    reds : Report or DataFrame
        A report, or a table with `red_x`, `red_y` and the column, as from `summarize_reds`.
    ax : Axes, optional
        Where to draw; by default a new figure.
    column : str
        Any numeric column. Only `carambola` marks its zeros. Missing and infinite values are
        left out.
    colorbar : bool
        False leaves it out, so that several maps can share one.
    options
        Other keywords go to `imshow`, as in `board_map`.

    Returns
    -------
    Axes

    Examples
    --------
    >>> carambola.plot.red_map(carambola.summarize_reds(60), norm="log").get_title()
    'Carambolas by red'
    """
    refuse_values_by_row(options)
    cells = gathered(of_reds(reds, column), column)
    ax = given_or_new(ax)
    draw_means(ax, cells, column, "reds", colorbar, options)
    if column == "carambola":
        draw_zeros(ax, cells, "none on these boards")
    ax.set(xlabel="red_y (column)", ylabel="red_x (row)")
    caption(ax, _title(column, "red", cells.source))
    return ax


def _title(column: str, noun: str, source: Source) -> str:
    subject = "Carambolas" if column == "carambola" else column
    if source.cushions is None:
        return f"{subject} by {noun}"
    return f"{subject} after {plural(source.cushions, 'cushion')}"
