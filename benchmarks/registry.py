"""Every implementation of every job. Those listed here are timed, and tested to agree."""

from functools import partial
from operator import itemgetter
from pathlib import Path

import numba
import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pyarrow.parquet as pq

import carambola
from benchmarks.jobs import (
    BEST_RED,
    CSV_TO_PARQUET,
    EXHAUSTIVE,
    EXPAND,
    GIVEN_REDS,
    JOBS,
    MANY_REDS,
    MOST_CUSHIONS_PER_SHOT,
    MOVE,
    MOVED,
    NARROW,
    ONE_RED,
    PARQUET_TO_PARQUET,
    READ_BOARD,
    REDS,
    RUNS,
    SIMULATE,
    SIMULATE_EACH,
    SIMULATE_FEW,
    SIMULATE_FILE,
    SIMULATE_SHORT,
    SIMULATE_UNTIDY,
    SIMULATE_WITH,
    SUMMARIZE,
    SWEEP,
    WIDE,
    WIDE_TO_PARQUET,
)
from benchmarks.peers import in_duckdb, in_numba, in_polars, vectorised
from carambola._base.chunks import for_each_chunk
from carambola._bench.built_in import NUMPY, OURS, PEERS, STEPPER, ours
from carambola._boards.exhaustive import count_every_red
from carambola._boards.grid import Grid
from carambola._boards.listing import BOARDS, CARAMBOLAS
from carambola._files import pipeline
from carambola._files.inputs import Input
from carambola._files.jobs import simulate_job
from carambola._report.part_file import GROUP_ROWS, writer_options
from carambola._report.tables import TABLES
from carambola_kernels.peers import NUMPY_CHUNK_ROWS

__all__ = ["JOBS"]


def sweep(table, size, threads):
    return carambola.sweep("report", size, tables=table, workers=threads).path / table


SWEEP.add(OURS)(partial(sweep, "carambolas"))
SWEEP.add("DuckDB", slow=True)(partial(in_duckdb.write, in_duckdb.CARAMBOLAS))
SWEEP.add("Polars", slow=True)(partial(in_polars.write, in_polars.carambolas))
RUNS.add(OURS)(partial(sweep, "runs"))
RUNS.add("DuckDB")(partial(in_duckdb.write, in_duckdb.RUNS))
RUNS.add("Polars")(partial(in_polars.write, in_polars.runs))


def ready_made(table, find, size):
    rows = find(size)
    return pa.table([rows[name].to_numpy() for name in rows], schema=table.schema), size


def only_encode(table, given, threads):
    rows, size = given
    options = writer_options(Grid.from_arguments(size, None, None, 3), table)

    def write_part(part):
        pq.write_table(rows[part], f"{part.start}.parquet", row_group_size=GROUP_ROWS, **options)

    for_each_chunk(write_part, len(rows), threads, table.least_part_rows)
    return Path()


for job, table, find in (
    (SWEEP, TABLES["carambolas"], carambola.find_carambolas),
    (RUNS, TABLES["runs"], carambola.find_runs),
):
    prepare = partial(ready_made, table, find)
    add = job.add("only encoding the rows", prepare=prepare, answers=False, slow=job is SWEEP)
    add(partial(only_encode, table))


@EXPAND.add(OURS)
def expand(reports, threads):
    return reports["runs"].carambolas()


@EXPAND.add("reading our stored rows")
def read_rows(reports, threads):
    return reports["carambolas"].carambolas()


@EXPAND.add("Polars reading stored rows")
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


@MANY_REDS.add(OURS)
def summarize_many_reds(size, threads):
    return summarize_reds(size, threads)


@ONE_RED.add(OURS)
def find_one_red(size, threads):
    return carambola.find_carambolas(size, red=BEST_RED, workers=threads)


@GIVEN_REDS.add(OURS)
def count_given_reds(size, threads):
    x, y = np.mgrid[1:101, 1:101].reshape(2, -1)
    return carambola.summarize_reds(size, reds={"red_x": x, "red_y": y}, workers=threads)


GIVEN_REDS.add("listing the one red (1, 7)", answers=False)(find_one_red)


@ONE_RED.add(NUMPY)
def find_one_red_in_numpy(size, threads):
    lines, sides, found = vectorised.lines_of(BEST_RED), np.arange(3, size + 1), []

    def solve(rows):
        found.extend(vectorised.on_line(line, BEST_RED, sides[rows], size) for line in lines)

    for_each_chunk(solve, len(sides), threads, 2**16)
    return pd.DataFrame(np.hstack(found).T, columns=CARAMBOLAS.columns, copy=False)


def simulate(cushions, shots, threads):
    return carambola.simulate(shots, cushions=cushions, workers=threads)


def simulate_in(peer, cushions, shots, threads):
    return peer.play(cushions, threads)(*(shots[name].to_numpy() for name in shots))


def some_shots(shots):
    return shots[:1_000_000]


for cushions, job in {3: SIMULATE, **SIMULATE_WITH}.items():
    job.add(OURS)(partial(simulate, cushions))
    for name, peer in PEERS.items():  # Those of `carambola bench`.
        run = partial(simulate_in, peer, cushions)
        if peer.answers and not peer.stepping:
            job.add(name, slow=cushions > 3)(run)
        elif cushions == 3 and peer.stepping:
            job.add(f"{name}, on a sample", prepare=some_shots, slow=True)(run)
        elif not peer.stepping:
            job.add(name, answers=False)(run)
    if cushions != 3:
        job.add("with 3 cushions", answers=False)(partial(simulate, 3))


@SIMULATE.add("a parallel Numba loop")
def simulate_leg_by_leg(shots, threads, play=in_numba.play):
    numba.set_num_threads(min(threads, numba.config.NUMBA_NUM_THREADS))
    return play(*(shots[name].to_numpy() for name in shots))


for cushions in (4, 6):
    loop = partial(simulate_leg_by_leg, play=in_numba.leg_by_leg(cushions))
    SIMULATE_WITH[cushions].add("a parallel Numba loop")(loop)


@SIMULATE_SHORT.add(OURS)
def play_without_a_frame(shots, threads):
    return ours(3, threads)(*(shots[name].to_numpy() for name in shots))


SIMULATE_SHORT.add("a parallel Numba loop")(simulate_leg_by_leg)
SIMULATE_SHORT.add("on one thread", answers=False)(lambda shots, _: play_without_a_frame(shots, 1))
SIMULATE_SHORT.add("with its DataFrame", answers=False)(partial(simulate, 3))
SIMULATE_EACH.add(OURS)(partial(simulate, "wanted"))
SIMULATE_EACH.add(f"with {MOST_CUSHIONS_PER_SHOT} cushions for all", answers=False)(
    partial(simulate, MOST_CUSHIONS_PER_SHOT)
)
SIMULATE_FEW.add(OURS, threaded=False)(partial(simulate, 3))


def result_columns(shots):
    played = carambola.simulate(shots)
    return {name: played[name].values for name in played}


@SIMULATE_FEW.add(
    "only building the DataFrame", prepare=result_columns, threaded=False, answers=False
)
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
        in_numba.step_every_red(n[one.start], m[one.start], 3, counts[one.start])

    for_each_chunk(step_board, len(boards), threads, chunk_rows=1)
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

    for_each_chunk(fill, len(boards), threads, NUMPY_CHUNK_ROWS)
    return pd.DataFrame(out.T, columns=BOARDS.columns, copy=False)


@MOVE.add(OURS)
def move(balls, threads):
    return carambola.move_balls(balls, workers=threads)


@MOVE.add(NUMPY)
def move_in_numpy(balls, threads):
    moved = {name: np.empty(len(balls), np.int64) for name in MOVED}
    columns = [*(balls[name].to_numpy() for name in balls), *moved.values()]

    def fill(rows):
        vectorised.move(*(column[rows] for column in columns))

    for_each_chunk(fill, len(balls), threads, NUMPY_CHUNK_ROWS)
    return moved


@SIMULATE_FILE.add(OURS)
def simulate_file(source, threads, target=Path("played.csv")):
    table = Input(source)
    pipeline.run(simulate_job(3, table), table, target, workers=threads)
    return target


SIMULATE_FILE.add("Polars")(in_polars.simulate_file)
for job in SIMULATE_UNTIDY:
    job.add(OURS, prepare=itemgetter("untidy"))(simulate_file)
    job.add("on the tidy file", prepare=itemgetter("tidy"))(simulate_file)

to_parquet = partial(simulate_file, target=Path("played.parquet"))
for job in (PARQUET_TO_PARQUET, CSV_TO_PARQUET):
    job.add(OURS)(to_parquet)
    job.add("Polars")(partial(in_polars.simulate_file, target=Path("played.parquet")))
for job in WIDE_TO_PARQUET:
    job.add(OURS, prepare=itemgetter(WIDE), slow=True)(to_parquet)
    yardstick = f"on as many cells in {NARROW} columns"
    job.add(yardstick, prepare=itemgetter(NARROW), slow=True, answers=False)(to_parquet)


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
