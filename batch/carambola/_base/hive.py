"""DuckDB takes a folder named like `n=5` for a column, and hides a file's own `n` behind it."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from pathlib import Path
from urllib.parse import unquote

import pyarrow as pa

from carambola._base.errors import InputError

UNKNOWN_VALUES = (object(),)
"""No label fits them."""


def refuse_misleading_folders(
    folder: Path, columns: Sequence[str], distinct_values: Callable[[str], Iterable[object]]
) -> None:
    """A name may stand if every value of that column agrees with it."""
    for name in dict.fromkeys((*folder.parts, *folder.resolve().parts)):
        key, equals, label = name.partition("=")
        for column in (each for each in columns if equals and each.lower() == key.lower()):
            spellings = _spellings(unquote(label))
            if not all(str(value) in spellings for value in distinct_values(column)):
                raise InputError(
                    f"under a folder named {name}, DuckDB would read {label} for {column} in every "
                    f"row; choose a folder without that name, such as {key}-{label}"
                )


def distinct_values(rows: pa.Table, name: str) -> Iterator[object]:
    """Or all of them, in a type that Arrow cannot compare."""
    column = rows.column(rows.column_names.index(name))
    with suppress(pa.ArrowException):
        column = column.unique()
    yield from column


def _spellings(label: str) -> set[str]:
    """Of the values that a label may stand for."""
    if label.isdecimal():
        return {label, str(int(label)), f"{int(label)}.0"}
    if label.lower() in ("true", "false"):
        return {label.lower(), label.title(), label.upper()}
    return {label}
