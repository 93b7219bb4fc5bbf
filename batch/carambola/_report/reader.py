"""An open report."""

import html
import os
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

import pandas as pd

from carambola._base.errors import InputError, ReportError
from carambola._base.rules import SHOT_COLUMNS, chosen
from carambola._base.threads import worker_count
from carambola._boards import reds
from carambola._boards.grid import Grid, Sides
from carambola._boards.tables import TABLES
from carambola._report import describe
from carambola._report.folder import local_folder
from carambola._report.manifest import Manifest, current_manifest, read_manifest
from carambola._report.selection import Selection
from carambola._report.verify import Verified, verify
from carambola.judge import Cell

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
        self._parameters = manifest.parameters
        self._partial = partial

    @property
    def _manifest(self) -> Manifest:
        return current_manifest(self.path, self._parameters)

    def boards(self, *, n: Sides = None, m: Sides = None, columns: Columns = None) -> pd.DataFrame:
        """One row per board, with its count of each outcome."""
        return self._select("boards", n, m, columns).frame()

    def carambolas(
        self, *, n: Sides = None, m: Sides = None, columns: Columns = None, red: Cell | None = None
    ) -> pd.DataFrame:
        """One row per scoring shot."""
        return self._select("carambolas", n, m, columns, red).frame()

    def runs(self, *, n: Sides = None, m: Sides = None, columns: Columns = None) -> pd.DataFrame:
        """One row per run of scoring reds, if the sweep asked for this table."""
        return self._select("runs", n, m, columns).frame()

    def shots(self, *, n: Sides = None, m: Sides = None, columns: Columns = None) -> pd.DataFrame:
        """One row per shot, if the sweep asked for this table."""
        return self._select("shots", n, m, columns).frame()

    def batches(
        self,
        table: str,
        *,
        n: Sides = None,
        m: Sides = None,
        columns: Columns = None,
        red: Cell | None = None,
    ) -> Iterator[pd.DataFrame]:
        """A table of any size in order, about two million rows at a time. A board may span two."""
        return self._select(table, n, m, columns, red).batches()

    def info(self) -> dict[str, Any]:
        """Parameters, provenance, completeness, totals and size, without reading the rows."""
        return describe.facts(self.path, self._manifest)

    def verify(
        self, *, exhaustive: bool = False, workers: int | None = None, progress: bool = False
    ) -> Verified:
        """Check every part and replay every carambola, or raise `ReportError` naming the damage.

        `exhaustive` also tests every red of every board, and compares the counts with `boards`.
        """
        return verify(self.path, self._manifest, exhaustive, worker_count(workers), progress)

    def __repr__(self) -> str:
        try:
            return describe.text(self._name, self.info())
        except ReportError as error:
            return str(error)

    def _repr_html_(self) -> str:
        return f"<pre>{html.escape(repr(self))}</pre>"

    def _select(
        self, name: str, n: Sides, m: Sides, columns: Columns, red: Cell | None = None
    ) -> Selection:
        parameters, table = self._parameters, TABLES.get(name)
        sources = [each for each in parameters.specs if table and each in (table, table.packed_as)]
        if table is None or not sources:
            raise InputError(
                f"{self._name} has no {name!r} table, only {' and '.join(parameters.tables)}; "
                "a sweep chooses them with `tables`"
            )
        names = chosen("columns", table.columns if columns is None else columns, table.columns)
        boards, source = parameters.grid.narrowed(n, m), table if table in sources else sources[0]
        if red is not None:
            if not set(SHOT_COLUMNS) <= set(table.columns):
                raise InputError(f"`red` chooses among shots, and a row of {name!r} is not a shot")
            red = reds.checked_red(red)
            boards = reds.holding(boards, red)
            if table.packed_as in sources and self._manifest.complete:
                source = table.packed_as  # There are far fewer runs to look through.
        return Selection(
            self.path, self._manifest, self._partial, table, source, boards, names, red
        )


def grid_of(report: Report) -> Grid:
    return report._parameters.grid
