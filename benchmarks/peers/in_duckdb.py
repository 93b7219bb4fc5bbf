"""The three-cushion tables in SQL, in no order, as quickly as DuckDB was found to make them."""

from pathlib import Path

import duckdb

# Without MATERIALIZED, a pipeline that starts from `range` runs on one thread.
LEGS = """
WITH legs AS MATERIALIZED (
    SELECT height.cells - 1 AS a, width.cells - 1 AS b,
           least(a, b) AS narrow, greatest(a, b) AS wide,
           least(3 * narrow, greatest(2 * narrow, wide), 2 * wide) AS third_cushion,
           least(4 * narrow, greatest(3 * narrow, wide), 2 * wide) AS fourth_cushion
    FROM range(3, $size + 1) AS height(cells), range(3, $size + 1) AS width(cells)
    WHERE wide NOT IN (narrow, 2 * narrow, 3 * narrow)
)"""
X, Y = "a - abs(abs(steps - 2 * a) - a)", "b - abs(abs(steps - 2 * b) - b)"

# The steps of the fourth leg, less its one crossing at `a + b`.
CARAMBOLAS = f"""{LEGS}, reds AS (
    SELECT a, b, steps, {X} AS x, {Y} AS y
    FROM (SELECT a, b, unnest(range(third_cushion + 1, fourth_cushion)) AS steps FROM legs)
    WHERE steps <> a + b
)
SELECT a + 1 AS n, b + 1 AS m, a * bottom AS white_x, b * far AS white_y,
       abs(x - white_x) AS red_x, abs(y - white_y) AS red_y, steps
FROM reds, (VALUES (0, 0), (0, 1), (1, 0), (1, 1)) AS corners(bottom, far)"""

RUNS = f"""{LEGS}, stretches AS (
    SELECT a, b, third_cushion + 1 AS steps, least(a + b, fourth_cushion) AS stop FROM legs
    UNION ALL
    SELECT a, b, a + b + 1, fourth_cushion FROM legs WHERE a + b < fourth_cushion
)
SELECT a + 1 AS n, b + 1 AS m, {X} AS red_x, {Y} AS red_y,
       1 - 2 * (steps // a & 1) AS dx, 1 - 2 * (steps // b & 1) AS dy, steps, stop - steps AS length
FROM stretches WHERE steps < stop"""

REDS = f"SELECT red_x, red_y, count(*) AS carambola FROM ({CARAMBOLAS}) GROUP BY ALL"


def connect(threads):
    return duckdb.connect(config={"threads": threads, "preserve_insertion_order": False})


def write(query, size, threads):
    options = "COMPRESSION zstd, DICTIONARY_SIZE_LIMIT 0, PARQUET_VERSION v2"
    with connect(threads) as database:
        database.execute(f"COPY ({query}) TO 'rows.parquet' ({options})", {"size": size})
    return Path()
