"""What to do after a sweep, whether it ended or was stopped."""

import json
from contextlib import suppress

from carambola._base.errors import InputError, ReportError
from carambola._report.folder import local_folder
from carambola._report.manifest import Parameters, read_manifest
from carambola._report.tables import TABLES

_MOST_VALUES_TO_SUGGEST = 5 * 10**7
"""pandas needs about 1.6 GB to read so many."""


def how_to_go_on(path: str, parameters: Parameters, overwrite: bool) -> str:
    """Until its own manifest is in place, a sweep that overwrites has to start again."""
    with suppress(InputError, ReportError, OSError):
        manifest = read_manifest(local_folder(path))
        if manifest.parameters == parameters and not manifest.complete:
            without = ", without --overwrite," if overwrite else ""
            return f"Finished parts are kept: run the same command again{without} to resume."
    return "To go on, run the same command again."


def how_to_open(path: str) -> str:
    """A line of Python that reads a small table, or else one batch."""
    folder = local_folder(path)
    parts = read_manifest(folder).parts
    tables = sorted(parts, key=lambda name: name != "carambolas")
    for name in tables:
        values = sum(part.rows for part in parts[name]) * len(TABLES[name].listing.columns)
        if values <= _MOST_VALUES_TO_SUGGEST:
            table = folder / name
            # Arrow would take a relative path with a colon for a URI.
            literal = _literal(table.absolute() if ":" in str(table) else table)
            return f"import pandas as pd; pd.read_parquet({literal})"
    batches = f"carambola.open_report({_literal(folder)}).batches({_literal(tables[0])})"
    return f"import carambola; next({batches})"


def _literal(text: object) -> str:
    return json.dumps(str(text), ensure_ascii=False)
