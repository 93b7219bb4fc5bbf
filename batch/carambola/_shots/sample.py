"""Random shots: aimed ones that are hard to get right, and uniform ones to time."""

from collections.abc import Iterator

import numpy as np
import pandas as pd
from numpy.random import Generator

from carambola._base.frames import made_with
from carambola._base.memory import require_memory
from carambola._base.rules import SHOT_COLUMNS, bounded, checked_cushions
from carambola_kernels.arrays import Column, Columns
from carambola_kernels.constants import MAX_SIDE
from carambola_kernels.unfolding import walls_from

_CHUNK = 2**15


def sample_shots(
    count: int, max_size: int = 1000, *, cushions: int = 3, seed: int = 0, aimed: bool = True
) -> pd.DataFrame:
    """Make random legal shots, for testing or timing a kernel.

    A random red almost never scores. So by default the reds lie on the white's path, at its
    crossings or beside it, and the boards are often thin or lead to a corner.

    Parameters
    ----------
    count : int
        How many shots.
    max_size : int
        The longest side, from 3 to 10^9.
    cushions : int
        The cushions that the shots will be played with.
    seed : int
        The same arguments give the same shots.
    aimed : bool
        If false, the sides, the white's corner and the red are uniformly random, whatever the
        cushions. These are the shots that `benchmark` times.

    Returns
    -------
    DataFrame
        `n, m, white_x, white_y, red_x, red_y`, ready for `simulate`. If they are `aimed`,
        `attrs["cushions"]` has their number of cushions.

    Examples
    --------
    >>> played = carambola.simulate(carambola.sample_shots(10_000))
    >>> bool(played.outcome.value_counts().min() > 1000)
    True
    """
    chunks = sampled_chunks(count, max_size, cushions, seed)
    require_memory(int(count), 8 * len(SHOT_COLUMNS), "ask for fewer, with several seeds")
    out = np.empty((len(SHOT_COLUMNS), int(count)), np.int64)
    if aimed:
        for number, chunk in enumerate(chunks):
            out[:, number * _CHUNK : (number + 1) * _CHUNK] = chunk
    else:
        _fill_uniformly(out, int(max_size), np.random.default_rng(int(seed)))
    shots = pd.DataFrame(out.T, columns=list(SHOT_COLUMNS), copy=False)
    return made_with(int(cushions), shots) if aimed else shots


def sampled_chunks(count: int, max_size: int, cushions: int, seed: int) -> Iterator[Columns]:
    count, longest = bounded("count", count, 0), bounded("max_size", max_size, 3, MAX_SIDE) - 1
    cushions, random = checked_cushions(cushions), np.random.default_rng(bounded("seed", seed, 0))
    sizes = (min(count - done, _CHUNK) for done in range(0, count, _CHUNK))
    return (_aimed_shots(random, size, longest, cushions) for size in sizes)


def _fill_uniformly(shots: Columns, max_size: int, random: Generator) -> None:
    n, m, white_x, white_y, red_x, red_y = shots
    for side, white, red in ((n, white_x, red_x), (m, white_y, red_y)):
        side[:] = random.integers(3, max_size + 1, len(side))
        white[:] = random.integers(0, 2, len(side)) * (side - 1)
        red[:] = random.integers(1, side - 1)


def _aimed_shots(random: Generator, size: int, longest: int, cushions: int) -> Columns:
    sides = _sides(random, size, longest, cushions)
    step = _step(random, sides[0], sides[1], cushions)
    on_path = sides - abs(step % (2 * sides) - sides)
    beside = on_path + random.integers(-1, 2, sides.shape)
    red = _mix(random, (0.68, on_path), (0.14, beside), (0.18, random.integers(1, sides)))
    white = sides * random.integers(0, 2, sides.shape)
    return np.vstack([sides + 1, white, abs(red.clip(1, sides - 1) - white)])


def _sides(random: Generator, size: int, longest: int, cushions: int) -> Columns:
    """`a` and `b`. In the ratio `p : q`, a corner comes after `p + q - 2` cushions."""
    anywhere = random.integers(2, longest + 1, (2, size))
    any_scale = np.exp(random.uniform(np.log(2), np.log(longest + 1), (2, size))).astype(np.int64)
    most = min(cushions + 3, longest + 1)
    total = _mix(random, *((0.5, random.integers(low, most + 1, size)) for low in (2, most - 1)))
    p = random.integers(1, total)
    ratio = np.array([p, total - p])
    exact = ratio * random.integers(1, longest // ratio.max(axis=0) + 1)
    near = exact + random.integers(-1, 2, exact.shape)
    mixed = _mix(random, (0.25, anywhere), (0.2, any_scale), (0.45, exact), (0.1, near))
    return mixed.clip(2, longest)


def _step(random: Generator, a: Column, b: Column, cushions: int) -> Column:
    """A step on the scoring leg, an earlier one or the next: anywhere, at an end or a crossing."""
    scoring = np.full_like(a, cushions)
    leg = _mix(random, (0.65, scoring), (0.15, random.integers(scoring + 1)), (0.2, scoring + 1))
    begin, end = np.minimum(*walls_from(np.array([leg, leg + 1]), a, b))
    short, long = np.minimum(a, b), np.maximum(a, b)
    crossing = begin + (long * random.integers(1, (begin // long).clip(1) + 1) - begin) % short
    anywhere = random.integers(begin, end.clip(begin + 1))
    return _mix(random, (0.64, anywhere), (0.08, begin + 1), (0.08, end - 1), (0.2, crossing))


def _mix(random: Generator, *options: tuple[float, Columns]) -> Columns:
    """For each shot one of the options, by their probabilities."""
    odds, values = zip(*options, strict=True)
    mixed: Columns = np.choose(random.choice(len(odds), values[0].shape[-1], p=odds), values)
    return mixed
