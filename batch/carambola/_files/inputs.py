"""Open a user's table, once or twice, and find the report that it comes from."""

import pickle
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryFile

from carambola._base.errors import InputError
from carambola._base.streams import STANDARD_STREAM, opened_text
from carambola._files.block import LazyBlock, Source
from carambola._files.delimited import read_delimited
from carambola._files.parquet import SUFFIXES, files_of, read_parquet
from carambola._report.folder import is_table
from carambola._report.manifest import read_manifest
from carambola._report.part_file import written_by_us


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


def cushions_of_report(path: Path) -> int | None:
    """Those of the sweep that wrote this table or part, if one did."""
    parts = (file for file in files_of(path) if file.suffix.lower() in SUFFIXES)
    tables = {part.resolve().parent for part in parts if written_by_us(part)}
    manifests = [read_manifest(table.parent) for table in tables if is_table(table)]
    counts = {manifest.parameters.cushions for manifest in manifests}
    if len(manifests) < len(tables) or len(counts) > 1:
        raise InputError(
            f"{path} was written by a sweep, but is not in one report that tells its cushions; "
            "give them, as in --cushions 3"
        )
    return counts.pop() if counts else None
