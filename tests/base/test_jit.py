from typing import Annotated, NamedTuple

import numpy as np
import pytest

from carambola_kernels.arrays import Column, Layout, OutColumn
from carambola_kernels.jit import Kernel


class Line(NamedTuple):
    slope: int
    offset: int


class Ramp(NamedTuple):
    line: Line
    x: Column
    weights: Annotated[np.ndarray, Layout("float64", 1)]
    row: int


@pytest.mark.slow
def test_a_kernel_takes_a_named_tuple_of_mixed_fields():
    def evaluate(ramp: Ramp, out: OutColumn) -> None:
        out[ramp.row] = (ramp.line.slope * ramp.x[0] + ramp.line.offset) * ramp.weights[0]

    x, out = np.array([5]), np.zeros(2, np.int64)
    x.flags.writeable = False
    Kernel(evaluate).compile(cache=False)(Ramp(Line(3, 1), x, np.array([0.5]), 1), out)
    assert out.tolist() == [0, 8]
