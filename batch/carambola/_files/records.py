"""Cut delimited text between records, so that its blocks can be parsed side by side."""

import re
from collections.abc import Iterator
from typing import TextIO

import numpy as np

from carambola._base.errors import InputError
from carambola._files.header import Header

BLOCK_CHARS = 2**21
MAX_RECORD_CHARS = 2**24

_QUOTED = r'"(?:[^"]++|"")*+" *+'


def first_text(stream: TextIO) -> str:
    """A block, up to the end of a line."""
    return stream.read(BLOCK_CHARS) + stream.readline(MAX_RECORD_CHARS)


def blocks_of_records(stream: TextIO, text: str, header: Header) -> Iterator[tuple[int, bytes]]:
    """Each block, with the number of its first line. `text` is what has been read of the rows.

    Arrow lets a quote that is never closed swallow the rows after it, so that is found here.
    """
    line = header.end + 1
    while more := stream.read(BLOCK_CHARS):
        block, rest = _split_after_records(text, header.delimiter)
        yield line, block
        line += _count_lines(block)
        if len(rest) > MAX_RECORD_CHARS:
            raise _endless_record(line, rest)
        text = rest + more

    block, rest = _split_after_records(text + "\n", header.delimiter)
    yield line, block
    if rest:
        raise _endless_record(line + _count_lines(block), rest)


def _split_after_records(text: str, delimiter: str) -> tuple[bytes, str]:
    if '"' in text and (records := _records_pattern(delimiter).match(text)):
        end = records.end()
    else:  # A last carriage return may be half of a line end.
        end = max(text.rfind("\n"), text.rfind("\r", 0, -1)) + 1
    return text[:end].encode(), text[end:]


def _endless_record(line: int, start: str) -> InputError:
    if '"' in start:
        fault = "a quoted cell is not closed by a quote before the next separator"
    else:
        fault = f"a row may have at most {MAX_RECORD_CHARS:,} characters"
    return InputError(f"line {line}: {fault}")


def _records_pattern(delimiter: str) -> re.Pattern[str]:
    """Matches as many whole records as a text starts with."""
    edge = re.escape(delimiter) + r"\r\n"
    quoted_cell = rf"(?<![^{edge}]){_QUOTED}(?=[{edge}])"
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


def without_trailing_separators(text: bytes, header: Header) -> bytes:
    """A stray separator pushes a row's last cell out, and that one may be blank.

    So unless the last column is ours, a row may end only as the first row does.
    """
    separator, columns = re.escape(header.delimiter), len(header.names)
    repeats = "+" if header.names[-1] in header.ours else f"{{{header.row_width - columns}}}"
    cell = rf"(?>{_QUOTED}|[^{separator}\r\n]*)"
    whole_row = rf"{cell}(?:{separator}{cell}){{{columns - 1}}}"
    trailing = rf"(?:{separator} *){repeats}(?=[\r\n])"
    any_other_row = rf"{cell}(?:{separator}{cell})*"
    return re.sub(f"({whole_row}){trailing}|({any_other_row})".encode(), rb"\1\2", text)
