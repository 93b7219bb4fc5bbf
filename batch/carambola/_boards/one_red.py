"""The carambolas of one red, on boards that all hold it."""

from carambola._base.threads import threaded_map
from carambola._boards.listing import Piece
from carambola._boards.strips import Boards
from carambola.judge import Cell
from carambola_kernels.one_red import count_red, list_red

_LEGS_PER_TASK = 2**15
_FEWEST_TASKS = 16
"""A few strips are shared out too, since each may hold a million rows."""


def red_pieces(boards: Boards, red: Cell, workers: int) -> list[Piece]:
    """Their rows are counted now, and listed when they are written."""

    def counted(chunk: Boards) -> Piece:
        arguments = chunk.strips, chunk.laws, red
        return Piece(count_red(*arguments), lambda out, start, _: list_red(*arguments, out, start))

    strips = min(_LEGS_PER_TASK // (boards.cushions + 1), len(boards.strips.n) // _FEWEST_TASKS)
    pieces = threaded_map(counted, boards.chunks(strips + 1), workers)
    return [piece for piece in pieces if piece.rows]
