"""From NumPy's columns to Arrow's. Arrow's own conversions would import pandas."""

import pyarrow as pa

from carambola_kernels.arrays import Column, OutCodes
from carambola_kernels.constants import OUTCOMES
from carambola_kernels.jit import fork_lock

LONGEST_DELTA = 2**27 - 1
"""fastparquet misreads a page of deltas that has a longer step, up or down."""


def as_arrow(column: Column) -> pa.Array:
    return pa.Array.from_buffers(pa.int64(), len(column), [None, pa.py_buffer(column)])


def outcome_array(codes: OutCodes) -> pa.DictionaryArray:
    """Every array holds all the names, or readers would lose the categories' order."""
    with fork_lock:  # This may import pandas.
        return pa.DictionaryArray.from_arrays(codes, OUTCOMES)
