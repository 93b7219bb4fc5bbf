"""The cushions that a table's Parquet files record."""

from functools import cache
from pathlib import Path

from carambola._base.arrow import attrs_of
from carambola._base.errors import InputError
from carambola._files.parquet import SUFFIXES, files_of
from carambola._files.parquet_file import opened_file
from carambola._report.folder import is_table
from carambola._report.manifest import read_manifest
from carambola._report.part_file import written_by_us
from carambola._shots.simulate import count_or_name

_ADVICE = "give them, as in --cushions 3"


def recorded_cushions(path: Path) -> int | str | None:
    """A count, the name of a column, or None if the files do not all tell."""
    manifest_of = cache(read_manifest)

    def of_file(file: Path) -> int | str | None:
        with opened_file(file, f"{file.name} ") as opened:
            schema = opened.schema_arrow
        recorded = attrs_of(schema).get("cushions")
        if isinstance(recorded, str) and recorded not in schema.names:
            raise InputError(f"{file} has lost {recorded}, the column of its cushions; {_ADVICE}")
        if recorded is not None:
            return count_or_name(recorded)
        if not written_by_us(file):
            return None
        if not is_table(table := file.resolve().parent):
            raise InputError(f"{file} has left the report that tells its cushions; {_ADVICE}")
        return manifest_of(table.parent).parameters.cushions

    records = {of_file(file) for file in files_of(path) if file.suffix.lower() in SUFFIXES}
    if len(records) > 1 and records != {None, 3}:
        raise InputError(f"the files of {path} do not all record the same cushions; {_ADVICE}")
    return records.pop() if len(records) == 1 else None
