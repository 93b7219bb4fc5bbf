"""Other programs read every row of a report, and their filters lose none."""

import dask.dataframe as dd
import duckdb
import pandas as pd
import polars as pl
import pyarrow.parquet as pq
import pytest

import carambola
from carambola._report import size, worker
from tests.report.folders import ALL_TABLES

WIDELY_SPACED = range(3, 10**6 + 1, 90_909)


def rows_found(folder, column, value):
    filters = [(column, "==", value)]
    query = f"SELECT * FROM read_parquet(?) WHERE {column} = ?"
    return {
        "pandas": len(pd.read_parquet(folder, filters=filters)),
        "Dask": len(dd.read_parquet(folder, filters=filters).compute(scheduler="sync")),
        "DuckDB": len(duckdb.execute(query, [f"{folder}/*.parquet", value]).fetchall()),
        "Polars": len(pl.scan_parquet(folder).filter(pl.col(column) == value).collect()),
    }


@pytest.mark.slow
@pytest.mark.parametrize("table", ALL_TABLES)
def test_a_filter_on_any_column_finds_all_its_rows(tmp_path, monkeypatch, table):
    rows = getattr(carambola.sweep(tmp_path / "whole", 12, tables=table), table)()
    monkeypatch.setattr(size, "MAX_PART_ROWS", len(rows) // 2 + 1)
    monkeypatch.setattr(worker, "GROUP_ROWS", len(rows) // 6)
    folder = carambola.sweep(tmp_path / "cut", 12, tables=table).path / table
    assert [pq.read_metadata(part).num_row_groups >= 3 for part in folder.iterdir()] == [True] * 2
    for column in rows:
        counts = rows[column].value_counts().sort_index().to_dict()
        for value in [*counts] if column == "outcome" else (min(counts), max(counts)):
            found = rows_found(folder, column, value)
            assert found == dict.fromkeys(found, counts[value]), (column, value)


@pytest.mark.filterwarnings("ignore:.*fastparquet")
@pytest.mark.parametrize(
    ("table", "boards"),
    [
        *((table, {"max_size": size}) for table in ALL_TABLES for size in (2, 12)),
        *(("boards", {"n": n, "m": range(3, 5794)}) for n in (5793, 5800, 12_000, 30_000)),
        ("boards", {"n": range(9990, 10_001), "m": range(3, 10_001), "cushions": 100}),
        ("boards", {"n": range(10**6 - 1, 10**6 + 1), "m": range(3, 10**6, 29)}),
        ("boards", {"n": range(3, 10**6, 400_000), "m": range(333_000, 334_000)}),
        ("boards", {"n": WIDELY_SPACED, "m": WIDELY_SPACED, "cushions": 100}),
        ("runs", {"n": WIDELY_SPACED, "m": WIDELY_SPACED, "cushions": 100}),
        ("carambolas", {"n": range(9, 10**6, 999_990), "m": 10**6 - 6, "cushions": 100}),
        ("shots", {"n": 3, "m": range(3, 10**5, 99_000), "cushions": 100}),
    ],
)
def test_fastparquet_reads_what_pyarrow_does(tmp_path, table, boards):
    folder = carambola.sweep(tmp_path, **boards, tables=table).path / table
    theirs, ours = (pd.read_parquet(folder, engine=name) for name in ("fastparquet", "pyarrow"))
    pd.testing.assert_frame_equal(theirs.astype(ours.dtypes), ours, check_categorical=False)


@pytest.mark.filterwarnings("ignore:.*fastparquet")
def test_large_boards_are_small_on_the_disk_and_every_reader_agrees(tmp_path):
    """This rests on pyarrow making a page of each chunk, which it does not document."""
    sides = {"n": range(9980, 10_001), "m": range(3, 10_001)}
    report, rows = carambola.sweep(tmp_path, **sides, tables="boards"), 21 * 9998
    assert report.info()["bytes"] < 5 * rows == 5 * report.verify().rows
    part = str(tmp_path / "boards/part-000000.parquet")
    for theirs in (
        pd.read_parquet(part, engine="fastparquet"),
        duckdb.read_parquet(part).df(),
        pl.read_parquet(part).to_pandas(),
    ):
        pd.testing.assert_frame_equal(theirs, carambola.summarize_boards(**sides))


@pytest.mark.parametrize("m", [range(3, 10**6, 500), range(3, 100)])
def test_a_column_that_jumps_in_most_rows_is_not_cut_into_pages(tmp_path, m):
    carambola.sweep(tmp_path, n=range(999_990, 10**6), m=m, tables="boards")
    group = pq.read_metadata(tmp_path / "boards/part-000000.parquet").row_group(0)
    assert "DELTA_BINARY_PACKED" not in group.column(2).encodings
