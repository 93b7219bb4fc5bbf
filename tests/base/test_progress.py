import io
import os
import re
import subprocess
import sys
from types import SimpleNamespace

import numpy as np
import pytest
from jupyter_client.manager import run_kernel
from tqdm import tqdm

from carambola._base import progress
from tests import commands

SHOTS = "n,m,white_x,white_y,red_x,red_y\n7,10,0,0,4,2\n"


@pytest.fixture
def clock(monkeypatch):
    """The seconds that tqdm sees."""
    now = SimpleNamespace(seconds=0)
    monkeypatch.setattr("tqdm.std.time", lambda: now.seconds)
    return now


def test_a_log_gets_a_few_plain_lines(capsys, clock):
    seconds = []
    with progress.progress_bar(True, "Sweeping", 1_200_000, "rows") as advance:
        for clock.seconds in range(1, 601):
            advance(2000)
            if line := capsys.readouterr().err:
                assert re.fullmatch(r"Sweeping: \d+%, 2\S*k rows/s, [\d:]+ left\n", line)
                seconds.append(clock.seconds)
    waits = np.diff([0, *seconds])
    assert len(waits) < 20
    assert 1 < waits[0] < waits[-1] <= 60


@pytest.mark.parametrize("screen", [False, True])
def test_quick_or_unwanted_progress_shows_nothing(capsys, monkeypatch, clock, screen):
    monkeypatch.setattr(sys.stderr, "isatty", lambda: screen)
    for enabled, seconds in ((True, 0.2), (False, 100)):
        with progress.progress_bar(enabled, "Sweeping", 10, "rows") as advance:
            clock.seconds += seconds
            advance(10)
    assert capsys.readouterr() == ("", "")


def test_commands_log_only_beside_their_results(cli, tmp_path, monkeypatch):
    monkeypatch.setattr(progress, "_FIRST_LOG_WAIT", 0)
    (tmp_path / "in.csv").write_text(SHOTS)
    assert "Played: 1" in cli("simulate", tmp_path / "in.csv", "-o", tmp_path / "out.csv").err
    assert "Sweeping: 100%" in cli("sweep", 9, "-o", tmp_path / "report").err
    verified = cli("verify", tmp_path / "report")
    assert ("Verifying: 100%" in verified.err, "Verifying" in verified.out) == (True, False)


def test_a_screen_has_one_bar_rewritten_and_ended(capsys, monkeypatch, clock):
    monkeypatch.setattr(sys.stderr, "isatty", lambda: True)
    with progress.progress_bar(True, "Slow", 10_000, "rows") as advance:
        for clock.seconds in (1, 2):
            advance(5000)
    shown = capsys.readouterr().err
    assert re.search(r"\rSlow: +50%\|.+\|.*\rSlow: 100%\|", shown)
    assert shown.index("\n") == len(shown) - 1


def take_ten_seconds(clock):
    with progress.progress_bar(True, "Slow", 2, "rows") as advance:
        clock.seconds += 10
        advance(2)


@pytest.mark.parametrize("users_bars", [0, 1])
def test_any_writer_gets_plain_lines_even_inside_the_users_own_bar(monkeypatch, clock, users_bars):
    written = []
    monkeypatch.setattr(sys, "stderr", SimpleNamespace(write=written.append, flush=lambda: None))
    with tqdm(total=1, file=io.StringIO(), disable=not users_bars):
        take_ten_seconds(clock)
    assert re.fullmatch(r"(Slow: 100%, [\w ,./:]+\n)+", "".join(written))


@pytest.mark.skipif(not hasattr(os, "openpty"), reason="needs a pseudo-terminal")
def test_a_terminal_that_reports_no_size_gets_a_bar(monkeypatch, clock):
    screen, terminal = os.openpty()
    with os.fdopen(screen, "rb", 0) as shown, os.fdopen(terminal, "w") as stream:
        monkeypatch.setattr(sys, "stderr", stream)
        take_ten_seconds(clock)
        assert re.search(rb"Slow: 100%\|.{10,}\| 2/2", shown.read(1000))


def test_without_standard_error_a_message_stays_out_of_the_data(capsys, monkeypatch):
    monkeypatch.setattr(sys, "stderr", None)
    progress.notice(True, "Resuming")
    assert capsys.readouterr().out == ""


@pytest.mark.slow
def test_a_notebook_gets_a_bar_and_no_warning(tmp_path):
    code = """
import time, carambola._base.progress as progress
with progress.progress_bar(True, "Slow", 2, "rows") as advance:
    time.sleep(0.6)
    advance(2)
"""
    messages = []
    with run_kernel(cwd=str(tmp_path), stderr=subprocess.DEVNULL) as kernel:
        kernel.execute_interactive(code, timeout=commands.TIMEOUT, output_hook=messages.append)
    shown = "".join(message["content"].get("text", "") for message in messages)
    assert re.fullmatch(r"(\rSlow: 100%\|.+\|[^\r]*)+\n", shown)
