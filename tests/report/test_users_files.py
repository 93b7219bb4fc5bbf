"""A sweep replaces only what a sweep wrote, and nothing else is put among its parts."""

import shutil
from pathlib import Path

import duckdb
import pandas as pd
import pyarrow.parquet as pq
import pytest

import carambola
from tests.report.folders import PART


def contents(folder):
    files = (path for path in folder.rglob("*") if path.is_file())
    return {path: path.read_bytes() for path in files if path.name != ".carambola.lock"}


def save_a_table(path):
    pd.DataFrame({"mine": [1]}).to_parquet(path)


def add_a_column_in_pandas(path):
    pd.read_parquet(path).assign(mine=1).to_parquet(path)


def drop_a_row_in_pyarrow(path):
    with pq.ParquetFile(path) as file:
        rows = file.read()
    pq.write_table(rows[1:], path)


@pytest.mark.parametrize("options", [[], ["--overwrite"]])
@pytest.mark.parametrize(
    ("name", "write"),
    [
        ("carambolas/part-20261229.parquet", save_a_table),
        ("carambolas/part-000009.parquet", lambda path: path.write_text("mine")),
        ("boards/part-000001.parquet", lambda path: shutil.copy(path.parents[1] / PART, path)),
        ("boards/mine.parquet", save_a_table),
        ("manifest.json", lambda path: path.write_text('{"name": "carambola-report"}')),
        (PART, add_a_column_in_pandas),
        (PART, drop_a_row_in_pyarrow),
    ],
)
def test_a_file_in_the_way_is_named_and_nothing_changes(cli, folder, name, write, options):
    write(folder / name)
    before = contents(folder)
    result = cli("sweep", 20, *options, "-o", folder)
    assert (result.code, f"{folder / name} is in the way" in result.err) == (2, True)
    assert contents(folder) == before


@pytest.mark.parametrize("manifest_is_lost", [False, True])
@pytest.mark.parametrize("name", ["part-20261229.parquet", "part-000000.parquet"])
def test_a_file_out_of_the_way_is_left_alone(folder, name, manifest_is_lost):
    (folder / "shots").mkdir()
    save_a_table(folder / "shots" / name)
    if manifest_is_lost:
        (folder / "manifest.json").unlink()
    assert carambola.sweep(folder, 10, overwrite=True).verify().replayed == 208
    assert pd.read_parquet(folder / "shots").mine.tolist() == [1]


@pytest.mark.parametrize("name", [".DS_Store", "_notes.txt", ".ipynb_checkpoints"])
def test_a_dropped_table_is_never_read_as_no_rows(folder, name):
    (folder / "carambolas" / name).write_text("mine")
    carambola.sweep(folder, 20, tables=["boards", "runs"], overwrite=True).verify()
    with pytest.raises((OSError, ValueError)):
        pd.read_parquet(folder / "carambolas")
    assert (folder / "carambolas" / name).exists() == (name != ".DS_Store")


def test_a_file_named_like_a_table_is_in_the_way(cli, folder):
    (folder / "runs").write_text("mine")
    assert "runs is in the way" in cli("sweep", 9, "--tables=runs", "--overwrite", "-o", folder).err
    assert carambola.open_report(folder).verify().parts == 5


@pytest.mark.parametrize(
    ("command", "name"),
    [
        (["simulate", PART], "played.parquet"),
        (["laws"], "laws.csv"),
        (["show", 7, 10], "board.png"),
        (["sweep", 9], "inner/report"),
    ],
)
def test_no_command_writes_into_a_table(cli, folder, monkeypatch, command, name):
    monkeypatch.chdir(folder)
    before = contents(folder)
    result = cli(*command, "-o", f"carambolas/{name}")
    assert (result.code, "inside the table `carambolas`" in result.err) == (2, True)
    assert contents(folder) == before


@pytest.mark.parametrize("dry_run", [[], ["--dry-run"]])
@pytest.mark.parametrize("place", ["n=5/r", "N=5/r", "m=3", "steps=1/a/r"])
def test_a_folder_that_would_pass_for_a_column_is_refused(cli, tmp_path, place, dry_run):
    result = cli("sweep", 12, *dry_run, "-o", tmp_path / place)
    assert (result.code, "DuckDB would read" in result.err) == (2, True)
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize("place", ["n=5/r", "cushions=3/r", "size=12"])
def test_a_folder_that_tells_the_truth_is_accepted(tmp_path, place):
    report = carambola.sweep(tmp_path / place, 12, n=5)
    theirs = duckdb.read_parquet(f"{report.path}/boards/*.parquet").df()
    assert theirs[["n", "m"]].equals(report.boards(columns=["n", "m"]))


@pytest.mark.parametrize("marked", [False, True])
def test_the_folders_and_marks_of_a_workflow_tool_are_not_in_the_way(cli, tmp_path, marked):
    for name in ("boards", "runs", "logs/today"):
        (tmp_path / name).mkdir(parents=True)
    if marked:
        (tmp_path / "boards/.snakemake_timestamp").touch()
    assert cli("sweep", 10, "-o", tmp_path).code == 0
    (tmp_path / "carambolas/.snakemake_timestamp").touch()
    assert cli("verify", tmp_path).code == cli("sweep", 10, "-o", tmp_path).code == 0
    assert len(pd.read_parquet(tmp_path / "carambolas")) == carambola.count_carambolas(10)


@pytest.mark.parametrize("name", ["sweep.log", "logs/sweep.log", "runs/._data/mine.txt"])
def test_a_folder_that_is_no_report_is_refused_for_a_file_by_name(cli, tmp_path, name):
    (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
    (tmp_path / name).touch()
    refusal = cli("sweep", 10, "-o", tmp_path)
    assert (refusal.code, f"it holds {Path(name)};" in refusal.err) == (2, True)
