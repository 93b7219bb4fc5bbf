"""What `simulate` and `move` read from a table, and what they write."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import partial
from typing import Any, NamedTuple

import pandas as pd
import pyarrow as pa

from carambola._balls.many import ball_columns, check_ball_names, move_columns
from carambola._base.arrow import outcome_array
from carambola._base.cushions import (
    COMMAND,
    common_record,
    count_or_name,
    refuse_ignored_column,
    refuse_result_as_wanted,
    require_agreement,
)
from carambola._base.frames import Numbers, check_names
from carambola._base.rules import ENDING_COLUMNS, SHOT_COLUMNS, bounded
from carambola._files.inputs import Input
from carambola._files.recorded import records_of
from carambola._shots.simulate import play_columns, shot_columns

_FIRST_CELLS = 100


class Job(NamedTuple):
    required: Sequence[str]
    known: Sequence[str]
    """Names to recognise in any spelling."""
    usual_order: Sequence[str]
    """Required columns that share out their places in this order. Others stay where they are."""
    check: Callable[[list[str]], None]
    """Of the columns' names."""
    compute: Callable[[dict[str, Numbers], pa.Table], dict[str, Any]]
    """From the required columns, and the rows that hold them, to the added and the changed ones."""
    added: Sequence[str] = ()
    changed: Sequence[str] = ()
    cushions: int | str | None = None
    """For the output to record."""


def simulate_job(given: int | str | None, table: Input) -> Job:
    is_given = given is not None
    wanted = count_or_name(given) if is_given else common_record(records_of(table.parquet_files))
    required = shot_columns(wanted)

    def check(names: list[str]) -> None:
        check_names(names, required)
        if isinstance(wanted, str):
            refuse_result_as_wanted(names, wanted, COMMAND)
        if not is_given:
            refuse_ignored_column(names, COMMAND)

    def compute(shots: dict[str, Numbers], rows: pa.Table) -> dict[str, Any]:
        endings = play_columns([shots[name] for name in required], wanted, workers=1)
        if not is_given:
            cells = partial(_cells, shots, rows)
            require_agreement(rows.column_names, cells, wanted, COMMAND, endings["outcome"])
        return {**endings, "outcome": outcome_array(endings["outcome"])}

    return Job(required, required, SHOT_COLUMNS, check, compute, ENDING_COLUMNS, cushions=wanted)


def _cells(already_read: dict[str, Numbers], rows: pa.Table, name: str) -> "pd.Series[Any]":
    """Text becomes whole numbers if it all can, which is quickest. -1 stands for no value."""
    if name in already_read:
        return pd.Series(already_read[name], copy=False)
    with suppress(ValueError, pa.ArrowException):
        if rows[name].type == pa.string():
            rows[name][:_FIRST_CELLS].cast(pa.int64())  # Arrow is slow to fail on many.
            return pd.Series(rows[name].cast(pa.int64()).fill_null(-1).to_numpy(), copy=False)
    with suppress(ValueError, pa.ArrowException):
        return pd.Series(rows[name].to_pandas(), copy=False)
    return pd.Series(-1, range(len(rows)))


def move_job(dt: int | None) -> Job:
    dt = None if dt is None else bounded("dt", dt)
    return Job(
        required=ball_columns(dt),
        known=ball_columns(dt=None),
        usual_order=ball_columns(dt),
        check=lambda names: check_ball_names(names, dt),
        compute=lambda balls, _: move_columns(list(balls.values()), dt, workers=1),
        changed=("x", "y", "vx", "vy"),
    )
