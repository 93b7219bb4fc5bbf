"""`carambola simulate` and `carambola move`: read a block, run a kernel, write the block."""

import os
import sys
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from itertools import chain
from pathlib import Path
from stat import S_ISREG
from typing import Any, NamedTuple

import pyarrow as pa

from carambola._balls.many import ball_columns, check_ball_names, move_columns
from carambola._base.arrow import outcome_array
from carambola._base.errors import InputError
from carambola._base.frames import Numbers, check_names
from carambola._base.progress import Advance, progress_line
from carambola._base.rules import ENDING_COLUMNS, SHOT_COLUMNS, bounded
from carambola._base.streams import STANDARD_STREAM, opened_text, say
from carambola._base.threads import threaded_map, worker_count
from carambola._files.block import Block, LazyBlock
from carambola._files.delimited import read_delimited
from carambola._files.numbers import read_numbers
from carambola._files.output import opened_output, output_format
from carambola._files.parquet import SUFFIXES, read_parquet, still_true
from carambola._shots.simulate import count_or_name, endings_warning, play_columns, shot_columns


class Job(NamedTuple):
    required: Sequence[str]
    known: Sequence[str]
    """Names to recognise in any spelling."""
    usual_order: Sequence[str]
    """Required columns that share out their places in this order. Others stay where they are."""
    added: Sequence[str]
    """The new columns. They come last, and replace any with the same names."""
    check_names: Callable[[list[str]], None]
    compute: Callable[[list[Numbers]], dict[str, Any]]
    """From the required columns to the added ones, or to new values for the required ones."""


def simulate_job(cushions: int | str) -> Job:
    cushions = count_or_name(cushions)
    required = shot_columns(cushions)

    def check_shot_names(names: list[str]) -> None:
        check_names(names, required)
        if warning := endings_warning(names, cushions, "--cushions-from cushions"):
            say(f"Warning: {warning}")

    def compute(shots: list[Numbers]) -> dict[str, Any]:
        endings = play_columns(shots, cushions, workers=1)
        return {**endings, "outcome": outcome_array(endings["outcome"])}

    return Job(
        required=required,
        known=required,
        usual_order=SHOT_COLUMNS,
        added=ENDING_COLUMNS,
        check_names=check_shot_names,
        compute=compute,
    )


def move_job(dt: int | None) -> Job:
    dt = None if dt is None else bounded("dt", dt)
    return Job(
        required=ball_columns(dt),
        known=ball_columns(dt=None),
        usual_order=ball_columns(dt),
        added=(),
        check_names=lambda names: check_ball_names(names, dt),
        compute=lambda balls: move_columns(balls, dt, workers=1),
    )


def run(
    job: Job, source: Path, target: Path | None, encoding: str = "utf-8", workers: int | None = None
) -> None:
    """Stream `source` through `job` into `target`, or with none to standard output."""
    target = None if target == STANDARD_STREAM else target
    output, workers = output_format(target), worker_count(workers)
    _protect_input(source, target)

    def convert(parse: LazyBlock) -> tuple[int, Any]:
        block = parse()
        rows = _with_results(job, block.rows, _compute(job, block))
        return len(rows), output.encode(rows)

    def encoded_blocks(advance: Advance) -> Iterator[Any]:
        blocks = _checked_blocks(job, source, encoding)
        for count, encoded in threaded_map(convert, blocks, workers):
            yield encoded
            advance(count)

    with opened_output(target) as sink:
        show_progress = sink.seekable()  # Rows for a terminal or a pipe would be mixed with it.
        with progress_line(show_progress, "Wrote", None, "rows") as advance:
            output.write(encoded_blocks(advance), sink)


def _checked_blocks(job: Job, source: Path, encoding: str) -> Iterator[LazyBlock]:
    """All blocks have the same names, so only the first one's are checked."""
    blocks = _read(job, source, encoding)
    first = next(blocks)()
    job.check_names(first.rows.column_names)
    return chain([lambda: first], blocks)


def _read(job: Job, source: Path, encoding: str) -> Iterator[LazyBlock]:
    if source != STANDARD_STREAM and (source.is_dir() or source.suffix.lower() in SUFFIXES):
        yield from read_parquet(source, job.known)
    else:
        with opened_text(source, encoding, newline="") as stream:
            yield from read_delimited(stream, job.required, job.known)


def _compute(job: Job, block: Block) -> dict[str, Any]:
    """The required columns as numbers, and the job's results."""
    try:
        numbers = {name: read_numbers(name, block.rows[name]) for name in job.required}
        return numbers | job.compute([numbers[name] for name in job.required])
    except InputError as error:
        raise InputError(f"{block.place(error.row)}, {error}") from None


def _with_results(job: Job, rows: pa.Table, ours: dict[str, Any]) -> pa.Table:
    """Put in our columns, which are the required ones and the results."""

    def our_column(name: str) -> tuple[pa.Field, pa.Array]:
        values = pa.array(ours[name])
        return pa.field(name, values.type), values

    usual_order = iter(job.usual_order)
    columns = []
    for field, column in zip(rows.schema, rows.columns, strict=True):
        if field.name not in ours:
            columns.append((field, column))
        elif field.name in job.usual_order:
            columns.append(our_column(next(usual_order)))
        elif field.name not in job.added:
            columns.append(our_column(field.name))
    columns += map(our_column, job.added)

    fields, values = zip(*columns, strict=True)
    metadata = still_true(rows.schema, unchanged=set(rows.column_names) - set(ours))
    return pa.table(list(values), schema=pa.schema(fields, metadata))


def _protect_input(source: Path, target: Path | None) -> None:
    if target and source.is_dir() and source.resolve() in target.resolve().parents:
        raise InputError(f"{target} is inside the input folder; write it somewhere else")
    with suppress(OSError):  # What does not exist yet cannot be the input.
        read = os.fstat(sys.stdin.fileno()) if source == STANDARD_STREAM else source.stat()
        written = target.stat() if target else os.fstat(sys.stdout.fileno())
        if S_ISREG(read.st_mode) and os.path.samestat(read, written):
            raise InputError("the output is the input file; write it somewhere else")
