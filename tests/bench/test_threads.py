"""No kernel gains by its threads, and the caller's are left as they were."""

import json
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
from carambola._base import chunks
from carambola._base.threads import worker_count
from carambola._bench import built_in, cpus, idle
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
def test_a_function_that_never_rests_gets_an_error_and_no_more_is_timed(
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
        with pytest.raises(InputError, match="your process or a child of it was still busy"):
            ranked(right)
        assert ranked(right, turns=0).correct["mine"]
    finally:
        stop.set()
        thread.join()
    assert rows.fault_kind.dropna().to_dict() == {"spinner": "error"}
    assert rows.turns.max() <= (from_length == 100)  # A rival may play before it starts to spin.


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
    assert [len(held) for held, _ in seen] == [len(before), *[1] * 12]  # A pool may start first.
    assert [blas for _, blas in seen[1:]] == [{1}] * 12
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


QUICKLY = """
import carambola, contextlib, os
from carambola._bench import check, contest
check._LENGTHS, check._SMALL_SIDE, contest.PEERS = (), 4, {}
"""


@pytest.mark.slow
@needs_two_cores
def test_a_functions_pools_are_only_lowered_and_only_while_it_is_timed(write):
    code = """
before = dict(os.environ)
carambola.benchmark({"f": contest.ours(3, 1)}, shots=10, workers=1, turns=1)
print(os.environ == before)
import numba
with contextlib.suppress(ValueError):  # Its threads have not started, so a fork is still safe.
    print(numba.threading_layer())
print(numba.config.NUMBA_NUM_THREADS > 1)
from threadpoolctl import threadpool_info, threadpool_limits

def show():
    blas = (pool for pool in threadpool_info() if pool["user_api"] == "blas")
    print(max([numba.get_num_threads(), *(pool["num_threads"] for pool in blas)]))

def play(*shots):
    if len(shots[0]) == 10:
        show()
    return contest.ours(3, 1)(*shots)

for own, workers in (2, 1), (1, 2):
    numba.set_num_threads(own)
    threadpool_limits(own)
    carambola.benchmark({"f": play}, shots=10, workers=workers, turns=1)
    show()
"""
    environment = {name: value for name, value in os.environ.items() if "KMP" not in name}
    result = commands.python(QUICKLY + code, env=environment)
    assert result.out.split() == ["True", "True", *"2112", *"1111"], result.err


@pytest.mark.slow
@needs_two_cores
def test_a_named_kernel_gets_the_callers_environment_and_its_lower_limits(write, monkeypatch):
    monkeypatch.delenv("KMP_DUPLICATE_LIB_OK", raising=False)
    for name, value in (("OMP", "1"), ("MKL", "64"), ("RAYON", "0"), ("NUMEXPR", "")):
        monkeypatch.setenv(f"{name}_NUM_THREADS", value)
    monkeypatch.delenv("OPENBLAS_NUM_THREADS", raising=False)
    carambola.benchmark({"k": f"{kernels.__file__}:noting_its_environment"}, shots=10, workers=2)
    seen = json.loads(Path("environment").read_text())
    assert "KMP_DUPLICATE_LIB_OK" not in seen
    pools = "OMP", "OPENBLAS", "MKL", "RAYON", "NUMEXPR"
    assert [seen[f"{pool}_NUM_THREADS"] for pool in pools] == list("11222")


@pytest.mark.slow
@chooses_cpus
@needs_two_cores
@pytest.mark.parametrize("named", [False, True])
def test_the_callers_children_and_threads_are_held_only_for_a_function(write, monkeypatch, named):
    before, seen = os.sched_getaffinity(0), []

    def play_columns(*arguments, real=built_in.play_columns):
        helper = next(each for each in threading.enumerate() if each.name == chunks.HELPER_NAME)
        seen.append([len(os.sched_getaffinity(each)) for each in (helper.native_id, *others)])
        return real(*arguments)

    chunks.for_each_chunk(lambda rows: None, 10**6, 2)  # Starts a helper.
    monkeypatch.setattr(built_in, "play_columns", play_columns)
    with commands.Process(["cat"], stdin=subprocess.PIPE) as child, ThreadPoolExecutor(1) as pool:
        others = child.pid, pool.submit(threading.get_native_id).result()
        ranked(f"{kernels.__file__}:right" if named else right, workers=1, turns=1)
        assert list(map(os.sched_getaffinity, others)) == [before] * 2
    assert seen[-1] == ([1, len(before), len(before)] if named else [1, 1, 1])


@chooses_cpus
@needs_two_cores
def test_a_function_that_pins_its_caller_as_openmp_does_is_timed_on_all_its_cpus():
    seen = []

    def play(*shots):
        if not seen:
            os.sched_setaffinity(0, {min(os.sched_getaffinity(0))})
        seen.append(len(os.sched_getaffinity(0)))
        return right(*shots)

    ranked(play, workers=2)
    assert (seen[0], seen[-1]) == (1, 2)


@pytest.mark.slow
@commands.needs_fork
def test_a_fork_during_another_threads_benchmark_can_run_its_own():
    code = """
import signal, threading
inside, go_on = threading.Event(), threading.Event()

def waiting(*shots):
    inside.set()
    go_on.wait()
    return contest.ours(3, 1)(*shots)

options = {"shots": 10, "turns": 1}
threading.Thread(target=carambola.benchmark, args=[{"f": waiting}], kwargs=options).start()
inside.wait()
if not os.fork():
    signal.alarm(30)
    print(carambola.benchmark(**options).turns.item(), flush=True)
    os._exit(0)
os.wait()
go_on.set()
"""
    assert commands.python(QUICKLY + code).out == "1\n"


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


@pytest.mark.slow
@needs_two_cores
def test_another_thread_can_limit_blas_after_a_benchmark():
    code = """
from concurrent.futures import ThreadPoolExecutor
from threadpoolctl import threadpool_info, threadpool_limits

def limited():
    with threadpool_limits(1):
        return max([1, *(pool["num_threads"] for pool in threadpool_info())])

carambola.benchmark({"f": contest.ours(3, 1)}, shots=10, workers=1, turns=1)
print(ThreadPoolExecutor(1).submit(limited).result())
"""
    assert commands.python(QUICKLY + code).out == "1\n"
