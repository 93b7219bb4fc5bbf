"""`cores_busy`, and what the command says of it. The machine's CPU times are a fake."""

import subprocess
import sys
from contextlib import ExitStack
from types import SimpleNamespace

import pandas as pd
import psutil
import pytest
from matplotlib.figure import Figure

import carambola
from carambola._bench import contest, idle, printout
from tests import commands
from tests.bench import kernels
from tests.bench.conftest import ranked, right

pytestmark = pytest.mark.usefixtures("no_peers")
BURN = "import time\nwhile time.process_time() < 0.3: pass\nprint(flush=True)"


def test_only_the_work_of_the_allowed_cpus_counts(monkeypatch):
    def others(cpus):
        return idle.seconds_of_others(frozenset(cpus), set())

    times = SimpleNamespace(user=1000, system=200, nice=30, idle=4000, iowait=5000, steal=6000)
    monkeypatch.setattr(psutil, "cpu_times", lambda percpu: [times] * 4)
    assert others([0, 2]) - others([]) == pytest.approx(2 * 1230, abs=1)


@pytest.mark.slow
def test_the_time_of_our_own_processes_is_taken_off():
    def ours(*processes):
        return -idle.seconds_of_others(frozenset(), set(processes))

    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with commands.Process([sys.executable, "-c", f"{BURN}\ninput()"], **pipes) as child:
        child.stdout.readline()
        assert ours(*idle.family_of(child.pid)) - ours() > 0.2
    if sys.platform == "linux":  # Elsewhere, nothing tells the time of a child that has ended.
        before = ours()
        commands.python(BURN)
        assert ours() - before > 0.2


@pytest.fixture
def machine(monkeypatch):
    """In the timed rounds, so many seconds pass, and other programs get so many."""
    watched = []

    def set_up(elapsed, of_others):
        def seconds_of_others(cpus, processes):
            watched.append(processes)
            return of_others * len(watched)

        clock = SimpleNamespace(monotonic=lambda: elapsed * len(watched))
        monkeypatch.setattr(contest, "time", clock)
        monkeypatch.setattr(contest, "seconds_of_others", seconds_of_others)
        return watched

    return set_up


@pytest.mark.parametrize(
    ("elapsed", "of_others", "expected"), [(4, 3, [0.75] * 2), (4, -0.1, [0] * 2), (0.9, 0.9, [])]
)
def test_the_column_is_the_mean_or_missing(machine, elapsed, of_others, expected):
    machine(elapsed, of_others)
    assert ranked(right, turns=1).cores_busy.dropna().tolist() == expected


@pytest.mark.slow
def test_a_named_kernels_processes_are_ours_and_the_callers_other_children_are_not(machine):
    watched = machine(4, 0)
    with commands.Process([sys.executable, "-c", "input()"], stdin=subprocess.PIPE) as other:
        ranked(f"{kernels.__file__}:right", turns=1)
    assert all(watched)
    assert other.pid not in {process.pid for processes in watched for process in processes}


@pytest.mark.slow
def test_it_is_missing_if_one_of_our_processes_ends_meanwhile(machine):
    def ending_a_helper(*shots):
        if watched and helper.returncode is None:
            helper.communicate(b"\n")
        return right(*shots)

    watched = machine(4, 3)
    with commands.Process([sys.executable, "-c", "input()"], stdin=subprocess.PIPE) as helper:
        assert ranked(ending_a_helper, turns=1).cores_busy.isna().all()


@pytest.mark.slow
def test_a_helper_that_starts_in_the_timed_rounds_is_ours(machine):
    def starting_a_helper(*shots):
        if watched and not helpers:
            helper = commands.Process([sys.executable, "-c", "input()"], stdin=subprocess.PIPE)
            helpers.append(stack.enter_context(helper))
        return right(*shots)

    watched, helpers = machine(4, 0), []
    with ExitStack() as stack:
        ranked(starting_a_helper, turns=1)
    assert helpers[0].pid in {process.pid for process in watched[-1]}


@pytest.mark.parametrize(
    ("cpus", "busy", "is_said"),
    [(1, 0.25, False), (1, 0.3, True), (2, 1.25, False), (2, 1.3, True), (8, 7, False)],
)
def test_the_command_says_so_only_if_the_free_cpus_are_too_few(
    cli, machine, monkeypatch, cpus, busy, is_said
):
    machine(4, 4 * busy)
    monkeypatch.setattr(printout, "allowed_cpus", lambda: frozenset(range(cpus)))
    result = cli("bench", "--shots", 100, "--workers", 1, "--turns", 1)
    words = " ".join(result.out.split())
    advice = "other programs", "idle machine", "fewer --workers", "OMP_WAIT_POLICY=passive"
    assert (result.code, {phrase in words for phrase in advice}) == (0, {is_said})


def test_a_table_saved_without_the_column_still_plots():
    table = carambola.benchmark(shots=100, turns=1)
    older = table.drop(columns="cores_busy")
    for saved in (older, pd.concat([older, table])):
        assert carambola.plot.ranking(saved, Figure().add_subplot()).patches
