"""Where a table goes, and in which format. A file appears only when it is whole."""

import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO

import pyarrow as pa

from carambola._base.atomic import replacing
from carambola._base.errors import InputError
from carambola._files.delimited_output import Dialect, encode_delimited, header_line
from carambola._files.parquet import SUFFIXES
from carambola._files.parquet_output import write_parquet
from carambola._report.folder import keep_out_of_tables

_DELIMITERS = {".csv": ",", ".txt": ",", ".tsv": "\t"}


def delimiter_of(target: Path | None) -> str | None:
    """None for Parquet."""
    suffix = ".csv" if target is None else target.suffix.lower()
    if suffix not in (*SUFFIXES, *_DELIMITERS):
        raise InputError(
            f"unknown format for {target}; its name must end in .csv, .tsv or .parquet"
        )
    return _DELIMITERS.get(suffix)


@contextmanager
def opened_output(target: Path | None) -> Iterator[BinaryIO]:
    if target is None:
        yield sys.stdout.buffer
    else:
        keep_out_of_tables(target)
        with replacing(target) as draft, draft.open("wb") as sink:
            yield sink


@contextmanager
def saving(target: Path | None) -> Iterator[Callable[[object], None]]:
    """Check that `target` can be written, then yield the function that saves one table there."""
    if target is None:
        yield lambda table: None
        return
    delimiter = delimiter_of(target)
    with opened_output(target) as sink:

        def save(table: object) -> None:
            rows = pa.table(table)
            if delimiter:
                sink.write(header_line(Dialect(delimiter), rows.column_names).text)
                sink.write(encode_delimited(Dialect(delimiter), rows).text)
            else:
                write_parquet([rows], rows, sink)

        yield save
