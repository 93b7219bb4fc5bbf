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
    return subprocess.run(script, capture_output=True, text=True, timeout=commands.TIMEOUT)


@pytest.mark.slow
@commands.needs_sh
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


@pytest.mark.slow
@commands.needs_sh
def test_a_sweep_needs_no_standard_stream(tmp_path):
    assert in_shell(f"sweep 10 -o '{tmp_path}' <&- >&- 2>&-").returncode == 0
    assert (tmp_path / "manifest.json").exists()


@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGTERM])
@pytest.mark.slow
@commands.needs_signals
def test_a_signal_leaves_no_draft(tmp_path, stop):
    with commands.start("simulate", "-", "-o", tmp_path / "out.csv", stdin=-1) as process:
        commands.wait_until(lambda: any(tmp_path.iterdir()))
        process.send_signal(stop)
        assert process.wait() == 128 + stop
    assert not list(tmp_path.iterdir())


@pytest.mark.slow
def test_a_picture_needs_no_backend(tmp_path):
    environment = {**os.environ, "MPLBACKEND": "no_such_backend"}
    result = commands.run("show", 7, 10, 0, 0, 4, 2, "-o", tmp_path / "a.png", env=environment)
    assert result == (0, "", "")


def test_a_negative_number_is_an_argument(cli):
    assert "red_x = -1: the red must be" in cli("show", 7, 10, 0, 0, -1, 2).err
    assert "a side cannot be negative" in cli("count", -15).err


def test_the_version_is_printed(cli):
    assert cli("--version") == (0, f"{carambola.__version__}\n", "")


@pytest.mark.slow
@commands.needs_ulimit
def test_a_thread_that_cannot_start_gives_one_line():
    code = """
import resource, threading
from carambola._cli import main
resource.setrlimit(resource.RLIMIT_AS, (2**36, 2**36))
threading.stack_size(2**36)
main()
"""
    shots = b"n,m,white_x,white_y,red_x,red_y\n7,10,0,0,4,2\n"
    result = commands.python(code, "simulate", "-", stdin=shots)
    [line] = result.err.splitlines()
    assert (result.code, line.startswith("Error: cannot start a thread")) == (1, True)


def caused_by(error, cause):
    error.__context__ = cause
    return error


UNMAPPED = OSError("lib.so: failed to map segment from shared object")


@pytest.mark.parametrize(
    ("error", "message"),
    [
        (MemoryError(), "out of memory"),
        (caused_by(OSError("not found"), UNMAPPED), "out of memory"),
        (caused_by(ImportError("numpy"), UNMAPPED), "out of memory"),
        (RuntimeError("can't start new thread"), "cannot start a thread"),
        (caused_by(carambola.ReportError("a worker"), MemoryError()), "a worker"),
        (OSError("the disk is full"), "cannot write"),
    ],
)
def test_only_a_shortage_is_blamed_on_a_limit(cli, monkeypatch, tmp_path, error, message):
    def sweep(*_, **__):
        raise error

    monkeypatch.setattr(carambola, "sweep", sweep)
    result = cli("sweep", 10, "-o", tmp_path)
    [line] = result.err.splitlines()
    assert (result.code, line.startswith(f"Error: {message}")) == (1, True)


def test_a_bug_keeps_its_traceback(cli, monkeypatch):
    monkeypatch.setattr(carambola, "trace", lambda *_, **__: 1 / 0)
    with pytest.raises(ZeroDivisionError):
        cli("show", 7, 10, 0, 0)
