"""Play the caller's own shots."""

from collections.abc import Sequence
from typing import NoReturn

import pandas as pd

from carambola._base.chunks import for_each_chunk
from carambola._base.cushions import (
    SIMULATE,
    count_or_name,
    refuse_result_as_wanted,
    require_default,
)
from carambola._base.frames import (
    Numbers,
    kernel_input,
    naming_rows,
    whole_numbers,
    with_results,
)
from carambola._base.rows import TableOrRows, table_or_rows
from carambola._base.rules import ENDING_COLUMNS, SHOT_COLUMNS, check_shot, checked_cushions, in_row
from carambola._base.threads import worker_count
from carambola_kernels.constants import ILLEGAL, OUTCOMES
from carambola_kernels.few_cushions import MAX_FEW_CUSHIONS
from carambola_kernels.shots import empty_endings, play

_OUTCOME = pd.CategoricalDtype(list(OUTCOMES))


def simulate(
    shots: TableOrRows, *, cushions: int | str | None = None, workers: int | None = None
) -> pd.DataFrame:
    """Play a table of shots.

    Parameters
    ----------
    shots : DataFrame, Arrow or Polars table, dict of arrays, list of tuples or 2-D array
        The columns `n, m, white_x, white_y, red_x, red_y`, where `x` is the row and `y` the column,
        from 0. In a dict, scalars broadcast. Floats must be whole, and small enough to be exact.
    cushions : int or str, optional
        Cushions wanted before the red, from 0 to 2 * 10^9, or the name of a column that holds them
        for each shot. The default is 3. It must be given if the table was computed with another
        number, or has a column `cushions` of your own.
    workers : int, optional
        The number of threads; by default one for each core.

    Returns
    -------
    DataFrame
        The input's columns and index, and five more: `outcome`, one of `OUTCOMES`; the `cushions`
        met; the `steps` taken; and where the white stopped, `end_x, end_y`. If the input has all
        five, they are replaced. Otherwise a column with such a name is kept, as `input_steps` and
        so on. `attrs["cushions"]` has the cushions wanted. The input is never changed.

    Raises
    ------
    InputError
        Naming an illegal row, and the rule that it breaks.

    Examples
    --------
    >>> shots = dict(n=7, m=10, white_x=0, white_y=0, red_x=[4, 4, 1], red_y=[2, 4, 2])
    >>> carambola.simulate(shots)
       n   m  white_x  white_y  red_x  red_y    outcome  cushions  steps  end_x  end_y
    0  7  10        0        0      4      2  carambola         3     16      4      2
    1  7  10        0        0      4      4  early_hit         0      4      4      4
    2  7  10        0        0      1      2     corner         3     18      6      0
    >>> shots = dict(n=7, m=10, white_x=0, white_y=0, red_x=4, red_y=2, wanted=[2, 3, 4])
    >>> carambola.simulate(shots, cushions="wanted")[["wanted", "outcome", "cushions"]]
       wanted        outcome  cushions
    0       2  cushion_limit         3
    1       3      carambola         3
    2       4      early_hit         3
    """
    wanted = count_or_name(cushions)
    required = shot_columns(wanted)
    frame = table_or_rows(shots, required)
    is_quick = isinstance(wanted, int) and wanted <= MAX_FEW_CUSHIONS  # Four such count as one row.
    workers = worker_count(workers, len(frame) // 4 if is_quick else len(frame))
    if isinstance(wanted, str):
        refuse_result_as_wanted(frame.columns.tolist(), wanted, SIMULATE)
    with naming_rows(frame):
        columns = {name: whole_numbers(name, frame[name]) for name in required}
        endings = play_columns([columns[name] for name in required], wanted, workers)
    if cushions is None:
        require_default(frame, SIMULATE, played=columns | endings)
    outcome = pd.Categorical.from_codes(endings["outcome"], dtype=_OUTCOME, validate=False)
    return with_results(frame, {**endings, "outcome": outcome}, wanted)


def shot_columns(cushions: int | str) -> tuple[str, ...]:
    """The columns that a simulation reads."""
    return (*SHOT_COLUMNS, cushions) if isinstance(cushions, str) else SHOT_COLUMNS


def play_columns(shots: Sequence[Numbers], cushions: int | str, workers: int) -> dict[str, Numbers]:
    """The ending columns, with `outcome` as codes, of the columns that `shot_columns` names."""
    outcome, met, steps, end_x, end_y = endings = empty_endings(len(shots[0]))

    def play_chunk(rows: slice) -> None:
        columns = kernel_input(shots, rows)
        wanted = columns[-1] if isinstance(cushions, str) else cushions
        chunk_endings = outcome[rows], met[rows], steps[rows], end_x[rows], end_y[rows]
        play(columns[: len(SHOT_COLUMNS)], wanted, chunk_endings)
        row = rows.start + int(outcome[rows].argmin())
        if outcome[row] == ILLEGAL:
            with in_row(row):
                _explain([int(column[row]) for column in shots], cushions)

    for_each_chunk(play_chunk, len(outcome), workers)
    return dict(zip(ENDING_COLUMNS, endings, strict=True))


def _explain(values: list[int], cushions: int | str) -> NoReturn:
    """Raise the rule that a row breaks."""
    check_shot(*values[: len(SHOT_COLUMNS)])
    if isinstance(cushions, str):
        checked_cushions(values[-1], name=cushions)
    raise AssertionError(f"the kernel refused {values}, which breaks no rule")
