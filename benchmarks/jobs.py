"""What is timed: each job's sizes and input, and how to read an implementation's answer."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.csv
import pyarrow.dataset
import pyarrow.parquet as pq

import carambola
from carambola._base.frames import as_frame
from carambola._bench.trial import Trial

SHOT = ["n", "m", "white_x", "white_y", "red_x", "red_y"]
MOVED = ["x", "y", "vx", "vy"]
BEST_RED = 1, 7
MOST_CUSHIONS_PER_SHOT = 10
WIDE, NARROW = 2000, 40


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
    """False for a yardstick, which does another job or only part of this one."""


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
    cushions: int | None = None
    """Set where the input is shots, so that results get the checks of `carambola bench`."""
    repeats: int = 1
    """More, for a job too quick to time in a few calls."""
    implementations: list[Implementation] = field(default_factory=list)

    def add(self, name, **options):
        """Decorates an implementation. The options are the fields of `Implementation`."""

        def register(run):
            self.implementations.append(Implementation(name, run, **options))
            return run

        return register

    def first_fault(self, shots, result):
        """Of a job on shots. `result` may cover only the first of them."""
        got = self.answer(result)
        trial = Trial.of("shots", shots[: len(got)].to_numpy().T, self.cushions, 2)
        return trial.first_fault(dict(got.items()))


def random_shots(rows, folder):
    return carambola.sample_shots(rows, aimed=False)


def shots_with_cushions(rows, folder):
    wanted = np.random.default_rng(0).integers(0, MOST_CUSHIONS_PER_SHOT + 1, rows)
    return random_shots(rows, folder).assign(wanted=wanted)


def random_balls(rows, folder):
    """Slow enough not to overflow NumPy."""
    random = np.random.default_rng(0)
    sides = random.integers(1, 1001, (2, rows))
    columns = [*sides, *random.integers(0, sides + 1), *random.integers(-(10**6), 10**6, (3, rows))]
    return pd.DataFrame(dict(zip(["width", "height", *MOVED, "dt"], columns, strict=True)))


def shots_file(rows, folder):
    return saved(random_shots(rows, folder), folder / "shots.csv")


def saved(table, path):
    (pyarrow.csv.write_csv if path.suffix == ".csv" else pq.write_table)(pa.table(table), path)
    return path


def shots_in_parquet(rows, folder):
    return saved(random_shots(rows, folder), folder / "shots.parquet")


def shots_with_notes(rows, folder):
    random = np.random.default_rng(0)
    stakes, players = random.integers(0, 10**5, (2, rows))
    notes = {"stake": stakes / 100, "player": "player " + pd.Series(players).astype(str)}
    return saved(random_shots(rows, folder).assign(**notes), folder / "shots.csv")


def wide_and_narrow(suffix, cells, folder):
    """Shots with so many cells of other numbers, in many columns and in few."""
    files = {}
    for columns in (WIDE, NARROW):
        numbers = np.random.default_rng(0).integers(0, 1000, (cells // columns, columns))
        others = pd.DataFrame(numbers).add_prefix("other ")
        table = random_shots(len(others), folder).join(others)
        files[columns] = saved(table, folder / f"{columns}{suffix}")
    return files


def _other_cells(path):
    names = pq.read_schema(path).names
    return _rows(path) * sum(name.startswith("other ") for name in names)


def untidy_file(spoil, rows, folder):
    """The same shots as a tidy file, and as `spoil` rewrites its rows."""
    tidy = shots_file(rows, folder)
    header, rows = tidy.read_bytes().replace(b'"', b"").split(b"\n", 1)
    (folder / "untidy.csv").write_bytes(header + b"\n" + spoil(rows))
    return {"tidy": tidy, "untidy": folder / "untidy.csv"}


def with_blank_rows(text):
    rows = text.splitlines(keepends=True)
    return b",,,,,\n".join(b"".join(rows[i : i + 50_000]) for i in range(0, len(rows), 50_000))


UNTIDY = {
    "a blank row in 50,000": with_blank_rows,
    "a space after each comma": lambda text: text.replace(b",", b", "),
    "each number as 5.0": lambda text: text.replace(b",", b".0,").replace(b"\n", b".0\n"),
}


def both_reports(size, folder):
    return {
        name: carambola.sweep(folder / name, size, tables=name) for name in ("runs", "carambolas")
    }


def report_and_board(size, folder):
    return carambola.sweep(folder / "report", size), size * 2 // 3, size


def _endings(result):
    return as_frame(result, ["outcome"])


def _files(path: Path):
    return pyarrow.dataset.dataset(path, format="csv" if path.suffix == ".csv" else "parquet")


def _rows(result):
    if isinstance(result, Path):
        return _files(result).count_rows()
    return len(next(iter(result.values())) if isinstance(result, dict) else result)


def _sorted(columns):
    return lambda path: pd.read_parquet(path).sort_values(columns, ignore_index=True)


def _size(size, folder):
    return size


def _on_shots(name, sizes, cushions, repeats=1):
    return Job(name, "shots", sizes, 2000, random_shots, _rows, _endings, cushions, repeats)


SWEEP = Job("sweep", "rows", (110, 230, 500), 30, _size, _rows, _sorted(SHOT))
RUNS = Job("sweep runs", "runs", (300, 1000, 3000), 60, _size, _rows, _sorted(["n", "m", "steps"]))
EXPAND = Job(
    "expand runs",
    unit="rows",
    sizes=(300,),
    tiny=30,
    make_input=both_reports,
    work=_rows,
    answer=lambda rows: pa.table(rows).to_pandas(),
)
REDS = Job(
    "summarize_reds",
    unit="shots counted",
    sizes=(500,),
    tiny=30,
    make_input=_size,
    work=lambda reds: int(reds.carambola.sum()),
    answer=lambda reds: reds.query("carambola > 0").sort_values(SHOT[4:], ignore_index=True),
)
MANY_REDS = Job("summarize_reds, many", "reds", (5000,), 30, _size, _rows, pd.DataFrame)
GIVEN_REDS = Job(
    "summarize_reds, 10,000 given",
    unit="calls",
    sizes=(10**6,),
    tiny=300,
    make_input=_size,
    work=lambda _: 1,
    answer=pd.DataFrame,
)
ONE_RED = Job(
    "one red",
    unit="rows",
    sizes=(10**5, 10**6),
    tiny=300,
    make_input=_size,
    work=_rows,
    answer=lambda rows: rows.sort_values(SHOT, ignore_index=True),
)
SIMULATE = _on_shots("simulate", (10**5, 10**6, 10**7), 3)
SIMULATE_WITH = {k: _on_shots(f"simulate, {k} cushions", (10**7,), k) for k in (4, 6, 10, 100)}
SIMULATE_EACH = Job(
    "simulate, cushions per shot", "shots", (10**7,), 2000, shots_with_cushions, _rows, _endings
)
SIMULATE_SHORT = _on_shots("simulate, a short call", (10**5,), 3, repeats=200)
SIMULATE_FEW = _on_shots("simulate, few shots", (1000,), 3, repeats=200)
SIMULATE_FILE = Job(
    "simulate a CSV file",
    unit="shots",
    sizes=(10**7,),
    tiny=1000,
    make_input=shots_file,
    work=_rows,
    answer=lambda path: _files(path).to_table().to_pandas().astype(str),
)
SIMULATE_UNTIDY = [
    replace(
        SIMULATE_FILE,
        name=f"simulate a CSV file, {name}",
        sizes=(2 * 10**6,),
        make_input=partial(untidy_file, spoil),
        implementations=[],
    )
    for name, spoil in UNTIDY.items()
]
PARQUET_TO_PARQUET, CSV_TO_PARQUET = (
    replace(SIMULATE_FILE, name=name, sizes=(8 * 10**6,), make_input=make, implementations=[])
    for name, make in (
        ("simulate, Parquet to Parquet", shots_in_parquet),
        ("simulate, CSV with numbers and text to Parquet", shots_with_notes),
    )
)
WIDE_TO_PARQUET = [
    Job(
        f"simulate, {form} with {WIDE:,} more columns to Parquet",
        unit="cells",
        sizes=(4 * 10**7,),
        tiny=2 * WIDE,
        make_input=partial(wide_and_narrow, f".{form.lower()}"),
        work=_other_cells,
        answer=pd.read_parquet,
    )
    for form in ("Parquet", "CSV")
]
EXHAUSTIVE = Job(
    "verify --exhaustive",
    unit="shots",
    sizes=(300,),
    tiny=9,
    make_input=lambda size, folder: carambola.summarize_boards(size)[["n", "m", "shots"]],
    work=lambda counts: int(counts.sum()),
    answer=pd.DataFrame,
)
SUMMARIZE = Job("summarize_boards", "boards", (3000,), 60, _size, _rows, pd.DataFrame)
MOVE = Job(
    "move_balls",
    unit="balls",
    sizes=(10**7,),
    tiny=100_000,
    make_input=random_balls,
    work=_rows,
    answer=lambda balls: pd.DataFrame(balls)[MOVED],
)
READ_BOARD = Job(
    "read one board", "reads", (1000,), 30, report_and_board, lambda _: 1, pd.DataFrame, repeats=5
)

JOBS = [
    *(SWEEP, RUNS, EXPAND, READ_BOARD, SUMMARIZE, ONE_RED, REDS, MANY_REDS, GIVEN_REDS),
    EXHAUSTIVE,
    *(SIMULATE, *SIMULATE_WITH.values(), SIMULATE_EACH, SIMULATE_SHORT, SIMULATE_FEW, MOVE),
    *(SIMULATE_FILE, *SIMULATE_UNTIDY, PARQUET_TO_PARQUET, CSV_TO_PARQUET, *WIDE_TO_PARQUET),
]
