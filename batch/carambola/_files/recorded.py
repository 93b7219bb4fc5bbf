"""The cushions that Parquet files record, in themselves or in the manifest of their report."""

from functools import cache
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq

from carambola._base.arrow import attrs_of
from carambola._base.errors import InputError
from carambola._report.folder import is_table
from carambola._report.manifest import read_manifest
from carambola._report.part_file import written_by_us
from carambola._shots.simulate import count_or_name

_ADVICE = "give them, as in --cushions 3"


def recorded_cushions(files: list[Path]) -> int | str | None:
    """A count, the name of a column, or None if the files do not all tell."""
    manifest_of = cache(read_manifest)

    def of_file(file: Path) -> int | str | None:
        try:
            schema = pq.read_schema(file.absolute())
        except (OSError, pa.ArrowException) as error:
            raise InputError(f"{file} cannot be read as Parquet: {error}") from None
        recorded = attrs_of(schema).get("cushions")
        if isinstance(recorded, str) and recorded not in schema.names:
            raise InputError(f"{file} no longer has the column that gave its cushions; {_ADVICE}")
        if recorded is not None:
            return count_or_name(recorded)
        if not written_by_us(file):
            return None
        if not is_table(folder := file.resolve().parent):
            raise InputError(f"{file} has left the report that tells its cushions; {_ADVICE}")
        return manifest_of(folder.parent).parameters.cushions

    records = set(map(of_file, files))
    if len(records) > 1 and records != {None, 3}:
        raise InputError(f"the files do not all record the same cushions; {_ADVICE}")
    return records.pop() if len(records) == 1 else None
