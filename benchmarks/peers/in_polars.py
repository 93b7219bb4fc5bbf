"""The same tables as in `in_duckdb`, on Polars' streaming engine, which uses every core."""

from pathlib import Path

import polars as pl

import carambola

a, b, steps = pl.col("a"), pl.col("b"), pl.col("steps")
n, m = (a + 1).alias("n"), (b + 1).alias("m")


def _fold(side):
    return side - abs(abs(steps - 2 * side) - side)


def _legs(size):
    sides = pl.LazyFrame().select(a=pl.int_range(2, size))
    short, long = pl.min_horizontal(a, b), pl.max_horizontal(a, b)
    third, fourth = (
        pl.min_horizontal(k * short, pl.max_horizontal((k - 1) * short, long), 2 * long)
        for k in (3, 4)
    )
    boards = sides.join(sides.rename({"a": "b"}), how="cross")
    boards = boards.filter(long != short, long != 2 * short, long != 3 * short)
    return boards.with_columns(steps=third + 1, stop=fourth)


def carambolas(size):
    reds = _legs(size).filter(steps < pl.col("stop"))
    reds = reds.select(a, b, steps=pl.int_ranges(steps, "stop")).explode("steps")
    reds = reds.filter(steps != a + b).with_columns(x=_fold(a), y=_fold(b))
    corners = pl.LazyFrame({"bottom": [0, 0, 1, 1], "far": [0, 1, 0, 1]})
    white_x, white_y = a * pl.col("bottom"), b * pl.col("far")
    red_x, red_y = abs(pl.col("x") - white_x), abs(pl.col("y") - white_y)
    return reds.join(corners, how="cross").select(
        n, m, white_x=white_x, white_y=white_y, red_x=red_x, red_y=red_y, steps=steps
    )


def runs(size):
    legs, stop = _legs(size), pl.col("stop")
    halves = legs.with_columns(stop=stop.clip(None, a + b)), legs.with_columns(steps=a + b + 1)
    dx, dy = (1 - 2 * (steps // side & 1) for side in (a, b))
    return pl.concat(half.filter(steps < stop) for half in halves).select(
        n, m, red_x=_fold(a), red_y=_fold(b), dx=dx, dy=dy, steps=steps, length=stop - steps
    )


def write(table, size, threads):
    options = {"compression_level": 1, "statistics": False, "maintain_order": False}
    table(size).sink_parquet("rows.parquet", **options)
    return Path()


def simulate_file(source, threads, target=Path("played.csv")):
    """Polars reads and writes, a batch at a time, around our `simulate`."""

    def play(batch):
        shots = {column.name: column.to_numpy() for column in batch[:, :6]}
        return batch.hstack(pl.from_pandas(carambola.simulate(shots, workers=1).iloc[:, 6:]))

    shots = pl.scan_csv(source) if source.suffix == ".csv" else pl.scan_parquet(source)
    schema = play(shots.head(1).collect()).schema
    played = shots.map_batches(play, streamable=True, schema=schema)
    if target.suffix == ".csv":
        played.sink_csv(target)
    else:
        played.sink_parquet(target, compression="snappy", statistics=False)
    return target
