"""Refuse a table that holds results computed with another number of cushions.

A column that cannot be read as whole numbers, or as outcomes, is the user's own, and no evidence.
Each check takes a DataFrame or an Arrow table, and the `advice` that ends its refusal.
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
    table: Any, wanted: Any, advice: str, played: Mapping[str, Numbers] | None = None
) -> set[int | None]:
    """`wanted` is a count or a column of them, and `played` has the shots and their endings.

    For `check_early_hits`, it returns the cushions met before the hits. That is `{None}` if the
    table has `outcome`, or if some row with a step does not hit the red at that step.
    """
    names = _names(table)
    if is_earlier_result(list(names.values()), ENDING_COLUMNS):
        outcomes, met = _outcomes(table["outcome"]), _numbers(table["cushions"])
        if (row := mismatches.first_impossible_outcome(outcomes, met, as_column(wanted))) >= 0:
            raise _refusal("cushions", met, row, f"this {OUTCOMES[outcomes[row]]} was", advice)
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
    if (outcomes == CARAMBOLA).all():  # Then no hit is early or late, so `steps` need not be read.
        return {int(played["cushions"][0])}

    stored = _numbers(table[names["steps"]])
    if (stored > steps).any():
        shots = kernel_input([played[name] for name in SHOT_COLUMNS])
        if (row := mismatches.first_late_hit(shots, outcomes, steps, stored)) >= 0:
            raise _refusal("steps", stored, row, "this hit looks", advice)
    if "outcome" in names:
        return {None}
    has_step = stored >= 0
    hits_at_its_step = ((outcomes == EARLY_HIT) | (outcomes == CARAMBOLA)) & (stored == steps)
    if (has_step & ~hits_at_its_step).any():
        return {None}
    return set(np.unique(played["cushions"][has_step]).tolist())


def check_boards(table: Any, wanted: int, advice: str) -> None:
    names, needed = _names(table), ("n", "m", "shots", *OUTCOMES)
    if names.keys() >= set(needed):
        counts = {name: _numbers(table[names[name]]) for name in needed}
        row = mismatches.first_miscounted_board(kernel_input([*counts.values()]), laws_for(wanted))
        if row >= 0:
            raise _refusal("carambola", counts["carambola"], row, "this row of counts was", advice)


def _refusal(name: str, values: Numbers, row: int, claim: str, advice: str) -> InputError:
    rule = f"{claim} computed with another number of cushions: {advice}"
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
