"""What a new process costs: start-up, compilation and memory."""

import os
from itertools import count

import pytest

import carambola
from tests import commands

LIGHT = {
    "carambola --help": ["--help"],
    "carambola count 1e12 --cushions 100": ["count", "1e12", "--cushions", 100],
    "python -c 'import pandas, numba'": None,
}
COMPILING = {
    "carambola sweep 10": (["sweep", 10, "-o", "report", "--overwrite"], b""),
    "carambola simulate -": (
        ["simulate", "-"],
        b"n,m,white_x,white_y,red_x,red_y\n3,9,0,0,1,7",
    ),
}


@pytest.mark.benchmark(group="start-up")
@pytest.mark.parametrize("command", LIGHT)
def test_start_up(benchmark, command):
    def start():
        arguments = LIGHT[command]
        return commands.run(*arguments) if arguments else commands.python("import pandas, numba")

    benchmark.extra_info.update(command=command, cache="warm")
    assert benchmark.pedantic(start, rounds=9, warmup_rounds=1).code == 0


@pytest.mark.benchmark(group="compilation")
@pytest.mark.parametrize("cache", ["cold", "warm"])
@pytest.mark.parametrize("command", COMPILING)
def test_compilation(benchmark, command, cache, tmp_path):
    (arguments, stdin), runs = COMPILING[command], count()

    def start():
        folder = tmp_path / f"cache-{next(runs) if cache == 'cold' else 0}"
        environment = {**os.environ, "NUMBA_CACHE_DIR": str(folder)}
        return commands.run(*arguments, stdin=stdin, env=environment, cwd=tmp_path)

    benchmark.extra_info.update(command=command, cache=cache)
    assert benchmark.pedantic(start, rounds=3, warmup_rounds=int(cache == "warm")).code == 0


@pytest.mark.benchmark(group="memory")
@pytest.mark.parametrize(
    ("size", "tables"),
    [
        (250, "boards,carambolas"),
        (1000, "boards,carambolas"),
        (3000, "runs"),
        (10_000, "boards,runs"),
    ],
)
def test_whole_sweep(benchmark, size, tables, tiny, tmp_path):
    assert commands.run("sweep", 10, "--tables", tables, "-o", tmp_path / "compiled").code == 0
    report = tmp_path / "report"
    arguments = "sweep", size // 50 if tiny else size, "--tables", tables, "-o", report
    megabytes = benchmark.pedantic(commands.peak_megabytes, arguments)
    info = carambola.open_report(report).info()
    benchmark.extra_info.update(
        command=f"carambola sweep {size} --tables {tables}",
        megabytes=megabytes,
        bytes=info["bytes"],
        carambolas=info["totals"]["carambola"],
    )
