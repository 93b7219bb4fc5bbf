"""Play shots with few cushions, a block at a time, so that every loop vectorises.

The ball is level with the red once on each *pass* along the long side, and `k + 1` legs hold at
most `k // 2 + 1` passes. Its *phase* is the step modulo twice the short side. The phase tells
whether the ball is on the red when level with it, and in a corner when the pass ends. With the
passes as the outer loop and the shots as the inner one, that takes only 32-bit adds and compares.
The few divisions are done in doubles, which hold every step of 200 cushions exactly.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from carambola_kernels.arrays import Column, Endings, Shots
from carambola_kernels.constants import CARAMBOLA, CORNER, CUSHION_LIMIT, EARLY_HIT, ILLEGAL
from carambola_kernels.few_cushions import narrowed_shot
from carambola_kernels.jit import Kernel, helper

MAX_CUSHIONS_BY_PASSES = 200
"""Past this, Euclid's algorithm is about as quick."""

_BLOCK = 512
_SHORTEST = np.int32(2)  # It stands in for the sides of an illegal shot, which may be 0.
_NO_EVENT = 2 * MAX_CUSHIONS_BY_PASSES

_Lane = NDArray[np.int32]


class _Lanes(NamedTuple):
    """What is known of each shot of a block. The white starts from (0, 0)."""

    a: _Lane
    b: _Lane
    along: _Lane
    """The red's coordinate on the long side."""
    across: _Lane
    """And on the short side."""
    wanted: _Lane
    legal: _Lane
    period: _Lane
    """Twice the short side."""
    phase: _Lane
    to_red: _Lane
    """What the phase gains in the first pass, until the ball is level with the red."""
    to_wall: _Lane
    """And from there to the end of that pass."""
    event: _Lane
    """The first to happen: `2 * pass` for the red, `2 * pass + 1` for a corner, or `_NO_EVENT`."""


@Kernel
def play_by_passes(shots: Shots, most: int, each: Column, endings: Endings) -> None:
    """Each shot wants its count in `each` or, if that is empty, `most`."""
    n, m, whites_x, whites_y, reds_x, reds_y = shots
    outcome, met, steps, end_x, end_y = endings
    lane = np.empty(_BLOCK, np.int32)
    lanes = _Lanes(
        a=lane.copy(), b=lane.copy(), along=lane.copy(), across=lane.copy(), wanted=lane.copy(),
        legal=lane.copy(), period=lane.copy(), phase=lane.copy(), to_red=lane.copy(),
        to_wall=lane.copy(), event=lane.copy(),
    )  # fmt: skip
    for start in range(0, len(outcome), _BLOCK):
        rows = slice(start, start + _BLOCK)
        block = n[rows], m[rows], whites_x[rows], whites_y[rows], reds_x[rows], reds_y[rows]
        block_endings = outcome[rows], met[rows], steps[rows], end_x[rows], end_y[rows]
        _load(block, most, each[rows], lanes)
        _find_events(len(outcome[rows]), most // 2 + 1, lanes)
        _finish(lanes, whites_x[rows], whites_y[rows], block_endings)


@helper
def _load(shots: Shots, most: int, each: Column, lanes: _Lanes) -> None:
    """Check each shot, and mirror it so that the white starts from (0, 0)."""
    for i in range(len(shots[0])):
        legal, a, b, _, _, x, y = narrowed_shot(shots, i)
        lanes.a[i], lanes.b[i] = (a, b) if legal else (_SHORTEST, _SHORTEST)
        lanes.across[i], lanes.along[i] = (x, y) if a < b else (y, x)
        lanes.legal[i] = legal
    for i in range(len(shots[0])):
        lanes.wanted[i] = each[i] if len(each) else most


@helper
def _find_events(size: int, passes: int, lanes: _Lanes) -> None:
    period, phase, across, event = lanes.period, lanes.phase, lanes.across, lanes.event
    to_red, to_wall = lanes.to_red, lanes.to_wall
    for i in range(size):
        short, long = float(min(lanes.a[i], lanes.b[i])), float(max(lanes.a[i], lanes.b[i]))
        along = float(lanes.along[i])
        _, red_rest = _divide(along, 2 * short)
        _, wall_rest = _divide(long - along, 2 * short)
        to_red[i], to_wall[i] = np.int32(red_rest), np.int32(wall_rest)
        period[i], phase[i], event[i] = np.int32(2 * short), 0, _NO_EVENT

    no_event = np.int32(_NO_EVENT)
    for number in range(passes):
        red_event, corner_event = np.int32(2 * number), np.int32(2 * number + 1)
        for i in range(size):
            at_red = _advanced(phase[i], to_red[i], period[i])
            at_wall = _advanced(at_red, to_wall[i], period[i])
            # Phases `p` and `period - p` are the same place, on the way out and on the way back.
            hit = (at_red == across[i]) | (np.int32(period[i] - at_red) == across[i])
            cornered = (at_wall == 0) | (np.int32(period[i] - at_wall) == at_wall)
            this_event = red_event if hit else corner_event if cornered else no_event
            phase[i], event[i] = at_wall, min(event[i], this_event)
        to_red, to_wall = to_wall, to_red  # The next pass runs the other way.


@helper
def _finish(lanes: _Lanes, whites_x: Column, whites_y: Column, endings: Endings) -> None:
    """Stop at the event or at the cushion too many. The walls under the ball tell which it was."""
    outcome, met, steps, end_x, end_y = endings
    for i in range(len(outcome)):
        a, b, wanted = float(lanes.a[i]), float(lanes.b[i]), lanes.wanted[i]
        event_step = _event_step(lanes.event[i], float(lanes.along[i]), max(a, b))
        t = min(event_step, _cushion_step(float(wanted) + 1, a, b))

        walls_x, on_wall_x, end_x[i] = _place(t, a, whites_x[i])
        walls_y, on_wall_y, end_y[i] = _place(t, b, whites_y[i])
        walls_passed = np.int32(walls_x + walls_y)
        on_cushion = on_wall_x != on_wall_y
        on_red = CARAMBOLA if walls_passed == wanted else EARLY_HIT
        on_wall = CUSHION_LIMIT if on_cushion else CORNER
        code = on_wall if on_wall_x | on_wall_y else on_red
        outcome[i] = code if lanes.legal[i] else ILLEGAL
        met[i] = walls_passed + on_cushion
        steps[i] = t


@helper
def _event_step(event: np.int32, along: float, long: float) -> float:
    in_corner, returning = event & 1, event & 2
    end_of_pass = float(np.int32(event // 2 + 1)) * long
    red_to_wall = along if returning else long - along
    return end_of_pass if in_corner else end_of_pass - red_to_wall


@helper
def _cushion_step(cushion: float, a: float, b: float) -> float:
    """`leg_start`, in doubles, since integers do not divide in vectors."""
    share = cushion * b / (a + b)
    return float(min(a * np.ceil(share), b * (cushion - np.floor(share))))


@helper
def _divide(t: float, side: float) -> tuple[float, float]:
    """The multiples of `side` between 0 and `t`, and the rest, from 1 to `side`."""
    walls = np.floor((t - 0.5) * (1 / side))  # The half step outweighs any rounding.
    return walls, t - walls * side


@helper
def _place(t: float, side: float, white: int) -> tuple[float, bool, np.int32]:
    """On one axis at step `t`: the walls passed, whether the ball is on one, and its coordinate."""
    walls, rest = _divide(t, side)
    turned, from_far_wall = np.int32(walls) & 1 != 0, white != 0
    backwards = turned != from_far_wall
    return walls, rest == side, np.int32(side - rest if backwards else rest)


@helper
def _advanced(phase: np.int32, step: np.int32, period: np.int32) -> np.int32:
    """`(phase + step) % period`. The casts keep Numba from widening the lanes to 64 bits."""
    past = np.int32(phase - np.int32(period - step))
    return np.int32(past + period) if past < 0 else past
