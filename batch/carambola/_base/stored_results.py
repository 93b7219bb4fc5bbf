"""Refuse a table that holds results computed with another number of cushions.

A column that cannot be read as whole numbers, or as outcomes, is the user's own, and no evidence.
Each check takes a DataFrame or an Arrow table, and `option`, such as `cushions={}`, for its advice.
"""

from collections import Counter
from collections.abc import Mapping
from contextlib import suppress
from typing import Any

import numpy as np
import pyarrow as pa

from carambola._base.arrow import one_array
from carambola._base.errors import InputError, broken_rule
from carambola._base.frames import Numbers, arrow_column, folded, is_earlier_result, kernel_input
from carambola._base.numbers import read_numbers
from carambola._base.rules import ENDING_COLUMNS, SHOT_COLUMNS
from carambola_kernels import mismatches
from carambola_kernels.arrays import Codes, as_column
from carambola_kernels.constants import CARAMBOLA, EARLY_HIT, OUTCOMES
from carambola_kernels.laws import laws_for
from carambola_kernels.shots import empty_endings, play

_MISSING = -1
_UNREADABLE = ArithmeticError, TypeError, ValueError, pa.ArrowException


def check_shots(
    table: Any, wanted: Any, option: str, played: Mapping[str, Numbers] | None = None
) -> set[int | None]:
    """`wanted` is a count or a column of them, and `played` has the shots and their endings.

    For `check_early_hits`, it returns the cushions met by the rows that are early hits at their
    stored step, or `{None}` if some row with a step is not.
    """
    names = _names(table)
    if is_earlier_result(list(names.values()), ENDING_COLUMNS):
        outcomes, met = _outcomes(table["outcome"]), _numbers(table["cushions"])
        if (row := mismatches.first_impossible_outcome(outcomes, met, as_column(wanted))) >= 0:
            raise _refusal("cushions", met, OUTCOMES[outcomes[row]], row, option)
        lacks_result = (outcomes == _MISSING) | (met < 0)
        if not lacks_result.any():
            return set()
    if not (len(table) and names.keys() >= {*SHOT_COLUMNS, "steps"}):
        return set()

    if played is None:
        shots = kernel_input([_numbers(table[names[name]]) for name in SHOT_COLUMNS])
        play(shots, wanted, endings := empty_endings(len(table)))
        played = dict(zip(SHOT_COLUMNS + ENDING_COLUMNS, shots + endings, strict=True))
    outcomes, steps = played["outcome"], played["steps"]
    if (outcomes == CARAMBOLA).all():  # Then no hit is early or late.
        return {None}

    stored = _numbers(table[names["steps"]])
    has_step = stored >= 0
    if (stored > steps).any():
        shots = kernel_input([played[name] for name in SHOT_COLUMNS])
        half = (int(np.count_nonzero(has_step)) + 1) // 2  # With more misfits, a hit is chance.
        if (row := mismatches.first_late_hit(shots, outcomes, steps, stored, half)) >= 0:
            raise _refusal("steps", stored, "hit", row, option)
    if "outcome" in names or (has_step & ((outcomes != EARLY_HIT) | (stored != steps))).any():
        return {None}
    return set(np.unique(played["cushions"][has_step]).tolist())


def check_early_hits(suggested: set[int | None], option: str) -> None:
    """For a whole table, since one block of a sorted result may hold nothing but early hits."""
    if len(suggested) == 1 and None not in suggested:
        own = option.format(*suggested)
        advice = f"give {own}, {or_three(option)}"
        raise InputError(f"by its steps, every row is a carambola with {own}: {advice}")


def check_boards(table: Any, wanted: int, option: str) -> None:
    names, needed = _names(table), ("n", "m", "shots", *OUTCOMES)
    if names.keys() >= set(needed):
        counts = {name: _numbers(table[names[name]]) for name in needed}
        row = mismatches.first_miscounted_board(kernel_input([*counts.values()]), laws_for(wanted))
        if row >= 0:
            raise _refusal("carambola", counts["carambola"], "row of counts", row, option)


def or_three(option: str) -> str:
    return f"or {option.format(3)} to use three anyway"


def _refusal(name: str, values: Numbers, result: str, row: int, option: str) -> InputError:
    rule = (
        f"this {result} was computed with another number of cushions: give that number as "
        f"{option.format('K')}, {or_three(option)}. If the rows differ, "
        "split the table, or name a column that has each row's number"
        " (--cushions-from NAME, or cushions='NAME' in simulate)"
    )
    return broken_rule(name, int(values[row]), rule, row)


def _names(table: Any) -> dict[Any, Any]:
    """From each name in lower case to the table's own spelling. An exact name wins."""
    names = table.column_names if isinstance(table, pa.Table) else table.columns.tolist()
    unique = [name for name, count in Counter(names).items() if count == 1]
    exact = {name: name for name in unique if isinstance(name, str) and name == folded(name)}
    return {folded(name): name for name in unique} | exact


def _numbers(column: Any) -> Numbers:
    with suppress(*_UNREADABLE):
        if len(column) > 10_000:  # A column of something else most often fails on its first cells.
            first_cells = getattr(column, "iloc", column)[:100]
            read_numbers("", arrow_column(first_cells), _MISSING)
        return as_column(read_numbers("", arrow_column(column), _MISSING))
    return np.full(len(column), _MISSING)


def _outcomes(column: Any) -> Codes:
    with suppress(*_UNREADABLE):
        cells = one_array(arrow_column(column)).dictionary_encode()
        names = tuple(map(folded, cells.dictionary.to_pylist()))
        if names == OUTCOMES and not cells.null_count:  # As `simulate` returns them.
            return np.asarray(cells.indices, np.int8)
        codes = [OUTCOMES.index(name) if name in OUTCOMES else _MISSING for name in names]
        return np.asarray(pa.array(codes, pa.int8()).take(cells.indices).fill_null(_MISSING))
    return np.full(len(column), _MISSING, np.int8)
