"""The whole rule for which cushions a table is played with.

Cushions that are given always win. Otherwise a function plays three, and the command plays what
its files record, or three. A table is refused if it shows another game in its record, in the name
of a column, or in the results that its rows hold. Many tools lose the record, but none the rows.
"""

from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from functools import partial
from numbers import Real
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
import pyarrow as pa

from carambola._base.errors import InputError, brief
from carambola._base.frames import Numbers, folded, is_earlier_result, kernel_input, naming_rows
from carambola._base.rules import ENDING_COLUMNS, SHOT_COLUMNS, checked_cushions
from carambola_kernels import mismatches
from carambola_kernels.arrays import Codes, as_column
from carambola_kernels.constants import CARAMBOLA, EARLY_HIT, OUTCOMES
from carambola_kernels.laws import laws_for
from carambola_kernels.shots import empty_endings, play

DEFAULT = 3

_COUNT_COLUMNS = "n", "m", "shots", *OUTCOMES
_NUMBER = r"[0-9]+\.?[0-9]*([eE][+-]?[0-9]+)?"
_UNREADABLE = ArithmeticError, TypeError, ValueError, pa.ArrowException

_Cells = Callable[[str], "pd.Series[Any]"]
"""Gives a table's column by its name."""
_Columns = dict[str, Callable[[], "pd.Series[Any]"]]


class _Denial(NamedTuple):
    row: int
    result: str


class Caller(NamedTuple):
    """How it is given a count, and a column of counts if it takes one."""

    by_count: str = "cushions={}"
    by_column: str = ""
    takes_boards: bool = False


SIMULATE = Caller(by_column="cushions={!r}")
COMMAND = Caller("--cushions {}", "--cushions-from {}")
AS_BOARDS, AS_REDS = Caller(takes_boards=True), Caller()


def count_or_name(cushions: int | str | None) -> int | str:
    """A checked count of cushions, or the name of the column that holds the counts."""
    if cushions is None:
        return DEFAULT
    if pd.api.types.is_list_like(cushions):
        raise InputError("cushions must be one count; for one a shot, give the name of a column")
    if not isinstance(cushions, str):
        return checked_cushions(cushions)
    if not cushions.strip():
        raise InputError("the name of the column of cushions is empty")
    return cushions


def common_record(records: Iterable[int | str | None]) -> int | str:
    """What the command plays, given the record of each of its files."""
    distinct = set(map(count_or_name, records)) or {DEFAULT}
    if len(distinct) > 1:
        raise InputError("the files do not all record the same cushions; give --cushions K")
    return distinct.pop()


def require_default(table: pd.DataFrame, caller: Caller, played: Codes | None = None) -> None:
    """A function never adopts the record, since no number should depend on what pandas keeps."""
    names, record = table.columns.tolist(), table.attrs.get("cushions")
    if isinstance(record, str):
        advice = _column_or_count(record if record in names else None, caller)
        raise InputError(f"the table was made with the cushions in column {record}: give {advice}")
    if record is not None and not (isinstance(record, Real) and record == DEFAULT):
        own, three = map(caller.by_count.format, (brief(record), DEFAULT))
        raise InputError(f"the table was made with {own}: give {own}, or {three} to play three")
    refuse_ignored_column(names, caller)
    with naming_rows(table):
        require_agreement(names, table.__getitem__, DEFAULT, caller, played)


def refuse_ignored_column(names: Sequence[object], caller: Caller) -> None:
    columns = [name for name in names if folded(name) == "cushions"]
    if columns and not is_earlier_result(names, ENDING_COLUMNS):
        advice = _column_or_count(_column_of_counts(names), caller)
        raise InputError(f"the table has a column {columns[0]}: give {advice}")


def refuse_result_as_wanted(names: Sequence[object], wanted: str, caller: Caller) -> None:
    if not is_earlier_result(names, ENDING_COLUMNS):  # It may be one in another letter case.
        names, wanted = list(map(folded, names)), folded(wanted)
    if wanted in ENDING_COLUMNS and is_earlier_result(names, ENDING_COLUMNS):
        kept = _column_of_counts(names, "input_")
        raise InputError(
            f"column {wanted} of an earlier result tells how each shot ended, not what was wanted: "
            f"give {_column_or_count(kept, caller)}; to play that column anyway, rename it"
        )


def _column_of_counts(names: Sequence[object], prefix: str = "") -> object:
    """One to suggest. Beside `outcome`, a column `cushions` most likely holds the cushions met."""
    spellings = {folded(name): name for name in names}
    return None if f"{prefix}outcome" in spellings else spellings.get(f"{prefix}cushions")


def _column_or_count(column: object, caller: Caller) -> str:
    count = f"a count such as {caller.by_count.format(DEFAULT)} to play them all alike"
    if column is None or not caller.by_column:
        return count
    return f"{caller.by_column.format(column)} to take each shot's cushions from it, or {count}"


def require_agreement(
    names: Sequence[object], cells: _Cells, wanted: int | str, caller: Caller, played: Codes | None
) -> None:
    """Refuse a table whose rows hold a result that `wanted` cannot give.

    If the caller has `played` the shots with that, their outcomes save playing them again.
    """
    columns = _telling_columns(names, cells)
    counts = _numbers(cells(wanted)) if isinstance(wanted, str) else wanted
    if is_earlier_result(names, ENDING_COLUMNS):
        outcomes, met = _codes(cells("outcome")), _numbers(cells("cushions"))
        denial = _other_ending(outcomes, met, counts)
        if not denial and min(outcomes.min(initial=0), met.min(initial=0)) < 0:
            denial = _other_steps(columns, counts, played, np.minimum(outcomes, met) < 0)
    else:
        denial = _other_steps(columns, counts, played)
    if caller.takes_boards:
        denial = denial or _other_counts(columns)
    if denial:
        game = "three cushions" if wanted == DEFAULT else "the recorded cushions"
        own, three = map(caller.by_count.format, ("K", DEFAULT))
        error = InputError(
            f"{game} cannot give {denial.result}: give the count that made it, as {own}, "
            f"and split a table that has several; or give {three} to play three"
        )
        error.column, error.row = "cushions", denial.row
        raise error


def _other_ending(outcomes: Codes, met: Numbers, counts: Numbers | int) -> _Denial | None:
    row = mismatches.first_ending(outcomes, as_column(met), as_column(counts))
    return None if row < 0 else _Denial(row, f"its {OUTCOMES[outcomes[row]]} after {met[row]}")


def _other_steps(
    columns: _Columns, counts: Numbers | int, played: Codes | None, rows: Numbers | None = None
) -> _Denial | None:
    """`steps` is a result only if the white hits its red then, in all `rows` that have one."""
    if not columns.keys() >= {*SHOT_COLUMNS, "steps"}:
        return None
    if played is None:
        played, *_ = endings = empty_endings(len(columns["n"]()))
        play(_for_a_kernel(columns, SHOT_COLUMNS), counts, endings)
    if (played == CARAMBOLA).all():  # Then no hit comes after another number of cushions.
        return None
    shots, steps = _for_a_kernel(columns, SHOT_COLUMNS), _numbers(columns["steps"]())
    steps = steps if rows is None else np.where(rows, steps, -1)
    met = np.empty(len(steps), np.int64)
    if not mismatches.all_hit_at(shots, as_column(steps), met):
        return None
    outcomes = np.full(len(met), CARAMBOLA, np.int8)
    if "outcome" in columns:  # What is left of an earlier result may own up to an early hit.
        outcomes[_codes(columns["outcome"]()) == EARLY_HIT] = EARLY_HIT
    return _other_ending(outcomes, met, counts)


def _other_counts(columns: _Columns) -> _Denial | None:
    if not columns.keys() >= set(_COUNT_COLUMNS):
        return None
    row = mismatches.first_board(_for_a_kernel(columns, _COUNT_COLUMNS), laws_for(DEFAULT))
    return None if row < 0 else _Denial(row, "its counts")


def _for_a_kernel(columns: _Columns, names: Sequence[str]) -> Any:
    return kernel_input([_numbers(columns[name]()) for name in names], slice(None))


def _telling_columns(names: Sequence[object], cells: _Cells) -> _Columns:
    """In any letter case, though the exact name comes first. None is read until it is called."""
    telling = {*SHOT_COLUMNS, *_COUNT_COLUMNS, "steps", "outcome"}
    found = [str(name) for name in names if folded(name) in telling and names.count(name) == 1]
    return {folded(name): partial(cells, name) for name in sorted(found, key=telling.__contains__)}


def _codes(outcomes: "pd.Series[Any]") -> Codes:
    """Places in `OUTCOMES`, or -1."""
    with suppress(*_UNREADABLE):
        cells = pd.Categorical(outcomes)  # So that each distinct cell is read once.
        if tuple(cells.categories) == OUTCOMES:
            return np.ascontiguousarray(cells.codes)
        names = map(folded, cells.categories)
        places = [OUTCOMES.index(name) if name in OUTCOMES else -1 for name in names]
        return np.array([*places, -1], np.int8).take(cells.codes)  # A missing cell takes the last.
    return np.full(len(outcomes), -1, np.int8)


def _numbers(column: "pd.Series[Any]") -> Numbers:
    """Or -1, where a cell holds no count, as in a row that is new."""
    with suppress(*_UNREADABLE):
        if column.dtype.kind not in "iuf":  # Many times quicker than `pd.to_numeric`.
            text = column.astype("string[pyarrow]").str.strip().str.replace(",", ".")
            column = text.where(text.str.fullmatch(_NUMBER, na=False)).astype("float64[pyarrow]")
        if (values := column.to_numpy()).dtype.kind in "iu":
            return values
        values = column.to_numpy(float, na_value=-1)
        is_count = (values == np.trunc(values)) & (values >= 0) & (values < 2**53)
        return np.where(is_count, values, -1).astype(np.int64)
    return np.full(len(column), -1)
