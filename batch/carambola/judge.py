"""Exercise P65201 of Jutge.org, "Carambola (1)", played cell by cell.

This is the oracle for every kernel, so it shares no arithmetic with them. The Spanish names are
the exercise's own.
"""

from dataclasses import dataclass
from typing import Literal, NamedTuple, Self

__all__ = ["Bola", "Tablero", "mover_hasta_chocar"]

EMPTY, TRAIL, WHITE, RED = ".", "=", "B", "b"

Cell = tuple[int, int]


class Tablero(list[list[str]]):
    """A grid of characters, `t[x][y]`: `.` empty, `=` trail, `B` the white and `b` the red.

    Examples
    --------
    >>> t = carambola.judge.Tablero.empty(3, 5)
    >>> t[1][3] = "b"
    >>> str(t).split()
    ['.....', '...b.', '.....']
    """

    @classmethod
    def empty(cls, n: int, m: int) -> Self:
        """A board of `n` rows and `m` columns, with no ball."""
        return cls([EMPTY] * m for _ in range(n))

    def __str__(self) -> str:
        return "\n".join(map("".join, self))


@dataclass
class Bola:
    """The white ball, as three cells.

    Parameters
    ----------
    x_ant, y_ant : int
        The previous cell.
    x_act, y_act : int
        The current one.
    x_sig, y_sig : int
        The next one.

    Examples
    --------
    >>> carambola.judge.Bola(0, 0, 0, 0, 1, 1)
    Bola(x_ant=0, y_ant=0, x_act=0, y_act=0, x_sig=1, y_sig=1)
    """

    x_ant: int
    y_ant: int
    x_act: int
    y_act: int
    x_sig: int
    y_sig: int


def mover_hasta_chocar(t: list[list[str]], b: Bola) -> Literal["red", "cushion", "corner"]:
    """Move the white until it meets the red, a cushion or a corner.

    Parameters
    ----------
    t : Tablero
        The cells that the white leaves become `=`, and the one where it stops `B`.
    b : Bola
        After a cushion its next cell has bounced. In a corner its next cell is its current one, and
        it moves no more.

    Returns
    -------
    str
        What it met: `red`, `cushion` or `corner`.

    Examples
    --------
    >>> from carambola.judge import Bola, Tablero, mover_hasta_chocar
    >>> t, b = Tablero.empty(3, 5), Bola(0, 0, 0, 0, 1, 1)
    >>> mover_hasta_chocar(t, b), b
    ('cushion', Bola(x_ant=1, y_ant=1, x_act=2, y_act=2, x_sig=1, y_sig=3))
    >>> print(t)
    =....
    .=...
    ..B..
    """
    n, m = len(t), len(t[0])
    dx, dy = b.x_sig - b.x_act, b.y_sig - b.y_act
    if dx == dy == 0:
        return "corner"
    this_and_next = (b.x_act, b.y_act), (b.x_sig, b.y_sig)
    on_board = all(0 <= x < n and 0 <= y < m for x, y in this_and_next)
    if not (on_board and abs(dx) == abs(dy) == 1):
        raise ValueError(f"{b} must step diagonally between cells of the {n} by {m} board")

    while True:
        t[b.x_act][b.y_act] = TRAIL
        b.x_ant, b.y_ant = b.x_act, b.y_act
        b.x_act, b.y_act = x, y = b.x_sig, b.y_sig
        on_red = t[x][y] == RED
        t[x][y] = WHITE

        wall_x, wall_y = x in (0, n - 1), y in (0, m - 1)
        if wall_x and wall_y:
            return "corner"
        b.x_sig = x - dx if wall_x else x + dx
        b.y_sig = y - dy if wall_y else y + dy
        if on_red:
            return "red"
        if wall_x or wall_y:
            return "cushion"


class Played(NamedTuple):
    outcome: str
    cushion_points: list[Cell]
    steps: int
    end: Cell
    board: Tablero


def play(n: int, m: int, white: Cell, red: Cell | None, cushions: int) -> Played:
    """Play one legal shot to its end."""
    board = Tablero.empty(n, m)
    if red is not None:
        board[red[0]][red[1]] = RED
    x, y = white
    ball = Bola(x, y, x, y, 1 if x == 0 else x - 1, 1 if y == 0 else y - 1)
    points: list[Cell] = []
    steps = 0
    while True:
        start = ball.x_act
        met = mover_hasta_chocar(board, ball)
        steps += abs(ball.x_act - start)
        end = ball.x_act, ball.y_act
        if met == "red":
            outcome = "carambola" if len(points) == cushions else "early_hit"
            return Played(outcome, points, steps, end, board)
        if met == "corner":
            return Played("corner", points, steps, end, board)
        points.append(end)
        if len(points) > cushions:
            return Played("cushion_limit", points, steps, end, board)
