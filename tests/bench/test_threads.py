"""No kernel gains by its threads, and the caller's are left as they were."""

import os
import subprocess
import sys
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import nullcontext
from pathlib import Path

import psutil
import pytest
from threadpoolctl import threadpool_info

import carambola
from carambola import InputError
from carambola._base.threads import worker_count
from carambola._bench import cpus, idle
from tests import commands
from tests.bench import kernels
from tests.bench.conftest import ranked, right

pytestmark = pytest.mark.usefixtures("no_peers")
chooses_cpus = pytest.mark.skipif(
    not hasattr(os, "sched_getaffinity"), reason="only Linux can choose CPUs"
)
needs_two_cores = pytest.mark.skipif(worker_count(2) < 2, reason="needs two cores")


@pytest.fixture
def watchful(monkeypatch):
    """A spinning thread gets some CPU in this time, even on a busy machine."""
    monkeypatch.setattr("carambola._bench.entrant.falls_idle", idle.falls_idle)
    monkeypatch.setattr(idle, "_WATCH", 0.04)


@pytest.mark.slow
@pytest.mark.parametrize("named", [False, True])
def test_a_turn_starts_only_when_its_rival_is_idle(write, watchful, named):
    overlaps = []

    def rival(*shots):
        overlaps.extend(Path().glob("spinning-*"))
        return right(*shots)

    spinner = f"{kernels.__file__}:spinning_a_while" if named else kernels.spinning_a_while
    table = carambola.benchmark({"spinner": spinner, "rival": rival}, shots=100, turns=3)
    assert table.turns.tolist() == [3] * 3
    assert overlaps == []


@pytest.mark.slow
@commands.needs_fork
def test_a_kernel_whose_helper_never_rests_is_ended_and_the_others_are_ranked(write, watchful):
    def rival(*shots):
        assert len(shots[0]) != 100 or not psutil.pid_exists(int(Path("helper").read_text()))
        return right(*shots)

    write("mine.py", "from tests.bench.kernels import right, start_spinning\nstart_spinning()")
    both = {"rival": rival, "spinner": "mine.py:right"}
    rows = carambola.benchmark(both, shots=100, turns=1, keep_going=True).set_index("kernel")
    assert rows.fault_kind.dropna().to_dict() == {"spinner": "error"}
    assert "still busy 1 s after a call of spinner" in rows.fault["spinner"]
    assert rows.turns["rival"] == 1


@chooses_cpus
def test_a_thread_that_spins_but_gets_no_cpu_is_not_idle(monkeypatch):
    monkeypatch.setattr(idle, "_cpu_seconds", lambda process: 0)
    monkeypatch.setattr(idle, "PATIENCE", 0.05)
    code = "print(flush=True)\nwhile True: pass"
    with commands.Process([sys.executable, "-c", code], stdout=subprocess.PIPE) as spinner:
        spinner.stdout.readline()
        family = idle.family_of(spinner.pid)
        assert not idle.falls_idle(family)
        spinner.kill()
    assert (idle.falls_idle(family), idle.threads_of(family[0])) == (True, [])


@pytest.mark.parametrize("from_length", [64, 100])
def test_a_function_that_never_rests_is_blamed_and_nothing_is_timed(
    watchful, monkeypatch, from_length
):
    def spinner(*shots):
        if len(shots[0]) == from_length and not thread.is_alive():
            thread.start()
        return right(*shots)

    monkeypatch.setattr(idle, "PATIENCE", 0.1)
    stop = threading.Event()
    thread = threading.Thread(target=kernels.spin_until, args=[stop.is_set])
    try:
        both = {"spinner": spinner, "rival": right}
        rows = carambola.benchmark(both, shots=100, keep_going=True).set_index("kernel")
        with pytest.raises(InputError, match="no kernel can be timed"):
            ranked(right)
        assert ranked(right, turns=0).correct["mine"]
    finally:
        stop.set()
        thread.join()
    assert rows.fault_kind.dropna().to_dict() == {"spinner": "error"}
    assert rows.shots_per_second.isna().all()


@chooses_cpus
def test_a_functions_threads_are_held_while_it_is_timed_and_then_let_go():
    before, seen = os.sched_getaffinity(0), []

    def play(*shots):
        if len(shots[0]) == 1000:
            pool = pools[len(seen) % 3]  # Each starts its thread when it is first used.
            blas = {each["num_threads"] for each in threadpool_info()}
            seen.append((pool.submit(os.sched_getaffinity, 0).result(), blas))
        return right(*shots)

    pools, limits = [ThreadPoolExecutor(1) for _ in range(3)], threadpool_info()
    ranked(play, workers=1)
    assert [len(held) for held, _ in seen] == [len(before)] + [1] * 6
    assert [blas for _, blas in seen[1:]] == [{1}] * 6
    assert [pool.submit(os.sched_getaffinity, 0).result() for pool in pools] == [before] * 3
    assert (os.sched_getaffinity(0), threadpool_info()) == (before, limits)


@chooses_cpus
@pytest.mark.parametrize("raising", [False, True])
def test_each_thread_gets_back_its_own_cpus(raising):
    def play(*shots):
        os.sched_setaffinity(0, {max(before)})
        return 1 / 0 if raising else right(*shots)

    before = os.sched_getaffinity(0)
    with ThreadPoolExecutor(1) as pinned:
        pinned.submit(os.sched_setaffinity, 0, {max(before)}).result()
        with pytest.raises(InputError) if raising else nullcontext():
            ranked(play, workers=1)
        assert pinned.submit(os.sched_getaffinity, 0).result() == {max(before)}
    assert os.sched_getaffinity(0) == before


@chooses_cpus
def test_whole_cores_are_chosen_before_their_other_halves(monkeypatch):
    chosen = set()
    monkeypatch.setattr(os, "sched_getaffinity", lambda _: {0, 1, 2, 3})
    monkeypatch.setattr(os, "sched_setaffinity", lambda _, cpus: chosen.add(frozenset(cpus)))
    monkeypatch.setattr(Path, "exists", lambda path: True)
    monkeypatch.setattr(Path, "read_text", lambda path: "0-1" if path.parts[-3] < "cpu2" else "2-3")
    cpus.keep_to_cpus(2)
    assert chosen == {frozenset({0, 2})}


@pytest.mark.slow
@needs_two_cores
def test_numba_has_the_workers_only_while_a_function_is_timed(write):
    code = """
import carambola, contextlib
from carambola._bench import check, contest
check._LENGTHS, check._SMALL_SIDE, contest.PEERS = (), 4, {}
carambola.benchmark(shots=10, workers=1, turns=1)
import numba
with contextlib.suppress(ValueError):  # Its threads have not started, so a fork is still safe.
    print(numba.threading_layer())
print(numba.config.NUMBA_NUM_THREADS > 1)
numba.set_num_threads(2)

def play(*shots):
    if len(shots[0]) == 10:
        print(numba.get_num_threads())
    return contest.ours(3, 1)(*shots)

carambola.benchmark({"f": play}, shots=10, workers=1, turns=2)
print(numba.get_num_threads())
"""
    assert commands.python(code).out.split() == ["True", "2", "1", "1", "2"]


@needs_two_cores
@pytest.mark.parametrize(("workers", "kinds"), [(1, ["error"]), (2, [])])
def test_a_kernel_that_uses_more_cores_than_its_label_has_no_speed(monkeypatch, workers, kinds):
    """As where CPUs cannot be chosen. The clocks are fakes."""
    seconds = 0

    def on_two_cores(*shots):
        nonlocal seconds
        seconds += 0.25
        return right(*shots)

    monkeypatch.setattr(time, "perf_counter", lambda real=time.perf_counter: real() + seconds)
    monkeypatch.setattr(time, "process_time", lambda: 2 * seconds)
    rows = ranked(on_two_cores, workers=workers, keep_going=True)
    assert rows.fault_kind.dropna().tolist() == kinds
    assert rows.fault.dropna().str.contains("cores, with workers=1").all()
