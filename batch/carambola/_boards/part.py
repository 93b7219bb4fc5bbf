"""A part: the unit of work, and in a report the unit of storage."""

from typing import Annotated

import msgspec

from carambola._boards.grid import Board
from carambola._boards.strips import Boards
from carambola_kernels.strips import Position

Count = Annotated[int, msgspec.Meta(ge=0, le=2**63 - 1)]


class Part(msgspec.Struct):
    """`rows` rows of a table, from row `skip` of board `first` to somewhere in board `last`."""

    rows: Count = 0
    first: Board = (0, 0)
    skip: Count = 0
    last: Board = (0, 0)
    # Of its file, once that is known to be sound.
    bytes: Count | None = None
    sha256: str | None = None

    def position(self, boards: Boards) -> Position:
        return boards.position(boards.number(self.first), self.skip)
