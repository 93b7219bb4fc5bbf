"""Where a table goes, and in which format. A file appears only when it is whole."""

import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import Any, BinaryIO, NamedTuple

import pyarrow as pa

from carambola._base.atomic import replacing, streaming_to
from carambola._base.errors import InputError
from carambola._files.delimited_output import Spellings, encode_delimited, write_delimited
from carambola._files.parquet import SUFFIXES
from carambola._files.parquet_output import encode_parquet, write_parquet

_DELIMITERS = {".csv": ",", ".txt": ",", ".tsv": "\t"}


class Format(NamedTuple):
    encode: Callable[[pa.Table, Spellings], Any]
    """Runs on worker threads."""
    write: Callable[[Iterator[Any], BinaryIO], None]
    """Takes what `encode` made, in order."""


def output_format(target: Path | None) -> Format:
    suffix = ".csv" if target is None else target.suffix.lower()
    if suffix in SUFFIXES:
        return Format(encode_parquet, write_parquet)
    if suffix not in _DELIMITERS:
        raise InputError(f"cannot tell which format {target} is; end it in .csv, .tsv or .parquet")
    delimiter = _DELIMITERS[suffix]
    return Format(partial(encode_delimited, delimiter), partial(write_delimited, delimiter))


@contextmanager
def opened_output(target: Path | None) -> Iterator[BinaryIO]:
    if target is None:
        yield sys.stdout.buffer
    else:
        with streaming_to(target) as sink:
            yield sink


@contextmanager
def saving(target: Path | None) -> Iterator[Callable[[object], None]]:
    """Check that `target` can be written, then yield the function that saves one table there."""
    if target is None:
        yield lambda table: None
        return
    output = output_format(target)
    with replacing(target) as draft, draft.open("wb") as sink:

        def save(table: object) -> None:
            encoded = output.encode(pa.table(table), {})
            output.write(iter([encoded]), sink)

        yield save
