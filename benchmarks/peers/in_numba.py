"""Peers in Numba. Neither checks that a shot is legal.

`leg_by_leg` makes a parallel loop for one count of cushions, and `play` is that for three.
Each value is narrowed to 32 bits after each operation, or Numba would widen it again.
"""

import numpy as np
from numba import int32 as i32
from numba import njit, prange

from carambola_kernels.arrays import OutColumn
from carambola_kernels.jit import Kernel
from carambola_kernels.peers import step_one

CARAMBOLA, EARLY_HIT, CORNER, CUSHION_LIMIT = range(4)


def leg_by_leg(wanted):
    """The count is a constant of the compiled loop, so its legs are unrolled."""

    @njit(parallel=True, cache=True, error_model="numpy")
    def _play(n, m, whites_x, whites_y, reds_x, reds_y, outcomes, cushions, steps, end_x, end_y):
        for i in prange(len(n)):
            a, b, white_x, white_y = (
                i32(n[i] - 1),
                i32(m[i] - 1),
                i32(whites_x[i]),
                i32(whites_y[i]),
            )
            red_x, red_y = i32(abs(i32(reds_x[i] - white_x))), i32(abs(i32(reds_y[i] - white_y)))
            x, y, dx, dy = i32(0), i32(0), i32(1), i32(1)
            step, met, outcome = i32(0), i32(0), i32(CUSHION_LIMIT)
            for leg in range(wanted + 1):
                rolling = outcome == CUSHION_LIMIT
                ahead = i32(i32(red_x - x) * dx)
                hit = (ahead > 0) & (ahead == i32(i32(red_y - y) * dy))
                room_x = i32(a - x) if dx > 0 else x
                room_y = i32(b - y) if dy > 0 else y
                length = ahead if hit else min(room_x, room_y)
                length = length if rolling else i32(0)
                x, y, step = i32(x + length * dx), i32(y + length * dy), i32(step + length)
                on_red = i32(CARAMBOLA) if leg == wanted else i32(EARLY_HIT)
                on_wall = i32(CORNER) if room_x == room_y else i32(CUSHION_LIMIT)
                outcome = (on_red if hit else on_wall) if rolling else outcome
                met = i32(met + (outcome == CUSHION_LIMIT))
                dx = i32(-dx) if room_x < room_y else dx
                dy = i32(-dy) if room_y < room_x else dy
            outcomes[i], cushions[i], steps[i] = outcome, met, step
            end_x[i], end_y[i] = abs(i32(x - white_x)), abs(i32(y - white_y))

    def play(*shots):
        rows = len(shots[0])
        endings = np.empty(rows, np.int8), *np.empty((4, rows), np.int64)
        _play(*shots, *endings)
        return dict(zip(("outcome", "cushions", "steps", "end_x", "end_y"), endings, strict=True))

    return play


play = leg_by_leg(3)


@Kernel
def step_every_red(n: int, m: int, cushions: int, counts: OutColumn) -> None:
    for x in (0, n - 1):
        for y in (0, m - 1):
            for red_x in range(1, n - 1):
                for red_y in range(1, m - 1):
                    counts[step_one(n, m, x, y, red_x, red_y, cushions)[0]] += 1
