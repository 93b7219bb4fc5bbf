import os
import pty
import re
import select
import subprocess
import sys
import time
from contextlib import suppress

import pytest
from jupyter_client.manager import run_kernel

from carambola._base import progress
from tests import commands

SHOTS = "n,m,white_x,white_y,red_x,red_y\n7,10,0,0,4,2\n"


def test_a_log_gets_a_line_ever_less_often_but_each_minute(capsys, monkeypatch):
    second = 0
    monkeypatch.setattr(time, "monotonic", lambda: second)
    lines = {}
    with progress.progress_bar(True, "Sweeping", 400_000, "rows") as advance:
        for second in range(1, 201):
            advance(2000)
            lines[second] = capsys.readouterr().err
    assert [second for second in lines if lines[second]] == [5, 15, 35, 75, 135, 195]
    assert lines[75] == "Sweeping: 37%, 2,000 rows/s, 0:02:05 left\n"


def test_a_slow_rate_is_not_rounded_to_nothing(capsys, monkeypatch):
    monkeypatch.setattr(time, "monotonic", lambda: 0)
    with progress.progress_bar(True, "Timing", 25, "turns") as advance:
        monkeypatch.setattr(time, "monotonic", lambda: 8)
        advance(1)
    assert capsys.readouterr().err == "Timing: 4%, 0.12 turns/s, 0:03:12 left\n"


def test_commands_log_only_beside_their_results(cli, tmp_path, monkeypatch):
    monkeypatch.setattr(progress, "_LOG_WAITS", (0, 0))
    (tmp_path / "in.csv").write_text(SHOTS)
    assert "Wrote: 1 rows" in cli("simulate", tmp_path / "in.csv", "-o", tmp_path / "out.csv").err
    assert "Sweeping: 100%" in cli("sweep", 9, "-o", tmp_path / "report").err
    verified = cli("verify", tmp_path / "report")
    assert ("Verifying: 100%" in verified.err, "Verifying" in verified.out) == (True, False)


def test_forced_colour_puts_no_bar_in_a_log(capsys, monkeypatch):
    monkeypatch.setenv("FORCE_COLOR", "1")
    monkeypatch.setenv("TERM", "xterm")
    monkeypatch.setattr(progress, "_LOG_WAITS", (0, 0))
    with progress.progress_bar(True, "Sweeping", 10, "rows") as advance:
        advance(4)
    assert re.fullmatch(r"Sweeping: 40%, .* left\n", capsys.readouterr().err)


def test_without_standard_error_a_message_stays_out_of_the_data(capsys, monkeypatch):
    monkeypatch.setattr(sys, "stderr", None)
    progress.notice(True, "Resuming")
    assert capsys.readouterr().out == ""


def read_until_closed(terminal):
    """A terminal holds only a few kilobytes, so its writer blocks unless somebody reads."""
    shown = b""
    with suppress(OSError):  # How Linux says that the other end has closed.
        while True:
            ready, _, _ = select.select([terminal], [], [], commands.TIMEOUT)
            assert ready, "the terminal fell silent"
            if not (chunk := terminal.read(2**16)):
                break
            shown += chunk
    return shown.decode()


@pytest.mark.slow
def test_a_terminal_gets_a_bar(tmp_path):
    ours, theirs = pty.openpty()
    environment = {**os.environ, "TERM": "xterm"}
    with commands.start("sweep", 9, "-o", tmp_path, stderr=theirs, env=environment) as process:
        os.close(theirs)
        with os.fdopen(ours, "rb", buffering=0) as terminal:
            shown = read_until_closed(terminal)
    assert process.returncode == 0
    assert re.search("Sweeping.*━.*100%", shown)


@pytest.mark.slow
def test_a_notebook_gets_a_bar_for_slow_work_alone_and_no_blank_output(tmp_path):
    code = """
import sys; sys.modules["ipywidgets"] = None
from carambola._base import progress
with progress.progress_bar(True, "Planning", 10, "boards") as advance:
    advance(10)
progress._NOTEBOOK_WAITS = 0, 0
with progress.progress_bar(True, "Sweeping", 10, "rows") as advance:
    advance(4)
    progress.time = type("Stopped", (), {"monotonic": lambda: 0})  # No more updates fall due.
    advance(6)
"""
    messages = []
    with run_kernel(cwd=str(tmp_path), stderr=subprocess.DEVNULL) as kernel:
        kernel.execute_interactive(code, output_hook=messages.append, timeout=commands.TIMEOUT)
    outputs = [m for m in messages if m["msg_type"] not in ("status", "execute_input")]
    assert [output["msg_type"] for output in outputs] == ["display_data", "update_display_data"]
    first, last = (output["content"]["data"]["text/html"] for output in outputs)
    assert first.startswith('Sweeping <progress value="4" max="10"></progress> 40%')
    assert last.startswith('Sweeping <progress value="10" max="10"></progress> 100%')
