"""Cut delimited text between records, so that its blocks can be parsed side by side."""

import re
from collections.abc import Iterator
from typing import TextIO

import numpy as np
import pyarrow.compute as pc

from carambola._base.errors import InputError
from carambola._files.header import Header

BLOCK_CHARS = 2**21
MAX_RECORD_CHARS = 2**24

_QUOTED = r'"(?:[^"]++|"")*+"'


def blocks_of_records(stream: TextIO, text: str, header: Header) -> Iterator[tuple[int, bytes]]:
    """Each block, with the number of its first line. `text` is what has been read of the rows.

    Arrow lets a quote that is never closed swallow the rows after it, so that is found here.
    """
    line = header.end + 1
    # Each column of a block has a fixed cost, but larger blocks take more memory.
    scale = min(1 + len(header.names) // 256, 4 + len(header.names) // 4096)
    while more := stream.read(scale * BLOCK_CHARS):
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
    data = text.encode()
    sure = data.removesuffix(b"\r")  # That may be half of a line end.
    if b'"' in data:  # Arrow's engine is several times quicker, and lets other threads run.
        rest = pc.replace_substring_regex(sure, _records_pattern(delimiter), "")
        end = len(sure) - len(rest.as_py())
    else:
        end = max(sure.rfind(b"\n"), sure.rfind(b"\r")) + 1
    return data[:end], data[end:].decode()


def _endless_record(line: int, start: str) -> InputError:
    if '"' in start:
        fault = "a quoted cell is not closed by a quote before the next separator"
    else:
        fault = f"a row may have at most {MAX_RECORD_CHARS:,} characters"
    return InputError(f"line {line}: {fault}")


def _records_pattern(delimiter: str) -> str:
    """Matches as many whole records as a text starts with."""
    separator = re.escape(delimiter)
    quoted, plain = r'"([^"]|"")*" *', rf'[^"{separator}\r\n][^{separator}\r\n]*'
    cell = f"({quoted}|{plain})?"
    return rf"^({cell}({separator}{cell})*[\r\n])*"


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
    padding = "" if header.delimiter == " " else " *+"
    cell = rf"(?>{_QUOTED}{padding}|[^{separator}\r\n]*)"
    whole_row = rf"{cell}(?:{separator}{cell}){{{columns - 1}}}"
    trailing = rf"(?:{separator}{padding}){repeats}(?=[\r\n])"
    any_other_row = rf"{cell}(?:{separator}{cell})*"
    return re.sub(f"({whole_row}){trailing}|({any_other_row})".encode(), rb"\1\2", text)
