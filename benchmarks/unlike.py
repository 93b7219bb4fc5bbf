"""Kernels that share one loop, and differ in their memory, their threads or their amount of work.

A timer that starts each call cold ranks them by their page faults instead. `accuracy` times them.
"""

import numpy as np
from numba import njit, prange

CARAMBOLA, EARLY_HIT, CORNER, CUSHION_LIMIT = range(4)


def _outcomes(n, m, white_x, white_y, red_x, red_y, out):
    for i in prange(len(n)):
        a, b = n[i] - 1, m[i] - 1
        red_to_wall_x = a - abs(red_x[i] - white_x[i])
        red_to_wall_y = b - abs(red_y[i] - white_y[i])
        lead, met = a - b, 0
        for _ in range(3):
            rolling = lead != red_to_wall_x - red_to_wall_y
            turns_x, turns_y = rolling & (lead < 0), rolling & (lead > 0)
            red_to_wall_x = a - red_to_wall_x if turns_x else red_to_wall_x
            red_to_wall_y = b - red_to_wall_y if turns_y else red_to_wall_y
            lead += (a if turns_x else 0) - (b if turns_y else 0)
            met += turns_x | turns_y
        on_red = CARAMBOLA if met == 3 else EARLY_HIT
        on_wall = CORNER if lead == 0 else CUSHION_LIMIT
        out[i] = on_red if lead == red_to_wall_x - red_to_wall_y else on_wall
    return out


_serial, _threaded = njit(_outcomes), njit(_outcomes, parallel=True)


@njit
def _empty_in_numba(rows):
    """Unlike NumPy, Numba asks for no huge pages."""
    return np.empty(rows, np.int64)


def in_numba(*shots):
    return _serial(*shots, _empty_in_numba(len(shots[0])))


def in_numpy(*shots):
    return _serial(*shots, np.empty(len(shots[0]), np.int64))


def narrow_and_half_again(*shots):
    out = np.empty(len(shots[0]), np.int8)
    half = slice(len(out) // 2)
    _serial(*(column[half] for column in shots), out[half])
    return _serial(*shots, out)


def threefold(*shots):
    in_numba(*shots)
    in_numba(*shots)
    return in_numba(*shots)


def threaded_in_numba(*shots):
    return _threaded(*shots, _empty_in_numba(len(shots[0])))


def threaded_and_narrow(*shots):
    return _threaded(*shots, np.empty(len(shots[0]), np.int8))
