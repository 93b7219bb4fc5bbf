"""`carambola simulate` and `carambola move`: read a block, run a kernel, write the block."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from itertools import chain, islice
from pathlib import Path
from typing import BinaryIO, TypeVar

import pyarrow as pa

from carambola._base.hive import distinct_values, refuse_misleading_folders
from carambola._base.input_files import protect_input, unchanged
from carambola._base.progress import Advance, progress_bar
from carambola._base.streams import STANDARD_STREAM, say
from carambola._base.threads import threaded_map, worker_count
from carambola._base.wording import plural
from carambola._files.block import LazyBlock, Source
from carambola._files.delimited_output import Dialect, encode_delimited, header_line
from carambola._files.inputs import Input
from carambola._files.jobs import Job
from carambola._files.layout import Layout, layout_of
from carambola._files.output import delimiter_of, opened_output
from carambola._files.parquet_output import write_in_passes
from carambola._files.text_columns import ColumnTypes

T = TypeVar("T")


@dataclass
class _Player:
    layout: Layout
    workers: int
    target: Path | None
    advance: Advance
    rows_played: int = 0

    def played(self, finish: Callable[[pa.Table], T], blocks: Iterator[LazyBlock]) -> Iterator[T]:
        """Each block is parsed, played and finished on a worker's thread."""

        def play(parse: LazyBlock) -> tuple[int, T]:
            rows = self.layout.output_of(parse())
            if self.target:
                distinct = partial(distinct_values, rows)
                refuse_misleading_folders(self.target.parent, rows.column_names, distinct)
            return len(rows), finish(rows)

        self.advance(-self.rows_played)  # A second pass counts afresh.
        for count, finished in threaded_map(play, blocks, self.workers):
            yield finished
            self.advance(count)
            self.rows_played += count
        self.layout.job.finish()


def run(
    job: Job, table: Input, target: Path | None, workers: int | None = None, verbatim: bool = False
) -> None:
    """Stream `table` through `job` into `target`, or with none to standard output."""
    target = None if target == STANDARD_STREAM else target
    delimiter, workers, guarded = delimiter_of(target), worker_count(workers), 0
    files = table.parquet_files or [table.path]
    protect_input(table.path, files, target)
    with (
        opened_output(target) as sink,
        unchanged(files),
        table.opened(job.known) as source,
        # Rows for a terminal or a pipe would be mixed with a bar.
        progress_bar(sink.seekable(), "Played", None, "rows") as advance,
    ):
        player = _Player(layout_of(job, source, for_text=bool(delimiter)), workers, target, advance)
        if delimiter:
            guarded = _to_text(player, source, sink, Dialect(delimiter, verbatim))
        else:
            _to_parquet(player, source, sink, verbatim)
    if guarded:
        say(
            f"{plural(guarded, 'cell')} gained an apostrophe, so that no spreadsheet runs a "
            "formula. To keep all text as it is, in CSV or in Parquet, give --verbatim."
        )


def _to_parquet(player: _Player, source: Source, sink: BinaryIO, verbatim: bool) -> None:
    no_rows, delimiter = player.layout.no_rows, source.delimiter
    types = ColumnTypes(no_rows.schema, delimiter, verbatim) if delimiter else None
    typed = types.typed if types else lambda rows: rows
    write_in_passes(source, partial(player.played, typed), typed(no_rows), sink)


def _to_text(player: _Player, source: Source, sink: BinaryIO, dialect: Dialect) -> int:
    """Returns how many cells gained an apostrophe."""
    header, guarded = header_line(dialect, player.layout.no_rows.column_names), 0
    blocks = player.played(partial(encode_delimited, dialect), source.blocks)
    first = list(islice(blocks, 2))  # If a short table is refused, not even the header is written.
    for lines in chain([header], first, blocks):
        sink.write(lines.text)
        guarded += lines.guarded
    return guarded
