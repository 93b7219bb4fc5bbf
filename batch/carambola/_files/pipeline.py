"""`carambola simulate` and `carambola move`: read a block, run a kernel, write the block."""

import os
import sys
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from functools import partial
from itertools import chain
from pathlib import Path
from stat import S_ISREG
from typing import Any

import pyarrow as pa

from carambola._base.errors import InputError
from carambola._base.hive import refuse_misleading_folders
from carambola._base.progress import Advance, progress_bar
from carambola._base.streams import STANDARD_STREAM, opened_text
from carambola._base.threads import threaded_map, worker_count
from carambola._files.block import Block, LazyBlock, Source
from carambola._files.delimited import read_delimited
from carambola._files.delimited_output import encode_delimited, header_line
from carambola._files.jobs import Job
from carambola._files.layout import layout_of
from carambola._files.output import delimiter_of, opened_output, write_parquet
from carambola._files.parquet import SUFFIXES, files_of, read_parquet
from carambola._files.text_columns import typed


def run(
    job: Job, path: Path, target: Path | None, encoding: str = "utf-8", workers: int | None = None
) -> None:
    """Stream the table at `path` through `job` into `target`, or with none to standard output."""
    target = None if target == STANDARD_STREAM else target
    delimiter, workers = delimiter_of(target), worker_count(workers)
    _protect_input(path, target)

    def convert(parse: LazyBlock) -> tuple[int, Any]:
        rows = layout.output_of(parse())
        if target:
            refuse_misleading_folders(target.parent, rows.column_names, partial(_all_have, rows))
        return len(rows), encode_delimited(delimiter, rows) if delimiter else rows

    def converted(advance: Advance) -> Iterator[Any]:
        for rows, block in threaded_map(convert, source.blocks, workers):
            yield block
            advance(rows)

    with opened_output(target) as sink, _opened_source(path, job.known, encoding) as source:
        layout = layout_of(job, source, for_text=bool(delimiter))
        no_rows = layout.output_of(Block(source.schema.empty_table(), place=str))
        show_progress = sink.seekable()  # Rows for a terminal or a pipe would be mixed with it.
        with progress_bar(show_progress, "Wrote", None, "rows") as advance:
            blocks = converted(advance)
            if delimiter:
                first = next(blocks, b"")  # If it is refused, not even the header is written.
                sink.writelines(
                    chain([header_line(delimiter, no_rows.column_names), first], blocks)
                )
            elif source.delimiter and target:
                write_parquet(
                    typed(chain([no_rows], blocks), source.delimiter, target.parent), sink
                )
            else:
                write_parquet(chain([no_rows], blocks), sink)


@contextmanager
def _opened_source(path: Path, known: Sequence[str], encoding: str) -> Iterator[Source]:
    if path != STANDARD_STREAM and (path.is_dir() or path.suffix.lower() in SUFFIXES):
        yield read_parquet(path, known)
    else:
        with opened_text(path, encoding, newline="") as stream:
            yield read_delimited(stream, known)


def _all_have(rows: pa.Table, column: str, text: str) -> bool:
    values = rows.column(rows.column_names.index(column)).to_pylist()
    return all(str(value) == text for value in values)


def _protect_input(path: Path, target: Path | None) -> None:
    if target and path.is_dir() and path.resolve() in target.resolve().parents:
        raise InputError(f"{target} is inside the input folder; write it somewhere else")
    for file in files_of(path):
        with suppress(OSError):  # What does not exist yet cannot be the input.
            read = os.fstat(sys.stdin.fileno()) if file == STANDARD_STREAM else file.stat()
            written = target.stat() if target else os.fstat(sys.stdout.fileno())
            if S_ISREG(read.st_mode) and os.path.samestat(read, written):
                raise InputError("the output is the input file; write it somewhere else")
