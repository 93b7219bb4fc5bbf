"""What the default threads cost and gain at each size: `python -m benchmarks.threads`.

It also times Dask beside the command, and rewrites its figures in docs/performance.md.
"""

import os
import shutil
import subprocess
import sys
import time
from contextlib import chdir
from functools import partial
from itertools import chain, count
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory, mkdtemp
from unittest.mock import patch

import numpy as np

import carambola
from benchmarks.jobs import BEST_RED, random_balls, random_shots
from benchmarks.one_thread import PAGE, seconds
from benchmarks.publish import rewrite, table
from tests.test_docs import dask_recipe

PASSES, FEWEST_PAIRS, SECONDS_A_PASS = 3, 7, 0.5
ROWS = 10**3, 10**4, 35_000, 10**5, 135_000, 3 * 10**5, 10**6, 10**7
FILES, ROWS_A_FILE, ROUNDS = 32, 10**6, 5


def on_rows(function, make=random_shots, **options):
    return lambda rows: partial(function, make(rows, None), **options)


def up_to(function, **options):
    return lambda size: partial(function, size, **options)


def reading(tables):
    """A reader has no `workers`, so it gets one thread as in a container with one core."""

    def read(report, workers):
        with patch.dict(os.environ, {"LOKY_MAX_CPU_COUNT": str(workers or os.cpu_count())}):
            report.carambolas()

    return lambda size: partial(read, carambola.sweep(mkdtemp(dir="."), size, tables=tables))


def always_on_one(shots, workers):
    carambola.simulate(shots, workers=1)


BY_ROWS = {
    "`simulate`": on_rows(carambola.simulate),
    "With 10 cushions": on_rows(carambola.simulate, cushions=10),
    "`move_balls`": on_rows(carambola.move_balls, random_balls),
    "Control": on_rows(always_on_one),
}
BY_SIZE = {
    "`find_carambolas`": (up_to(carambola.find_carambolas), 200),
    "With `red`": (up_to(carambola.find_carambolas, red=BEST_RED), 100_000),
    "`find_runs`": (up_to(carambola.find_runs), 1000),
    "`summarize_boards`": (up_to(carambola.summarize_boards), 1000),
    "`summarize_reds`": (up_to(carambola.summarize_reds), 1000),
    "`Report.carambolas`": (reading("carambolas"), 200),
    "From runs": (reading("runs"), 200),
}


def paired_ratios(call, random):
    """The default's time over one thread's, from neighbouring calls in a random order."""
    deadline = time.monotonic() + SECONDS_A_PASS
    for pair in count():
        if pair >= FEWEST_PAIRS and time.monotonic() > deadline:
            return
        order = random.permutation([None, 1])
        taken = {workers: seconds(partial(call, workers=workers), number=1) for workers in order}
        yield taken[None] / taken[1]


def default_over_one(job, sizes):
    """Sizes take turns, since a shared machine may lend its second core badly for seconds."""
    calls, random = list(map(job, sizes)), np.random.default_rng(0)
    passes = [[list(paired_ratios(call, random)) for call in calls] for _ in range(PASSES)]
    return [f"{median(chain(*ratios)):.2f}" for ratios in zip(*passes, strict=True)]


def rows_table():
    rows = [[name, *default_over_one(job, ROWS)] for name, job in BY_ROWS.items()]
    return table(["Rows", *map("{:,}".format, ROWS)], rows)


def boards_sentence():
    """Every ratio is printed, and only the worst is published."""
    ratios = []
    for name, (job, largest) in BY_SIZE.items():
        sizes = np.geomspace(10, largest, 10).round().astype(int).tolist()
        ratios += (own := default_over_one(job, sizes))
        print(name, dict(zip(sizes, own, strict=True)))
    return (
        "For the `find_` and `summarize_` functions and `Report.carambolas`, at ten sizes each, "
        f"the worst ratio is {max(ratios, key=float)}."
    )


def files_sentence():
    """Whole processes take turns on the same folder."""
    Path("shots").mkdir()
    for number in range(FILES):
        shots = carambola.sample_shots(ROWS_A_FILE, seed=number, aimed=False)
        shots.to_parquet(f"shots/{number:02}.parquet")
    command = ["-m", "carambola", "simulate", "shots", "--cushions", "5", "-o", "played.parquet"]
    programs = {"command": command, "Dask": ["-c", dask_recipe()]}
    taken = {name: [] for name in programs}
    for _ in range(ROUNDS):
        for name, arguments in programs.items():
            began = time.perf_counter()
            subprocess.run([sys.executable, *arguments], check=True, capture_output=True)
            taken[name].append(time.perf_counter() - began)
        shutil.rmtree("played")
    ours, theirs = map(median, taken.values())
    return (
        f"On {FILES} files of {ROWS_A_FILE:,} shots, `carambola simulate` takes {ours:.1f} "
        f"seconds with start-up, and Dask {theirs:.1f}."
    )


if __name__ == "__main__":
    with TemporaryDirectory() as scratch, chdir(scratch):
        print(text := "\n\n".join([rows_table(), boards_sentence(), files_sentence()]))
    rewrite(PAGE, text, "benchmarks.threads")
