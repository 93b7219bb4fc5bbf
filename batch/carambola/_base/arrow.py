"""Arrow's form of NumPy's columns and of pandas' `attrs`, without the import of pandas."""

import json
from contextlib import suppress
from typing import Any

import pyarrow as pa

from carambola_kernels.arrays import Column, OutCodes
from carambola_kernels.constants import OUTCOMES
from carambola_kernels.jit import fork_lock

LONGEST_DELTA = 2**27 - 1
"""fastparquet misreads a page of deltas that has a longer step, up or down."""

ATTRS = b"PANDAS_ATTRS"
"""The key of a schema's metadata from which `pd.read_parquet` restores `attrs`."""


def as_arrow(column: Column) -> pa.Array:
    return pa.Array.from_buffers(pa.int64(), len(column), [None, pa.py_buffer(column)])


def one_array(column: pa.ChunkedArray) -> pa.Array:
    """`combine_chunks`, without its copy of a single chunk."""
    return column.chunk(0) if column.num_chunks == 1 else column.combine_chunks()


def attrs_of(schema: pa.Schema) -> dict[Any, Any]:
    """pyarrow itself keeps them among its notes on a DataFrame, and not under `ATTRS`."""
    with suppress(ValueError, TypeError, KeyError):  # There are none, or they are malformed.
        own = (schema.metadata or {}).get(ATTRS)
        return dict(json.loads(own) if own else schema.pandas_metadata["attributes"])
    return {}


def with_cushions(schema: pa.Schema, cushions: int | str) -> pa.Schema:
    """In both places where it may hold `attrs`."""
    attrs, metadata = attrs_of(schema) | {"cushions": cushions}, schema.metadata or {}
    if notes := schema.pandas_metadata:
        metadata[b"pandas"] = json.dumps(notes | {"attributes": attrs})
    return schema.with_metadata(metadata | {ATTRS: json.dumps(attrs)})


def outcome_array(codes: OutCodes) -> pa.DictionaryArray:
    """Every array holds all the names, or readers would lose the categories' order."""
    with fork_lock:  # This may import pandas.
        return pa.DictionaryArray.from_arrays(codes, OUTCOMES)
