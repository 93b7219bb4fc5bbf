"""`carambola simulate` and `carambola move`: read a block, run a kernel, write the block."""

import os
import sys
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from pathlib import Path
from stat import S_ISREG
from typing import Any, NamedTuple

import pyarrow as pa

from carambola._balls.many import ball_columns, check_ball_names, move_columns
from carambola._base.errors import InputError
from carambola._base.frames import Numbers, check_names, outcome_array
from carambola._base.progress import Advance, progress_bar
from carambola._base.rules import SHOT_COLUMNS, bounded, checked_cushions
from carambola._base.streams import STANDARD_STREAM, opened_text
from carambola._base.threads import threaded_map, worker_count
from carambola._files.block import Block, LazyBlock
from carambola._files.delimited import read_delimited
from carambola._files.metadata import still_true
from carambola._files.numbers import read_numbers
from carambola._files.output import opened_output, output_format
from carambola._files.parquet import SUFFIXES, read_parquet
from carambola._shots.simulate import play_columns


class Job(NamedTuple):
    required: Sequence[str]
    known: Sequence[str]
    """Names to recognise in any spelling."""
    check_names: Callable[[list[str]], object]
    compute: Callable[[list[Numbers]], dict[str, Any]]
    """From the required columns to new ones, or to new values for them."""


def simulate_job(cushions: int) -> Job:
    cushions = checked_cushions(cushions)

    def compute(shots: list[Numbers]) -> dict[str, Any]:
        endings = play_columns(shots, cushions, workers=1)
        return {**endings, "outcome": outcome_array(endings["outcome"])}

    return Job(SHOT_COLUMNS, SHOT_COLUMNS, lambda names: check_names(names, SHOT_COLUMNS), compute)


def move_job(dt: int | None) -> Job:
    dt = None if dt is None else bounded("dt", dt)
    return Job(
        ball_columns(dt),
        ball_columns(dt=None),
        lambda names: check_ball_names(names, dt),
        lambda balls: move_columns(balls, dt, workers=1),
    )


def run(
    job: Job, source: Path, target: Path | None, encoding: str = "utf-8", workers: int | None = None
) -> None:
    """Stream `source` through `job` into `target`, or with none to standard output."""
    target = None if target == STANDARD_STREAM else target
    form, workers = output_format(target), worker_count(workers)
    _protect_input(source, target)
    blocks = _read(job, source, encoding)

    def convert(block: LazyBlock) -> tuple[int, Any]:
        rows = _apply(job, block())
        return len(rows), form.encode(rows)

    def counted(advance: Advance) -> Iterator[Any]:
        for count, encoded in threaded_map(convert, blocks, workers):
            yield encoded
            advance(count)

    # Rows that go to the terminal, or through a pipe, would be mixed with the bar.
    with opened_output(target) as sink, progress_bar(sink.seekable(), "Wrote", None, "rows") as bar:
        form.write(counted(bar), sink)


def _read(job: Job, source: Path, encoding: str) -> Iterator[LazyBlock]:
    if source != STANDARD_STREAM and (source.is_dir() or source.suffix.lower() in SUFFIXES):
        yield from read_parquet(source, job.known)
    else:
        with opened_text(source, encoding, newline="") as stream:
            yield from read_delimited(stream, job.required, job.known)


def _apply(job: Job, block: Block) -> pa.Table:
    """The block with its results. The required columns take their places in the usual order."""
    rows = block.rows
    job.check_names(rows.column_names)
    try:
        numbers = {name: read_numbers(name, rows[name]) for name in job.required}
        results = job.compute(list(numbers.values()))
    except InputError as error:
        raise InputError(f"{block.place(error.row)}, {error}") from None

    def computed(name: str) -> tuple[pa.Field, pa.Array]:
        values = pa.array(results[name] if name in results else numbers[name])
        return pa.field(name, values.type), values

    required = map(computed, job.required)
    columns = [
        next(required) if field.name in numbers else (field, column)
        for field, column in zip(rows.schema, rows.columns, strict=True)
        if field.name in numbers or field.name not in results
    ]
    columns += [computed(name) for name in results if name not in numbers]
    fields, values = zip(*columns, strict=True)
    metadata = still_true(rows.schema, set(rows.column_names) - {*numbers, *results})
    return pa.table(list(values), schema=pa.schema(fields, metadata))


def _protect_input(source: Path, target: Path | None) -> None:
    if target and source.is_dir() and source.resolve() in target.resolve().parents:
        raise InputError(f"{target} is inside the input folder; write it somewhere else")
    with suppress(OSError):  # What does not exist yet cannot be the input.
        read = os.fstat(sys.stdin.fileno()) if source == STANDARD_STREAM else source.stat()
        written = target.stat() if target else os.fstat(sys.stdout.fileno())
        if S_ISREG(read.st_mode) and os.path.samestat(read, written):
            raise InputError("the output is the input file; write it somewhere else")
