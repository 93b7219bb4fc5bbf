"""Play shots of up to 200 cushions, a block at a time, so that every loop vectorises in 32 bits.

A *pass* crosses the long side, from one *end* to the other, and a *lap* is two passes. The ball is
level with the red once in each pass, and `k + 1` legs hold at most `k // 4 + 1` laps. Its *phase*
is the step modulo twice the short side. The phases before and after a lap tell whether it meets the
red or a corner, as docs/mathematics.md shows. So with the laps as the outer loop and the shots as
the inner one, the search takes only adds and compares.
"""

from typing import Any

import numpy as np
from numpy import float32, int32, int64, uint32

from carambola_kernels.arrays import Column, Endings
from carambola_kernels.constants import CARAMBOLA, CORNER, CUSHION_LIMIT, EARLY_HIT, ILLEGAL
from carambola_kernels.halves import HalvedShots, gap, narrowed_shot
from carambola_kernels.jit import Kernel, helper

MAX_CUSHIONS_BY_LAPS = 200

_LONGEST_RATIO = 256
"""No shot gets so many short sides along, so a longer side is cut to that. Quotients stay small."""

_BLOCK = 256
_LEGAL, _X_IS_SHORT = 1, 2
_STAND_IN = int32(2), int32(2), int32(1), int32(1)  # For an illegal shot, whose side may be 0.
_NO_EVENT = 2 * (MAX_CUSHIONS_BY_LAPS + 1)

_Place = tuple[int32, int32, int32, int32]
"""The ends that the ball has passed and its steps since the last; then the same for the other two
walls, the *sides*."""

# What is known of each shot of a block. The red is as seen from the white's corner.
_FIELDS = (
    *("short", "long", "white_x", "white_y", "wanted", "traits"),
    *("across", "along"),  # The red's coordinates, on the short side and on the long one.
    *("red_sum", "red_difference"),  # The phases of `along + across` and of `along - across`.
    *("phase", "gain"),  # Before the next lap, and what a lap adds.
    "event",  # The first to happen: `2 * pass` for the red, `2 * pass + 1` for a corner, or none.
    *("ends", "past_end", "sides", "past_side"),  # The `_Place` where the ball stops.
)
_LANES = np.dtype((np.record, [(name, np.int32, (_BLOCK,)) for name in _FIELDS]))
"""One record, so that LLVM need not check whether two lanes overlap."""
_Lanes = Any  # NumPy has no type that names a record's fields.


@Kernel
def play_by_laps(shots: HalvedShots, most: int, each: Column, endings: Endings) -> None:
    """Each shot wants its count in `each` or, if that is empty, `most`."""
    _play_blocks(shots, most, each, endings, np.empty(1, _LANES))


@helper
def _play_blocks(
    shots: HalvedShots, most: int, each: Column, endings: Endings, record: _Lanes
) -> None:
    """A helper, since a kernel would count the references to every slice."""
    n, m, whites_x, whites_y, reds_x, reds_y = shots
    outcome, met, steps, end_x, end_y = endings
    lanes = record[0]
    lanes.wanted[:] = most
    for start in range(0, len(outcome), _BLOCK):
        rows, size = slice(start, start + _BLOCK), min(len(outcome) - start, _BLOCK)
        block = n[rows], m[rows], whites_x[rows], whites_y[rows], reds_x[rows], reds_y[rows]
        _load(block, each[rows], lanes)
        _prepare(size, lanes)
        for lap in range(most // 4 + 1):
            _search_lap(lap, size, lanes)
        _stop(size, lanes)
        _store(lanes, (outcome[rows], met[rows], steps[rows], end_x[rows], end_y[rows]))


@helper
def _load(shots: HalvedShots, each: Column, lanes: _Lanes) -> None:
    """This and `_store` do little, since a vector holds half as many shots of 64 bits."""
    for i in range(len(shots[0])):
        legal, a, b, lanes.white_x[i], lanes.white_y[i], x, y = narrowed_shot(shots, i)
        lanes.short[i], lanes.long[i] = min(a, b), max(a, b)
        lanes.across[i], lanes.along[i] = (x, y) if a < b else (y, x)
        lanes.traits[i] = _LEGAL * legal + _X_IS_SHORT * (a < b)
    for i in range(len(each)):
        lanes.wanted[i] = each[i]


@helper
def _prepare(size: int, lanes: _Lanes) -> None:
    for i in range(size):
        shot = lanes.short[i], lanes.long[i], lanes.across[i], lanes.along[i]
        short, long, across, along = shot if lanes.traits[i] & _LEGAL else _STAND_IN
        cut = int32(min(short, int32(2**30 // _LONGEST_RATIO)) * _LONGEST_RATIO)
        long, along = min(long, cut), min(along, int32(cut - 1))
        lanes.short[i], lanes.long[i], lanes.along[i] = short, long, along

        period = int32(2 * short)
        _, level = _divide(int32(1), along, int32(0), period)
        _, lanes.gain[i] = _divide(int32(2), long, int32(0), period)
        lanes.red_sum[i] = _advanced(level, across, period)
        lanes.red_difference[i] = _advanced(level, int32(period - across), period)
        lanes.phase[i], lanes.event[i] = period, _NO_EVENT  # Not 0, so that its negative is 0.


@helper
def _search_lap(lap: int, size: int, lanes: _Lanes) -> None:
    for i in range(size):
        short, red_sum, red_difference = lanes.short[i], lanes.red_sum[i], lanes.red_difference[i]
        period = int32(2 * short)
        minus_start = int32(period - lanes.phase[i])
        end = _advanced(lanes.phase[i], lanes.gain[i], period)
        red_going_out = (minus_start == red_sum) | (minus_start == red_difference)
        red_coming_back = (end == red_sum) | (end == red_difference)

        event = int32(4 * lap + 3) if end == short else int32(_NO_EVENT)
        event = int32(4 * lap + 2) if red_coming_back else event
        event = int32(4 * lap + 1) if end == minus_start else event
        event = int32(4 * lap) if red_going_out else event
        lanes.phase[i], lanes.event[i] = end, min(lanes.event[i], event)


@helper
def _stop(size: int, lanes: _Lanes) -> None:
    """At the event, unless the cushion too many comes first."""
    for i in range(size):
        short, long, wanted, event = lanes.short[i], lanes.long[i], lanes.wanted[i], lanes.event[i]
        at_event = _at_event(event, lanes.along[i], short, long)
        ends, _, sides, _ = at_event
        happens = int32(ends + sides) <= wanted
        at_limit = _at_cushion_too_many(wanted, short, long)
        place = at_event if happens else at_limit
        lanes.ends[i], lanes.past_end[i], lanes.sides[i], lanes.past_side[i] = place
        lanes.event[i] = event if happens else int32(_NO_EVENT)


@helper
def _store(lanes: _Lanes, endings: Endings) -> None:
    outcome, met, steps, end_x, end_y = endings
    for i in range(len(outcome)):
        short, long, wanted, event = lanes.short[i], lanes.long[i], lanes.wanted[i], lanes.event[i]
        ends, past_end = lanes.ends[i], lanes.past_end[i]
        sides, past_side = lanes.sides[i], lanes.past_side[i]
        passed, happens = int32(ends + sides), event != _NO_EVENT
        on_red = int32(CARAMBOLA) if passed == wanted else int32(EARLY_HIT)
        of_event = int32(CORNER) if event & 1 else on_red
        code = of_event if happens else int32(CUSHION_LIMIT)
        outcome[i] = code if lanes.traits[i] & _LEGAL else int32(ILLEGAL)
        met[i] = uint32(passed + (not happens))
        steps[i] = int64(uint32(ends)) * uint32(long) + uint32(past_end)

        along = int32(long - past_end) if ends & 1 else past_end
        across = int32(short - past_side) if sides & 1 else past_side
        x, y = (across, along) if lanes.traits[i] & _X_IS_SHORT else (along, across)
        end_x[i], end_y[i] = uint32(gap(x, lanes.white_x[i])), uint32(gap(y, lanes.white_y[i]))


@helper
def _at_event(event: int32, along: int32, short: int32, long: int32) -> _Place:
    ends, in_corner, coming_back = int32(event >> 1), event & 1, event & 2
    to_red = int32(long - along) if coming_back else along
    past_end = long if in_corner else to_red
    sides, rest = _divide(ends, long, int32(past_end - 1), short)  # A wall under it is not passed.
    return ends, past_end, sides, int32(rest + 1)


@helper
def _at_cushion_too_many(wanted: int32, short: int32, long: int32) -> _Place:
    """As in `walls_before_leg`. The remainder tells how long after the last end a side came."""
    ends, rest = _divide(int32(wanted + 2), short, int32(0), int32(short + long))
    lead = int32(rest - short)
    on_side = ends, lead, int32(wanted - ends), short
    on_end = int32(ends - 1), long, int32(wanted - ends + 1), int32(-lead)
    return on_side if lead > 0 else on_end


@helper
def _divide(times: int32, length: int32, more: int32, divisor: int32) -> tuple[int32, int32]:
    """`divmod(times * length + more, divisor)`, exactly, for a quotient under 2^16.

    Single floats give such a quotient to within 1/50. Rounded, it leaves a remainder of little over
    half the divisor either way. That fits in 32 bits, so the products may wrap.
    """
    estimate = (float32(times) * float32(length) + float32(more)) / float32(divisor)
    nearest = int32(estimate + float32(0.5))
    rest = int32(int64(times) * length + more - int64(nearest) * divisor)
    return (int32(nearest - 1), int32(rest + divisor)) if rest < 0 else (nearest, rest)


@helper
def _advanced(phase: int32, gain: int32, period: int32) -> int32:
    """`(phase + gain) % period`. Unsigned, a difference below zero is the larger of the two."""
    total = int64(phase) + gain
    return int32(min(uint32(total), uint32(total - period)))
