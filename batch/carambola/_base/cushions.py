"""Which number of cushions a table is played with.

A number that the user gives always wins. Otherwise a function uses three, and the command uses what
its files' metadata says, or three. A table is refused if its `attrs` or a column named `cushions`
suggest another number. `stored_results` checks its rows.
"""

from collections.abc import Iterable, Mapping, Sequence
from numbers import Real
from typing import NamedTuple

import pandas as pd

from carambola._base.errors import InputError, brief
from carambola._base.frames import Numbers, folded, is_earlier_result, naming_rows
from carambola._base.rules import ENDING_COLUMNS, checked_cushions
from carambola._base.stored_results import check_boards, check_shots

DEFAULT = 3


class Caller(NamedTuple):
    """How a message spells the option for a count, and for a column of counts if there is one."""

    by_count: str = "cushions={}"
    by_column: str = ""
    takes_boards: bool = False

    def advice(self, count: str = "K") -> str:
        """With no count, it is for rows whose numbers are unknown, and may differ."""
        own, three = self.by_count.format(count), self.by_count.format(DEFAULT)
        by_column = f", or give {self.by_column.format('NAME')}" if self.by_column else ""
        if_mixed = f". If the rows differ, split the table{by_column}" if count == "K" else ""
        return f"give {own}, or {three} to use three anyway{if_mixed}"


SIMULATE = Caller(by_column="cushions={!r}")
COMMAND = Caller("--cushions {}", "--cushions-from {}")
AS_BOARDS, AS_REDS = Caller(takes_boards=True), Caller()


def count_or_name(cushions: int | str | None) -> int | str:
    """A checked count of cushions, or the name of the column that holds the counts."""
    if cushions is None:
        return DEFAULT
    if pd.api.types.is_list_like(cushions):
        raise InputError(
            "cushions must be one number, or the name of a column that has one for each shot"
        )
    if not isinstance(cushions, str):
        return checked_cushions(cushions)
    if not cushions.strip():
        raise InputError("the name of the column of cushions is empty")
    return cushions


def common_cushions(of_each_file: Iterable[int | str | None]) -> int | str:
    """What the command uses, given the cushions in each file's metadata."""
    distinct = set(map(count_or_name, of_each_file)) or {DEFAULT}
    if len(distinct) > 1:
        raise InputError("the files were computed with different cushions; give --cushions K")
    return distinct.pop()


def require_default(
    table: pd.DataFrame, caller: Caller, played: Mapping[str, Numbers] | None = None
) -> None:
    """A function never adopts `attrs`, since no answer should depend on whether pandas kept it."""
    names, noted = table.columns.tolist(), table.attrs.get("cushions")
    if isinstance(noted, str):
        advice = _column_or_count(noted if noted in names else None, caller)
        raise InputError(f"the table was computed with the cushions in column {noted}: {advice}")
    if noted is not None and not (isinstance(noted, Real) and noted == DEFAULT):
        own, advice = caller.by_count.format(brief(noted)), caller.advice(brief(noted))
        raise InputError(f"the table was computed with {own}: {advice}")
    refuse_ignored_column(names, caller)
    with naming_rows(table):
        met = check_shots(table, DEFAULT, caller.advice(), played)
        if caller.takes_boards:
            check_boards(table, DEFAULT, caller.advice())
    if noted is None:
        check_early_hits(met, caller)


def check_early_hits(met: set[int | None], caller: Caller) -> None:
    """For a whole table, since one block of a sorted result may hold nothing but hits."""
    if None not in met and met - {DEFAULT}:
        counts = " and ".join(sorted(map(str, met)))
        advice = caller.advice(counts) if len(met) == 1 else caller.advice()
        raise InputError(f"by its steps, the table looks computed with {counts} cushions: {advice}")


def refuse_ignored_column(names: Sequence[object], caller: Caller) -> None:
    columns = [name for name in names if folded(name) == "cushions"]
    if columns and not is_earlier_result(names, ENDING_COLUMNS):
        advice = _column_or_count(_column_to_suggest(names), caller)
        raise InputError(f"the table has a column {columns[0]}: {advice}")


def refuse_result_as_wanted(names: Sequence[object], wanted: str, caller: Caller) -> None:
    if not is_earlier_result(names, ENDING_COLUMNS):  # It may be one in another letter case.
        names, wanted = list(map(folded, names)), folded(wanted)
    if wanted in ENDING_COLUMNS and is_earlier_result(names, ENDING_COLUMNS):
        advice = _column_or_count(_column_to_suggest(names, "input_"), caller)
        raise InputError(
            f"column {wanted} is a result of simulate, and not the cushions wanted: {advice}; "
            "to use that column anyway, rename it"
        )


def _column_to_suggest(names: Sequence[object], prefix: str = "") -> object:
    """Beside other results of `simulate`, a column `cushions` most likely has the cushions met."""
    spellings = {folded(name): name for name in names}
    if any(prefix + result in spellings for result in ("outcome", "end_x", "end_y")):
        return None
    return spellings.get(f"{prefix}cushions")


def _column_or_count(column: object, caller: Caller) -> str:
    count = f"a number for all rows, such as {caller.by_count.format(DEFAULT)}"
    if column is None or not caller.by_column:
        return f"give {count}"
    advice = f"give {caller.by_column.format(column)} to use each row's own number, or {count}"
    if folded(column) == "cushions":
        return f"{advice}. If simulate wrote that column, it has the cushions met: give a number"
    return advice
