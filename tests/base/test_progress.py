import os
import pty
import re
import subprocess
import time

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


def test_a_terminal_gets_a_bar(tmp_path):
    ours, theirs = pty.openpty()
    command = [*commands.CARAMBOLA, "sweep", "9", "-o", tmp_path]
    subprocess.run(command, stderr=theirs, env={**os.environ, "TERM": "xterm"}, check=True)
    assert re.search("Sweeping.*━.*100%", os.read(ours, 2**16).decode(errors="replace"))
    for descriptor in (ours, theirs):
        os.close(descriptor)


def test_a_notebook_without_widgets_gets_a_bar_and_no_warning(tmp_path):
    code = """
import sys; sys.modules["ipywidgets"] = None
from carambola._base import progress
progress._NOTEBOOK_WAITS = 0, 0
with progress.progress_bar(True, "Sweeping", 10, "rows") as advance:
    advance(4)
"""
    messages = []
    with run_kernel(cwd=str(tmp_path), stderr=subprocess.DEVNULL) as kernel:
        kernel.execute_interactive(code, output_hook=messages.append, timeout=commands.TIMEOUT)
    assert not {message["msg_type"] for message in messages} & {"stream", "error"}
    shown = [m["content"]["data"]["text/html"] for m in messages if "display" in m["msg_type"]]
    assert 'Sweeping <progress value="4" max="10"></progress> 40%' in shown[1]
    assert shown[2:] == [""]
