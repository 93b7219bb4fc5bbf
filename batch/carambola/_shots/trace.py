"""One shot, cushion by cushion."""

from dataclasses import dataclass

from carambola import judge
from carambola._base.errors import InputError
from carambola._base.rules import (
    SHOT_COLUMNS,
    check_shot,
    check_text_board,
    checked_cushions,
    checked_pair,
    whole_number,
)
from carambola._base.wording import format_points, plural
from carambola._shots.scoring import cell_at
from carambola.judge import Cell
from carambola_kernels.constants import OUTCOMES
from carambola_kernels.shots import decide
from carambola_kernels.unfolding import leg_start, mirror

MAX_TRACED_CUSHIONS = 10**5
_NEVER_MET = (0, 1)  # Like a bishop, the white keeps to cells of one colour.


@dataclass(frozen=True)
class Trace:
    """How one shot went, as `trace` returns it.

    It draws itself in a notebook. It prints as a board, where `B` is the white where it stopped,
    `=` its trail, and `b` a red that it missed.

    Attributes
    ----------
    n, m, white, red, cushions_wanted
        The shot, as it was given.
    outcome : str
        One of `OUTCOMES`.
    cushions, steps : int
        The cushions met, and the steps taken.
    cushion_points : tuple of (int, int)
        The cell of each cushion.
    end : (int, int)
        Where the white stopped.

    Examples
    --------
    >>> shot = carambola.trace(7, 10, white=(0, 0), red=(4, 2))
    >>> shot.outcome, shot.cushion_points, shot.end
    ('carambola', ((6, 6), (3, 9), (0, 6)), (4, 2))
    """

    n: int
    m: int
    white: Cell
    red: Cell | None
    cushions_wanted: int
    outcome: str
    cushions: int
    steps: int

    @property
    def cushion_points(self) -> tuple[Cell, ...]:
        a, b = self.n - 1, self.m - 1
        return tuple(self.cell_at(leg_start(leg + 1, a, b)) for leg in range(self.cushions))

    @property
    def end(self) -> Cell:
        return self.cell_at(self.steps)

    @property
    def headline(self) -> str:
        cushions, steps = plural(self.cushions, "cushion"), plural(self.steps, "step")
        return f"{self.outcome} after {cushions}, {steps}"

    def cell_at(self, step: int) -> Cell:
        """Where the white is after this many steps, if nothing stops it."""
        return cell_at(self.n, self.m, self.white, step)

    def __str__(self) -> str:
        check_text_board(self.n, self.m)
        board = judge.play(self.n, self.m, self.white, self.red, self.cushions_wanted).board
        points = f": {format_points(self.cushion_points)}" if self.cushions else ""
        return f"{self.headline}{points}\n{board}"

    def _repr_png_(self) -> bytes | None:
        from carambola._plot.figures import notebook_picture

        return notebook_picture(self)


def trace(n: int, m: int, white: Cell, red: Cell | None = None, *, cushions: int = 3) -> Trace:
    """Play one shot, or follow the white's path with no red.

    Parameters
    ----------
    n, m : int
        The board's rows and columns, from 3 to 10^9.
    white : (int, int)
        A corner, as `(x, y)`: the row and the column, from 0.
    red : (int, int), optional
        An interior cell. With none, the path ends in `corner` or `cushion_limit`.
    cushions : int
        Cushions wanted before the red.

    Returns
    -------
    Trace

    Examples
    --------
    >>> print(carambola.trace(3, 9, white=(0, 0), red=(1, 7)))
    carambola after 3 cushions, 7 steps: (2,2)(0,4)(2,6)
    =...=....
    .=.=.=.B.
    ..=...=..
    >>> carambola.trace(7, 10, white=(0, 0)).outcome
    'corner'
    """
    cushions = checked_cushions(cushions)
    placed = (1, 1) if red is None else checked_pair("red", red)  # Every board holds (1, 1).
    values = (n, m, *checked_pair("white", white), *placed)
    n, m, white_x, white_y, red_x, red_y = map(whole_number, SHOT_COLUMNS, values)
    check_shot(n, m, white_x, white_y, red_x, red_y)
    # The kernel's white starts on (0, 0), so it gets the red as that corner would see it.
    if red is None:
        x, y = _NEVER_MET
    else:
        red = red_x, red_y
        x, y = mirror(red_x, white_x), mirror(red_y, white_y)
    code, met, steps = decide(n - 1, m - 1, x, y, cushions)
    if met > MAX_TRACED_CUSHIONS:
        raise InputError(
            f"this shot meets {met:,} cushions, and a trace lists at most "
            f"{MAX_TRACED_CUSHIONS:,}; use `simulate` for its outcome"
        )
    return Trace(n, m, (white_x, white_y), red, cushions, OUTCOMES[code], met, steps)
