"""What every reader hands on: blocks of rows, with their columns under their proper names."""

import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import NamedTuple

import pyarrow as pa


class Block(NamedTuple):
    rows: pa.Table
    place: Callable[[int], str]
    """Where a row stands in the file, for an error message."""


LazyBlock = Callable[[], Block]
"""Called on a worker thread, so that parsing runs in parallel too."""


class Source(NamedTuple):
    schema: pa.Schema
    blocks: Iterator[LazyBlock]
    index_levels: dict[str, object]
    """The columns that hold a pandas index, each with the name of its level."""
    delimiter: str | None
    """Of a text file, whose cells have no types."""
    again: Iterator[LazyBlock] | None = None
    """The blocks once more, unless they come from a pipe."""


def no_rows_of(schema: pa.Schema) -> pa.Table:
    """`empty_table` cannot build an extension type inside another type."""
    return pa.table([pa.nulls(0, kind) for kind in schema.types], schema=schema)


def proper_names(headers: Iterable[str], known: Sequence[str]) -> list[str]:
    """Spell `Red X`, `RED-X` and `redX` as `red_x`. Other headers stay as they are."""
    by_letters = {_letters(name): name for name in known}
    return [name if name in known else by_letters.get(_letters(name), name) for name in headers]


def _letters(header: str) -> str:
    return re.sub(r'^# |[\s_."\ufeff-]', "", header).casefold()
