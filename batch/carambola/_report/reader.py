"""An open report."""

import html
import os
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

import pandas as pd

from carambola._base.errors import InputError, ReportError
from carambola._base.rules import chosen
from carambola._base.threads import worker_count
from carambola._boards.grid import Grid, Sides
from carambola._boards.tables import TABLES
from carambola._report import describe
from carambola._report.folder import local_folder
from carambola._report.manifest import Manifest, read_manifest
from carambola._report.selection import Selection
from carambola._report.verify import Verified, verify

Columns = Iterable[str] | None


def open_report(path: str | os.PathLike[str], *, partial: bool = False) -> "Report":
    """Open a complete report, or with `partial` the finished parts of any report."""
    folder = local_folder(path)
    manifest = read_manifest(folder)
    if not partial and (gap := describe.gap(folder, manifest)):
        raise ReportError(
            f"{folder} is incomplete: {gap}. Pass partial=True to read what is there, "
            f"or finish it with: {manifest.parameters.command(folder)}"
        )
    return Report(folder, manifest, partial)


class Report:
    """A sweep's tables on disk, as `open_report` and `sweep` return them.

    In every read, `n` and `m` are each an int or a range, and keep the boards with those sides.
    """

    def __init__(self, folder: Path, manifest: Manifest, partial: bool) -> None:
        self.path = folder.absolute()
        self._name = str(folder)
        self._manifest = manifest
        self._partial = partial

    def boards(self, *, n: Sides = None, m: Sides = None, columns: Columns = None) -> pd.DataFrame:
        """One row per board, with its count of each outcome."""
        return self._select("boards", n, m, columns).frame()

    def carambolas(
        self, *, n: Sides = None, m: Sides = None, columns: Columns = None
    ) -> pd.DataFrame:
        """One row per scoring shot."""
        return self._select("carambolas", n, m, columns).frame()

    def runs(self, *, n: Sides = None, m: Sides = None, columns: Columns = None) -> pd.DataFrame:
        """One row per run of scoring reds, if the sweep asked for this table."""
        return self._select("runs", n, m, columns).frame()

    def shots(self, *, n: Sides = None, m: Sides = None, columns: Columns = None) -> pd.DataFrame:
        """One row per shot, if the sweep asked for this table."""
        return self._select("shots", n, m, columns).frame()

    def batches(
        self, table: str, *, n: Sides = None, m: Sides = None, columns: Columns = None
    ) -> Iterator[pd.DataFrame]:
        """A table of any size in order, about two million rows at a time. A board may span two."""
        return self._select(table, n, m, columns).batches()

    def info(self) -> dict[str, Any]:
        """Parameters, provenance, completeness, totals and size, without reading the rows."""
        return describe.facts(self.path, self._manifest)

    def verify(
        self, *, exhaustive: bool = False, workers: int | None = None, progress: bool = False
    ) -> Verified:
        """Check every part and replay every carambola, or raise `ReportError` naming the damage.

        `exhaustive` also tests every red of every board, and compares the counts with `boards`.
        """
        manifest = read_manifest(self.path)
        return verify(self.path, manifest, exhaustive, worker_count(workers), progress)

    def __repr__(self) -> str:
        return describe.text(self._name, self.info())

    def _repr_html_(self) -> str:
        return f"<pre>{html.escape(repr(self))}</pre>"

    def _select(self, table: str, n: Sides, m: Sides, columns: Columns) -> Selection:
        stored = self._manifest.parameters.specs
        spec = TABLES.get(table)
        source = spec if spec in stored else spec and spec.packed_as
        if spec is None or source is None or source not in stored:
            raise InputError(
                f"{self._name} has no {table!r} table, only "
                f"{' and '.join(each.name for each in stored)}; a sweep chooses them with `tables`"
            )
        names = chosen("columns", spec.columns if columns is None else columns, spec.columns)
        wanted = self._manifest.parameters.grid.narrowed(n, m)
        return Selection(self.path, self._manifest, self._partial, spec, source, wanted, names)


def grid_of(report: Report) -> Grid:
    return report._manifest.parameters.grid
