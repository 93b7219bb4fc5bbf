"""Hold stored rows to the per-shot kernel, which shares no listing with the tables."""

from collections.abc import Sequence

import numpy as np

from carambola_kernels.arrays import Column
from carambola_kernels.constants import CARAMBOLA, EARLY_HIT, ILLEGAL
from carambola_kernels.shots import empty_endings, play


def carambolas(stored: Sequence[Column], cushions: int) -> bool:
    """Whether every shot scores, at the step given."""
    n, m, white_x, white_y, red_x, red_y, steps = stored
    outcome, _, played_steps, _, _ = endings = empty_endings(len(n))
    play((n, m, white_x, white_y, red_x, red_y), cushions, endings)
    return bool((outcome == CARAMBOLA).all()) and np.array_equal(played_steps, steps)


def runs(stored: Sequence[Column], cushions: int) -> bool:
    """Whether both ends of every run score, and the steps beyond them are walls or crossings."""
    n, m, x, y, dx, dy, steps, length = stored
    white, last = np.zeros_like(n), length - 1
    endings = empty_endings(len(n))
    ends = (x, y, steps, -1), (x + last * dx, y + last * dy, steps + last, 1)
    for red_x, red_y, step, outwards in ends:
        if not carambolas((n, m, white, white, red_x, red_y, step), cushions):
            return False
        play((n, m, white, white, red_x + outwards * dx, red_y + outwards * dy), cushions, endings)
        if not ((endings[0] == ILLEGAL) | (endings[0] == EARLY_HIT)).all():
            return False
    return True
