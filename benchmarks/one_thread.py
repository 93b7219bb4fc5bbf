"""The loop for up to six cushions, on one thread: `python -m benchmarks.one_thread`.

It rewrites its tables in docs/performance.md. On x86-64 it runs again compiled for AVX2 alone.
"""

import json
import os
import platform
import subprocess
import sys
import timeit
from functools import partial
from itertools import islice
from pathlib import Path
from statistics import median

import carambola
from benchmarks.peers.in_numba import leg_by_leg
from benchmarks.publish import rewrite, table
from carambola._bench.built_in import FLOOR, PEERS, ours
from carambola_kernels.shots import empty_endings, play

PAGE = Path(__file__).parents[1] / "docs/performance.md"
SIZES, CUSHIONS, ROUNDS = (10**5, 10**6), (3, 4, 5, 6), 41
DEPTHS, DEPTH_SHOTS = 256, 2**14
TARGETS = {"This processor": {}}
if platform.machine() in ("x86_64", "AMD64"):
    TARGETS["AVX2"] = {"NUMBA_CPU_NAME": "haswell", "NUMBA_CPU_FEATURES": ""}


def random_columns(rows):
    shots = carambola.sample_shots(rows, aimed=False)
    return tuple(shots[name].to_numpy(copy=True) for name in shots)


def seconds(call, number=3):
    call()
    return timeit.timeit(call, number=number)


def speed_over(other, own, columns):
    """The median of ratios, each from two neighbouring measurements."""
    pairs = (
        (seconds(partial(other, *columns)), seconds(partial(own, *columns))) for _ in range(ROUNDS)
    )
    return median(theirs / mine for theirs, mine in pairs)


def at_depth(depth, call):
    """Nested iterators deepen only the C stack, and not Python's, which has slow depths too.

    In CPython 3.11 on x86-64 each adds 48 bytes, so 256 depths reach every offset in a page.
    """
    results = (call() for _ in range(1))
    for _ in range(depth):
        results = islice(results, 1)
    return next(results)


def slowest_depth(cushions):
    """Its time over the usual one. A vector on the stack may straddle two pages."""
    call = partial(play, random_columns(DEPTH_SHOTS), cushions, empty_endings(DEPTH_SHOTS))
    timer = partial(seconds, call, number=10)
    passes = [[at_depth(depth, timer) for depth in range(DEPTHS)] for _ in range(7)]
    by_depth = list(map(min, zip(*passes, strict=True)))
    return max(by_depth) / median(by_depth)


def measure():
    """A row for each count of cushions."""
    inputs, floor = list(map(random_columns, SIZES)), PEERS[FLOOR].play(3, 1)
    for cushions in CUSHIONS:
        own, peers = ours(cushions, 1), (leg_by_leg(cushions), floor)
        ratios = [speed_over(peer, own, columns) for peer in peers for columns in inputs]
        yield [cushions, *(f"{ratio:.2f}" for ratio in (*ratios, slowest_depth(cushions)))]


def in_a_new_process(settings):
    code = "import json, benchmarks.one_thread as it; print(json.dumps(list(it.measure())))"
    environment = os.environ | settings | {"NUMBA_NUM_THREADS": "1"}
    return json.loads(subprocess.check_output([sys.executable, "-c", code], env=environment))


if __name__ == "__main__":
    rows = [[name, *row] for name in TARGETS for row in in_a_new_process(TARGETS[name])]
    over = ["Speed / Numba loop, 10^5 shots", "10^6", "Speed / memory floor, 10^5", "10^6"]
    print(text := table(["Compiled for", "Cushions", *over, "Slowest stack depth"], rows))
    rewrite(PAGE, text, "benchmarks.one_thread")
