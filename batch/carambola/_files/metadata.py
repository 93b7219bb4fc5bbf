"""The number of cushions in a Parquet file's metadata, or in the manifest of its report."""

from collections.abc import Iterator
from functools import cache
from pathlib import Path

from carambola._base.arrow import attrs_of
from carambola._base.errors import InputError
from carambola._files.parquet_file import opened_file
from carambola._report.folder import is_table
from carambola._report.manifest import read_manifest
from carambola._report.part_file import is_our_footer

_ADVICE = "give their number, as in --cushions 3"


def cushions_of(files: list[Path]) -> Iterator[int | str | None]:
    """For each a count, the name of a column, or None."""
    manifest_of = cache(read_manifest)
    for file in files:
        with opened_file(file, f"{file} ") as opened:
            schema, footer = opened.schema_arrow, opened.metadata
        cushions = attrs_of(schema).get("cushions")
        if isinstance(cushions, str) and cushions not in schema.names:
            raise InputError(f"{file} no longer has the column that gave its cushions; {_ADVICE}")
        if cushions is None and is_our_footer(footer):
            if not is_table(folder := file.resolve().parent):
                raise InputError(
                    f"{file} is outside its report, whose manifest has its cushions; {_ADVICE}"
                )
            cushions = manifest_of(folder.parent).parameters.cushions
        yield cushions
