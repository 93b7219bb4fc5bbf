"""Open a user's table, once or twice."""

import pickle
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryFile

from carambola._base.streams import STANDARD_STREAM, opened_text
from carambola._files.block import LazyBlock, Source
from carambola._files.delimited import read_delimited
from carambola._files.parquet import SUFFIXES, read_parquet


@contextmanager
def opened_source(path: Path, known: Sequence[str], encoding: str) -> Iterator[Source]:
    if path != STANDARD_STREAM and (path.is_dir() or path.suffix.lower() in SUFFIXES):
        yield read_parquet(path, known)
    else:
        with opened_text(path, encoding, newline="") as stream:
            yield read_delimited(stream, known)


@contextmanager
def read_twice(
    source: Source, path: Path, known: Sequence[str], encoding: str, spare_folder: Path
) -> Iterator[tuple[Source, Iterator[LazyBlock]]]:
    """The source from `path`, and its blocks once more. For that, a pipe is kept in a file."""

    def read_again() -> Iterator[LazyBlock]:
        with opened_source(path, known, encoding) as again:
            yield from again.blocks

    def keep(block: LazyBlock) -> LazyBlock:
        pickle.dump(block, kept)
        return block

    def read_kept() -> Iterator[LazyBlock]:
        kept.seek(0)
        while kept.peek(1):
            yield pickle.load(kept)

    if path != STANDARD_STREAM and (path.is_file() or path.is_dir()):
        yield source, read_again()
    else:
        with TemporaryFile(dir=spare_folder) as kept:
            yield source._replace(blocks=map(keep, source.blocks)), read_kept()
