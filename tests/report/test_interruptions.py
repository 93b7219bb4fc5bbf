"""Real processes, stopped in real ways."""

import signal
import subprocess
import sys

import pandas as pd
import pytest

import carambola
from carambola._report import size
from tests import commands
from tests.report.folders import digests, identities

pytestmark = pytest.mark.slow

SIZE, PART_ROWS = 40, 2000

# The command, with small parts. Before it publishes its fourth, it waits for its input to end.
PAUSING = f"""
import itertools, os
from carambola._cli import main
from carambola._report import size, worker

def encode(*arguments, real=worker.encode, parts=itertools.count(1)):
    real(*arguments)
    if next(parts) == 4:
        print("paused", flush=True)
        os.read(0, 1)

size.MAX_PART_ROWS, worker.encode = {PART_ROWS}, encode
main()
"""


@pytest.fixture
def clean(tmp_path_factory, monkeypatch):
    monkeypatch.setattr(size, "MAX_PART_ROWS", PART_ROWS)
    return digests(carambola.sweep(tmp_path_factory.mktemp("clean"), SIZE).path)


def parts(folder):
    return len(list(folder.glob("carambolas/part-0*")))


def paused_sweep(folder):
    command = [sys.executable, "-c", PAUSING, "sweep", str(SIZE), "--workers=1", "-o", folder]
    pipes = dict.fromkeys(["stdin", "stdout", "stderr"], subprocess.PIPE)
    process = commands.Process(command, **pipes)
    assert process.stdout.readline().strip() == b"paused", process.communicate()
    return process


def assert_resumes(cli, folder, clean, longest=SIZE):
    kept = identities(folder)
    result = cli("sweep", longest, "-o", folder)
    assert (result.code, "Resuming" in result.err) == (0, True)
    assert digests(folder) == clean
    assert kept.items() <= identities(folder).items()
    names = {path.name for path in folder.iterdir()} - {".carambola.lock"}
    assert names == {"manifest.json", "boards", "carambolas"}


def test_repeated_kills_end_in_the_same_parts(cli, tmp_path, clean):
    for _ in range(2):
        process = paused_sweep(tmp_path)
        process.kill()
        process.communicate()
        assert digests(tmp_path).items() < clean.items()
        with pytest.raises(carambola.ReportError, match="incomplete"):
            carambola.open_report(tmp_path)
    assert_resumes(cli, tmp_path, clean)


def test_a_large_sweep_killed_at_no_chosen_moment_resumes(cli, tmp_path):
    with commands.start("sweep", 400, "--workers", 1, "-o", tmp_path / "killed") as process:
        commands.wait_until(lambda: parts(tmp_path / "killed"))
        process.kill()
    clean = digests(carambola.sweep(tmp_path / "clean", 400).path)
    assert_resumes(cli, tmp_path / "killed", clean, 400)


@commands.needs_signals
def test_ctrl_c_exits_130_and_says_how_to_go_on(cli, tmp_path, clean):
    with paused_sweep(tmp_path) as process:
        process.send_signal(signal.SIGINT)
        message = process.stderr.read().decode()
        assert process.wait() == 130
    assert "same command again" in message
    assert "Traceback" not in message
    assert_resumes(cli, tmp_path, clean)


def test_a_failing_write_leaves_only_whole_parts(cli, tmp_path):
    clean = digests(carambola.sweep(tmp_path / "clean", 150).path)
    [smaller, _] = sorted(path.stat().st_size for path in tmp_path.glob("clean/*/*"))
    limited = commands.with_files_limited_to(smaller)
    result = commands.run("sweep", 150, "-o", tmp_path / "report", **limited)
    assert (result.code, "same command again" in result.err) == (1, True)
    assert "Traceback" not in result.err
    assert digests(tmp_path / "report").items() < clean.items()
    assert_resumes(cli, tmp_path / "report", clean, 150)


def test_a_running_sweep_admits_readers_and_no_second_writer(cli, tmp_path, clean):
    with paused_sweep(tmp_path) as process:
        for overwrite in ([], ["--overwrite"]):
            second = cli("sweep", SIZE, *overwrite, "-o", tmp_path)
            assert (second.code, "another sweep is writing" in second.err) == (1, True)
        finished = carambola.open_report(tmp_path, partial=True).carambolas(columns=["steps"])
        assert len(finished) == parts(tmp_path) * PART_ROWS > 0
        with pytest.raises(ValueError, match="part--unfinished"):
            pd.read_parquet(tmp_path / "carambolas")
        process.communicate()
    assert process.returncode == 0
    assert digests(tmp_path) == clean
