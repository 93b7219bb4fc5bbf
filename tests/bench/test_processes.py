"""Whatever a kernel does in its process stays there, and nothing outlives the command."""

import json
import os
import signal
from pathlib import Path

import numpy as np
import psutil
import pytest

import carambola
from carambola._base.threads import worker_count
from carambola._bench import built_in, process
from tests import commands

pytestmark = [pytest.mark.slow, pytest.mark.usefixtures("no_peers")]

KERNELS = Path(__file__).with_name("kernels.py")


def mine(function, **options):
    table = carambola.benchmark({"mine": f"{KERNELS}:{function}"}, **{"shots": 100, **options})
    return table[table.kernel == "mine"]


def survivors():
    pids = json.loads(Path("pids.json").read_text())
    assert len(pids) == 5
    running = (each for each in psutil.process_iter(["status"]) if each.pid in pids)
    return [each for each in running if each.info["status"] != psutil.STATUS_ZOMBIE]


@pytest.mark.parametrize(
    ("function", "timeout", "fault"),
    [
        ("on_a_pool", 100, ""),
        ("crashing_with_a_pool", None, "crashed on 64 shots of the small boards, with SIGSEGV"),
        ("endless_with_a_pool", 2, "timed out after 2 s on 64 shots of the small boards"),
    ],
)
@commands.needs_fork
def test_no_process_outlives_its_kernel(write, function, timeout, fault):
    assert mine(function, timeout=timeout).fault.fillna("").item() == fault
    assert survivors() == []


@commands.needs_fork
def test_on_a_mac_no_process_of_the_kernels_group_outlives_it(write, monkeypatch):
    write("as on a Mac")
    pretence = "import sys\nfrom carambola._bench.keeper import main\nsys.platform = 'darwin'"
    write("mac_keeper.py", pretence)
    monkeypatch.syspath_prepend(Path.cwd())
    monkeypatch.setattr(process.keeper, "__name__", "mac_keeper")
    monkeypatch.delattr(os, "sched_setaffinity", raising=False)
    assert mine("crashing_with_a_pool").fault.item().startswith("crashed")
    commands.wait_until(lambda: not survivors())


def test_on_windows_a_kernel_runs_and_times_out_with_no_keeper(write, monkeypatch):
    monkeypatch.setattr(process, "WINDOWS", True)
    monkeypatch.setattr(process.keeper, "__name__", "no_keeper")
    write("endless.py", "while True: pass")
    table = carambola.benchmark({"mine": "endless.py:play"}, shots=10, timeout=0.1)
    assert table.fault.dropna().tolist() == ["timed out after 0.1 s while it was imported"]


@commands.needs_signals
@pytest.mark.parametrize("name", ["SIGINT", "SIGTERM", "SIGKILL"])
def test_no_process_outlives_a_signal_to_the_commands_group(write, monkeypatch, name):
    monkeypatch.setenv("TMPDIR", str(Path.cwd()))
    number = signal.Signals[name]
    arguments = "bench", f"{KERNELS}:endless_with_a_pool", "--shots", 100, "--max-size", 5
    with commands.start(*arguments, start_new_session=True) as command:
        commands.wait_until(Path("pids.json").exists)
        os.killpg(command.pid, number)
        if number == signal.SIGKILL:
            commands.wait_until(lambda: not survivors())
        else:
            assert command.wait() == 128 + number
            assert not list(Path().glob("carambola-*"))  # The kernel's cache.
            assert survivors() == []
        assert b"Traceback" not in command.communicate()[1]


def test_a_crash_at_one_size_keeps_the_speeds_of_smaller_ones(write):
    rows = mine("exiting_on_200", shots=[300, 100, 200])
    assert rows.shots.tolist() == [100, 0, 0]
    assert rows.fault.dropna().tolist() == ["crashed on 200 timed shots, with exit code 7"] * 2


def test_a_process_is_held_to_its_workers_and_may_exit_in_peace(write):
    mine("noting_its_limits", workers=[1, 2])
    for workers in {1, worker_count(2)}:
        assert json.loads(Path(f"limits-{workers}.json").read_text()) == [workers] * 3


def test_a_waiting_kernel_holds_no_shots(write):
    assert mine("hoarding_in_a_cycle", shots=10**6).correct.item()
    rows, used = np.loadtxt("memory").T
    assert np.ptp(used[rows == 10**6][1:]) < 96e6  # The shots of one turn that is led in.


def test_the_timed_shots_start_from_a_new_row_in_each_turn(write):
    assert mine("noting_its_first_shot").correct.item()
    firsts = Path("firsts").read_text().splitlines()[-12:]
    warm_ups, timed = firsts[::2], firsts[1::2]
    assert len(set(timed)) == 6 and all(map(str.__ne__, warm_ups, timed))


def test_the_seconds_of_compiling_include_the_import(write):
    hour_passes = "import time\ntime.perf_counter = lambda real=time.perf_counter: real() + 3600"
    write("mine.py", f"{hour_passes}\nfrom kernels import right\n")
    write("kernels.py", KERNELS.read_text())
    table = carambola.benchmark({"mine": "mine.py:right"}, shots=10, turns=0)
    assert table.set_index("kernel").compile_seconds["mine"] >= 3600


def test_files_of_the_same_name_stay_apart_and_a_stale_numba_cache_is_not_used(write):
    for folder, outcome in (("old", 7), ("new", 66)):
        write(f"{folder}/settings.py", f"OUTCOME = {outcome}")
    play = "def play(n, *others): return {'outcome': n * 0 + outcome()}"
    plain = "import settings\ndef outcome(): return settings.OUTCOME"
    compiled = f"{plain}\nimport numba\noutcome = numba.njit(cache=True)(outcome)"
    write("old/kernel.py", f"{plain}\n{play}")
    write("new/kernel.py", f"{compiled}\n{play}")
    assert commands.python("import kernel; print(kernel.outcome())", cwd="new").out == "66\n"
    write("new/settings.py", "OUTCOME = 8")
    kernels = {folder: f"{folder}/kernel.py:play" for folder in ("old", "new")}
    faults = carambola.benchmark(kernels, shots=10).set_index("kernel").fault
    assert "got       outcome 7" in faults["old"]
    assert "got       outcome 8" in faults["new"]


@pytest.mark.skipif(not hasattr(os, "sched_getaffinity"), reason="only Linux can choose CPUs")
def test_ours_and_theirs_get_the_same_cpus_and_the_caller_gets_all_back(write, monkeypatch):
    before, ours = os.sched_getaffinity(0), []

    def play_columns(*arguments, real=built_in.play_columns):
        ours.append(os.sched_getaffinity(0))
        return real(*arguments)

    monkeypatch.setattr(built_in, "play_columns", play_columns)
    mine("noting_its_cpus", workers=1)
    assert set(map(repr, ours[-6:])) == set(Path("cpus").read_text().splitlines())
    assert ours[-1] == {min(before)}
    assert os.sched_getaffinity(0) == before


def test_a_kernel_may_set_numbas_threads(write):
    setting = "import os; os.environ['NUMBA_NUM_THREADS'] = '3'"
    check = "import numba; assert numba.get_num_threads() == 3"
    write("mine.py", f"{setting}\n{check}\nfrom kernels import right\n")
    write("kernels.py", KERNELS.read_text())
    assert carambola.benchmark({"mine": "mine.py:right"}, shots=10).correct.all()


def test_an_error_that_our_limit_on_threads_causes_names_the_option(write):
    write("greedy.py", "import numba; numba.set_num_threads(2)")
    with pytest.raises(carambola.InputError, match="more threads than 1, raise --workers"):
        carambola.benchmark({"mine": "greedy.py:play"}, shots=10, workers=1)
