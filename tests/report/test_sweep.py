"""A sweep looks before it leaps, and loses nothing."""

import errno
import json
import os
import re
import threading
import time
from pathlib import Path
from types import SimpleNamespace

import pytest

import carambola
from carambola._report import size, sweep, worker
from carambola._report.folder import sole_writer
from carambola._report.manifest import FORMAT_VERSIONS
from tests.commands import link
from tests.report.folders import PART, digests, edit_manifest, identities


def test_a_complete_report_is_left_alone(cli, folder):
    before = identities(folder), (folder / "manifest.json").read_bytes()
    result = cli("sweep", 20, "-o", folder)
    assert (result.code, "already complete" in result.err) == (0, True)
    assert (identities(folder), (folder / "manifest.json").read_bytes()) == before


@pytest.mark.parametrize(
    ("arguments", "difference"),
    [
        ([21], "n is 3:20, not 3:21"),
        ([20, "--m", "4:20"], "m is 3:20, not 4:20"),
        ([20, "--cushions", 2], "cushions is 3, not 2"),
        ([20, "--tables", "boards"], "tables is boards,carambolas, not boards"),
    ],
)
def test_other_parameters_are_refused_by_name(cli, folder, arguments, difference):
    before = identities(folder)
    result = cli("sweep", *arguments, "-o", folder)
    assert (result.code, difference in result.err) == (2, True)
    assert identities(folder) == before


def test_overwrite_replaces_only_the_reports_own_files(cli, folder):
    mine = [folder / "notes.txt", folder / "carambolas" / "mine.csv"]
    for path in mine:
        path.write_text("keep")
    assert cli("sweep", 10, "--tables", "boards", "--overwrite", "-o", folder).code == 0
    assert [path.read_text() for path in mine] == ["keep", "keep"]
    assert list(digests(folder)) == ["boards/part-000000.parquet"]
    assert carambola.open_report(folder).boards().carambola.sum() == 208


@pytest.mark.parametrize("name", ["thesis.tex", "manifest.json", "boards/part-000000.parquet"])
def test_a_folder_that_is_no_report_is_refused_even_with_overwrite(cli, tmp_path, name):
    (tmp_path / name).parent.mkdir(exist_ok=True)
    (tmp_path / name).write_text("{}")
    before = set(tmp_path.rglob("*"))
    result = cli("sweep", 10, "--overwrite", "-o", tmp_path)
    assert (result.code, "is not a report" in result.err) == (2, True)
    assert set(tmp_path.rglob("*")) == before


def test_a_linked_table_is_not_followed(cli, folder, tmp_path):
    outside = (folder / "carambolas").rename(tmp_path / "outside")
    link(folder / "carambolas", outside)
    assert cli("sweep", 10, "--overwrite", "-o", folder).code == 2
    assert len(list(outside.iterdir())) == 4


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ([10], "-o DIR"),
        ([10, "-o", "s3://bucket/report"], "is a URL"),
        (["--n", "3:9", "-o", "r"], "both n and m"),
        ([10, "--n", "9:3", "-o", "r"], "A <= B"),
        ([10, "--tables", "[red]", "-o", "r"], "[red]"),
        ([10, "--cushions", 101, "-o", "r"], "from 0 to 100"),
        ([10, "--workers", 0, "-o", "r"], "workers = 0"),
        ([1_000_001, "-o", "r"], "at most 1,000,000"),
        ([1_000_000, "-o", "r"], "`carambola count`"),
    ],
)
def test_bad_arguments_write_nothing(cli, tmp_path, monkeypatch, arguments, message):
    monkeypatch.chdir(tmp_path)
    result = cli("sweep", *arguments)
    assert (result.code, message in result.err) == (2, True)
    assert not list(tmp_path.iterdir())


def test_an_overwrite_that_cannot_fit_keeps_the_old_report(cli, folder, monkeypatch):
    before = identities(folder)
    monkeypatch.setattr(size, "free_bytes", lambda folder: 10**6)
    result = cli("sweep", 500, "--overwrite", "-o", folder)
    assert (result.code, "has 1.1 MB free" in result.err) == (2, True)
    assert identities(folder) == before


def test_a_disk_that_tells_no_size_is_not_taken_for_full(cli, tmp_path, monkeypatch):
    monkeypatch.setattr("shutil.disk_usage", lambda _: SimpleNamespace(total=0, used=0, free=0))
    assert re.search("free space +unknown\n", cli("sweep", 9, "--dry-run").out)
    assert cli("sweep", 9, "-o", tmp_path).code == 0


@pytest.mark.parametrize("boards", [[200], ["--n", "3:5", "--m", "3:100000"]])
def test_a_dry_run_foretells_the_report_and_writes_nothing(cli, tmp_path, boards):
    foretold = cli("sweep", *boards, "--dry-run", "-o", tmp_path / "report").out
    assert not list(tmp_path.iterdir())
    cli("sweep", *boards, "-o", tmp_path / "report")
    facts = json.loads(cli("info", tmp_path / "report", "--json").out)
    assert f"{facts['totals']['shots']:,}" in foretold
    for table in facts["tables"].values():
        assert f"{table['rows']:,} rows in {table['parts']} part" in foretold
    estimate = int(re.search(r"\(([\d,]+) bytes", foretold)[1].replace(",", ""))
    assert 0.5 < estimate / facts["bytes"] < 2


COMMANDS = [["info"], ["verify"], ["sweep", 20, "-o"]]


@pytest.mark.parametrize("command", [*COMMANDS, ["sweep", 20, "--overwrite", "-o"]])
def test_a_later_format_is_refused_and_kept(cli, folder, command):
    later = FORMAT_VERSIONS[-1] + 1
    edit_manifest(folder, lambda fields: fields.update(format_version=later))
    before = identities(folder)
    result = cli(*command, folder)
    assert (result.code, f"format version {later}" in result.err) == (1, True)
    assert identities(folder) == before


@pytest.mark.parametrize("command", COMMANDS)
@pytest.mark.parametrize(
    "spoil",
    [
        lambda text: text[:200],
        lambda text: b"",
        lambda text: bytes(len(text)),
        lambda text: b"\xff" + text,
        lambda text: text.replace(b"3472", b"3473"),
    ],
)
def test_a_damaged_manifest_is_named(cli, folder, command, spoil):
    path = folder / "manifest.json"
    path.write_bytes(spoil(path.read_bytes()))
    result = cli(*command, folder)
    assert (result.code, "manifest.json is damaged" in result.err) == (1, True)
    assert cli("sweep", 20, "--overwrite", "-o", folder).code == 0


@pytest.mark.parametrize(
    "change",
    [
        lambda fields: fields.update(totals={}),
        lambda fields: fields.update(parts={}),
        lambda fields: fields.update(format_version=2),
        lambda fields: fields["parts"]["carambolas"].pop(),
        lambda fields: fields["parts"].update({"../outside": fields["parts"]["boards"]}),
        lambda fields: fields["parameters"].update(tables=["/etc"]),
        lambda fields: fields["parameters"]["n"].update(stop=10**30),
    ],
)
def test_a_manifest_that_makes_no_sense_is_damaged_whatever_its_checksum(folder, change):
    edit_manifest(folder, change)
    with pytest.raises(carambola.ReportError, match="is damaged"):
        carambola.open_report(folder, partial=True)


def test_parts_without_a_manifest_are_not_replaced_unasked(cli, folder):
    (folder / "manifest.json").unlink()
    result = cli("sweep", 10, "-o", folder)
    assert (result.code, "lost its manifest" in result.err) == (1, True)
    assert (folder / PART).exists()


def test_a_sweep_that_stops_has_recorded_the_parts_before_it(tmp_path, small_parts, monkeypatch):
    def fail_on_the_third(orders, entry):
        if entry.number == 2:
            raise OSError("no space")
        return worker.write_part(orders, entry)

    monkeypatch.setattr(sweep, "_CHECKPOINT_SECONDS", 0)
    monkeypatch.setattr(sweep, "write_part", fail_on_the_third)
    with pytest.raises(OSError, match="no space"):
        carambola.sweep(tmp_path, 20, tables="carambolas", workers=1)
    parts = json.loads((tmp_path / "manifest.json").read_text())["parts"]["carambolas"]
    written = sorted(digests(tmp_path).items())
    assert [part["sha256"] for part in parts] == [written[0][1], written[1][1], None, None]


def test_a_resumed_sweep_never_looks_up_a_part_that_is_absent(folder, monkeypatch):
    """NFS would remember the answer, and go on giving it after a worker has written the part."""
    lost, stat, absent = folder / "carambolas" / "part-000001.parquet", os.stat, set()

    def remembering_stat(path, **options):
        if path == lost and (lost in absent or not os.access(lost, os.F_OK)):
            absent.add(lost)
            raise FileNotFoundError(path)
        return stat(path, **options)

    lost.unlink()
    monkeypatch.setattr(os, "stat", remembering_stat)
    assert carambola.sweep(folder, 20).info()["complete"]


def test_parts_grow_so_that_a_large_table_has_about_a_thousand(cli):
    parts = re.search(r"carambolas .* in ([\d,]+) parts", cli("sweep", 5000, "--dry-run").out)[1]
    assert 990 <= int(parts.replace(",", "")) <= 1000


@pytest.mark.parametrize("kept", ["parts", "start of the manifest"])
def test_the_advice_for_a_damaged_manifest_works_on_a_copy_without_dot_files(cli, folder, kept):
    (folder / ".carambola.lock").unlink(missing_ok=True)
    os.truncate(folder / "manifest.json", 0 if kept == "parts" else 100)
    for part in [] if kept == "parts" else list(folder.glob("*/*")):
        part.write_text("damaged")
    assert "--overwrite" in cli("info", folder).err
    assert cli("sweep", 20, "--overwrite", "-o", folder).code == 0


def test_another_programs_manifest_is_not_called_damaged(cli, tmp_path):
    (tmp_path / "manifest.json").write_text('{"name": "app"}')
    result = cli("info", tmp_path)
    assert (result.code, "is not a report" in result.err) == (2, True)


@pytest.mark.parametrize("number", [errno.ENOSYS, errno.ENOLCK])
def test_a_file_system_without_flock_is_named(cli, folder, monkeypatch, number):
    def refuse(*_):
        raise OSError(number, os.strerror(number))

    monkeypatch.setattr(pytest.importorskip("fcntl"), "flock", refuse)
    with sole_writer(folder):
        assert cli("sweep", 20, "-o", folder).code == 1
    (folder / ".carambola.soft-lock").write_text("")  # As a killed sweep may leave it.
    result = cli("sweep", 20, "-o", folder)
    assert (result.code, "flock" in result.err) == (1, True)
    Path(result.err.split("remove ")[1].strip()).unlink()
    assert cli("sweep", 20, "-o", folder).code == 0


@pytest.mark.parametrize("stage", ["size.count_rows", "sweep.write_part"])
def test_the_advice_after_a_stopped_overwrite_works(cli, folder, monkeypatch, stage):
    def stop(*_, **__):
        raise OSError(errno.EIO, "stopped")

    with monkeypatch.context() as patch:
        patch.setattr(f"carambola._report.{stage}", stop)
        resume = "without --overwrite" in cli("sweep", 9, "--overwrite", "-o", folder).err
    assert resume == (stage == "sweep.write_part")
    assert cli("sweep", 9, *["--overwrite"] * (not resume), "-o", folder).code == 0


def test_a_file_is_no_folder_for_a_report(cli, tmp_path):
    (tmp_path / "notes").write_text("mine")
    assert "is a file" in cli("sweep", 9, "--overwrite", "-o", tmp_path / "notes").err
    assert (tmp_path / "notes").read_text() == "mine"


def test_one_worker_encodes_one_part_at_a_time(tmp_path, small_parts, monkeypatch):
    encode, alone = worker.encode, threading.Lock()

    def encode_alone(*arguments):
        assert alone.acquire(blocking=False)
        time.sleep(0.01)
        encode(*arguments)
        alone.release()

    monkeypatch.setattr(worker, "encode", encode_alone)
    assert carambola.sweep(tmp_path, 20, workers=1).verify().parts == 5
