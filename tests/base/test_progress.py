import subprocess
import sys
import time

import pytest
from jupyter_client.manager import run_kernel

from carambola._base import progress
from tests import commands

SHOTS = "n,m,white_x,white_y,red_x,red_y\n7,10,0,0,4,2\n"


def test_a_log_gets_a_line_ever_less_often_but_each_minute(capsys, monkeypatch):
    second = 0
    monkeypatch.setattr(time, "monotonic", lambda: second)
    lines = {}
    with progress.progress_line(True, "Sweeping", 400_000, "rows") as advance:
        for second in range(1, 201):
            advance(2000)
            lines[second] = capsys.readouterr().err
    assert [second for second in lines if lines[second]] == [5, 15, 35, 75, 135, 195]
    assert lines[75] == "Sweeping: 37%, 2,000 rows/s, 0:02:05 left\n"


def test_a_slow_rate_is_not_rounded_to_nothing(capsys, monkeypatch):
    monkeypatch.setattr(time, "monotonic", lambda: 0)
    with progress.progress_line(True, "Timing", 25, "turns") as advance:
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


def test_a_screen_has_one_line_rewritten_and_ended(capsys, monkeypatch):
    monkeypatch.setattr(sys.stderr, "isatty", lambda: True)
    monkeypatch.setattr(time, "monotonic", lambda: 0)
    with progress.progress_line(True, "Quick", 10, "rows") as advance:
        advance(10)
    with progress.progress_line(True, "Slow", 10_000, "rows") as advance:
        for second in (1, 100):
            monkeypatch.setattr(time, "monotonic", lambda now=second: now)
            advance(1000)
        advance(8000)
    assert capsys.readouterr().err == (
        "\rSlow: 10%, 1,000 rows/s, 0:00:09 left"
        "\rSlow: 20%, 20 rows/s, 0:06:40 left   "
        "\rSlow: 100%, 100 rows/s, 0:00:00 left \n"
    )


def test_without_standard_error_a_message_stays_out_of_the_data(capsys, monkeypatch):
    monkeypatch.setattr(sys, "stderr", None)
    progress.notice(True, "Resuming")
    assert capsys.readouterr().out == ""


@pytest.mark.slow
def test_a_notebook_counts_as_a_screen(tmp_path):
    code = "import sys, carambola._base.progress as p; assert p._is_screen(sys.stderr)"
    with run_kernel(cwd=str(tmp_path), stderr=subprocess.DEVNULL) as kernel:
        reply = kernel.execute_interactive(code, timeout=commands.TIMEOUT)
    assert reply["content"]["status"] == "ok"
