"""Move millions of free balls."""

from collections.abc import Sequence
from typing import NoReturn

import numpy as np
import pandas as pd

from carambola._balls.one import Ball, Table
from carambola._base.chunks import for_each_chunk
from carambola._base.errors import InputError, broken_rule
from carambola._base.frames import (
    Numbers,
    Tabular,
    as_frame,
    check_names,
    kernel_input,
    naming_rows,
    whole_numbers,
    with_columns,
)
from carambola._base.rules import BALL_COLUMNS, INT64_MAX, bounded, in_row
from carambola._base.threads import worker_count
from carambola_kernels.balls import move


def move_balls(
    balls: Tabular, dt: int | None = None, *, workers: int | None = None
) -> pd.DataFrame:
    """Move a table of free balls, each on its own rectangle, as `Ball.move` would.

    The answer is exact for any int64 velocity and time, and its cost depends on neither.

    Parameters
    ----------
    balls : DataFrame, Arrow or Polars table, or dict of arrays
        The columns `width, height, x, y, vx, vy`, and perhaps `dt`.
    dt : int, optional
        The time, unless it is a column. It may be negative.
    workers : int, optional
        The number of threads; by default one for each core.

    Returns
    -------
    DataFrame
        The input, with `x, y, vx, vy` moved.

    Examples
    --------
    >>> carambola.move_balls(dict(width=100, height=50, x=10, y=20, vx=25, vy=5, dt=[6, -3]))
       width  height   x   y  vx  vy  dt
    0    100      50  40  50 -25   5   6
    1    100      50  65   5 -25   5  -3
    """
    dt = None if dt is None else bounded("dt", dt)
    frame = as_frame(balls, BALL_COLUMNS)
    workers = worker_count(workers, len(frame))
    check_ball_names(list(frame.columns), dt)
    with naming_rows(frame):
        columns = [whole_numbers(name, frame[name]) for name in ball_columns(dt)]
        return with_columns(frame, move_columns(columns, dt, workers))


def ball_columns(dt: int | None) -> tuple[str, ...]:
    """The columns that a move reads."""
    return (*BALL_COLUMNS, "dt") if dt is None else BALL_COLUMNS


def check_ball_names(names: Sequence[object], dt: int | None) -> None:
    """The time must come from exactly one place."""
    as_column, as_argument = "dt" in names, dt is not None
    if as_column == as_argument:
        fault = "is given twice" if as_column else "is missing"
        raise InputError(f"dt {fault}: give it either as a column or as an argument (--dt)")
    check_names(names, ball_columns(dt))


def move_columns(balls: Sequence[Numbers], dt: int | None, workers: int) -> dict[str, Numbers]:
    """The moved `x, y, vx, vy` of the columns that `ball_columns` names."""
    count = len(balls[0])
    if dt is not None:
        balls = [*balls, np.broadcast_to(dt, count)]
    x, y, vx, vy = np.empty((4, count), np.int64)

    def move_chunk(rows: slice) -> None:
        balls_moved = move(kernel_input(balls, rows), (x[rows], y[rows], vx[rows], vy[rows]))
        if balls_moved < len(x[rows]):  # The kernel stops at an illegal ball.
            row = rows.start + balls_moved
            with in_row(row):
                _explain(*(int(column[row]) for column in balls))

    for_each_chunk(move_chunk, count, workers)
    return {"x": x, "y": y, "vx": vx, "vy": vy}


def _explain(width: int, height: int, x: int, y: int, vx: int, vy: int, dt: int) -> NoReturn:
    """Raise the rule that a row breaks."""
    table = Table(width, height)
    for name, position, side in (("x", x, width), ("y", y, height)):
        if not 0 <= position <= side:
            raise broken_rule(name, position, f"the ball is outside its table, from 0 to {side}")
    ball = Ball(x, y, vx, vy, table)
    ball.move(dt)
    name, velocity = ("vx", vx) if ball.vx > INT64_MAX else ("vy", vy)
    raise broken_rule(name, velocity, "it bounces to 2**63, which no int64 holds; use Ball for it")
