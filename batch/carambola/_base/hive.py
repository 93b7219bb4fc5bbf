"""DuckDB takes a folder named like `n=5` for a column, and hides a file's own `n` behind it."""

from collections.abc import Iterable, Mapping
from pathlib import Path
from urllib.parse import unquote

from carambola._base.errors import InputError


def refuse_misleading_folders(folder: Path, columns: Mapping[str, Iterable[object]]) -> None:
    """A name may stand if every value of that column agrees with it."""
    by_lower_case = {column.lower(): column for column in columns}
    for name in dict.fromkeys((*folder.parts, *folder.resolve().parts)):
        key, equals, label = name.partition("=")
        if equals and (column := by_lower_case.get(key.lower())):
            spellings = _spellings(unquote(label))
            if not all(str(value) in spellings for value in columns[column]):
                raise InputError(
                    f"under a folder named {name}, DuckDB would read {label} for {column} in every "
                    f"row; choose a folder without that name, such as {key}-{label}"
                )


def _spellings(label: str) -> set[str]:
    """Of the values that a label may stand for."""
    if label.isdecimal():
        return {label, str(int(label)), f"{int(label)}.0"}
    if label.lower() in ("true", "false"):
        return {label.lower(), label.title(), label.upper()}
    return {label}
