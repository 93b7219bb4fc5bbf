"""From a caller's ranges, lists and tables to `Boards`."""

from collections.abc import Mapping, Sequence, Set
from typing import Any

import pandas as pd

from carambola._base.cushions import AS_BOARDS, DEFAULT, Caller, require_default
from carambola._base.errors import InputError, broken_rule
from carambola._base.frames import as_frame, numbers_within
from carambola._base.rows import TableOrRows, table_or_rows
from carambola._base.rules import TOO_SHORT, checked_pair, checked_sweep_cushions, whole_number
from carambola._boards.grid import (
    TOO_LONG,
    Grid,
    Sides,
    both_axes,
    format_sides,
    is_collection,
    limited_range,
)
from carambola._boards.strips import Boards, distinct, range_column
from carambola.judge import Cell
from carambola_kernels.arrays import Column
from carambola_kernels.constants import MAX_SWEEP_SIDE


def chosen_cushions(cushions: int | None, table: pd.DataFrame | None, caller: Caller) -> int:
    if cushions is None and table is not None:
        require_default(table, caller)
    return DEFAULT if cushions is None else checked_sweep_cushions(cushions)


def chosen_boards(
    max_size: int | None, n: Sides, m: Sides, boards: "TableOrRows | None", cushions: int | None
) -> Boards:
    table = None if boards is None else board_table(boards, max_size, n, m)
    cushions = chosen_cushions(cushions, table, AS_BOARDS)
    if table is not None:
        given_n, given_m = given_sides(table)
        return Boards.given(given_n, given_m, cushions)
    n, m = both_axes(max_size, n, m)
    return Boards.every_pair(_axis("n", n), _axis("m", m), cushions)


def chosen_stored_boards(stored: Grid, n: Sides, m: Sides, boards: "TableOrRows | None") -> Boards:
    """Those of a report's boards that were asked for. An axis left out is the report's own."""
    if boards is None:
        n = stored.n if n is None else n
        m = stored.m if m is None else m
    asked = chosen_boards(None, n, m, boards, stored.cushions)
    lacking = len(asked) - len(asked.within(stored.n, stored.m))
    if lacking:
        raise InputError(
            f"the report holds only n = {format_sides(stored.n)} and m = {format_sides(stored.m)}, "
            f"and lacks {lacking:,} of the boards asked for; `find_carambolas`, `find_runs` and "
            "`summarize_boards` answer for any board, and need no report"
        )
    return asked


def board_table(boards: TableOrRows, *sizes: object) -> pd.DataFrame:
    if any(size is not None for size in sizes):
        raise InputError("give either `boards` or the sizes max_size, n and m, not both")
    return table_or_rows(boards, ("n", "m"))


def _axis(name: str, sides: Any) -> Column:
    if not is_collection(sides):
        return range_column(limited_range(name, sides))
    if isinstance(sides, Mapping):
        raise InputError(f"{name} is a mapping; give a list of its keys, or of its values")
    column = list(sides) if isinstance(sides, Set) else sides
    [given] = given_sides(as_frame({name: column}, [name]), [name], shortest=0)
    return distinct(given[given >= 3])  # As in a range, a side with no red adds nothing.


def given_sides(
    frame: pd.DataFrame, names: Sequence[str] = ("n", "m"), shortest: int = 3
) -> list[Column]:
    """These columns of sides. An illegal one is refused with its row."""
    limits = shortest, TOO_SHORT, MAX_SWEEP_SIDE, TOO_LONG
    return [numbers_within(frame, name, *limits) for name in names]


def checked_red(red: Cell) -> Cell:
    x, y = map(whole_number, ("red_x", "red_y"), checked_pair("red", red))
    if not 0 < min(x, y) <= max(x, y) < MAX_SWEEP_SIDE - 1:
        rule = f"no board holds it; an interior cell's x and y are from 1 to {MAX_SWEEP_SIDE - 2:,}"
        raise broken_rule("red", (x, y), rule)
    return x, y


def boards_holding(boards: Boards, red: Cell) -> Boards:
    """The boards that have this red on an interior cell."""
    n, m = (range(coordinate + 2, MAX_SWEEP_SIDE + 1) for coordinate in red)
    return boards.within(n, m)
