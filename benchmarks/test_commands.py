"""What a new process costs: start-up, compilation and memory."""

import os
import shutil
from itertools import product
from pathlib import Path

import pyarrow.parquet as pq
import pytest

import carambola
from carambola._base.threads import worker_count
from tests import commands

YARDSTICK = "python -c 'import pandas, numba'"
COMPILING = ["sweep 20 -o report", "simulate -"]
OTHERS = ["--help", "count 1e12 --cushions 100", "laws", "info ../stored", "verify ../stored"]
ONE_SHOT = b"n,m,white_x,white_y,red_x,red_y\n3,9,0,0,1,7"


def pytest_generate_tests(metafunc):
    """Commands take turns, so that a drift in the machine's speed falls on all alike."""
    if "turn" in metafunc.fixturenames:
        metafunc.parametrize("turn", range(metafunc.config.option.passes), scope="module")


@pytest.fixture(scope="module", autouse=True)
def compiled_and_stored(tmp_path_factory):
    assert carambola.sweep(tmp_path_factory.getbasetemp() / "stored", 200).verify().replayed
    assert len(carambola.find_runs(10))


@pytest.mark.benchmark(group="start-up")
@pytest.mark.parametrize(
    ("command", "cache"),
    [
        *((command, "warm") for command in [YARDSTICK, *OTHERS, *COMPILING]),
        *((command, "cold") for command in COMPILING),
    ],
)
def test_start_up(benchmark, turn, command, cache, tmp_path):
    empty_cache = {"NUMBA_CACHE_DIR": str(tmp_path / "cache")} if cache == "cold" else {}
    options = {"stdin": ONE_SHOT, "env": os.environ | empty_cache, "cwd": tmp_path}

    def start():
        if command == YARDSTICK:
            return commands.python("import pandas, numba", **options)
        return commands.run(*command.split(), **options)

    shown = command if command == YARDSTICK else f"carambola {command.replace('../', '')}"
    benchmark.extra_info.update(command=shown, cache=cache)
    assert benchmark.pedantic(start).code == 0


@pytest.mark.benchmark(group="whole sweep")
@pytest.mark.parametrize(
    ("size", "tables", "program"),
    [
        *product([200, 500, 1000], ["boards,carambolas"], ["carambola", "DuckDB"]),
        (3000, "runs", "carambola"),
        (10_000, "boards,runs", "carambola"),
    ],
)
def test_whole_sweep(benchmark, turn, size, tables, program, tiny, tmp_path):
    if size >= 1000 and turn % 3:
        pytest.skip("a slow job is timed a third as often")
    longest, report = size // 50 if tiny else size, tmp_path / "report"
    if program == "DuckDB":
        script = f"from in_duckdb import *; write(CARAMBOLAS, {longest}, {worker_count(None)})"
        environment = os.environ | {"PYTHONPATH": str(Path(__file__).with_name("peers"))}
        options = {"cwd": tmp_path, "env": environment}
        assert benchmark.pedantic(commands.python, [script], options).code == 0
        carambolas = sum(pq.read_metadata(path).num_rows for path in tmp_path.rglob("*.parquet"))
    else:
        arguments = "sweep", longest, "--tables", tables, "-o", report
        megabytes = benchmark.pedantic(commands.peak_megabytes, arguments)
        info = carambola.open_report(report).info()
        carambolas = info["totals"]["carambola"]
        benchmark.extra_info.update(megabytes=megabytes, bytes=info["bytes"], carambolas=carambolas)
        shutil.rmtree(report)
    assert carambolas == carambola.count_carambolas(longest)
    benchmark.extra_info.update(size=size, tables=tables, program=program)
