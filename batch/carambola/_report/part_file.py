"""How a part is laid out as Parquet, and how it is read back."""

import base64
import hashlib
import json
import zlib
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

from carambola._base.arrow import ATTRS, LONGEST_DELTA, as_arrow
from carambola._boards.grid import Board, Grid
from carambola._boards.plan import Part
from carambola._report.tables import Group, StoredTable

GROUP_ROWS = 2**18
"""Each costs some Python, which only one thread can run. More rows would leave the cache."""

_SPANS, _SPANS_CRC = b"carambola.spans", b"carambola.spans_crc32"


class DamageError(Exception):
    """What is wrong with a part. The caller adds which part it is, and how to repair it."""


def writer_options(grid: Grid, table: StoredTable) -> dict[str, Any]:
    """pyarrow's settings for this table; docs/performance.md gives the reasons."""
    return {
        "use_dictionary": ["outcome"],
        "column_encoding": dict.fromkeys(table.deltas(grid), "DELTA_BINARY_PACKED"),
        "compression": "zstd",
        "compression_level": table.zstd_level,
        "data_page_version": "1.0",  # fastparquet misreads deltas in version 2.
        "max_rows_per_page": GROUP_ROWS,
        "write_batch_size": GROUP_ROWS,
        "data_page_size": 1,  # Each chunk of a column then makes one page, as a test checks.
        "write_statistics": True,  # Dask's filters lose the rows of a column that has none.
        "write_page_checksum": True,
    }


def encode(
    sink: pa.NativeFile, grid: Grid, table: StoredTable, part: Part, groups: Iterable[Group]
) -> None:
    """Write each row group, and note in the footer the first and last board of each."""
    last_n, _ = part.last
    boards_so_far = replace(grid, n=range(grid.n.start, last_n + 1, grid.n.step))
    to_cut = [name for name in table.deltas(boards_so_far) if name in table.jumping]
    spans = []
    schema = table.schema.with_metadata({ATTRS: json.dumps({"cushions": grid.cushions})})
    with pq.ParquetWriter(sink, schema, **writer_options(boards_so_far, table)) as writer:
        for group in groups:
            writer.write_table(_cut_at_jumps(group, to_cut) if to_cut else group.rows)
            spans.append(group.span)
        text = json.dumps(spans, separators=(",", ":")).encode()
        writer.add_key_value_metadata({_SPANS: text, _SPANS_CRC: str(zlib.crc32(text))})


def _cut_at_jumps(group: Group, names: list[str]) -> pa.Table:
    """In these columns, start a new chunk, and so a new page, after each step that is too long."""
    rows = group.rows
    for place in map(rows.schema.get_field_index, names):
        if (values := group.listed[place]).max() > LONGEST_DELTA:
            jumps = np.flatnonzero(abs(np.diff(values)) > LONGEST_DELTA) + 1
            chunks = [*map(as_arrow, np.split(values, jumps))]
            rows = rows.set_column(place, rows.field(place), pa.chunked_array(chunks))
    return rows


def size_and_digest(path: Path) -> tuple[int, str]:
    with path.open("rb") as file:
        return path.stat().st_size, hashlib.file_digest(file, "sha256").hexdigest()


@contextmanager
def opened(path: Path, table: StoredTable, part: Part) -> Iterator[pq.ParquetFile]:
    """Open a part with page checksums on. A failure is a `DamageError` if the part is to blame."""
    try:
        size = path.stat().st_size
    except (FileNotFoundError, NotADirectoryError):
        raise DamageError("it is missing") from None
    if part.bytes not in (None, size):
        raise DamageError(f"it has {size:,} bytes, not {part.bytes:,}")
    try:
        with pq.ParquetFile(path.absolute(), page_checksum_verification=True) as file:
            groups = map(file.metadata.row_group, range(file.num_row_groups))
            if (rows := sum(group.num_rows for group in groups)) != part.rows:
                raise DamageError(f"it has {rows:,} rows, not {part.rows:,}")
            if not file.schema_arrow.equals(table.schema):
                raise DamageError("it has the wrong columns")
            yield file
    except (OSError, ValueError, MemoryError, pa.ArrowException) as error:
        raise _explained(error, path, part) from None


def _explained(error: Exception, path: Path, part: Part) -> Exception:
    """Blame a failed read on the part or on the machine."""
    try:
        _, digest = size_and_digest(path)
    except FileNotFoundError:
        return DamageError("it is missing")
    system_error = isinstance(error, MemoryError) or bool(getattr(error, "errno", None))
    # Arrow words a lack of memory or threads in many ways, so a digest has the last word.
    damaged = digest != part.sha256 if part.sha256 else not system_error
    if damaged:
        return DamageError(f"it cannot be read: {str(error).strip()}")
    if system_error:
        return error
    return OSError(f"{path} is sound, but this machine failed to read it: {error}")


def written_by_us(path: Path) -> bool | None:
    """None if the file does not open as Parquet, so that its footer cannot tell."""
    if not path.is_file():
        return False
    try:
        return is_our_footer(pq.read_metadata(path.absolute()))
    except (OSError, ValueError) as error:
        if getattr(error, "errno", None):  # The machine failed, and the file may be sound.
            raise
        return None


def is_our_footer(footer: pq.FileMetaData) -> bool:
    """If pyarrow saves a part again, it copies our key into its own record of the schema."""
    keys = footer.metadata or {}
    return _SPANS in keys and _SPANS not in base64.b64decode(keys.get(b"ARROW:schema", b""))


def group_spans(file: pq.ParquetFile) -> list[tuple[Board, Board]]:
    """The first and last board of each row group.

    Statistics cannot tell: where `n` goes up within a group, `m` seems to span every board.
    """
    footer = file.metadata.metadata or {}
    text = footer.get(_SPANS, b"")
    if footer.get(_SPANS_CRC) != str(zlib.crc32(text)).encode():
        raise DamageError("its index of row groups fails its checksum")
    return [(tuple(first), tuple(last)) for first, last in json.loads(text)]


def read_groups(
    file: pq.ParquetFile, groups: list[int], columns: list[str] | None = None
) -> pa.Table:
    rows = file.read_row_groups(groups, columns, use_threads=len(groups) > 1)
    if len(rows) != sum(file.metadata.row_group(group).num_rows for group in groups):
        raise DamageError("a row group is cut short")
    return rows
