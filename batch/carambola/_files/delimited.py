"""Read CSV and TSV as blocks of text cells.

The text is cut between records, so that Arrow parses the blocks in parallel and each knows its
first line. A block that Arrow cannot take as it stands, such as one with ragged or blank rows,
goes through Python's `csv`, which also finds the line of a faulty row.
"""

import csv
import io
import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from functools import partial
from itertools import islice
from typing import TextIO

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv

from carambola._base.errors import InputError
from carambola._base.wording import plural
from carambola._files.block import Block, LazyBlock
from carambola._files.header import HEAD_LINES, INDEX_CELL, Header, find_header, is_blank

BLOCK_CHARS = 2**21
MAX_RECORD_CHARS = 2**24


def read_delimited(
    stream: TextIO, required: Sequence[str], known: Sequence[str]
) -> Iterator[LazyBlock]:
    """Yield at least one block, so that even an empty table has its columns."""
    csv.field_size_limit(2 * MAX_RECORD_CHARS)
    text = stream.read(BLOCK_CHARS) + stream.readline(MAX_RECORD_CHARS)
    text = text.removeprefix("\ufeff")  # The byte-order mark.
    if "\0" in text[:100]:
        raise UnicodeError("it holds zero bytes, as UTF-16 does")
    if not text.strip():
        text = ",".join(required)
    lines = list(islice(io.StringIO(text, newline=""), HEAD_LINES))
    header = find_header(lines, known)
    body = text.removeprefix("".join(lines[: header.end]))
    for first_line, records in _whole_records(stream, body, header):
        yield partial(_parse, records, first_line, header, known)


def _whole_records(stream: TextIO, text: str, header: Header) -> Iterator[tuple[int, bytes]]:
    """Cut the text after records whose quotes are in order, and number each block's first line.

    Both parsers let a quote that is never closed swallow the rows after it, so that is found here.
    """
    whole_records = _records_pattern(header.delimiter)
    line = header.end + 1
    while True:
        more = stream.read(BLOCK_CHARS)
        if not more and not text.endswith("\n"):
            text += "\n"
        if '"' in text and (match := whole_records.match(text)):
            end = match.end()
        else:  # A last carriage return may be half of a line end.
            end = max(text.rfind("\n"), text.rfind("\r", 0, -1)) + 1
        block, rest = text[:end].encode(), text[end:]
        yield line, block
        line += _count_lines(block)
        can_still_end = more and len(rest) <= MAX_RECORD_CHARS
        if rest and not can_still_end:
            raise InputError(
                f"line {line}: a quoted cell is not closed by a quote before the next separator"
                if '"' in rest
                else f"line {line}: a row may have at most {MAX_RECORD_CHARS:,} characters"
            )
        if not more:
            return
        text = rest + more


def _records_pattern(delimiter: str) -> re.Pattern[str]:
    """Matches as many whole records as a text starts with."""
    edge = re.escape(delimiter) + r"\r\n"
    quoted_cell = rf'(?<![^{edge}])"(?:[^"]++|"")*+" *+(?=[{edge}])'
    quote_within_cell = rf'(?<=[^{edge}])"'
    other_text = r'[^"\r\n]++'
    line_end = r"\r?\n|\r(?=.)"
    record = rf"(?:{other_text}|{quoted_cell}|{quote_within_cell})*+(?:{line_end})"
    return re.compile(rf"(?:{record})*+")


def _count_lines(text: bytes) -> int:
    """NumPy counts several times faster than `bytes.count`, and lets other threads run."""
    data = np.frombuffer(text, np.uint8)
    line_feeds = data == ord("\n")
    if b"\r" not in text:
        return int(np.count_nonzero(line_feeds))
    returns = data == ord("\r")
    pairs = returns[:-1] & line_feeds[1:]
    return int(np.count_nonzero(line_feeds | returns) - np.count_nonzero(pairs))


def _parse(text: bytes, first_line: int, header: Header, known: Sequence[str]) -> Block:
    columns = _parse_tidy(text, header, known)
    if columns is None:
        records = _records(text, first_line, header)
        rows = [_checked(line, cells, header, known) for line, cells in records]
        width = len(header.names)
        columns = [pa.array([row[i] for row in rows], pa.string()) for i in range(width)]

    def place(row: int) -> str:
        line, _ = next(islice(_records(text, first_line, header), row, None))
        return f"line {line}"

    kept = slice(header.index_columns, len(header.names))
    return Block(pa.table(columns[kept], names=header.names[kept]), place)


def _parse_tidy(text: bytes, header: Header, known: Sequence[str]) -> list[pa.ChunkedArray] | None:
    """The columns, unless `_records` would drop a row or `_checked` refuse one."""
    labels = [str(i) for i in range(header.row_width)]
    with suppress(pa.ArrowInvalid):
        columns: list[pa.ChunkedArray] = pyarrow.csv.read_csv(
            pa.py_buffer(text),
            pyarrow.csv.ReadOptions(
                column_names=labels, use_threads=False, block_size=len(text) + 1
            ),
            pyarrow.csv.ParseOptions(delimiter=header.delimiter, newlines_in_values=b'"' in text),
            pyarrow.csv.ConvertOptions(
                column_types=dict.fromkeys(labels, pa.string()), check_utf8=False
            ),
        ).columns
        one_of_ours = next(columns[i] for i, name in enumerate(header.names) if name in known)
        indexes, surplus = columns[: header.index_columns], columns[len(header.names) :]
        tidy = [
            pc.invert(_blank_cells(one_of_ours)),  # So no row is blank.
            *map(_blank_cells, surplus),
            *(pc.match_substring_regex(column, INDEX_CELL) for column in indexes),
        ]
        if all(pc.all(cells).as_py() for cells in tidy):
            return columns
    return None


def _blank_cells(column: pa.ChunkedArray) -> pa.ChunkedArray:
    return pc.or_(pc.equal(pc.binary_length(column), 0), pc.ascii_is_space(column))


def _records(text: bytes, first_line: int, header: Header) -> Iterator[tuple[int, list[str]]]:
    """Each row that is not blank, with the line where it starts."""
    reader = csv.reader(io.StringIO(text.decode(), newline=""), delimiter=header.delimiter)
    line = first_line
    for cells in reader:
        if not is_blank(cells):
            yield line, cells
        line = first_line + reader.line_num


def _checked(line: int, cells: list[str], header: Header, known: Sequence[str]) -> list[str]:
    """Refuse a row whose cells may have slipped into the wrong columns."""
    names = header.names
    # A stray separator pushes the last cell out. If that may be blank, nothing else would show it.
    may_trail = names[-1] in known or len(cells) in (len(names), header.row_width)
    surplus_is_harmless = may_trail and is_blank(cells[len(names) :])
    if len(cells) >= len(names) and surplus_is_harmless:
        for cell in cells[: header.index_columns]:
            if not re.match(INDEX_CELL, cell):
                raise InputError(f"line {line}: {cell!r} is in a column with no name; name it")
        return cells

    if len(cells) < len(names):
        fault = f"so column {names[len(cells)]} has no value"
    elif any(re.match(r'\s+"', cell) for cell in cells):
        fault = "since a quote counts only at the start of a cell; remove the space before it"
    else:
        fault = f"so quote any text that holds a {header.delimiter!r}, and name every column"
    found = plural(len(cells), "cell")
    raise InputError(f"line {line}: the row has {found} for {len(names)} columns, {fault}")
