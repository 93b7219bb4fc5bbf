"""Open a user's table, as Parquet or as text."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

from carambola._base.streams import STANDARD_STREAM, opened_text
from carambola._files.block import LazyBlock, Source
from carambola._files.delimited import read_delimited
from carambola._files.parquet import SUFFIXES, files_of, read_parquet


class Input:
    def __init__(self, path: Path, encoding: str = "utf-8") -> None:
        self.path, self.encoding = path, encoding
        is_parquet = path != STANDARD_STREAM and (path.is_dir() or path.suffix.lower() in SUFFIXES)
        self.parquet_files = files_of(path) if is_parquet else []

    @contextmanager
    def opened(self, known: Sequence[str]) -> Iterator[Source]:
        def read_again() -> Iterator[LazyBlock]:
            with self.opened(known) as source:
                yield from source.blocks

        if self.parquet_files:
            yield read_parquet(self.path, self.parquet_files, known)
        else:
            again = read_again() if self.path != STANDARD_STREAM and self.path.is_file() else None
            with opened_text(self.path, self.encoding, newline="") as stream:
                yield read_delimited(stream, known)._replace(again=again)
