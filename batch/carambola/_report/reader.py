"""An open report."""

from __future__ import annotations

import html
import os
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Any

import carambola
from carambola._base.errors import InputError, ReportError
from carambola._base.rules import SHOT_COLUMNS, checked_names
from carambola._base.threads import worker_count
from carambola._boards.grid import Grid, Sides
from carambola._report import describe
from carambola._report.folder import local_folder
from carambola._report.manifest import Manifest, current_manifest, read_manifest
from carambola._report.tables import TABLES
from carambola._report.verify import Verified, verify
from carambola.judge import Cell
from carambola_kernels.jit import fork_lock

if TYPE_CHECKING:  # Only reading rows needs pandas, which is slow to import.
    import pandas as pd

    from carambola._base.rows import TableOrRows
    from carambola._report.selection import Selection

ColumnNames = Iterable[str] | None


def open_report(path: str | os.PathLike[str], *, partial: bool = False) -> Report:
    """Open a report, without reading its rows.

    Parameters
    ----------
    path : str or Path
        The report's folder.
    partial : bool
        Accept an unfinished report, and read only its finished parts. A board may then have only
        some of its rows, or none.

    Returns
    -------
    Report

    Raises
    ------
    ReportError
        If it is incomplete or its manifest is damaged.

    Examples
    --------
    >>> _ = carambola.sweep("size-20", 20)
    >>> carambola.open_report("size-20").boards().shape
    (324, 9)
    """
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

    A read touches only the row groups that it needs. One that cannot fit in memory is refused at
    once; `batches` goes through a table of any size.

    Attributes
    ----------
    path : Path
        The report's folder.
    cushions : int
        The number that it was swept with. Its methods use it, and put it in `attrs["cushions"]`.

    Examples
    --------
    >>> carambola.sweep("size-20", 20)
    report            size-20 (complete)
    ...
    """

    def __init__(self, folder: Path, manifest: Manifest, partial: bool) -> None:
        self.path = folder.absolute()
        self.cushions = manifest.parameters.cushions
        self._name = str(folder)
        self._parameters = manifest.parameters
        self._partial = partial

    @property
    def _manifest(self) -> Manifest:
        return current_manifest(self.path, self._parameters)

    def boards(
        self,
        *,
        n: Sides = None,
        m: Sides = None,
        columns: ColumnNames = None,
        boards: TableOrRows | None = None,
    ) -> pd.DataFrame:
        """Read one row per board, with its count of each outcome.

        Parameters
        ----------
        n, m : int, range or list, optional
            Only the boards with these sides. Every `n` goes with every `m`.
        columns : names, optional
            Only these columns.
        boards : DataFrame, dict of arrays or list of (n, m), optional
            Only these boards, as columns `n` and `m`, in place of the sides.

        Returns
        -------
        DataFrame
            As from `summarize_boards`.

        Examples
        --------
        >>> carambola.sweep("size-20", 20).boards(n=7, m=10, columns=["shots", "carambola"])
           shots  carambola
        0    160         16
        """
        return self._select("boards", n, m, boards, columns).frame()

    def carambolas(
        self,
        *,
        n: Sides = None,
        m: Sides = None,
        columns: ColumnNames = None,
        red: Cell | None = None,
        boards: TableOrRows | None = None,
    ) -> pd.DataFrame:
        """Read one row per scoring shot, or expand them from the stored runs.

        Parameters
        ----------
        n, m : int, range or list, optional
            Only the boards with these sides. Every `n` goes with every `m`.
        columns : names, optional
            Only these columns.
        red : (int, int), optional
            Only the shots with this red, `(x, y)`. A board too small for it adds nothing.
        boards : DataFrame, dict of arrays or list of (n, m), optional
            Only these boards, as columns `n` and `m`, in place of the sides.

        Returns
        -------
        DataFrame
            As from `find_carambolas`.

        Examples
        --------
        >>> carambola.sweep("size-20", 20).carambolas(n=7, m=10, red=(4, 2))
           n   m  white_x  white_y  red_x  red_y  steps
        0  7  10        0        0      4      2     16
        """
        return self._select("carambolas", n, m, boards, columns, red).frame()

    def runs(
        self,
        *,
        n: Sides = None,
        m: Sides = None,
        columns: ColumnNames = None,
        boards: TableOrRows | None = None,
    ) -> pd.DataFrame:
        """Read one row per run of scoring reds, if the sweep asked for this table.

        Parameters
        ----------
        n, m : int, range or list, optional
            Only the boards with these sides. Every `n` goes with every `m`.
        columns : names, optional
            Only these columns.
        boards : DataFrame, dict of arrays or list of (n, m), optional
            Only these boards, as columns `n` and `m`, in place of the sides.

        Returns
        -------
        DataFrame
            As from `find_runs`.

        Examples
        --------
        >>> carambola.sweep("runs-20", 20, tables=["runs"]).runs(n=7, m=10).length.tolist()
        [2, 2]
        """
        return self._select("runs", n, m, boards, columns).frame()

    def shots(
        self,
        *,
        n: Sides = None,
        m: Sides = None,
        columns: ColumnNames = None,
        red: Cell | None = None,
        boards: TableOrRows | None = None,
    ) -> pd.DataFrame:
        """Read one row per shot, scoring or not, if the sweep asked for this table.

        Parameters
        ----------
        n, m : int, range or list, optional
            Only the boards with these sides. Every `n` goes with every `m`.
        columns : names, optional
            Only these columns.
        red : (int, int), optional
            Only the shots with this red, `(x, y)`. A board too small for it adds nothing.
        boards : DataFrame, dict of arrays or list of (n, m), optional
            Only these boards, as columns `n` and `m`, in place of the sides.

        Returns
        -------
        DataFrame
            As from `simulate`.

        Examples
        --------
        >>> shots = carambola.sweep("shots-10", 10, tables=["shots"]).shots(n=7, m=10)
        >>> shots.outcome.value_counts(sort=False).to_dict()
        {'carambola': 16, 'early_hit': 36, 'corner': 108, 'cushion_limit': 0}
        """
        return self._select("shots", n, m, boards, columns, red).frame()

    def reds(self, reds: TableOrRows | None = None) -> pd.DataFrame:
        """Count each red's carambolas, for the report's boards and cushions.

        They are counted by formula, so the report needs no particular table, and may be unfinished.

        Parameters
        ----------
        reds : DataFrame, dict of arrays or list of (red_x, red_y), optional
            Just these reds, as columns `red_x` and `red_y`.

        Returns
        -------
        DataFrame
            As from `summarize_reds`.

        Examples
        --------
        >>> carambola.sweep("four-20", 20, cushions=4).reds({"red_x": 1, "red_y": [5, 9]})
           red_x  red_y  carambola
        0      1      5         41
        1      1      9         45
        """
        grid = self._manifest.parameters.grid
        return carambola.summarize_reds(n=grid.n, m=grid.m, cushions=grid.cushions, reds=reds)

    def batches(
        self,
        table: str,
        *,
        n: Sides = None,
        m: Sides = None,
        columns: ColumnNames = None,
        red: Cell | None = None,
        boards: TableOrRows | None = None,
    ) -> Iterator[pd.DataFrame]:
        """Read a table of any size in order, about two million rows at a time.

        Parameters
        ----------
        table : str
            `boards`, `carambolas`, `runs` or `shots`.
        n, m : int, range or list, optional
            Only the boards with these sides. Every `n` goes with every `m`.
        columns : names, optional
            Only these columns.
        red : (int, int), optional
            Only the shots with this red, `(x, y)`. A board too small for it adds nothing.
        boards : DataFrame, dict of arrays or list of (n, m), optional
            Only these boards, as columns `n` and `m`, in place of the sides.

        Returns
        -------
        iterator of DataFrame
            One board's rows may be split between two.

        Examples
        --------
        >>> sum(map(len, carambola.sweep("size-20", 20).batches("carambolas")))
        3472
        """
        return self._select(table, n, m, boards, columns, red).batches()

    def info(self) -> dict[str, Any]:
        """Describe the report, without reading its rows.

        Returns
        -------
        dict
            Its parameters, provenance, completeness, totals and size.

        Examples
        --------
        >>> carambola.sweep("size-20", 20).info()["totals"]["carambola"]
        3472
        """
        return describe.facts(self.path, self._manifest)

    def verify(
        self, *, exhaustive: bool = False, workers: int | None = None, progress: bool = False
    ) -> Verified:
        """Check every part against its checksums, and play its stored shots again.

        Parameters
        ----------
        exhaustive : bool
            Also test every red of every board, and compare the counts with `boards`. The cost grows
            with the fourth power of the size.
        workers : int, optional
            The number of threads; by default one for each core.
        progress : bool
            Show progress on standard error, or in the notebook.

        Returns
        -------
        Verified

        Raises
        ------
        ReportError
            Naming the damage, and how to repair it.

        Examples
        --------
        >>> carambola.sweep("size-20", 20).verify(exhaustive=True)
        Verified(parts=2, rows=3796, replayed=3472, reds_tested=116964)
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
        self,
        name: str,
        n: Sides,
        m: Sides,
        boards: TableOrRows | None,
        columns: ColumnNames,
        red: Cell | None = None,
    ) -> Selection:
        with fork_lock:
            from carambola._boards.choosing import checked_red, chosen_stored_boards
            from carambola._report.selection import Selection

        parameters, table = self._parameters, TABLES.get(name)
        if table is None or {name, table.packed_as}.isdisjoint(parameters.tables):
            raise InputError(
                f"{self._name} has no {name!r} table, only {' and '.join(parameters.tables)}; "
                "a sweep chooses them with `tables`"
            )
        known = table.listing.columns
        names = checked_names("columns", known if columns is None else columns, known)
        wanted = chosen_stored_boards(parameters.grid, n, m, boards)
        if red is not None:
            if not set(SHOT_COLUMNS) <= set(known):
                raise InputError(f"`red` selects shots, and a row of {name!r} is not a shot")
            red = checked_red(red)
        return Selection(self.path, self._manifest, self._partial, table, wanted, names, red)


def grid_of(report: Report) -> Grid:
    return report._parameters.grid
