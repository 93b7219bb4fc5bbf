"""Hold stored rows to the per-shot kernel, which shares no listing with the tables."""

from collections.abc import Sequence

import numpy as np

from carambola_kernels.arrays import Column
from carambola_kernels.constants import CARAMBOLA
from carambola_kernels.shots import empty_endings, play


def carambolas(stored: Sequence[Column], cushions: int) -> bool:
    """Whether every shot scores, at the step given."""
    n, m, white_x, white_y, red_x, red_y, steps = stored
    outcome, _, played_steps, _, _ = endings = empty_endings(len(n))
    play((n, m, white_x, white_y, red_x, red_y), cushions, endings)
    return bool((outcome == CARAMBOLA).all()) and np.array_equal(played_steps, steps)
