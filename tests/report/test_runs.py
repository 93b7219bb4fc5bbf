"""A report of runs stands in for one of carambolas."""

import re

import pandas as pd
import pytest
from pandas.testing import assert_frame_equal

import carambola
from carambola import ReportError
from carambola._report import pieces, selection, size, sweep
from carambola._report.tables import TABLES
from tests import oracle
from tests.commands import pasted
from tests.report.folders import DAMAGES, digests, edit_manifest

PART = "runs/part-000001.parquet"


@pytest.fixture
def report(tmp_path, small_parts):
    return carambola.sweep(tmp_path / "runs", 50, tables="runs")


def test_known_runs():
    assert carambola.find_runs(n=7, m=10).iloc[:, 2:].to_numpy().tolist() == [
        [1, 5, 1, -1, 13, 2],
        [4, 2, 1, -1, 16, 2],
    ]
    lengths = carambola.find_runs(100).length
    assert (len(lengths), 4 * lengths.sum()) == (13_538, 698_816)


@pytest.mark.parametrize("cushions", [3, 40])
@pytest.mark.parametrize("sides", [{}, {"n": 29}, {"m": range(4, 40, 7)}, {"n": 2}])
def test_runs_expand_across_parts_and_batches(tmp_path, small_parts, monkeypatch, cushions, sides):
    monkeypatch.setattr(selection, "_GROUPS_PER_BATCH", 1)
    monkeypatch.setattr(selection, "_PIECES_PER_BATCH", 1)
    monkeypatch.setattr(pieces, "_ROWS_PER_PIECE", 999)
    report = carambola.sweep(tmp_path, 40, tables="runs", cushions=cushions)
    expected = carambola.find_carambolas(40, **sides, cushions=cushions)
    assert_frame_equal(report.carambolas(**sides), expected, check_index_type=False)
    batches = list(report.batches("carambolas", **sides, columns=["steps", "m"]))
    assert all(0 < len(batch) <= 999 for batch in batches)
    rows = [row for batch in batches for row in batch.to_numpy().tolist()]
    assert rows == expected[["steps", "m"]].to_numpy().tolist()


def test_columns_come_in_the_order_asked_for(tmp_path):
    columns = ["steps", *oracle.SHOT]
    report = carambola.sweep(tmp_path, 100, tables="runs")  # Enough rows for several threads.
    assert_frame_equal(report.carambolas(columns=columns), carambola.find_carambolas(100)[columns])


@pytest.mark.parametrize("damage", DAMAGES)
def test_a_damaged_part_is_named_and_mended(cli, report, damage):
    sound = digests(report.path)
    damage(report.path / PART)
    result = cli("verify", report.path)
    assert (result.code, PART in result.err) == (1, True)
    assert cli(*pasted(result.err.split("run: carambola")[1])).code == 0
    assert digests(report.path) == sound


def test_expanding_names_a_missing_part(report):
    (report.path / PART).unlink()
    with pytest.raises(ReportError, match=f"{PART.replace('/', '.')} is damaged: it is missing"):
        report.carambolas()


def test_verify_misses_no_run_though_the_manifest_does(report):
    max((report.path / "runs").iterdir()).unlink()
    edit_manifest(report.path, lambda fields: fields["parts"]["runs"].pop())
    with pytest.raises(ReportError, match=r"carambolas in `runs`, and its manifest counts"):
        report.verify()


@pytest.mark.parametrize(
    "change",
    [
        {"length": 1},
        {"length": -1},
        {"steps": 1},
        {"dx": -2},
        {"red_x": 1, "red_y": -1, "steps": 1, "length": -1},
    ],
    ids=str,
)
def test_replaying_refuses_a_run_that_is_too_long_too_short_or_astray(change):
    def replays(runs):
        return TABLES["runs"].replays([runs[name].to_numpy() for name in runs], 3)

    run = carambola.find_runs(n=7, m=10)[:1]
    assert replays(run)
    assert not replays(run + pd.Series(change).reindex(run.columns, fill_value=0))


def test_parts_do_not_depend_on_the_workers(report, tmp_path):
    other = carambola.sweep(tmp_path / "other", 50, tables="runs", workers=1)
    assert len(digests(report.path)) == 4
    assert digests(other.path) == digests(report.path)


def test_a_dry_run_foretells_the_size_of_the_compact_tables(cli, tmp_path):
    hint = re.search(r"boards,runs` .* about ([\d.]+) MB", cli("sweep", 600, "--dry-run").out)
    compact = cli("sweep", 600, "--dry-run", "--tables", "boards,runs").out
    facts = carambola.sweep(tmp_path, 600, tables=["boards", "runs"]).info()
    assert 0.7 < float(hint[1]) * 1e6 / facts["bytes"] < 1.4
    assert f"{facts['tables']['runs']['rows']:,} rows" in compact
    assert "--tables" not in compact


def test_a_full_disk_and_a_long_sweep_point_to_runs(cli, tmp_path, monkeypatch, capsys):
    monkeypatch.setattr(sweep, "_ROWS_WORTH_A_HINT", 3000)
    for boards, hinted in ((10, False), (20, True)):
        carambola.sweep(tmp_path / str(boards), boards)
        assert ("`--tables boards,runs` holds" in capsys.readouterr().err) == hinted
    monkeypatch.setattr(size, "free_bytes", lambda folder: 10**6)
    assert "`--tables boards,runs` holds" in cli("sweep", 500, "-o", tmp_path / "large").err


def test_a_few_rows_from_runs_take_room_only_for_themselves(tmp_path, monkeypatch):
    rooms = []

    def assembled(pieces, names, room, real=selection.assembled):
        rooms.append(room)
        return real(pieces, names, room)

    monkeypatch.setattr(selection, "assembled", assembled)
    report = carambola.sweep(tmp_path, 30, tables="runs")
    assert [len(report.carambolas(n=7, m=10, red=red)) for red in (None, (4, 2))] == [16, 1]
    assert rooms == [16, 1]
