"""Play shots with few cushions, a block at a time, so that every loop vectorises.

The ball is level with the red once on each *pass* along the long side, and `k + 1` legs hold at
most `k // 2 + 1` passes. Its *phase* is the step modulo twice the short side. The phase tells
whether the ball is on the red when level with it, and in a corner when the pass ends. With the
passes as the outer loop and the shots as the inner one, that takes only 32-bit adds and compares.
The few divisions are done in doubles, which hold every step of 200 cushions exactly.
"""

import numpy as np
from numpy.typing import NDArray

from carambola_kernels.arrays import Column, Endings, Shots
from carambola_kernels.constants import CARAMBOLA, CORNER, CUSHION_LIMIT, EARLY_HIT, ILLEGAL
from carambola_kernels.jit import Kernel, helper
from carambola_kernels.unfolding import checked_axis, mirror

MOST_CUSHIONS = 200
"""Past this, Euclid's algorithm is about as quick."""

_BLOCK = 512
_NOTHING = 2 * MOST_CUSHIONS
"""An event is `2 * pass` for the red, `2 * pass + 1` for a corner, or this."""

_Lanes = NDArray[np.int32]


@Kernel
def play_by_passes(shots: Shots, cushions: int, endings: Endings) -> None:
    n, m, whites_x, whites_y, reds_x, reds_y = shots
    outcome, met, steps, end_x, end_y = endings
    lanes = np.empty((10, _BLOCK), np.int32)
    for start in range(0, len(outcome), _BLOCK):
        rows = slice(start, start + _BLOCK)
        block = n[rows], m[rows], whites_x[rows], whites_y[rows], reds_x[rows], reds_y[rows]
        ends = outcome[rows], met[rows], steps[rows], end_x[rows], end_y[rows]
        _load(block, lanes)
        _find_events(len(ends[0]), cushions // 2 + 1, lanes)
        _finish(lanes, block[2], block[3], cushions, ends)


@helper
def _load(shots: Shots, lanes: _Lanes) -> None:
    """Check each shot, and mirror it so that the white starts from (0, 0)."""
    n, m, whites_x, whites_y, reds_x, reds_y = shots
    sides_x, sides_y, along, across, illegal = lanes[0], lanes[1], lanes[2], lanes[3], lanes[9]
    for i in range(len(n)):
        legal_x, a, white_x, red_x = checked_axis(n[i], whites_x[i], reds_x[i])
        legal_y, b, white_y, red_y = checked_axis(m[i], whites_y[i], reds_y[i])
        x, y = mirror(red_x, white_x), mirror(red_y, white_y)
        sides_x[i], sides_y[i], illegal[i] = a, b, 0 if legal_x & legal_y else ILLEGAL
        across[i], along[i] = (x, y) if a < b else (y, x)


@helper
def _find_events(size: int, passes: int, lanes: _Lanes) -> None:
    a, b, along, across, event = lanes[0], lanes[1], lanes[2], lanes[3], lanes[4]
    period, phase, to_red, to_wall = lanes[5], lanes[6], lanes[7], lanes[8]
    for i in range(size):
        lap, long = 2 * float(min(a[i], b[i])), float(max(a[i], b[i]))
        period[i], phase[i], event[i] = np.int32(lap), 0, _NOTHING
        to_red[i] = np.int32(_divide(float(along[i]), lap)[1])
        to_wall[i] = np.int32(_divide(long - along[i], lap)[1])
    for number in range(passes):
        on_red, in_corner, nothing = (
            np.int32(2 * number),
            np.int32(2 * number + 1),
            np.int32(_NOTHING),
        )
        for i in range(size):
            level = _advanced(phase[i], to_red[i], period[i])
            phase[i] = wall = _advanced(level, to_wall[i], period[i])
            hit = (level == across[i]) | (np.int32(period[i] - level) == across[i])
            cornered = (wall == 0) | (np.int32(period[i] - wall) == wall)
            event[i] = min(event[i], on_red if hit else in_corner if cornered else nothing)
        to_red, to_wall = to_wall, to_red


@helper
def _finish(
    lanes: _Lanes, whites_x: Column, whites_y: Column, cushions: int, ends: Endings
) -> None:
    """Stop at the event or at the cushion too many. The walls under the ball tell which it was."""
    sides_x, sides_y, along, event, illegal = lanes[0], lanes[1], lanes[2], lanes[4], lanes[9]
    outcome, met, steps, end_x, end_y = ends
    for i in range(len(outcome)):
        a, b = float(sides_x[i]), float(sides_y[i])
        share = (cushions + 1) * b / (a + b)  # As in `leg_start`.
        limit = min(a * np.ceil(share), b * (cushions + 1 - np.floor(share)))
        long = max(a, b)
        before_wall = 0.0 if event[i] & 1 else float(along[i]) if event[i] & 2 else long - along[i]
        t = min(limit, np.int32(event[i] // 2 + 1) * long - before_wall)

        walls_x, on_x, end_x[i] = _place(t, a, whites_x[i])
        walls_y, on_y, end_y[i] = _place(t, b, whites_y[i])
        passed = np.int32(walls_x + walls_y)
        on_red = CARAMBOLA if passed == cushions else EARLY_HIT
        on_wall = CORNER if on_x & on_y else CUSHION_LIMIT
        outcome[i] = (on_wall if on_x | on_y else on_red) | illegal[i]  # ILLEGAL has every bit set.
        met[i], steps[i] = passed + (on_x != on_y), t


@helper
def _divide(t: float, side: float) -> tuple[float, float]:
    """The multiples of `side` between 0 and `t`, and the rest, from 1 to `side`."""
    walls = np.floor((t - 0.5) * (1 / side))
    return walls, t - walls * side


@helper
def _place(t: float, side: float, white: int) -> tuple[float, bool, np.int32]:
    """On one axis at step `t`: the walls passed, whether the ball is on one, and its coordinate."""
    walls, rest = _divide(t, side)
    backwards = (np.int32(walls) & 1 != 0) != (white != 0)
    return walls, rest == side, np.int32(side - rest if backwards else rest)


@helper
def _advanced(phase: np.int32, step: np.int32, period: np.int32) -> np.int32:
    """`(phase + step) % period`. The casts keep Numba from widening the lanes to 64 bits."""
    past = np.int32(phase - np.int32(period - step))
    return np.int32(past + period) if past < 0 else past
