"""Read CSV and TSV as blocks of text cells.

Arrow parses the rows. Python's `csv` goes through a block only to find the line of a fault.
"""

import csv
import io
import re
from collections.abc import Iterator, Sequence
from functools import partial, reduce
from itertools import islice
from typing import TextIO

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv

from carambola._base.arrow import one_array
from carambola._base.errors import InputError
from carambola._base.wording import plural
from carambola._files import records
from carambola._files.block import Block, Source, proper_names
from carambola._files.header import (
    ALIGNED,
    HEAD_LINES,
    Header,
    find_header,
    is_blank,
    looks_like_data,
)


def read_delimited(stream: TextIO, known: Sequence[str]) -> Source:
    csv.field_size_limit(2 * records.MAX_RECORD_CHARS)
    text = stream.read(records.BLOCK_CHARS) + stream.readline(records.MAX_RECORD_CHARS)
    if "\0" in text[:100]:
        raise UnicodeError("it holds zero bytes, as UTF-16 does")
    if not text.strip():
        raise InputError("the input is empty; even a table with no rows needs its header")
    lines = list(islice(io.StringIO(text, newline=""), HEAD_LINES))
    header = find_header(lines, known)
    body = text.removeprefix("".join(lines[: header.end]))
    texts = records.blocks_of_records(stream, body, header)
    blocks = (partial(_parse, text, first_line, header) for first_line, text in texts)
    schema = pa.schema((name, pa.string()) for name in header.names)
    return Source(schema, blocks, index_levels={}, delimiter=header.delimiter)


def _parse(text: bytes, first_line: int, header: Header) -> Block:
    def place(row: int) -> str:
        line, _ = next(islice(_numbered_rows(text, first_line, header), row, None))
        return f"line {line}"

    rows = _cells(text, header, header.row_width)
    if rows is None:
        rows = _cells(records.without_trailing_separators(text, header), header, len(header.names))
    if rows is None:
        raise _wrong_width(_numbered_rows(text, first_line, header), header)
    block = Block(_without_blank_rows(rows, header), place)
    if b'"' in text:
        _refuse_swallowed_rows(block, header)
    return block


def _cells(text: bytes, header: Header, width: int) -> pa.Table | None:
    """None unless each row is blank or has `width` cells, with nothing past the header's."""

    def skip_if_blank(row: pyarrow.csv.InvalidRow) -> str:
        cells = next(csv.reader([row.text], delimiter=header.delimiter))
        return "skip" if is_blank(cells) else "error"

    labels = [str(i) for i in range(width)]
    reading = pyarrow.csv.ReadOptions(
        column_names=labels, use_threads=False, block_size=len(text) + 1
    )
    parsing = pyarrow.csv.ParseOptions(
        delimiter=header.delimiter,
        newlines_in_values=b'"' in text,
        invalid_row_handler=skip_if_blank,
    )
    converting = pyarrow.csv.ConvertOptions(
        column_types=dict.fromkeys(labels, pa.string()),
        check_utf8=False,
        null_values=[""],
        strings_can_be_null=True,
        quoted_strings_can_be_null=False,
    )
    try:
        table = pyarrow.csv.read_csv(pa.py_buffer(text or b"\n"), reading, parsing, converting)
    except pa.ArrowInvalid:
        return None
    named, surplus = table.columns[: len(header.names)], table.columns[len(header.names) :]
    if all(pc.all(_is_blank(column), min_count=0).as_py() for column in surplus):
        return pa.table(named, names=header.names)
    return None


def _is_blank(column: pa.ChunkedArray) -> pa.ChunkedArray:
    is_empty = pc.equal(pc.binary_length(column), 0)
    return pc.or_(is_empty, pc.utf8_is_space(column)).fill_null(True)


def _without_blank_rows(rows: pa.Table, header: Header) -> pa.Table:
    one_of_ours = rows.column(header.names.index(header.ours[0]))
    if not pc.any(_is_blank(one_of_ours)).as_py():
        return rows
    return rows.filter(pc.invert(reduce(pc.and_, map(_is_blank, rows.columns))))


def _refuse_swallowed_rows(block: Block, header: Header) -> None:
    """Two ditto marks make one quoted cell of all that lies between them."""
    separators = re.compile(rf"[{re.escape(header.delimiter)}\r\n]")
    for name, column in zip(header.names, block.rows.columns, strict=True):
        if name in header.ours:  # Such a cell is no number, so it is refused anyway.
            continue
        row_wide = pc.greater_equal(
            pc.count_substring(column, header.delimiter), len(header.names) - 1
        )
        for row in pc.indices_nonzero(one_array(row_wide)).to_pylist():
            cell = column[row].as_py()
            if re.search(r"[\r\n]", cell) and looks_like_data(separators.split(cell)):
                raise InputError(
                    f"{block.place(row)}: a quoted cell holds a whole row of the table; if its "
                    "quotes are ditto or inch marks, write them out, and if not, use Parquet"
                )


def _numbered_rows(text: bytes, first_line: int, header: Header) -> Iterator[tuple[int, list[str]]]:
    """Each row that is not blank, with the line where it starts."""
    reader = csv.reader(io.StringIO(text.decode(), newline=""), delimiter=header.delimiter)
    line = first_line
    for cells in reader:
        if set(header.ours) <= set(proper_names(cells, header.ours)):
            raise InputError(
                f"line {line}: this is a second header, as when files are joined; remove it, and "
                "check that the rows below it have the same columns"
            )
        if not is_blank(cells):
            yield line, cells
        line = first_line + reader.line_num


def _wrong_width(rows: Iterator[tuple[int, list[str]]], header: Header) -> InputError:
    """Explain the first row whose cells may have slipped into the wrong columns."""
    names = header.names
    for line, cells in rows:
        may_trail = names[-1] in header.ours or len(cells) in (len(names), header.row_width)
        if len(cells) == 1:
            fault = f"so check that it has the header's separator, {header.delimiter!r}"
        elif len(cells) < len(names):
            fault = f"so column {names[len(cells)]} has no value"
        elif may_trail and is_blank(cells[len(names) :]):
            continue
        elif header.delimiter == " " and "" in cells[:-1]:
            return InputError(f"line {line}: {ALIGNED}")
        elif any(re.match(r'\s+"', cell) for cell in cells):
            fault = "since a quote counts only at the start of a cell; remove the space before it"
        else:
            fault = f"so quote any text that holds a {header.delimiter!r}, and name every column"
        found = plural(len(cells), "cell")
        return InputError(f"line {line}: the row has {found} for {len(names)} columns, {fault}")
    return InputError("the rows end in different numbers of empty cells; make them all alike")
