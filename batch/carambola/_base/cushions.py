"""When a caller gives no cushions, three are played only if the table does not say otherwise."""

from numbers import Real

import numpy as np
import pandas as pd
import pyarrow as pa

from carambola._base.errors import InputError, brief
from carambola._base.frames import as_frame, is_earlier_result, is_named_like
from carambola._base.rules import ENDING_COLUMNS, in_row
from carambola_kernels.arrays import Codes, Column
from carambola_kernels.constants import MAX_SHOT_CUSHIONS, OUTCOMES
from carambola_kernels.shots import first_not_of_three


def require_three(table: pd.DataFrame, by_count: str = "cushions={}", by_column: str = "") -> None:
    """The last two spell the ways to give cushions. Not every caller takes a column of them.

    A recorded count is never adopted here. pandas drops `attrs` in a merge, and no number should
    depend on that.
    """
    names, recorded = table.columns.tolist(), table.attrs.get("cushions")
    three = by_count.format(3)

    def column_refused(fact: str, name: object) -> InputError:
        by_name = f"{by_column.format(name)} to take each shot's cushions from it, or "
        advice = f"{by_name if by_column else ''}a count such as {three} to play them all alike"
        return InputError(f"the table {fact} {name}: give {advice}")

    if isinstance(recorded, str):
        raise column_refused("was made with the cushions in column", recorded)
    if recorded is not None and not (isinstance(recorded, Real) and recorded == 3):
        own = by_count.format(brief(recorded))
        raise InputError(f"the table was made with {own}: give {own}, or {three} to play three")
    if is_earlier_result(names, ENDING_COLUMNS):
        _refuse_other_endings(table["outcome"], table["cushions"], by_count)
    elif columns := [name for name in names if is_named_like(name, ["cushions"])]:
        raise column_refused("has a column", columns[0])


def require_three_in_file(rows: pa.Table) -> None:
    """For a block of the command's input. Only columns named like results can tell."""
    names = [name for name in rows.column_names if is_named_like(name, ENDING_COLUMNS)]
    telling = ("outcome", "cushions") if is_earlier_result(names, ENDING_COLUMNS) else ()
    if any(is_named_like(name, ["cushions"]) for name in names):
        table = as_frame(pa.table({name: rows[name] for name in telling}), required=())
        require_three(table.reindex(columns=names), "--cushions {}", "--cushions-from {}")


def _refuse_other_endings(outcomes: pd.Series, cushions: pd.Series, by_count: str) -> None:
    """A cell that holds no outcome or no number tells nothing, as in a row that is new."""
    codes, met = _codes(outcomes), _counts(cushions)
    if (row := first_not_of_three(codes, met)) < len(met):
        with in_row(row):
            raise InputError(
                f"three cushions cannot give this earlier result's {OUTCOMES[codes[row]]} after "
                f"{met[row]}: give the count that made it, as {by_count.format('K')}, "
                f"or {by_count.format(3)} to play three"
            )


def _codes(outcomes: pd.Series) -> Codes:
    """Places in `OUTCOMES`, or -1."""
    cells = _categorical(outcomes)
    if tuple(cells.categories) == OUTCOMES:
        return np.ascontiguousarray(cells.codes)
    names = [str(name).strip().casefold() for name in cells.categories]
    places = [OUTCOMES.index(name) if name in OUTCOMES else -1 for name in names]
    return np.array([*places, -1], np.int8).take(cells.codes)  # A missing cell takes the last.


def _counts(cushions: pd.Series) -> Column:
    """Or -1, where a cell is no number."""
    if cushions.dtype.kind not in "iuf":
        cells = _categorical(cushions)
        numbers = pd.to_numeric(pd.Series([*map(str, cells.categories), ""]), errors="coerce")
        cushions = numbers.take(cells.codes)
    if cushions.dtype != np.int64:
        cushions = cushions.astype(float).fillna(-1).clip(-1, MAX_SHOT_CUSHIONS + 1)
    return np.ascontiguousarray(cushions, np.int64)


def _categorical(column: pd.Series) -> pd.Categorical:
    """So that each distinct cell is read once."""
    try:
        return pd.Categorical(column)
    except (TypeError, ValueError, pa.ArrowException):  # They are no words or numbers.
        return pd.Categorical([None] * len(column))
