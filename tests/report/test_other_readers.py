"""Other programs' filters find every row of a report."""

import dask.dataframe as dd
import duckdb
import pandas as pd
import polars as pl
import pyarrow.parquet as pq
import pytest

import carambola
from carambola._report import size, worker
from tests.report.folders import ALL_TABLES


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
