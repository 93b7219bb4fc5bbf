"""Where a table goes, and in which format. A file appears only when it is whole."""

import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from itertools import chain
from pathlib import Path
from typing import Any, BinaryIO, NamedTuple

import pyarrow as pa
import pyarrow.parquet as pq

from carambola._base.atomic import replacing, streaming_to
from carambola._base.errors import InputError
from carambola._files.delimited_output import encode_delimited, write_delimited
from carambola._files.parquet import SUFFIXES
from carambola._report.folder import keep_out_of_tables

_DELIMITERS = {".csv": ",", ".txt": ",", ".tsv": "\t"}


class Format(NamedTuple):
    encode: Callable[[pa.Table], Any]
    """Runs on worker threads."""
    write: Callable[[Iterator[Any], BinaryIO], None]
    """Takes what `encode` made, in order."""


def output_format(target: Path | None) -> Format:
    if target:
        keep_out_of_tables(target)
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
            encoded = output.encode(pa.table(table))
            output.write(iter([encoded]), sink)

        yield save


def encode_parquet(rows: pa.Table) -> pa.Table:
    """Put last any column that would make Dask's filters on later columns lose rows."""
    goes_last = [_miscounted_by_dask(kind) for kind in rows.schema.types]
    return rows.select(sorted(range(rows.num_columns), key=lambda i: goes_last[i]))


def _miscounted_by_dask(kind: pa.DataType) -> bool:
    """To find a column's statistics, Dask takes each field before it for one stored column."""
    return _stored_columns(kind) > max(kind.num_fields, 1)


def _stored_columns(kind: pa.DataType) -> int:
    kind = getattr(kind, "storage_type", kind)
    return sum(_stored_columns(kind.field(i).type) for i in range(kind.num_fields)) or 1


def write_parquet(blocks: Iterator[pa.Table], sink: BinaryIO) -> None:
    first = next(blocks)
    names = first.column_names
    if repeated := [name for name in names if names.count(name) > 1]:
        raise InputError(f"two columns are named {repeated[0]!r}; Parquet needs distinct names")
    integers = [field.name for field in first.schema if field.type == pa.int64()]
    with pq.ParquetWriter(
        sink,
        first.schema,
        use_dictionary=[name for name in names if name not in integers],
        data_page_version="1.0",  # fastparquet misreads version 2, and deltas of large values.
        write_statistics=True,  # Dask's filters lose every row of a column without them.
        write_page_checksum=True,
    ) as writer:
        for rows in chain([first], blocks):
            if len(rows):
                writer.write_table(rows)
