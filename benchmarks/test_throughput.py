"""Time everything in the registry, warm."""

import contextlib
import shutil
from functools import lru_cache
from itertools import product
from pathlib import Path

import pytest

from benchmarks.jobs import OURS
from benchmarks.registry import JOBS
from carambola._threads import worker_count

PASSES = 3
"""Implementations take turns, so that a drift in the machine's speed falls on all alike."""


def pytest_generate_tests(metafunc):
    tiny, cores, cases = metafunc.config.getoption("--tiny"), worker_count(None), []
    for job in JOBS:
        sizes, turns = ([job.tiny], [0]) if tiny else (job.sizes, range(PASSES))
        for size, turn, implementation in product(sizes, turns, job.implementations):
            most = cores if implementation.threaded else 1
            for threads in {most, 1} if implementation.name == OURS else {most}:
                name = f"{job.name}-{size}-{implementation.name}-{threads} threads-pass {turn}"
                cases.append(pytest.param(job, size, implementation, threads, id=name))
    metafunc.parametrize("job, size, implementation, threads", cases)


def emptied(folder):
    shutil.rmtree(folder, ignore_errors=True)
    folder.mkdir()
    return folder


@lru_cache(maxsize=1)
def input_of(job, size, root):
    return job.make_input(size, emptied(root / "input"))


@lru_cache
def warm_up(job, implementation, root):
    given = job.make_input(job.tiny, emptied(root / "warm-up"))
    with contextlib.chdir(emptied(root / "output")):
        implementation.run(implementation.prepare(given), 1)


def test_throughput(benchmark, job, size, implementation, threads, tmp_path_factory, monkeypatch):
    root = tmp_path_factory.getbasetemp()
    warm_up(job, implementation, root)
    given = implementation.prepare(input_of(job, size, root))

    def set_up():
        monkeypatch.chdir(emptied(root / "output"))
        return (given, threads), {}

    benchmark.group = f"{job.name}, size {size:,}"
    result = benchmark.pedantic(implementation.run, setup=set_up, rounds=implementation.rounds)
    benchmark.extra_info.update(
        job=job.name,
        unit=job.unit,
        size=size,
        implementation=implementation.name,
        threads=threads,
        work=job.work(result),
        bytes=sum(path.stat().st_size for path in Path().rglob("*") if path.is_file()),
    )
    assert benchmark.extra_info["work"] > 0
    monkeypatch.chdir(root)
    emptied(root / "output")
