import gc
import importlib
import threading
import weakref
from contextlib import suppress

import pytest

import carambola
from carambola._base import threads
from carambola._base.chunks import for_each_chunk
from tests import commands


@pytest.mark.parametrize("workers", [1, 2, 5])
@pytest.mark.parametrize("rows", [0, 1, 40_000, 100_001, 2**20 + 1])
def test_the_chunks_cover_each_row_once(rows, workers):
    covered = []
    for_each_chunk(lambda chunk: covered.extend(range(rows)[chunk]), rows, workers)
    assert sorted(covered) == list(range(rows))


def test_100_000_rows_get_two_threads_and_1000_get_one():
    both = threading.Barrier(2, timeout=30)
    for_each_chunk(lambda chunk: both.wait(), 100_000, 2)
    seen = []
    for_each_chunk(lambda chunk: seen.append(threading.current_thread()), 1000, 2)
    assert seen == [threading.current_thread()]


@pytest.mark.parametrize(
    ("module", "kernel"), [("_shots.simulate", "play"), ("_balls.many", "move")]
)
def test_a_long_call_runs_its_kernel_on_two_threads_at_once(monkeypatch, module, kernel):
    module = importlib.import_module(f"carambola.{module}")
    both, threads_seen = threading.Barrier(2, timeout=30), set()
    real = getattr(module, kernel)

    def meeting(*arguments):
        if threading.current_thread() not in threads_seen:
            threads_seen.add(threading.current_thread())
            both.wait()
        return real(*arguments)

    monkeypatch.setattr(module, kernel, meeting)
    monkeypatch.setattr(threads, "_usable_cores", lambda *_: 2)
    rows = carambola.sample_shots(300_000, aimed=False)
    rows = rows.assign(width=9, height=9, x=1, y=1, vx=1, vy=1, dt=1)
    (carambola.simulate if kernel == "play" else carambola.move_balls)(rows)
    assert len(threads_seen) == 2


def test_the_earliest_error_is_raised_even_if_it_comes_last_and_no_later_chunk_starts():
    second_failed, started = threading.Event(), []

    def fail(chunk):
        started.append(chunk.start)
        if chunk.start == 0:
            assert second_failed.wait(30)
        second_failed.set()
        raise ValueError(chunk.start)

    with pytest.raises(ValueError, match=r"^0$"):
        for_each_chunk(fail, 100, 2, chunk_rows=1)
    assert sorted(started) == [0, 1]


@pytest.mark.parametrize("workers", [1, 2])
@pytest.mark.parametrize("function", [carambola.simulate, carambola.move_balls])
def test_a_caught_error_keeps_no_rows_alive(function, workers):
    shots = carambola.sample_shots(100_000, aimed=False)
    rows = shots.assign(width=9, height=9, x=1, y=1, vx=1, vy=1, dt=1)
    rows.loc[[0, 99_999], ["n", "width"]] = -1
    kept = weakref.ref(rows)
    gc.disable()
    try:
        with suppress(carambola.InputError):
            function(rows, workers=workers)
        del rows
        assert kept() is None
    finally:
        gc.enable()


def test_a_call_does_not_wait_for_a_helper_that_is_busy():
    both, inner = threading.Barrier(2, timeout=30), []

    def nested(chunk):
        both.wait()
        for_each_chunk(inner.append, 2, 2, chunk_rows=1)

    for_each_chunk(nested, 2, 2, chunk_rows=1)
    assert len(inner) == 4


@commands.needs_fork
def test_a_forked_child_has_helpers_of_its_own():
    code = """
import os, threading
from carambola._base.chunks import for_each_chunk
both = threading.Barrier(2, timeout=20)
for_each_chunk(lambda chunk: both.wait(), 100_000, 2)
if os.fork() == 0:
    for_each_chunk(lambda chunk: both.wait(), 100_000, 2)
    print("met")
else:
    os.wait()
"""
    assert commands.python(code).out == "met\n"
