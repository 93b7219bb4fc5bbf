"""Give the columns of a text file the names and types that they should have in Parquet."""

from collections.abc import Iterator
from itertools import chain
from pathlib import Path
from tempfile import TemporaryFile

import pyarrow as pa
import pyarrow.compute as pc

from carambola._files.numbers import THOUSANDS_OR_DECIMALS

# A plus sign or a leading zero says more than the number does, as in a telephone number.
_INTEGER = r"0|-?[1-9][0-9]*"
_DECIMAL = r"-?(((0|[1-9][0-9]*)(\.[0-9]*)?|\.[0-9]+)([eE][+\-]?[0-9]+)?|inf)"
_LONG_INTEGER = r"-?[0-9]{19,}"
_NUMBER_TYPES = pa.int64(), pa.float64()


def typed(blocks: Iterator[pa.Table], delimiter: str, spare_folder: Path) -> Iterator[pa.Table]:
    """The very last cell may be text, so blocks wait on the disk until every type is known."""
    first = next(blocks)
    texts = [i for i, kind in enumerate(first.schema.types) if kind == pa.string()]
    possible = {i: list(_NUMBER_TYPES) for i in texts}
    with TemporaryFile(dir=spare_folder) as waiting:
        with pa.ipc.new_stream(waiting, first.schema) as writer:
            for rows in chain([first], blocks):
                writer.write_table(rows)
                for i, kinds in possible.items():
                    possible[i] = [kind for kind in kinds if _fit(rows[i], kind, delimiter)]
                if not any(possible.values()):
                    break
        waiting.seek(0)
        waited = (pa.table(batch) for batch in pa.ipc.open_stream(waiting))
        names = _with_every_name(first.column_names)
        for rows in chain([first.slice(0, 0)], waited, blocks):
            columns = [
                _filled_cells(column).cast(possible[i][0]) if possible.get(i) else column
                for i, column in enumerate(rows.columns)
            ]
            yield pa.table(columns, names=names)


def _with_every_name(names: list[str]) -> list[str]:
    """As pandas names a column that has none."""
    spare = [f"Unnamed: {i}" for i in range(len(names))]
    unused = [f"{name}.1" if name in names else name for name in spare]
    return [name or other for name, other in zip(names, unused, strict=True)]


def _filled_cells(column: pa.ChunkedArray) -> pa.ChunkedArray:
    """Without spaces, and null where that leaves nothing."""
    cells = pc.ascii_trim_whitespace(column)
    return pc.if_else(pc.equal(cells, ""), None, cells)


def _fit(column: pa.ChunkedArray, kind: pa.DataType, delimiter: str) -> bool:
    """Whether every cell would say the same in this type."""
    cells = _filled_cells(column).drop_null()

    def count(pattern: str) -> int:
        return int(pc.sum(pc.match_substring_regex(cells, f"^({pattern})$"), min_count=0).as_py())

    if count(_INTEGER if kind == pa.int64() else _DECIMAL) < len(cells):
        return False
    try:
        numbers = cells.cast(kind)
    except pa.ArrowInvalid:
        return False
    if kind == pa.int64():
        return True
    if delimiter == ";" and count(THOUSANDS_OR_DECIMALS.pattern):  # As saved in much of Europe.
        return False
    may_be_rounded = pc.match_substring_regex(cells, ".{16}|[eE]")
    written, stored = cells.filter(may_be_rounded), numbers.filter(may_be_rounded).cast(pa.string())
    return not count(_LONG_INTEGER) and _digits(written).equals(_digits(stored))


def _digits(numbers: pa.ChunkedArray) -> pa.ChunkedArray:
    """The significant ones."""
    return pc.ascii_trim(pc.replace_substring_regex(numbers, r"[eE].*|[-.]", ""), "0")
