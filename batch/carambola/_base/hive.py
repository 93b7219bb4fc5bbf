"""DuckDB takes a folder named like `n=5` for a column, and hides a file's own `n` behind it."""

from collections.abc import Callable, Iterable
from pathlib import Path

from carambola._base.errors import InputError


def refuse_misleading_folders(
    folder: Path, columns: Iterable[str], all_rows_have: Callable[[str, str], bool]
) -> None:
    """`all_rows_have` takes a column and the text of a value."""
    by_lower_case = {column.lower(): column for column in columns}
    for name in (*folder.parts, *folder.resolve().parts):
        key, equals, value = name.partition("=")
        column = by_lower_case.get(key.lower())
        if equals and column and not all_rows_have(column, value):
            raise InputError(
                f"under a folder named {name}, DuckDB would read {value} for {column} in every "
                f"row; choose a folder without that name, such as {key}-{value}"
            )
