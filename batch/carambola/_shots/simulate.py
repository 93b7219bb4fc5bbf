"""Play the caller's own shots."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from carambola._base.frames import (
    Numbers,
    Tabular,
    as_frame,
    kernel_input,
    naming_rows,
    whole_numbers,
    with_columns,
)
from carambola._base.rules import ENDING_COLUMNS, SHOT_COLUMNS, check_shot, checked_cushions, in_row
from carambola._base.threads import for_each_chunk, worker_count
from carambola_kernels.constants import ILLEGAL, OUTCOMES
from carambola_kernels.shots import empty_endings, play

_OUTCOME = pd.CategoricalDtype(list(OUTCOMES))


def simulate(shots: Tabular, *, cushions: int = 3, workers: int | None = None) -> pd.DataFrame:
    """Play a table of shots.

    Parameters
    ----------
    shots : DataFrame, Arrow or Polars table, or mapping of arrays
        The columns `n, m, white_x, white_y, red_x, red_y`, where `x` is the row and `y` the column,
        from 0. In a mapping, scalars broadcast. Floats must be whole, and small enough to be exact.
    cushions : int
        Cushions wanted before the red, from 0 to 2 * 10^9.
    workers : int, optional
        Threads, by default one a core.

    Returns
    -------
    DataFrame
        The input's columns and index, then `outcome`, one of `OUTCOMES`; the `cushions` and `steps`
        played; and where the white stopped, `end_x, end_y`. These replace any input columns with
        the same names. The input is never changed.

    Raises
    ------
    InputError
        Naming the first illegal row, and the rule that it breaks.

    Examples
    --------
    >>> shots = dict(n=7, m=10, white_x=0, white_y=0, red_x=[4, 4, 1], red_y=[2, 4, 2])
    >>> carambola.simulate(shots)
       n   m  white_x  white_y  red_x  red_y    outcome  cushions  steps  end_x  end_y
    0  7  10        0        0      4      2  carambola         3     16      4      2
    1  7  10        0        0      4      4  early_hit         0      4      4      4
    2  7  10        0        0      1      2     corner         3     18      6      0
    """
    cushions, workers = checked_cushions(cushions), worker_count(workers)
    frame = as_frame(shots, SHOT_COLUMNS)
    with naming_rows(frame):
        columns = [whole_numbers(name, frame[name]) for name in SHOT_COLUMNS]
        endings = play_columns(columns, cushions, workers)
    outcome = pd.Categorical.from_codes(endings["outcome"], dtype=_OUTCOME, validate=False)
    if stale := set(ENDING_COLUMNS).intersection(frame.columns.tolist()):
        frame = frame.drop(columns=list(stale))
    return with_columns(frame, {**endings, "outcome": outcome})


def play_columns(shots: Sequence[Numbers], cushions: int, workers: int) -> dict[str, Numbers]:
    """The ending columns of these shot columns, with `outcome` as codes."""
    outcome, met, steps, end_x, end_y = endings = empty_endings(len(shots[0]))

    def play_chunk(rows: slice) -> None:
        chunk = outcome[rows], met[rows], steps[rows], end_x[rows], end_y[rows]
        play(kernel_input(shots, rows), cushions, chunk)
        if outcome[rows].min() == ILLEGAL:
            row = rows.start + int(np.argmin(outcome[rows]))
            with in_row(row):
                check_shot(*(int(column[row]) for column in shots))
            raise AssertionError(f"the kernel refused row {row}, which breaks no rule")

    for_each_chunk(play_chunk, len(outcome), workers)
    return dict(zip(ENDING_COLUMNS, endings, strict=True))
