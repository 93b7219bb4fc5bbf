"""Where a table goes, and in which format. A file appears only when it is whole."""

import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from itertools import chain
from pathlib import Path
from typing import BinaryIO

import pyarrow as pa
import pyarrow.parquet as pq

from carambola._base.atomic import streaming_to
from carambola._base.errors import InputError
from carambola._files.delimited_output import encode_delimited, header_line
from carambola._files.parquet import SUFFIXES
from carambola._report.folder import keep_out_of_tables

_DELIMITERS = {".csv": ",", ".txt": ",", ".tsv": "\t"}


def delimiter_of(target: Path | None) -> str | None:
    """None for Parquet."""
    suffix = ".csv" if target is None else target.suffix.lower()
    if suffix not in (*SUFFIXES, *_DELIMITERS):
        raise InputError(f"cannot tell which format {target} is; end it in .csv, .tsv or .parquet")
    return _DELIMITERS.get(suffix)


@contextmanager
def opened_output(target: Path | None) -> Iterator[BinaryIO]:
    if target is None:
        yield sys.stdout.buffer
    else:
        keep_out_of_tables(target)
        with streaming_to(target) as sink:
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
                sink.write(header_line(delimiter, rows.column_names))
                sink.write(encode_delimited(delimiter, rows))
            else:
                write_parquet(iter([rows]), sink)

        yield save


def _in_order_for_dask(rows: pa.Table) -> pa.Table:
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
    blocks = map(_in_order_for_dask, blocks)
    first = next(blocks)
    names = first.column_names
    if repeated := [name for name in names if names.count(name) > 1]:
        raise InputError(f"two columns are named {repeated[0]!r}; Parquet needs distinct names")
    kinds = zip(names, first.schema.types, strict=True)
    coded = [name for name, kind in kinds if kind == pa.int64() or pa.types.is_dictionary(kind)]
    # fastparquet misreads version 2 pages, and text whose dictionary fills up or changes.
    with pq.ParquetWriter(
        sink,
        first.schema,
        use_dictionary=coded,
        dictionary_pagesize_limit=2**16,  # Numbers that seldom repeat are quicker written plain.
        data_page_version="1.0",
        write_statistics=True,  # Dask's filters lose every row of a column without them.
        write_page_checksum=True,
    ) as writer:
        for rows in chain([first], blocks):
            if len(rows):
                writer.write_table(rows.unify_dictionaries())
