"""What a sweep writes, as other tools see it."""

import json
import os
import shutil
from pathlib import Path

import duckdb
import pandas as pd
import polars as pl
import pyarrow.parquet as pq
import pytest
from pandas.testing import assert_frame_equal

import carambola
from tests import commands, oracle
from tests.report.folders import ALL_TABLES, digests, edit_manifest, forget_digests


def assert_true_tables(report, size, cushions=3):
    shots = oracle.shots_table(size, cushions)
    assert_frame_equal(report.shots(), shots)
    assert_frame_equal(report.carambolas(), oracle.carambolas_of(shots))
    assert (report.boards()[oracle.OUTCOMES].to_numpy() == oracle.counts_of(shots)).all()


@pytest.mark.parametrize("cushions", [0, 3, 8, 100])
def test_every_table_equals_the_judge(tmp_path, small_parts, cushions):
    report = carambola.sweep(tmp_path, 12, cushions=cushions, tables=ALL_TABLES)
    assert_true_tables(report, 12, cushions)
    assert_frame_equal(report.runs(), oracle.runs_of(oracle.shots_table(12, cushions)))
    assert report.verify(exhaustive=True).reds_tested == 12_100


@pytest.mark.parametrize(
    ("version", "tables"),
    [(1, ["boards", "carambolas", "shots"]), (2, ["boards", "shots", "runs"])],
)
def test_a_frozen_report_opens_whole_and_needs_no_mending(tmp_path, version, tables):
    frozen = Path(__file__).parent / f"version-{version}"
    folder = shutil.copytree(frozen, tmp_path / "report")
    report = carambola.open_report(folder)
    assert_true_tables(report, 6)
    assert report.verify(exhaustive=True).parts == 3
    assert carambola.sweep(folder, 6, tables=tables).info()["format_version"] == version
    assert digests(folder) == digests(frozen)


@pytest.mark.parametrize("checkpointed", [True, False])
@pytest.mark.parametrize("version", [1, 2])
def test_a_half_finished_frozen_report_resumes(tmp_path, version, checkpointed):
    folder = shutil.copytree(Path(__file__).parent / f"version-{version}", tmp_path / "report")
    (folder / "shots" / "part-000000.parquet").unlink()
    edit_manifest(folder, (lambda f: f.update(complete=False)) if checkpointed else forget_digests)
    tables = carambola.open_report(folder, partial=True).info()["parameters"]["tables"]
    report = carambola.sweep(folder, 6, tables=tables)
    assert_true_tables(report, 6)
    assert report.verify(exhaustive=True).parts == 3


def test_only_a_report_with_runs_leaves_version_1(tmp_path):
    for number, tables in enumerate([ALL_TABLES[:3], ["runs"]], 1):
        report = carambola.sweep(tmp_path / str(number), 5, tables=tables)
        assert json.loads((report.path / "manifest.json").read_text())["format_version"] == number


@pytest.mark.parametrize("table", ALL_TABLES)
@pytest.mark.parametrize("boards", [{"max_size": 12}, {"max_size": 2}, {"n": 2100, "m": 2500}])
def test_pandas_duckdb_and_polars_read_a_table_unaided(tmp_path, boards, table):
    if table == "shots" and "n" in boards:
        boards = {"n": 3, "m": 2500}
    ours = getattr(carambola.sweep(tmp_path, **boards, tables=[table]), table)()
    parts = str(tmp_path / table / "*.parquet")
    for theirs in (
        pd.read_parquet(tmp_path / table),
        duckdb.read_parquet(parts).df(),
        pl.read_parquet(tmp_path / table).to_pandas(),
    ):
        assert list(theirs.columns) == list(ours.columns)
        assert theirs.to_numpy().tolist() == ours.to_numpy().tolist()


def test_the_layout_and_types_are_the_documented_ones(full_report):
    manifest = json.loads((full_report.path / "manifest.json").read_text())
    assert (manifest["format_version"], manifest["complete"]) == (2, True)
    assert manifest["package_version"] == carambola.__version__
    assert list(full_report.boards()) == [
        *("n", "m", "shots", *oracle.OUTCOMES, "cushions_to_corner", "steps_to_corner")
    ]
    for table in ALL_TABLES:
        paths = sorted((full_report.path / table).iterdir())
        assert [path.name for path in paths] == [f"part-{i:06}.parquet" for i in range(len(paths))]
        for field in pq.read_schema(paths[0]):
            assert field.name == "outcome" or (str(field.type), field.nullable) == ("int64", False)
    shots = pd.read_parquet(full_report.path / "shots")
    assert list(shots.outcome.cat.categories) == oracle.OUTCOMES


def test_files_follow_the_umask(folder):
    umask = os.umask(0)
    os.umask(umask)
    paths = [folder / "manifest.json", *folder.glob("*/*")]
    assert {path.stat().st_mode & 0o777 for path in paths} == {0o666 & ~umask}


def test_parts_do_not_depend_on_the_workers(folder, tmp_path):
    for workers in (1, 5):
        other = carambola.sweep(tmp_path / str(workers), 20, workers=workers)
        assert digests(other.path) == digests(folder)


def test_the_command_sums_up_and_gives_a_line_that_works(cli, tmp_path):
    name = "it's [red]" if os.name == "nt" else 'it\'s "[red]"'  # Windows allows no " in a name.
    result = cli("sweep", 20, "-o", tmp_path / name)
    assert (result.code, result.out) == (0, "")
    for total in ("3,472", "16,524", "15,136", "81,832", "kB", "Done in"):
        assert total in result.err
    exec(result.err.splitlines()[-1].strip(), scope := {})
    assert len(scope["report"].carambolas()) == 3472


def test_ranges_include_both_ends(cli, tmp_path):
    assert cli("sweep", "--n", "4:6", "--m", "5:11:3", "-o", tmp_path).code == 0
    boards = carambola.open_report(tmp_path).boards()
    assert (set(boards.n), set(boards.m)) == ({4, 5, 6}, {5, 8, 11})


@pytest.mark.slow
def test_memory_does_not_grow_with_the_rows(tmp_path):
    def peak(name, *boards):
        return commands.peak_megabytes("sweep", *boards, "--workers", 2, "-o", tmp_path / name)

    carambola.sweep(tmp_path / "compiled", 5, tables=ALL_TABLES)
    usual = peak("usual", 200)
    assert peak("large", 400) < 1.25 * usual
    assert peak("thin", "--n", "3:5", "--m", "3:1000000") < 1.5 * usual
    assert peak("huge", "--n", 666_667, "--m", 1_000_000) < 1.5 * usual
    assert peak("shots", "--n", 1000, "--m", 3000, "--tables", "shots") < 1.5 * usual
