"""However a sweep stops, another program gets a whole table or an error."""

import os
import shutil
from itertools import count
from pathlib import Path

import dask.dataframe as dd
import duckdb
import pandas as pd
import polars as pl
import pyarrow.parquet as pq
import pytest

import carambola
from carambola._report import sweep, worker
from carambola._report.contents import UNFINISHED
from tests.report.folders import PART, truncate

READERS = {
    "pandas": lambda table: len(pd.read_parquet(table)),
    "pyarrow": lambda table: len(pq.read_table(table, columns=["n"], filters=[("n", ">", 0)])),
    "fastparquet": lambda table: len(pd.read_parquet(table, engine="fastparquet")),
    "DuckDB": lambda table: duckdb.read_parquet(f"{table}/part-*.parquet").shape[0],
    "Polars": lambda table: pl.scan_parquet(table).select(pl.len()).collect().item(),
    "Dask": lambda table: len(dd.read_parquet(table).compute(scheduler="sync")),
}


def rows_or_none(read, table):
    try:
        return read(table)
    except Exception:
        return None


def rows_by_reader(table):
    return {name: rows_or_none(read, table) for name, read in READERS.items()}


@pytest.fixture
def stopped(tmp_path, small_parts, monkeypatch):
    """A report to size 20, with all its boards and two parts of its carambolas."""

    def write_two(orders, entry):
        if entry.number >= 2:
            raise KeyboardInterrupt
        return worker.write_part(orders, entry)

    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(sweep, "write_part", write_two)
        carambola.sweep(tmp_path / "stopped", 20)
    return tmp_path / "stopped"


@pytest.mark.slow
@pytest.mark.filterwarnings("ignore:.*fastparquet")
def test_every_reader_fails_on_an_unfinished_table_until_it_is_resumed(stopped):
    assert rows_by_reader(stopped / "carambolas") == dict.fromkeys(READERS)
    assert len(pd.read_parquet(stopped / "boards")) == 324
    carambola.sweep(stopped, 20)
    assert rows_by_reader(stopped / "carambolas") == dict.fromkeys(READERS, 3472)


def test_our_own_readers_still_say_what_is_there(cli, stopped):
    assert len(carambola.open_report(stopped, partial=True).carambolas()) == 2002
    assert "in 4 parts, 2 finished" in cli("info", stopped).out
    faults = cli("verify", stopped).err
    assert ("has not finished" in faults, UNFINISHED in faults) == (True, False)


def test_simulate_refuses_an_incomplete_table_as_plot_does(cli, stopped, folder):
    (folder / PART).unlink()
    for report in (stopped, folder):
        refusal = cli("simulate", report / "carambolas")
        assert refusal == cli("plot", report, "-o", report / "map.png")
        assert (refusal.code, "is incomplete" in refusal.err) == (1, True)


@pytest.mark.slow
@pytest.mark.parametrize("start", ["new", "resumed", "overwritten"])
def test_at_no_moment_of_a_sweep_does_pandas_read_some_of_a_table(folder, monkeypatch, start):
    """Looks before every change to a name, which is all that a kill could leave behind."""
    whole = {"boards": {324, 256}, "carambolas": {3472, carambola.count_carambolas(18)}}
    moments = count()

    def looking(change):
        def look_and_change(*arguments, **options):
            next(moments)
            for table, rows in whole.items():
                assert rows_or_none(READERS["pandas"], folder / table) in {None, *rows}
            return change(*arguments, **options)

        return look_and_change

    if start == "new":
        shutil.rmtree(folder)
    if start == "resumed":
        truncate(folder / PART)
    for name in ("replace", "rename", "unlink", "mkdir", "rmdir"):
        monkeypatch.setattr(Path, name, looking(getattr(Path, name)))
    if start == "overwritten":
        carambola.sweep(folder, 18, tables="carambolas", overwrite=True, workers=1)
        assert not (folder / "boards").exists()
    else:
        carambola.sweep(folder, 20, workers=1)
    assert next(moments) > 10
    assert len(pd.read_parquet(folder / "carambolas")) in whole["carambolas"]


def test_a_marker_left_beside_every_part_is_removed(folder):
    (folder / "boards" / UNFINISHED).write_text("unfinished")
    assert carambola.sweep(folder, 20).verify().parts == 5


@pytest.mark.skipif(os.name == "nt", reason="Windows cannot sync a folder")
def test_a_tables_names_reach_the_disk_before_it_is_declared_whole(tmp_path, monkeypatch):
    table, synced = tmp_path / "boards", []

    def fsync(descriptor):
        if table.exists() and os.path.samestat(os.fstat(descriptor), table.stat()):
            synced.append(sorted(path.name for path in table.iterdir()))

    monkeypatch.setattr(os, "fsync", fsync)
    carambola.sweep(tmp_path, 9, tables="boards")
    assert synced == [[UNFINISHED, "part-000000.parquet"]]
