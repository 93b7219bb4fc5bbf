"""Open a report, and read just the rows asked for."""

import html
import os
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

import pandas as pd
import pyarrow as pa

from carambola._base.errors import InputError, ReportError
from carambola._base.memory import available_memory, require_memory
from carambola._base.rules import chosen
from carambola._base.threads import worker_count
from carambola._boards.grid import Grid, Sides
from carambola._boards.plan import estimate_rows
from carambola._boards.tables import TABLES
from carambola._report import describe
from carambola._report.folder import local_folder
from carambola._report.manifest import Entry, Manifest, read_manifest
from carambola._report.part_file import DamageError, group_spans, opened, read_groups
from carambola._report.verify import Verified, verify
from carambola_kernels.constants import OUTCOMES

Columns = Iterable[str] | None

_GROUPS_PER_BATCH = 16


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
        return self._read("boards", n, m, columns)

    def carambolas(
        self, *, n: Sides = None, m: Sides = None, columns: Columns = None
    ) -> pd.DataFrame:
        """One row per scoring shot."""
        return self._read("carambolas", n, m, columns)

    def shots(self, *, n: Sides = None, m: Sides = None, columns: Columns = None) -> pd.DataFrame:
        """One row per shot, if the sweep asked for this table."""
        return self._read("shots", n, m, columns)

    def batches(
        self, table: str, *, n: Sides = None, m: Sides = None, columns: Columns = None
    ) -> Iterator[pd.DataFrame]:
        """A table of any size in order, about two million rows at a time. A board may span two."""
        wanted, entries, names = self._select(table, n, m, columns)
        return map(_to_frame, self._pieces(wanted, entries, names))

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

    def _select(
        self, table: str, n: Sides, m: Sides, columns: Columns
    ) -> tuple[Grid, list[Entry], list[str]]:
        parameters = self._manifest.parameters
        if table not in parameters.tables:
            raise InputError(
                f"{self._name} has no {table!r} table, only {' and '.join(parameters.tables)}; "
                "a sweep chooses them with `tables`"
            )
        known = TABLES[table].columns
        names = chosen("columns", known if columns is None else columns, known)
        wanted = parameters.grid.narrowed(n, m)
        entries = [
            entry
            for entry in self._manifest.entries()
            if entry.table.name == table and wanted.meets(entry.part.first, entry.part.last)
            if not self._partial or (self.path / entry.name).exists()
        ]
        return wanted, entries, names

    def _read(self, table: str, n: Sides, m: Sides, columns: Columns) -> pd.DataFrame:
        wanted, entries, names = self._select(table, n, m, columns)
        rows = sum(entry.part.rows for entry in entries)
        bytes_per_row = 2 * 8 * len(names)  # For a moment, both Arrow and pandas hold them.
        if rows * bytes_per_row > available_memory():  # An estimate loads Numba.
            advice = f"narrow it with n=, m= or columns=, or iterate over batches({table!r})"
            require_memory(min(rows, estimate_rows(wanted, TABLES[table])), bytes_per_row, advice)
        pieces = list(self._pieces(wanted, entries, names))
        empty = TABLES[table].schema.empty_table().select(names)
        return _to_frame(pa.concat_tables(pieces) if pieces else empty)

    def _pieces(self, wanted: Grid, entries: list[Entry], names: list[str]) -> Iterator[pa.Table]:
        parameters = self._manifest.parameters
        axes = {"n": (wanted.n, parameters.grid.n), "m": (wanted.m, parameters.grid.m)}
        filters = {axis: sides for axis, (sides, stored) in axes.items() if sides != stored}
        needed = list(dict.fromkeys([*names, *filters]))
        for entry in entries:
            try:
                with opened(self.path / entry.name, entry.table, entry.part) as file:
                    groups = [i for i, span in enumerate(group_spans(file)) if wanted.meets(*span)]
                    for start in range(0, len(groups), _GROUPS_PER_BATCH):
                        rows = read_groups(file, groups[start:][:_GROUPS_PER_BATCH], needed)
                        if rows := _filtered(rows, filters):
                            yield rows.select(names)
            except DamageError as damage:
                raise ReportError(
                    f"{self.path / entry.name} is damaged: {damage}. "
                    f"To mend it, run: {parameters.command(self.path)}"
                ) from None


def _filtered(rows: pa.Table, filters: dict[str, range]) -> pa.Table:
    for axis, sides in filters.items():
        values = rows[axis].to_numpy()
        within = (values >= sides.start) & (values < sides.stop)
        rows = rows.filter(within & ((values - sides.start) % sides.step == 0))
    return rows


def _to_frame(rows: pa.Table) -> pd.DataFrame:
    frame: pd.DataFrame = rows.to_pandas()
    if "outcome" in frame:  # An empty table has no dictionary to take the categories from.
        frame["outcome"] = frame["outcome"].cat.set_categories(pd.Index(OUTCOMES))
    return frame


def grid_of(report: Report) -> Grid:
    return report._manifest.parameters.grid
