"""What `simulate` and `move` read from a table, and what they write."""

from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

import pyarrow as pa

from carambola._balls.many import ball_columns, check_ball_names, move_columns
from carambola._base.arrow import outcome_array
from carambola._base.cushions import (
    COMMAND,
    check_early_hits,
    common_cushions,
    count_or_name,
    refuse_ignored_column,
    refuse_result_as_wanted,
)
from carambola._base.frames import Numbers, check_names
from carambola._base.rules import ENDING_COLUMNS, SHOT_COLUMNS, bounded
from carambola._base.stored_results import check_shots
from carambola._files.inputs import Input
from carambola._files.metadata import cushions_of
from carambola._shots.simulate import play_columns, shot_columns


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
    """For the output's metadata."""
    finish: Callable[[], None] = lambda: None
    """Called after the last block. It may still refuse the table."""


def simulate_job(given: int | str | None, table: Input) -> Job:
    is_given = given is not None
    in_metadata = [] if is_given else list(cushions_of(table.parquet_files))
    wanted = count_or_name(given) if is_given else common_cushions(in_metadata)
    required, is_noted = shot_columns(wanted), in_metadata and None not in in_metadata
    met: set[int | None] = {None} if is_noted else set()  # With None, early hits are no evidence.

    def check(names: list[str]) -> None:
        check_names(names, required)
        if isinstance(wanted, str):
            refuse_result_as_wanted(names, wanted, COMMAND)
        if not is_given:
            refuse_ignored_column(names, COMMAND)

    def compute(shots: dict[str, Numbers], rows: pa.Table) -> dict[str, Any]:
        endings = play_columns([shots[name] for name in required], wanted, workers=1)
        if not is_given:
            counts = shots[wanted] if isinstance(wanted, str) else wanted
            met.update(check_shots(rows, counts, COMMAND.advice(), shots | endings))
        return {**endings, "outcome": outcome_array(endings["outcome"])}

    return Job(
        required=required,
        known=required,
        usual_order=SHOT_COLUMNS,
        check=check,
        compute=compute,
        added=ENDING_COLUMNS,
        cushions=wanted,
        finish=lambda: check_early_hits(met, COMMAND),
    )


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
