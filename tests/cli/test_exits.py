"""A command's surroundings: its streams, signals and environment."""

import os
import signal
import subprocess
from pathlib import Path

import pytest

import carambola
from tests import commands


def in_shell(line):
    script = ["sh", "-c", f'"$@" {line}', "sh", *commands.CARAMBOLA]
    return subprocess.run(script, capture_output=True, text=True)


@pytest.mark.skipif(not Path("/dev/full").exists(), reason="needs a full device")
@pytest.mark.parametrize(
    "line",
    [
        "sweep 10 --dry-run >/dev/full",
        "count 10 >/dev/full",
        "--help >/dev/full",
        "--version >&-",
        "count 10 >&-",
        "solve <&-",
    ],
)
def test_a_stream_that_fails_gives_one_line_and_exit_1(line):
    done = in_shell(line)
    [message] = [text for text in done.stderr.splitlines() if "Compiling" not in text]
    assert (done.returncode, message[:14]) == (1, "Error: [Errno ")


def test_a_sweep_needs_no_standard_stream(tmp_path):
    assert in_shell(f"sweep 10 -o '{tmp_path}' <&- >&- 2>&-").returncode == 0
    assert (tmp_path / "manifest.json").exists()


@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGTERM])
def test_a_signal_leaves_no_draft(tmp_path, stop):
    with commands.start("simulate", "-", "-o", tmp_path / "out.csv", stdin=-1) as process:
        commands.wait_until(lambda: any(tmp_path.iterdir()))
        process.send_signal(stop)
        assert process.wait() == 128 + stop
    assert not list(tmp_path.iterdir())


def test_a_picture_needs_no_backend(tmp_path):
    environment = {**os.environ, "MPLBACKEND": "no_such_backend"}
    result = commands.run("show", 7, 10, 0, 0, 4, 2, "-o", tmp_path / "a.png", env=environment)
    assert result == (0, "", "")


def test_a_negative_number_is_an_argument(cli):
    assert "red_x = -1: the red must be" in cli("show", 7, 10, 0, 0, -1, 2).err
    assert "a side cannot be negative" in cli("count", -15).err


def test_the_version_is_printed(cli):
    assert cli("--version") == (0, f"{carambola.__version__}\n", "")
