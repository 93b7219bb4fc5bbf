"""Find the header of a delimited file, and from it the separator and the columns."""

import csv
import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import islice, takewhile
from typing import NamedTuple

from carambola._base.errors import InputError
from carambola._base.numbers import NUMBER
from carambola._files.block import proper_names

HEAD_LINES = 200
MAX_COLUMNS = 2**14  # As in a spreadsheet.
ALIGNED = "the columns are aligned with several spaces; separate them with one space, or a comma"

_DELIMITERS = ",;\t|"
_NUMBERS_IN_A_DATA_ROW = 6


class Header(NamedTuple):
    end: int
    """The number of lines up to and including the header."""
    delimiter: str
    names: list[str]
    ours: list[str]
    """Those of the names that we know."""
    row_width: int = 0
    """Cells in the first row, which has more than `names` if rows end in a separator."""


def is_blank(cells: Sequence[str]) -> bool:
    return not "".join(cells).strip()


def looks_like_data(cells: Iterable[str]) -> bool:
    return sum(bool(NUMBER.fullmatch(cell.strip())) for cell in cells) >= _NUMBERS_IN_A_DATA_ROW


def find_header(lines: list[str], known: Sequence[str]) -> Header:
    """The header is the first line with the most known names, above any row of numbers."""
    candidates = list(_candidates(lines, known, _DELIMITERS))
    # A title has spaces too, and may mention n and m. So spaces are the last resort.
    if all(len(found.ours) <= 2 for found in candidates):
        candidates += [found for found in _candidates(lines, known, " ") if len(found.ours) > 2]
    header = max(candidates, key=lambda found: len(found.ours), default=None)
    if header is None:
        above_data = takewhile(lambda line: not looks_like_data(re.split(r"[,;|\s]", line)), lines)
        last_line = "".join(above_data).strip().rpartition("\n")[2][:200]
        raise InputError(
            f"no header found above the data, within {HEAD_LINES} lines: one line must name the "
            f"columns {', '.join(known)}, between commas, semicolons, tabs, bars or single spaces"
            + (last_line and f". The line above any data is {last_line!r}")
        )
    if _holds_a_table(lines[: header.end - 1], known):
        raise InputError(f"line {header.end}: this is a second header; give each file by itself")
    reader = csv.reader(lines[header.end :], delimiter=header.delimiter)
    rows = [_not_too_wide(row) for row in reader if not is_blank(row)]
    names = header.names
    if names[0] not in known and names[0][2:] not in names:  # `np.savetxt` writes `# id`.
        names[0] = re.sub(r"^# (?=\S+$)", "", names[0])  # But `# of tries` is a name.
    # A last column with no name and no values is only a separator at the end of each line.
    while is_blank(names[-1:]) and all(is_blank(row[len(names) - 1 :]) for row in rows):
        names = names[:-1]
    if header.delimiter == " " and "" in names[1:]:  # Only pandas' index, in front, has no name.
        raise InputError(f"line {header.end}: {ALIGNED}")
    return header._replace(names=names, row_width=max(len(names), len(rows[0]) if rows else 0))


def _holds_a_table(title: list[str], known: Sequence[str]) -> bool:
    """Between spaces, a title may list our columns, and numbers too, but no row that fits them."""
    other_columns = -1
    for line in title:
        cells = next(csv.reader([line.removeprefix("# ")], delimiter=" "))
        words = sum(not NUMBER.fullmatch(cell) for cell in cells if cell)
        if looks_like_data(cells) and words <= other_columns and not re.match("[#%/]+ ", line):
            return True
        if (ours := sum(name in known for name in proper_names(cells, known))) >= 5:
            other_columns = len(cells) - ours
    return False


def _not_too_wide(row: list[str]) -> list[str]:
    if len(row) > MAX_COLUMNS:
        raise InputError(f"a row has {len(row):,} cells, and the limit is {MAX_COLUMNS:,} columns")
    return row


def _candidates(lines: list[str], known: Sequence[str], delimiters: str) -> Iterator[Header]:
    found = False
    for start in range(len(lines)):
        for delimiter in delimiters:
            reader = csv.reader(islice(lines, start, None), delimiter=delimiter)
            # Below a header, this separator may be mere text in one cell.
            cells = next(reader)[:MAX_COLUMNS] if found else _not_too_wide(next(reader))
            if delimiter == " " and cells[:1] == ["#"]:  # `np.savetxt` starts a header with "# ".
                cells[:2] = [" ".join(cells[:2])]
            names = proper_names(cells, known)
            ours = {name: cell for name, cell in zip(names, cells, strict=True) if name in known}
            if any(cell != cell.strip() for cell in ours.values()):  # Spaces are only layout here.
                names = [name if name in known else name.strip() for name in names]
            if ours:
                found = True
                yield Header(start + reader.line_num, delimiter, names, list(ours))
            elif looks_like_data(cells):
                return
