"""What Windows and macOS do differently, pretended so that it is tested anywhere."""

import errno
import os
import shutil
import subprocess
import sys
from collections import Counter
from pathlib import Path

import pytest

import carambola
from benchmarks.publish import machine
from carambola._base import system
from tests import commands


@pytest.fixture
def on_windows(monkeypatch):
    monkeypatch.setattr(system, "WINDOWS", True)
    monkeypatch.setattr(system, "_SECONDS_BETWEEN_TRIES", 0)


def keep_open(monkeypatch, method, is_open):
    real = getattr(Path, method)

    def refusing(path, *arguments, **options):
        if path.exists() and is_open(path):
            raise PermissionError(errno.EACCES, "Access is denied", str(path))
        return real(path, *arguments, **options)

    monkeypatch.setattr(Path, method, refusing)


@pytest.mark.parametrize("method", ["replace", "unlink", "rename", "read_bytes"])
def test_a_sweep_outwaits_a_reader(on_windows, tmp_path, monkeypatch, method):
    report, tries = carambola.sweep(tmp_path, 9), Counter()

    def is_open(path):
        tries[path] += 1
        return tries[path] % 3

    (tmp_path / "boards/part-000000.parquet").write_text("damaged")
    (tmp_path / ".carambola.lock").unlink(missing_ok=True)  # Windows does not keep it.
    keep_open(monkeypatch, method, is_open)
    assert carambola.sweep(tmp_path, 9).info()["complete"]
    report = carambola.sweep(tmp_path, 10, overwrite=True)
    assert (len(report.carambolas()), max(tries.values()) >= 3) == (208, True)
    assert not list(tmp_path.glob(".carambola-staging*"))


def test_a_file_that_stays_open_is_named(on_windows, cli, tmp_path, monkeypatch):
    carambola.sweep(tmp_path, 9)
    keep_open(monkeypatch, "unlink", lambda path: path.parent.name == "boards")
    result = cli("sweep", 10, "--overwrite", "-o", tmp_path)
    assert result.code == 1
    assert "close any program that has it open" in result.err and "part-000000" in result.err


def test_a_workers_open_file_does_not_spoil_the_end_of_a_sweep(on_windows, tmp_path, monkeypatch):
    keep_open(monkeypatch, "rename", lambda path: "staging" in path.name)
    assert carambola.sweep(tmp_path, 9).info()["complete"]


def test_elsewhere_a_refusal_is_final(monkeypatch):
    def refuse():
        raise PermissionError(errno.EACCES, "no")

    monkeypatch.setattr(system, "WINDOWS", False)
    with pytest.raises(PermissionError, match=r"no$"):
        system.patiently(refuse)


def test_a_pasted_path_has_the_quotes_that_windows_knows(on_windows, tmp_path):
    folder = tmp_path / "Zoé's & co"
    assert carambola.sweep(folder, 5).info()["command"].endswith(f'-o "{folder}"')


@pytest.mark.parametrize("closed", [True, False])
def test_an_invalid_argument_is_a_closed_pipe_only_if_it_is(on_windows, monkeypatch, closed):
    error = OSError(errno.EINVAL, "Invalid argument")

    def write(*_):
        if closed:
            raise error

    with monkeypatch.context() as patch:
        patch.setattr(os, "write", write)
        assert system.is_closed_pipe(error) == closed


@pytest.mark.slow
def test_a_path_that_the_locale_cannot_spell_is_still_printed(tmp_path):
    report = carambola.sweep(tmp_path / "Ł", 5)
    as_in_a_windows_pipe = os.environ | {"PYTHONIOENCODING": "cp1252:surrogateescape"}
    result = commands.run("info", report.path, env=as_in_a_windows_pipe)
    assert (result.code, r"\u0141" in result.out) == (0, True)


def test_what_a_mac_leaves_in_a_folder_is_ignored(tmp_path):
    (tmp_path / ".DS_Store").write_text("Finder's")
    report = carambola.sweep(tmp_path, 9)
    for name in (".DS_Store", "._part-000000.parquet"):
        (tmp_path / "carambolas" / name).write_text("Finder's")
    assert report.verify().replayed == 112
    (tmp_path / "carambolas" / ".other").touch()
    with pytest.raises(carambola.ReportError, match="other: it does not belong"):
        report.verify()


def test_figures_are_published_for_a_processor_that_tells_little():
    info = {"cpu": {"count": 4}, "machine": "aarch64", "system": "Linux", "python_version": "3.12"}
    text = machine({"machine_info": info, "datetime": "2026-01-02T03"})
    assert text.startswith("Measured on 2026-01-02: aarch64, 4 cores")


@commands.needs_sh
@pytest.mark.skipif(not shutil.which("make"), reason="needs make")
@pytest.mark.parametrize(
    ("python", "said"),
    [
        ("exit 1", "Move it away"),
        ('case "$2" in "import pip") exit 1;; ensurepip) echo added pip >&2;; esac', "added pip"),
    ],
    ids=["too old", "with no pip"],
)
def test_make_wipes_no_environment(tmp_path, python, said):
    (tmp_path / ".venv/bin").mkdir(parents=True)
    (tmp_path / ".venv/bin/python").write_text(f"#!/bin/sh\n{python}")
    (tmp_path / ".venv/bin/python").chmod(0o755)
    (tmp_path / ".venv/library").touch()
    makefile = Path(__file__).parents[2] / "Makefile"
    command = ["make", "-f", makefile, ".venv/usable", f"PYTHON={sys.executable}"]
    done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)
    assert (said in done.stderr, done.returncode == 0) == (True, said == "added pip")
    assert (tmp_path / ".venv/library").exists()
