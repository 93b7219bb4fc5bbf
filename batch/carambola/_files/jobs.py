"""What `simulate` and `move` read from a table, and what they write."""

from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

import pandas as pd
import pyarrow as pa

from carambola._balls.many import ball_columns, check_ball_names, move_columns
from carambola._base.arrow import outcome_array
from carambola._base.cushions import require_three
from carambola._base.frames import Numbers, check_names, is_earlier_result
from carambola._base.rules import ENDING_COLUMNS, SHOT_COLUMNS, bounded
from carambola._shots.simulate import count_or_name, play_columns, shot_columns

_OPTIONS = "--cushions {}", "--cushions-from {}"


class Job(NamedTuple):
    required: Sequence[str]
    known: Sequence[str]
    """Names to recognise in any spelling."""
    usual_order: Sequence[str]
    """Required columns that share out their places in this order. Others stay where they are."""
    check_names: Callable[[list[str]], None]
    compute: Callable[[list[Numbers]], dict[str, Any]]
    """From the required columns to the added and the changed ones."""
    added: Sequence[str] = ()
    changed: Sequence[str] = ()
    check_rows: Callable[[pa.Table], None] = lambda rows: None
    cushions: int | str | None = None


def simulate_job(given: int | str | None, recorded: int | str | None = None) -> Job:
    wanted = count_or_name(recorded if given is None else given)
    required = shot_columns(wanted)

    def check_shot_names(names: list[str]) -> None:
        check_names(names, required)
        if given is None:
            require_three(pd.DataFrame(columns=names), *_OPTIONS)

    def check_rows(rows: pa.Table) -> None:
        if given is recorded is None and is_earlier_result(rows.column_names, ENDING_COLUMNS):
            telling = pa.table({name: rows[name] for name in ("outcome", "cushions")})
            endings = telling.to_pandas(strings_to_categorical=True)
            require_three(endings.reindex(columns=ENDING_COLUMNS), *_OPTIONS)

    def compute(shots: list[Numbers]) -> dict[str, Any]:
        endings = play_columns(shots, wanted, workers=1)
        return {**endings, "outcome": outcome_array(endings["outcome"])}

    job = Job(required, required, SHOT_COLUMNS, check_shot_names, compute, added=ENDING_COLUMNS)
    return job._replace(check_rows=check_rows, cushions=wanted)


def move_job(dt: int | None) -> Job:
    dt = None if dt is None else bounded("dt", dt)
    return Job(
        required=ball_columns(dt),
        known=ball_columns(dt=None),
        usual_order=ball_columns(dt),
        check_names=lambda names: check_ball_names(names, dt),
        compute=lambda balls: move_columns(balls, dt, workers=1),
        changed=("x", "y", "vx", "vy"),
    )
