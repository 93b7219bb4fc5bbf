"""Every implementation of every job. Those listed here are timed, and tested to agree."""

from functools import partial
from pathlib import Path

import duckdb
import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pyarrow.csv
import pyarrow.parquet as pq

import carambola
from benchmarks.jobs import (
    ENDING,
    EXHAUSTIVE,
    JOBS,
    MOVE,
    MOVED,
    OURS,
    READ_BOARD,
    SIMULATE,
    SIMULATE_FILE,
    SUMMARIZE,
    SWEEP,
)
from benchmarks.peers import floor, stepper, vectorised
from benchmarks.peers.chunks import in_chunks, map_columns
from carambola._boards.exhaustive import count_every_red
from carambola._boards.grid import Grid
from carambola._boards.tables import BOARDS, CARAMBOLAS
from carambola._files import pipeline
from carambola._report.part_file import GROUP_ROWS, writer_options

__all__ = ["JOBS"]


@SWEEP.add(OURS)
def sweep(size, threads):
    return carambola.sweep("report", size, workers=threads).path / "carambolas"


def ready_made(size):
    return carambola.find_carambolas(size), size


def write_parts(write, rows, threads):
    """Parts of the same size as ours, written side by side."""

    def write_part(part):
        write(rows[part], f"part-{part.start:012}.parquet")

    in_chunks(write_part, len(rows), CARAMBOLAS.least_part_rows, threads)
    return Path()


@SWEEP.add("pyarrow, ready-made rows, our settings", prepare=ready_made)
def write_with_our_settings(given, threads):
    rows, size = given
    table = pa.table([rows[name].to_numpy() for name in rows], schema=CARAMBOLAS.schema)
    options = writer_options(Grid.from_arguments(size, None, None, 3), CARAMBOLAS)
    write = partial(pq.write_table, row_group_size=GROUP_ROWS, **options)
    return write_parts(write, table, threads)


@SWEEP.add("pandas, ready-made rows", prepare=ready_made, slow=True)
def write_with_pandas(given, threads):
    return write_parts(pd.DataFrame.to_parquet, given[0], threads)


@SWEEP.add("Polars, ready-made rows", prepare=ready_made, slow=True)
def write_with_polars(given, threads):
    rows = pl.DataFrame({name: column.to_numpy() for name, column in given[0].items()})
    return write_parts(pl.DataFrame.write_parquet, rows, threads)


@SWEEP.add("DuckDB", slow=True)
def sweep_in_duckdb(size, threads, materialized=""):
    query = Path(floor.__file__).with_name("sweep.sql").read_text()
    query = query.format(materialized=materialized)
    with duckdb.connect(config={"threads": threads, "preserve_insertion_order": False}) as database:
        copy = f"COPY ({query}) TO 'rows.parquet' (FORMAT parquet, COMPRESSION zstd)"
        database.execute(copy, {"size": size})
    return Path()


@SWEEP.add("DuckDB, boards materialised", slow=True)
def sweep_in_duckdb_in_parallel(size, threads):
    """DuckDB runs a pipeline that starts from `range` on one thread, whatever `threads` says."""
    return sweep_in_duckdb(size, threads, "MATERIALIZED")


@SIMULATE.add(OURS)
def simulate(shots, threads):
    return carambola.simulate(shots, workers=threads)


@SIMULATE.add("read and write only", answers=False)
def read_and_write_only(shots, threads):
    return map_columns(floor.read_and_write, shots, ENDING, 2**18, threads)


@SIMULATE.add("NumPy")
def simulate_in_numpy(shots, threads):
    return map_columns(vectorised.play, shots, ENDING, vectorised.CHUNK_ROWS, threads)


@SIMULATE.add("Numba stepper, on a sample", prepare=lambda shots: shots[:1_000_000], slow=True)
def step_compiled(shots, threads):
    return map_columns(stepper.step_shots, shots, ENDING, 2**12, threads)


@SIMULATE.add(
    "Python stepper, on a sample", prepare=lambda shots: shots[:2000], slow=True, threaded=False
)
def step_in_python(shots, threads):
    endings = [stepper.step_one(*shot) for shot in shots.to_numpy().tolist()]
    return pd.DataFrame(endings, columns=list(ENDING))


@EXHAUSTIVE.add(OURS)
def count_by_diagonals(boards, threads):
    return count_every_red({name: boards[name].to_numpy() for name in boards}, 3, threads).T


def some_boards(boards):
    return boards.sample(min(len(boards), 64), random_state=0).sort_index()


@EXHAUSTIVE.add("Numba stepper, on a sample", prepare=some_boards, slow=True)
def count_by_stepping(boards, threads):
    n, m, counts = boards.n.tolist(), boards.m.tolist(), np.zeros((len(boards), 4), np.int64)

    def step_board(one):
        stepper.step_every_red(n[one.start], m[one.start], counts[one.start])

    in_chunks(step_board, len(boards), 1, threads)
    return counts


@SUMMARIZE.add(OURS)
def summarize(size, threads):
    return carambola.summarize_boards(size, workers=threads)


@SUMMARIZE.add("NumPy")
def summarize_in_numpy(size, threads):
    boards = np.arange((size - 2) ** 2)
    out = np.empty((len(BOARDS.columns), len(boards)), np.int64)

    def fill(rows):
        vectorised.summarize(boards[rows], size - 2, out[:, rows])

    in_chunks(fill, len(boards), vectorised.CHUNK_ROWS, threads)
    return pd.DataFrame(out.T, columns=BOARDS.columns, copy=False)


@MOVE.add(OURS)
def move(balls, threads):
    return carambola.move_balls(balls, workers=threads)


@MOVE.add("NumPy")
def move_in_numpy(balls, threads):
    return map_columns(vectorised.move, balls, MOVED, vectorised.CHUNK_ROWS, threads)


@SIMULATE_FILE.add(OURS)
def simulate_file(source, threads, target=Path("played.csv")):
    pipeline.run(pipeline.simulate_job(3), source, target, workers=threads)
    return target


@SIMULATE_FILE.add("carambola, to Parquet")
def simulate_file_to_parquet(source, threads):
    return simulate_file(source, threads, Path("played.parquet"))


@SIMULATE_FILE.add("pyarrow's reader alone", answers=False)
def only_read(source, threads):
    return pyarrow.csv.read_csv(source)


@READ_BOARD.add(OURS, threaded=False)
def read_board(given, threads):
    report, n, m = given
    return report.carambolas(n=n, m=m)


@READ_BOARD.add("pandas, with filters")
def read_board_with_filters(given, threads):
    report, n, m = given
    return pd.read_parquet(report.path / "carambolas", filters=[("n", "=", n), ("m", "=", m)])


@READ_BOARD.add("full scan", slow=True)
def read_board_by_scanning(given, threads):
    report, n, m = given
    batches = (rows[(rows.n == n) & (rows.m == m)] for rows in report.batches("carambolas"))
    return pd.concat(batches, ignore_index=True)
