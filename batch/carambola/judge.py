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
    """A grid of characters, `t[x][y]`: `.` empty, `=` trail, `B` the white and `b` the red."""

    @classmethod
    def empty(cls, n: int, m: int) -> Self:
        return cls([EMPTY] * m for _ in range(n))

    def __str__(self) -> str:
        return "\n".join(map("".join, self))


@dataclass
class Bola:
    """The white ball: its previous (`ant`), current (`act`) and next (`sig`) cell."""

    x_ant: int
    y_ant: int
    x_act: int
    y_act: int
    x_sig: int
    y_sig: int


def mover_hasta_chocar(t: list[list[str]], b: Bola) -> Literal["red", "cushion", "corner"]:
    """Move `b` until it meets the red, a cushion or a corner, and return which.

    The cells that it leaves become `=`, and the one where it stops `B`. After a cushion its next
    cell has bounced. In a corner its next cell is its current one, and it moves no more.
    """
    n, m = len(t), len(t[0])
    dx, dy = b.x_sig - b.x_act, b.y_sig - b.y_act
    if dx == dy == 0:
        return "corner"
    on_board = all(0 <= x < n and 0 <= y < m for x, y in ((b.x_act, b.y_act), (b.x_sig, b.y_sig)))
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
