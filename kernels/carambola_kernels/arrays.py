"""The arrays that kernels take. Each annotation also tells `jit` what to compile for."""

from typing import Annotated, NamedTuple

import numpy as np
from numpy.typing import ArrayLike, DTypeLike, NDArray


class Layout(NamedTuple):
    dtype: DTypeLike
    dimensions: int
    readonly: bool = False
    contiguous: bool = True


# A writable array converts to a read-only one, so columns from any source share one compilation.
Column = Annotated[NDArray[np.int64], Layout("int64", 1, readonly=True)]
Columns = Annotated[NDArray[np.int64], Layout("int64", 2, readonly=True)]
Codes = Annotated[NDArray[np.int8], Layout("int8", 1, readonly=True)]
OutColumn = Annotated[NDArray[np.int64], Layout("int64", 1)]
OutCodes = Annotated[NDArray[np.int8], Layout("int8", 1)]
OutFloats = Annotated[NDArray[np.float32], Layout("float32", 1)]
OutColumns = Annotated[NDArray[np.int64], Layout("int64", 2)]
Words = Annotated[NDArray[np.uint64], Layout("uint64", 1, contiguous=False)]
"""Word `i` is bytes `i` to `i + 7` of a text, so neighbouring words overlap."""

Shots = tuple[Column, Column, Column, Column, Column, Column]
"""n, m, white_x, white_y, red_x, red_y"""

Endings = tuple[OutCodes, OutColumn, OutColumn, OutColumn, OutColumn]
"""outcome, cushions, steps, end_x, end_y"""


def as_column(values: ArrayLike) -> Column:
    """A read-only view, for a field of a named tuple, where Numba converts nothing."""
    column = np.ascontiguousarray(values, np.int64).view()
    column.flags.writeable = False
    return column
