"""`carambola simulate` and `carambola move`: read a block, run a kernel, write the block."""

import os
import sys
from collections import deque
from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import partial
from itertools import chain, islice
from pathlib import Path
from stat import S_ISREG
from typing import BinaryIO, NamedTuple, TypeVar

import pyarrow as pa

from carambola._base.errors import InputError
from carambola._base.hive import refuse_misleading_folders
from carambola._base.progress import Advance, progress_bar
from carambola._base.streams import STANDARD_STREAM, say
from carambola._base.threads import threaded_map, worker_count
from carambola._base.wording import plural
from carambola._files.block import LazyBlock, Source
from carambola._files.delimited_output import Dialect, encode_delimited, header_line
from carambola._files.inputs import opened_source, read_twice
from carambola._files.jobs import Job
from carambola._files.layout import Layout, layout_of
from carambola._files.output import delimiter_of, opened_output
from carambola._files.parquet import files_of
from carambola._files.parquet_output import MisfitError, write_parquet
from carambola._files.text_columns import ColumnTypes

T = TypeVar("T")


class _Player(NamedTuple):
    layout: Layout
    workers: int
    target: Path | None
    advance: Advance

    def played(self, blocks: Iterator[LazyBlock], finish: Callable[[pa.Table], T]) -> Iterator[T]:
        """Each block is parsed, played and finished on a worker's thread."""

        def play(parse: LazyBlock) -> tuple[int, T]:
            rows = self.layout.output_of(parse())
            if self.target:
                columns = dict(zip(rows.column_names, rows.columns, strict=True))
                refuse_misleading_folders(self.target.parent, columns)
            return len(rows), finish(rows)

        for count, finished in threaded_map(play, blocks, self.workers):
            yield finished
            self.advance(count)


def run(
    job: Job,
    path: Path,
    target: Path | None,
    encoding: str = "utf-8",
    workers: int | None = None,
    verbatim: bool = False,
) -> None:
    """Stream the table at `path` through `job` into `target`, or with none to standard output."""
    target = None if target == STANDARD_STREAM else target
    delimiter, workers, guarded = delimiter_of(target), worker_count(workers), 0
    _protect_input(path, target)
    with (
        opened_output(target) as sink,
        opened_source(path, job.known, encoding) as source,
        # Rows for a terminal or a pipe would be mixed with a bar.
        progress_bar(sink.seekable(), "Played", None, "rows") as advance,
    ):
        player = _Player(layout_of(job, source, for_text=bool(delimiter)), workers, target, advance)
        if delimiter:
            guarded = _to_text(player, source, sink, Dialect(delimiter, verbatim))
        elif target:
            with read_twice(source, path, job.known, encoding, target.parent) as (first, second):
                _to_parquet(player, first, second, sink)
    if guarded:
        say(
            f"{plural(guarded, 'cell')} gained an apostrophe, so that no spreadsheet runs a "
            "formula. To keep all text as it is, write Parquet, or give --verbatim."
        )


def _to_text(player: _Player, source: Source, sink: BinaryIO, dialect: Dialect) -> int:
    """Returns how many cells gained an apostrophe."""
    header, guarded = header_line(dialect, player.layout.no_rows.column_names), 0
    blocks = player.played(source.blocks, partial(encode_delimited, dialect))
    first = list(islice(blocks, 1))  # If it is refused, not even the header is written.
    for lines in chain([header], first, blocks):
        sink.write(lines.text)
        guarded += lines.guarded
    return guarded


def _to_parquet(
    player: _Player, source: Source, again: Iterator[LazyBlock], sink: BinaryIO
) -> None:
    """The first rows nearly always show the types and encodings. If not, start again."""
    no_rows, delimiter = player.layout.no_rows, source.delimiter
    typed = ColumnTypes(no_rows.schema, delimiter).typed if delimiter else lambda rows: rows
    blocks = player.played(source.blocks, typed)
    try:
        write_parquet(blocks, typed(no_rows), sink, try_deltas=True)
    except MisfitError:
        deque(blocks, maxlen=0)  # The very last cell may still change a type.
        sink.seek(0)
        sink.truncate()
        write_parquet(player.played(again, typed), typed(no_rows), sink)


def _protect_input(path: Path, target: Path | None) -> None:
    if target and path.is_dir() and path.resolve() in target.resolve().parents:
        raise InputError(f"{target} is inside the input folder; write it somewhere else")
    for file in files_of(path):
        with suppress(OSError):  # What does not exist yet cannot be the input.
            read = os.fstat(sys.stdin.fileno()) if file == STANDARD_STREAM else file.stat()
            written = target.stat() if target else os.fstat(sys.stdout.fileno())
            if S_ISREG(read.st_mode) and os.path.samestat(read, written):
                raise InputError("the output is the input file; write it somewhere else")
