"""Every implementation of every job. Those listed here are timed, and tested to agree."""

from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pyarrow.parquet as pq

import carambola
from benchmarks.jobs import (
    EXHAUSTIVE,
    EXPAND,
    JOBS,
    MOVE,
    MOVED,
    READ_BOARD,
    REDS,
    RUNS,
    SIMULATE,
    SIMULATE_FEW,
    SIMULATE_FILE,
    SIMULATE_WITH,
    SUMMARIZE,
    SWEEP,
)
from benchmarks.peers import in_duckdb, in_polars, vectorised
from benchmarks.peers.chunks import in_chunks, map_columns
from carambola._bench.entrants import FLOOR, NUMPY, OURS, STEPPER, built_in
from carambola._boards.exhaustive import count_every_red
from carambola._boards.grid import Grid
from carambola._boards.tables import BOARDS, CARAMBOLAS
from carambola._files import pipeline
from carambola._report.part_file import GROUP_ROWS, writer_options
from carambola_kernels.peers import NUMPY_CHUNK_ROWS, step_every_red

__all__ = ["JOBS"]


def sweep(table, size, threads):
    return carambola.sweep("report", size, tables=table, workers=threads).path / table


SWEEP.add(OURS)(partial(sweep, "carambolas"))
SWEEP.add("DuckDB", slow=True)(partial(in_duckdb.write, in_duckdb.CARAMBOLAS))
SWEEP.add("Polars", slow=True)(partial(in_polars.write, in_polars.carambolas))
RUNS.add(OURS)(partial(sweep, "runs"))
RUNS.add("DuckDB")(partial(in_duckdb.write, in_duckdb.RUNS))
RUNS.add("Polars")(partial(in_polars.write, in_polars.runs))


def ready_made(size):
    rows = carambola.find_carambolas(size)
    return pa.table([rows[name].to_numpy() for name in rows], schema=CARAMBOLAS.schema), size


@SWEEP.add("pyarrow, given the rows", prepare=ready_made, answers=False, slow=True)
def only_encode(given, threads):
    rows, size = given
    options = writer_options(Grid.from_arguments(size, None, None, 3), CARAMBOLAS)

    def write_part(part):
        pq.write_table(rows[part], f"{part.start}.parquet", row_group_size=GROUP_ROWS, **options)

    in_chunks(write_part, len(rows), CARAMBOLAS.least_part_rows, threads)
    return Path()


@EXPAND.add(OURS)
def expand(reports, threads):
    return reports["runs"].carambolas()


@EXPAND.add("carambola, from stored rows")
def read_rows(reports, threads):
    return reports["carambolas"].carambolas()


@EXPAND.add("Polars, from stored rows")
def read_rows_in_polars(reports, threads):
    return pl.read_parquet(reports["carambolas"].path / "carambolas")


@REDS.add(OURS)
def summarize_reds(size, threads):
    return carambola.summarize_reds(size, workers=threads)


@REDS.add("DuckDB")
def group_reds_in_duckdb(size, threads):
    with in_duckdb.connect(threads) as database:
        return database.execute(in_duckdb.REDS, {"size": size}).df()


@REDS.add("Polars")
def group_reds_in_polars(size, threads):
    reds = in_polars.carambolas(size).group_by("red_x", "red_y").len("carambola")
    return reds.collect(engine="streaming").to_pandas()


def simulate(cushions, shots, threads):
    return carambola.simulate(shots, cushions=cushions, workers=threads)


def simulate_in(peer, cushions, shots, threads):
    """The peers of `carambola bench`."""
    return built_in(cushions, threads)[peer](*(shots[name].to_numpy() for name in shots))


for cushions, job in {3: SIMULATE, **SIMULATE_WITH}.items():
    job.add(OURS)(partial(simulate, cushions))
    job.add(NUMPY, slow=cushions > 3)(partial(simulate_in, NUMPY, cushions))
    if cushions != 3:
        job.add("carambola, 3 cushions", answers=False)(partial(simulate, 3))
SIMULATE.add(FLOOR, answers=False)(partial(simulate_in, FLOOR, 3))
SIMULATE.add(f"{STEPPER}, on a sample", prepare=lambda shots: shots[:1_000_000], slow=True)(
    partial(simulate_in, STEPPER, 3)
)
SIMULATE_FEW.add(OURS, threaded=False)(partial(simulate, 3))


def result_columns(shots):
    played = carambola.simulate(shots)
    return {name: played[name].values for name in played}


@SIMULATE_FEW.add("pandas, given the result", prepare=result_columns, threaded=False, answers=False)
def only_build_a_frame(columns, threads):
    return pd.DataFrame(columns)


@EXHAUSTIVE.add(OURS)
def count_by_diagonals(boards, threads):
    return count_every_red({name: boards[name].to_numpy() for name in boards}, 3, threads).T


def some_boards(boards):
    return boards.sample(min(len(boards), 64), random_state=0).sort_index()


@EXHAUSTIVE.add(f"{STEPPER}, on a sample", prepare=some_boards, slow=True)
def count_by_stepping(boards, threads):
    n, m, counts = boards.n.tolist(), boards.m.tolist(), np.zeros((len(boards), 4), np.int64)

    def step_board(one):
        step_every_red(n[one.start], m[one.start], 3, counts[one.start])

    in_chunks(step_board, len(boards), 1, threads)
    return counts


@SUMMARIZE.add(OURS)
def summarize(size, threads):
    return carambola.summarize_boards(size, workers=threads)


@SUMMARIZE.add(NUMPY)
def summarize_in_numpy(size, threads):
    boards = np.arange((size - 2) ** 2)
    out = np.empty((len(BOARDS.columns), len(boards)), np.int64)

    def fill(rows):
        vectorised.summarize(boards[rows], size - 2, out[:, rows])

    in_chunks(fill, len(boards), NUMPY_CHUNK_ROWS, threads)
    return pd.DataFrame(out.T, columns=BOARDS.columns, copy=False)


@MOVE.add(OURS)
def move(balls, threads):
    return carambola.move_balls(balls, workers=threads)


@MOVE.add(NUMPY)
def move_in_numpy(balls, threads):
    return map_columns(vectorised.move, balls, MOVED, NUMPY_CHUNK_ROWS, threads)


@SIMULATE_FILE.add(OURS)
def simulate_file(source, threads, target=Path("played.csv")):
    pipeline.run(pipeline.simulate_job(3), source, target, workers=threads)
    return target


SIMULATE_FILE.add("Polars")(in_polars.simulate_file)


@READ_BOARD.add(OURS, threaded=False)
def read_board(given, threads):
    report, n, m = given
    return report.carambolas(n=n, m=m)


@READ_BOARD.add("pandas")
def read_board_in_pandas(given, threads):
    report, n, m = given
    return pd.read_parquet(report.path / "carambolas", filters=[("n", "=", n), ("m", "=", m)])


@READ_BOARD.add("Polars")
def read_board_in_polars(given, threads):
    report, n, m = given
    return pl.scan_parquet(report.path / "carambolas").filter(n=n, m=m).collect().to_pandas()
