"""Time everything in the registry, warm."""

import os
import shutil
from functools import lru_cache
from itertools import product
from pathlib import Path

import pandas as pd
import pytest

from benchmarks.registry import JOBS
from carambola._base.threads import worker_count
from carambola._bench.built_in import OURS

ROUNDS = 5


def pytest_generate_tests(metafunc):
    """Implementations take turns, so that a drift in the machine's speed falls on all alike."""
    option, cores, cases = metafunc.config.option, worker_count(None), []
    for job in JOBS:
        sizes = [job.tiny] if option.tiny else job.sizes
        for size, turn, each in product(sizes, range(option.passes), job.implementations):
            if each.slow and turn % 3:
                continue
            most = cores if each.threaded else 1
            rounds = 1 if each.slow else max(ROUNDS // option.passes, 1)
            rounds *= 1 if option.tiny else job.repeats
            scaling = each.name == OURS and len(job.sizes) > 1
            for threads in sorted({most, 1}) if scaling else [most]:
                name = f"{job.name}-{size}-{each.name}-threads {threads}-pass {turn}"
                cases.append(pytest.param(job, size, each, threads, rounds, id=name))
    metafunc.parametrize("job, size, implementation, threads, rounds", cases)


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
    os.chdir(emptied(root / "output"))
    implementation.run(implementation.prepare(given), 1)


@pytest.fixture
def root(tmp_path_factory, monkeypatch):
    monkeypatch.chdir(tmp_path_factory.getbasetemp())
    return Path.cwd()


def test_throughput(benchmark, job, size, implementation, threads, rounds, root, record_property):
    warm_up(job, implementation, root)
    whole = input_of(job, size, root)
    given = implementation.prepare(whole)

    benchmark.group = f"{job.name}, size {size:,}"
    result = benchmark.pedantic(
        implementation.run,
        (given, threads),
        setup=lambda: os.chdir(emptied(root / "output")),
        rounds=rounds,
        # A virtual machine may take idle memory back, and the first call would pay to regain it.
        warmup_rounds=1,
    )
    work = job.work(result)
    assert work > 0
    if job.cushions is not None and implementation.answers:
        assert job.first_fault(given if isinstance(given, pd.DataFrame) else whole, result) is None
    benchmark.extra_info.update(
        job=job.name,
        unit=job.unit,
        size=size,
        implementation=implementation.name,
        threads=threads,
        answers=implementation.answers,
        work=work,
        bytes=sum(path.stat().st_size for path in Path().rglob("*") if path.is_file()),
    )
    for seconds in benchmark.stats.stats.data if benchmark.enabled else ():
        record_property("round", {**benchmark.extra_info, "seconds": seconds})
