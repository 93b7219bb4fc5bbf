"""Find the header of a delimited file, and from it the separator and the columns."""

import csv
import re
from collections.abc import Iterator, Sequence
from itertools import islice
from typing import NamedTuple

from carambola._base.errors import InputError
from carambola._files.block import proper_names
from carambola._files.numbers import NUMBER

HEAD_LINES = 200
INDEX_CELL = r"^\s*-?[0-9]*\s*$"

_DELIMITERS = ",;\t|"
_UNNAMED = re.compile(r"(Unnamed: \d+)?")
_NUMBERS_IN_A_DATA_ROW = 6


class Header(NamedTuple):
    end: int
    """The number of lines up to and including the header."""
    delimiter: str
    names: list[str]
    """Up to the last column that has one."""
    index_columns: int
    """Leading columns with no name and only row numbers, or nothing. They are dropped."""
    row_width: int
    """Cells in the first row, which has more than `names` if rows end in a separator."""


class _Candidate(NamedTuple):
    end: int
    delimiter: str
    names: list[str]


def is_blank(cells: Sequence[str]) -> bool:
    return not "".join(cells).strip(" \t")


def find_header(lines: list[str], known: Sequence[str]) -> Header:
    """The header is the first line with the most known names, above any row of numbers."""
    candidates = _candidates(lines, known)
    best = max(candidates, key=lambda found: len(set(found.names) & set(known)), default=None)
    if best is None:
        raise InputError(
            f"no header found above the data, within {HEAD_LINES} lines: one line must name the "
            f"columns {', '.join(known)}, between commas, semicolons, tabs or bars"
        )
    end, delimiter, names = best
    while not names[-1]:
        names.pop()

    rows = [row for row in csv.reader(lines[end:], delimiter=delimiter) if not is_blank(row)]
    index_columns = 0
    while _UNNAMED.fullmatch(names[index_columns]) and _holds_row_numbers(rows, index_columns):
        index_columns += 1
    row_width = max(len(names), len(rows[0]) if rows else 0)
    return Header(end, delimiter, names, index_columns, row_width)


def _holds_row_numbers(rows: list[list[str]], column: int) -> bool:
    return all(re.match(INDEX_CELL, row[column]) for row in rows if column < len(row))


def _candidates(lines: list[str], known: Sequence[str]) -> Iterator[_Candidate]:
    for start in range(len(lines)):
        for delimiter in _DELIMITERS:
            reader = csv.reader(islice(lines, start, None), delimiter=delimiter)
            names = proper_names(map(str.strip, next(reader)), known)
            if set(names) & set(known):
                yield _Candidate(start + reader.line_num, delimiter, names)
            elif sum(bool(NUMBER.fullmatch(name)) for name in names) >= _NUMBERS_IN_A_DATA_ROW:
                return
