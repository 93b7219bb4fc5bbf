"""`manifest.json`: what a report should hold.

It names no file. Part names follow from a fixed list of tables and a number, so nothing in a
manifest can lead outside its report.
"""

import hashlib
import json
from collections.abc import Iterable, Iterator
from contextlib import suppress
from functools import lru_cache
from pathlib import Path
from typing import Annotated, Any, NamedTuple

import msgspec

from carambola._base.atomic import published
from carambola._base.errors import InputError, ReportError
from carambola._base.hive import UNKNOWN_VALUES, refuse_misleading_folders
from carambola._base.rules import checked_names
from carambola._base.system import quoted
from carambola._boards.grid import EvenSides, Grid, format_sides
from carambola._boards.plan import Part
from carambola._report.folder import FORMAT, MANIFEST, manifest_bytes, was_report
from carambola._report.tables import TABLES, TOTALS, StoredTable
from carambola_kernels.constants import MAX_SWEEP_CUSHIONS, MAX_SWEEP_SIDE

FORMAT_VERSIONS = sorted({table.format_version for table in TABLES.values()})
DEFAULT_TABLES = ("boards", "carambolas")

_DAMAGE = (msgspec.MsgspecError, UnicodeDecodeError, RecursionError)
_Side = Annotated[int, msgspec.Meta(ge=1, le=MAX_SWEEP_SIDE + 1)]


class Axis(msgspec.Struct):
    """The arguments of a Python range."""

    start: _Side
    stop: _Side
    step: _Side


class Parameters(msgspec.Struct):
    n: Axis
    m: Axis
    cushions: Annotated[int, msgspec.Meta(ge=0, le=MAX_SWEEP_CUSHIONS)]
    tables: tuple[str, ...]

    @classmethod
    def from_arguments(
        cls, max_size: int | None, n: EvenSides, m: EvenSides, cushions: int, tables: Iterable[str]
    ) -> "Parameters":
        wanted = checked_names("tables", tables, list(TABLES))
        grid = Grid.from_arguments(max_size, n, m, cushions)
        rows, columns = (Axis(sides.start, sides.stop, sides.step) for sides in (grid.n, grid.m))
        return cls(rows, columns, grid.cushions, tuple(name for name in TABLES if name in wanted))

    @property
    def grid(self) -> Grid:
        n, m = (range(axis.start, axis.stop, axis.step) for axis in (self.n, self.m))
        return Grid(n, m, self.cushions)

    @property
    def stored_tables(self) -> list[StoredTable]:
        return [TABLES[name] for name in self.tables]

    @property
    def format_version(self) -> int:
        """The oldest that has these tables, so that older releases read all that they can."""
        return max((table.format_version for table in self.stored_tables), default=1)

    def check_place(self, folder: Path) -> None:
        """Refuse a folder whose name would make other programs misread a new report."""
        names = [name for table in self.stored_tables for name in table.listing.columns]
        sides = {"n": self.grid.n, "m": self.grid.m}
        refuse_misleading_folders(folder, names, lambda name: sides.get(name, UNKNOWN_VALUES))

    def options(self) -> dict[str, str]:
        """As the command line spells them."""
        return {
            "n": format_sides(self.grid.n),
            "m": format_sides(self.grid.m),
            "cushions": str(self.cushions),
            "tables": ",".join(self.tables),
        }

    def command(self, folder: Path) -> str:
        """The command that writes this report, or finishes it."""
        options = " ".join(f"--{name} {value}" for name, value in self.options().items())
        return f"carambola sweep {options} -o {quoted(folder)}"


class Entry(NamedTuple):
    """A part, and where it belongs in the report."""

    table: StoredTable
    number: int
    part: Part

    @property
    def name(self) -> str:
        return f"{self.table.name}/part-{self.number:06d}.parquet"


class Manifest(msgspec.Struct, kw_only=True):
    format: str = FORMAT
    format_version: int
    complete: bool = False
    parameters: Parameters
    package_version: str
    created: str
    libraries: dict[str, str]
    totals: dict[str, int]
    parts: dict[str, list[Part]]

    def __post_init__(self) -> None:
        if set(self.totals) != set(TOTALS):
            raise ValueError("it lacks a total")
        if not set(self.parts) == set(self.parameters.tables) <= set(TABLES):
            raise ValueError("its tables are not the ones that a sweep writes")
        if self.format_version != self.parameters.format_version:
            raise ValueError("its tables belong to another format version")
        for table, parts in self.parts.items():
            rows = TABLES[table].total_rows(self.parameters.grid, self.totals)
            if rows not in (None, sum(part.rows for part in parts)):
                raise ValueError("its parts do not add up to its tables")

    def entries(self) -> Iterator[Entry]:
        for table, parts in self.parts.items():
            for number, part in enumerate(parts):
                yield Entry(TABLES[table], number, part)


def _checksum(fields: dict[str, Any]) -> str:
    return hashlib.sha256(json.dumps(fields, sort_keys=True).encode()).hexdigest()


def write_manifest(manifest: Manifest, folder: Path, staging: Path) -> None:
    fields = msgspec.to_builtins(manifest)
    with published(folder / MANIFEST, staging) as draft:
        text = msgspec.json.encode({**fields, "checksum": _checksum(fields)})
        draft.write_bytes(msgspec.json.format(text, indent=1) + b"\n")


def _fields(folder: Path, contents: bytes) -> dict[str, Any]:
    fields = msgspec.json.decode(contents, type=dict[str, Any])
    if fields.get("format") != FORMAT:
        raise msgspec.ValidationError("it does not describe a carambola report")
    if (version := fields.get("format_version")) not in FORMAT_VERSIONS:
        raise ReportError(
            f"{folder} has format version {version!r}, and this release reads up to "
            f"{FORMAT_VERSIONS[-1]}; upgrade carambola to open it"
        )
    return fields


def refuse_later_format(folder: Path) -> None:
    with suppress(FileNotFoundError, *_DAMAGE):
        _fields(folder, manifest_bytes(folder))


def read_manifest(folder: Path) -> Manifest:
    path = folder / MANIFEST
    if not path.is_file():
        raise InputError(f"{folder} is not a report: there is no {path}")
    return _decoded(folder, manifest_bytes(folder))


def _decoded(folder: Path, contents: bytes) -> Manifest:
    try:
        fields = _fields(folder, contents)
        if fields.pop("checksum", None) != _checksum(fields):
            raise msgspec.ValidationError("its checksum does not match")
        return msgspec.convert(fields, Manifest)
    except _DAMAGE as error:
        if not was_report(folder):
            raise InputError(
                f"{folder} is not a report: its {MANIFEST} is not one of ours"
            ) from None
        raise ReportError(
            f"{folder / MANIFEST} is damaged ({error}); restore it, or sweep again with --overwrite"
        ) from None


_cached = lru_cache(maxsize=8)(_decoded)


def current_manifest(folder: Path, parameters: Parameters) -> Manifest:
    """The manifest of an open report, as it now stands. It is shared, so leave it unchanged."""
    try:
        manifest = _cached(folder, manifest_bytes(folder))
    except FileNotFoundError:
        raise ReportError(f"{folder} was replaced, moved or removed after it was opened") from None
    if manifest.parameters != parameters:
        raise _replaced(folder)
    return manifest


def refuse_if_replaced(folder: Path, before: Manifest) -> None:
    """Even a sweep with the same parameters takes the parts away for a while."""
    now = current_manifest(folder, before.parameters)
    if now.created != before.created or (before.complete and not now.complete):
        raise _replaced(folder)


def _replaced(folder: Path) -> ReportError:
    return ReportError(f"{folder} was replaced by another sweep after it was opened; open it again")
