"""How many threads a call gets, and how often the cores are counted."""

import os
import threading
import weakref

import loky
import numpy as np
import pytest

import carambola
from carambola._base import chunks, threads
from carambola._base.threads import threaded_map, worker_count
from carambola._boards.one_red import red_pieces
from carambola._boards.strips import Boards
from tests import commands


@pytest.fixture
def countings(monkeypatch):
    """Grows each time that the cores are counted. There are two."""
    calls = []
    monkeypatch.setattr(loky, "cpu_count", lambda: calls.append(1) or 2)
    threads._usable_cores.cache_clear()
    yield calls
    threads._usable_cores.cache_clear()


def test_no_more_threads_start_than_can_run():
    assert (worker_count(1), worker_count(4096)) == (1, worker_count(None))


def test_the_cores_that_count_are_those_that_loky_finds_usable(monkeypatch):
    worker_count(None)
    monkeypatch.setenv("LOKY_MAX_CPU_COUNT", "1")  # As a container's quota would say.
    assert (worker_count(None), worker_count(100)) == (1, 1)


def test_the_cores_are_counted_once(countings):
    assert [worker_count(None) for _ in range(3)] == [2, 2, 2]
    assert len(countings) == 1


@pytest.mark.skipif(not hasattr(os, "sched_setaffinity"), reason="only Linux can choose CPUs")
def test_the_count_follows_the_cpus_of_the_process():
    cpus, before = os.sched_getaffinity(0), worker_count(None)
    os.sched_setaffinity(0, [min(cpus)])
    try:
        assert worker_count(None) == 1
    finally:
        os.sched_setaffinity(0, cpus)
    assert worker_count(None) == before


@commands.needs_fork
def test_a_forked_child_counts_again():
    code = """
import os, loky
from carambola._base.threads import worker_count
worker_count(None)
loky.cpu_count = lambda: 777  # As if the child had another quota.
if os.fork() == 0:
    print(worker_count(None))
else:
    os.wait()
"""
    assert commands.python(code).out == "777\n"


def test_a_short_call_does_not_count_the_cores_but_still_checks_workers(countings):
    shots = carambola.sample_shots(1000)
    assert len(carambola.simulate(shots)) == len(carambola.simulate(shots, workers=2)) == 1000
    assert countings == []
    with pytest.raises(carambola.InputError, match="workers = 0"):
        carambola.simulate(shots, workers=0)


@pytest.mark.usefixtures("countings")
@pytest.mark.parametrize(
    ("rows", "cushions", "is_shared"),
    [(100_000, 3, False), (140_000, 3, True), (30_000, 10, False), (50_000, 10, True)],
)
def test_slower_shots_are_shared_sooner(monkeypatch, rows, cushions, is_shared):
    woken, helper = [], chunks._helper
    monkeypatch.setattr(chunks, "_helper", lambda number: woken.append(number) or helper(number))
    carambola.simulate(carambola.sample_shots(rows, aimed=False), cushions=cushions)
    assert bool(woken) == is_shared


@pytest.mark.usefixtures("countings")
def test_a_small_question_gets_no_pool_of_two_threads(monkeypatch, tmp_path):
    report, sizes, pool = (
        carambola.sweep(tmp_path, 20, tables="runs"),
        [],
        threads.ThreadPoolExecutor,
    )
    monkeypatch.setattr(
        threads, "ThreadPoolExecutor", lambda size: sizes.append(size) or pool(size)
    )
    for function in (carambola.find_carambolas, carambola.find_runs, carambola.summarize_boards):
        function(20)
    carambola.find_carambolas(1000, red=(1, 7))
    report.runs()
    assert sizes == []
    carambola.summarize_reds(20)
    report.carambolas()
    assert set(sizes) == {1}
    carambola.summarize_reds(200)
    assert max(sizes) == 2


@pytest.mark.parametrize(("n", "m", "cushions"), [(1000, 1000, 0), (40, 10**6, 3)])
def test_a_red_that_may_have_millions_of_rows_is_still_shared_out(n, m, cushions):
    boards = Boards.every_pair(np.arange(3, n), np.arange(3, m), cushions)
    assert len(red_pieces(boards, (1, 1), 2)) > 1


@pytest.mark.parametrize("count", [0, 1, 2, 9])
def test_only_a_lone_task_runs_on_the_calling_thread(count):
    done = list(threaded_map(lambda item: (item, threading.current_thread()), range(count), 2))
    assert [item for item, _ in done] == list(range(count))
    assert (threading.current_thread() in dict(done).values()) == (count == 1)


def test_the_first_items_are_not_kept_until_the_end():
    results = threaded_map(weakref.ref, (np.empty(1) for _ in range(9)), 1)
    first, *_ = (next(results) for _ in range(5))
    assert first() is None
