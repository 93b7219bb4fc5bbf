"""What `simulate` and `move` read from a table, and what they write."""

from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

import pyarrow as pa

from carambola._balls.many import ball_columns, check_ball_names, move_columns
from carambola._base.arrow import outcome_array, with_cushions
from carambola._base.cushions import require_three_in_file
from carambola._base.frames import Numbers, check_names
from carambola._base.rules import ENDING_COLUMNS, SHOT_COLUMNS, bounded
from carambola._shots.simulate import as_recorded, count_or_name, play_columns, shot_columns


class Job(NamedTuple):
    required: Sequence[str]
    known: Sequence[str]
    """Names to recognise in any spelling."""
    usual_order: Sequence[str]
    """Required columns that share out their places in this order. Others stay where they are."""
    check: Callable[[pa.Table], None]
    compute: Callable[[list[Numbers]], dict[str, Any]]
    """From the required columns to the added and the changed ones."""
    added: Sequence[str] = ()
    changed: Sequence[str] = ()
    noted: Callable[[pa.Schema], pa.Schema] = lambda schema: schema
    """Adds to the metadata."""


def simulate_job(given: int | str | None, recorded: int | str | None = None) -> Job:
    wanted = count_or_name(recorded if given is None else given)
    required = shot_columns(wanted)

    def check(rows: pa.Table) -> None:
        check_names(rows.column_names, required)
        if given is None:  # Where the file records its count, the rows need not show it.
            require_three_in_file(rows if recorded is None else rows[:0])

    def compute(shots: list[Numbers]) -> dict[str, Any]:
        endings = play_columns(shots, wanted, workers=1)
        return {**endings, "outcome": outcome_array(endings["outcome"])}

    def noted(schema: pa.Schema) -> pa.Schema:
        return with_cushions(schema, as_recorded(wanted, schema.names))

    return Job(required, required, SHOT_COLUMNS, check, compute, ENDING_COLUMNS, noted=noted)


def move_job(dt: int | None) -> Job:
    dt = None if dt is None else bounded("dt", dt)
    return Job(
        required=ball_columns(dt),
        known=ball_columns(dt=None),
        usual_order=ball_columns(dt),
        check=lambda rows: check_ball_names(rows.column_names, dt),
        compute=lambda balls: move_columns(balls, dt, workers=1),
        changed=("x", "y", "vx", "vy"),
    )
