"""The reds that score on one board."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import pairwise, product
from typing import Self

from carambola._base.rules import bounded, check_board, check_text_board, whole_number
from carambola._base.wording import format_points, plural
from carambola.judge import EMPTY, Cell, Tablero
from carambola_kernels.legs import scoring_leg
from carambola_kernels.unfolding import fold, mirror

MAX_DRAWN_CUSHIONS = 200
_SHARED = "*"


def cell_at(n: int, m: int, white: Cell, step: int) -> Cell:
    """Where the white is after this many steps from its corner."""
    return mirror(fold(step, n - 1), white[0]), mirror(fold(step, m - 1), white[1])


@dataclass(frozen=True)
class Scoring:
    n: int
    m: int
    cushions: int

    @classmethod
    def from_arguments(cls, n: int, m: int, cushions: int) -> Self:
        n, m = whole_number("n", n), whole_number("m", m)
        check_board(n, m)
        return cls(n, m, bounded("cushions", cushions, 0, MAX_DRAWN_CUSHIONS))

    @property
    def whites(self) -> list[Cell]:
        return list(product((0, self.n - 1), (0, self.m - 1)))

    def runs(self) -> Iterator[range]:
        """The steps of each run, which are the same from every corner."""
        a, b = self.n - 1, self.m - 1
        sums = (i * a + j * b for i, j in scoring_leg(a, b, self.cushions).sums)
        between_sums = (range(before + 1, after) for before, after in pairwise(sums))
        return (steps for steps in between_sums if steps)

    @property
    def per_corner(self) -> int:
        return sum(map(len, self.runs()))

    def reds(self, white: Cell) -> Iterator[Cell]:
        return (cell_at(self.n, self.m, white, step) for run in self.runs() for step in run)

    def ends(self, white: Cell) -> Iterator[list[Cell]]:
        """The first and last red of each run."""
        for run in self.runs():
            yield [cell_at(self.n, self.m, white, step) for step in (run[0], run[-1])]

    @property
    def headline(self) -> str:
        total, cushions = plural(4 * self.per_corner, "carambola"), plural(self.cushions, "cushion")
        return f"{self.n:,} by {self.m:,}: {total} after {cushions}"

    def __str__(self) -> str:
        check_text_board(self.n, self.m)
        board, key = Tablero.empty(self.n, self.m), []
        for mark, white in zip("1234", self.whites, strict=True):
            for x, y in (white, *self.reds(white)):
                board[x][y] = mark if board[x][y] == EMPTY else _SHARED
            reds = ", ".join(_format_run(*ends) for ends in self.ends(white)) or "no red"
            key.append(f"{mark}  the white on {format_points([white])} scores with {reds}")
        if any(_SHARED in row for row in board):
            key.append(f"{_SHARED}  a red that scores from more than one corner")
        return "\n".join([self.headline, str(board), *key])


def _format_run(first: Cell, last: Cell) -> str:
    if first == last:
        return format_points([first])
    return f"{format_points([first])} to {format_points([last])}"
