"""What is timed: each job's sizes and input, and how to read an implementation's answer."""

from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.csv
import pyarrow.dataset

import carambola

OURS = "carambola"
SHOT = ["n", "m", "white_x", "white_y", "red_x", "red_y"]
ENDING = {"outcome": np.int8} | dict.fromkeys(["cushions", "steps", "end_x", "end_y"], np.int64)
MOVED = dict.fromkeys(["x", "y", "vx", "vy"], np.int64)


class Implementation(NamedTuple):
    name: str
    run: Callable
    """From `(input, threads)` to a result. It starts in an empty folder, and may write there."""
    prepare: Callable = lambda given: given
    """Not timed. It may convert the input, or take a sample for a slow implementation."""
    slow: bool = False
    """Timed a third as often."""
    threaded: bool = True
    answers: bool = True
    """False for a floor, which does only part of the job."""


@dataclass(eq=False)
class Job:
    name: str
    unit: str
    sizes: tuple[int, ...]
    tiny: int
    make_input: Callable
    """From a size, and a folder for any files."""
    work: Callable
    """From a result to the number of units done."""
    answer: Callable
    """From a result to a table that all implementations must agree on."""
    implementations: list[Implementation] = field(default_factory=list)

    def add(self, name, **options):
        """Decorates an implementation. The options are the fields of `Implementation`."""

        def register(run):
            self.implementations.append(Implementation(name, run, **options))
            return run

        return register


def random_shots(rows, folder):
    """Sides go up to 1000, but less in a tiny input, which would otherwise lack most outcomes."""
    random = np.random.default_rng(0)
    sides = random.integers(3, min(rows // 100, 1000) + 1, (2, rows))
    whites, reds = random.integers(0, 2, (2, rows)) * (sides - 1), random.integers(1, sides - 1)
    return pd.DataFrame(dict(zip(SHOT, [*sides, *whites, *reds], strict=True)))


def random_balls(rows, folder):
    """Slow enough not to overflow NumPy."""
    random = np.random.default_rng(0)
    sides = random.integers(1, 1001, (2, rows))
    columns = [*sides, *random.integers(0, sides + 1), *random.integers(-(10**6), 10**6, (3, rows))]
    return pd.DataFrame(dict(zip(["width", "height", *MOVED, "dt"], columns, strict=True)))


def shots_file(rows, folder):
    pyarrow.csv.write_csv(pa.table(random_shots(rows, folder)), folder / "shots.csv")
    return folder / "shots.csv"


def report_and_board(size, folder):
    return carambola.sweep(folder / "report", size), size * 2 // 3, size


def _endings(result):
    endings = pd.DataFrame(result)[list(ENDING)]
    if endings.outcome.dtype == "category":
        endings["outcome"] = endings.outcome.cat.codes
    return endings


def _files(path: Path):
    return pyarrow.dataset.dataset(path, format="csv" if path.suffix == ".csv" else "parquet")


def _rows(result):
    if isinstance(result, Path):
        return _files(result).count_rows()
    return len(next(iter(result.values())) if isinstance(result, dict) else result)


MILLIONS = (10**5, 10**6, 10**7)

SWEEP = Job(
    "sweep",
    unit="rows",
    sizes=(110, 230, 500),
    tiny=30,
    make_input=lambda size, folder: size,
    work=_rows,
    answer=lambda path: pd.read_parquet(path).sort_values(SHOT, ignore_index=True),
)
SIMULATE = Job("simulate", "shots", MILLIONS, 2000, random_shots, _rows, _endings)
EXHAUSTIVE = Job(
    "verify --exhaustive",
    unit="shots",
    sizes=(95, 170, 300),
    tiny=9,
    make_input=lambda size, folder: carambola.summarize_boards(size)[["n", "m", "shots"]],
    work=lambda counts: int(counts.sum()),
    answer=pd.DataFrame,
)
SUMMARIZE = Job(
    "summarize_boards", "boards", (300, 1000, 3000), 60, SWEEP.make_input, _rows, pd.DataFrame
)
MOVE = Job(
    "move_balls",
    unit="balls",
    sizes=MILLIONS,
    tiny=100_000,
    make_input=random_balls,
    work=_rows,
    answer=lambda balls: pd.DataFrame(balls)[list(MOVED)],
)
SIMULATE_FILE = Job(
    "simulate a CSV file",
    unit="shots",
    sizes=MILLIONS,
    tiny=1000,
    make_input=shots_file,
    work=_rows,
    answer=lambda path: _files(path).to_table().to_pandas().astype(str),
)
READ_BOARD = Job(
    "read one board", "reads", (215, 465, 1000), 30, report_and_board, lambda _: 1, pd.DataFrame
)

JOBS = [SWEEP, SIMULATE, EXHAUSTIVE, SUMMARIZE, MOVE, SIMULATE_FILE, READ_BOARD]
