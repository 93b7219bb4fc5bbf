"""The API from threads, from child processes and on awkward caches."""

import multiprocessing
import os
import shutil
from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor
from pathlib import Path

import pytest

import carambola
import carambola_kernels
from tests import commands

pytestmark = pytest.mark.slow

COUNT = """
import numpy as np
from carambola._base.progress import announcing_compiles
from carambola_kernels.peers import read_and_write
shots, endings = (np.array([16]),) * 6, (np.zeros(1, np.int8), *np.zeros((4, 1), np.int64))
with announcing_compiles(True):
    read_and_write(shots, 3, endings)
print(endings[1][0])
"""


def use_everything(folder):
    found = carambola.find_carambolas(100)
    scoring = (carambola.simulate(found.drop(columns="steps")).outcome == "carambola").sum()
    return scoring, carambola.sweep(folder, 100).verify().replayed


@pytest.fixture
def no_child_left():
    """A pool's stuck worker would keep pytest from exiting."""
    others = set(multiprocessing.active_children())
    yield
    for child in set(multiprocessing.active_children()) - others:
        child.kill()


@pytest.mark.usefixtures("no_child_left")
@pytest.mark.parametrize(
    "kind", ["thread", pytest.param("fork", marks=commands.needs_fork), "spawn"]
)
def test_the_api_works_side_by_side(tmp_path, kind):
    expected = use_everything(tmp_path / "parent")
    if kind == "thread":
        pool = ThreadPoolExecutor(3)
    else:
        pool = ProcessPoolExecutor(2, multiprocessing.get_context(kind))
    with pool:
        results = pool.map(use_everything, [tmp_path / name for name in "abc"], timeout=100)
        assert list(results) == [expected] * 3 == [(698_816, 698_816)] * 3
        assert carambola.sweep(tmp_path / "d", 100, executor=pool).verify().replayed == 698_816


def test_processes_share_a_cold_cache_and_say_when_they_compile(tmp_path):
    environment = {**os.environ, "NUMBA_CACHE_DIR": str(tmp_path)}
    with ThreadPoolExecutor(3) as pool:
        results = list(pool.map(lambda _: commands.python(COUNT, env=environment), range(3)))
    assert [result.out for result in results] == ["16\n"] * 3
    assert any("Compiling" in result.err for result in results)
    assert commands.python(COUNT, env=environment) == (0, "16\n", "")


def test_no_setting_of_numbas_outlives_its_run(tmp_path):
    def compiles(**settings):
        environment = {**os.environ, "NUMBA_CACHE_DIR": str(tmp_path), **settings}
        result = commands.python(COUNT, env=environment)
        assert result.out == "16\n"
        return "Compiling" in result.err

    assert compiles(NUMBA_OPT="0")
    assert compiles()
    assert not compiles(NUMBA_NUM_THREADS="1")


@commands.needs_fork
def test_a_child_forked_while_another_thread_compiles_works(tmp_path):
    code = f"""
import os, signal, threading
from numba.core import event

compiling = threading.Event()

class Listener(event.Listener):
    def on_start(self, _): compiling.set()
    def on_end(self, _): pass

def count():
    thread = threading.Thread(target=exec, args=({COUNT!r}, {{}}))
    thread.start()
    return thread

event.register("numba:compile", Listener())
thread = count()
compiling.wait()
if os.fork() == 0:
    signal.alarm(30)
    count().join()
else:
    os.wait()
    thread.join()
    count().join()
"""
    result = commands.python(code, env={**os.environ, "NUMBA_CACHE_DIR": str(tmp_path)})
    assert result.out.count("16") == 3


def test_a_loaded_kernel_imports_nothing_that_a_fork_could_cut_short():
    code = f"""
import sys
import carambola._base.progress
from carambola_kernels.peers import read_and_write

read_and_write._load()
loaded = set(sys.modules)
{COUNT}
print(sorted(set(sys.modules) - loaded))
"""
    assert commands.python(code).out == "16\n[]\n"


@commands.needs_fork
def test_a_child_forked_while_another_thread_imports_works():
    code = """
import os, signal, sys, threading, time, carambola
threading.Thread(target=lambda: carambola.find_runs).start()
while "pandas" not in sys.modules:
    time.sleep(0.001)
if os.fork() == 0:
    signal.alarm(20)
    print(carambola.find_runs.__name__)
else:
    os.wait()
"""
    assert commands.python(code).out == "find_runs\n"


def test_any_damaged_cache_is_compiled_afresh_and_mended(tmp_path):
    environment = {**os.environ, "NUMBA_CACHE_DIR": str(tmp_path)}
    commands.python(COUNT, env=environment)
    for pattern, spoil in (
        ("*.nbi", lambda data: b""),
        ("*.nbc", lambda data: data[:1000] + bytes(100) + data[1100:]),
    ):
        [path] = tmp_path.rglob(pattern)
        path.write_bytes(spoil(path.read_bytes()))
        result = commands.python(COUNT, env=environment)
        assert (result.out, "Compiling" in result.err) == ("16\n", True)
    assert commands.python(COUNT, env=environment) == (0, "16\n", "")


@pytest.fixture
def kernels(tmp_path):
    """A copy of the kernels, and an environment that uses it."""
    copy = tmp_path / "carambola_kernels"
    source = Path(carambola_kernels.__file__).parent
    shutil.copytree(source, copy, ignore=shutil.ignore_patterns("__pycache__"))
    paths = [str(tmp_path), str(Path(carambola.__file__).parents[1])]
    return copy, {**os.environ, "PYTHONPATH": os.pathsep.join(paths), "NUMBA_CACHE_DIR": ""}


def test_it_works_where_no_cache_can_be_written(kernels, tmp_path):
    copy, environment = kernels
    blocked = copy / "__pycache__"
    blocked.touch()  # A file where each folder should be stops even root.
    environment |= {"HOME": str(blocked), "XDG_CACHE_HOME": str(blocked)}
    assert commands.python(COUNT, env=environment)[:2] == (0, "16\n")
    assert not list(tmp_path.rglob("*.nbi"))


def test_an_edit_to_a_helper_in_another_file_is_not_hidden_by_the_cache(kernels):
    copy, environment = kernels
    helper = "from .jit import helper\n@helper\ndef one(): return "
    kernel = "from .jit import Kernel\nfrom .one import one\n@Kernel\ndef get(): return one()"
    (copy / "get.py").write_text(kernel)
    for value in ("1", "22"):
        (copy / "one.py").write_text(helper + value)
        code = "from carambola_kernels.get import get; print(get())"
        assert commands.python(code, env=environment).out == f"{value}\n"


def loaded_by(*arguments):
    environment = {**os.environ, "PYTHONPROFILEIMPORTTIME": "1"}
    result = commands.run(*arguments, stdin=b"4 6 0 0 1 3", env=environment)
    assert result.code == 0
    return {line.split("|")[-1].strip() for line in result.err.splitlines()}


@pytest.mark.parametrize("arguments", [["--help"], ["solve"], ["count", 10**12]])
def test_light_commands_load_no_heavy_library(arguments):
    heavy = {"numba", "numpy", "pandas", "pyarrow", "matplotlib", "loky"}
    assert loaded_by(*arguments) & {"typer", *heavy} == {"typer"}


def test_only_a_command_that_needs_pandas_loads_it(tmp_path):
    sweep = "sweep", 9, "--tables", "boards,carambolas,runs", "-o", tmp_path
    for arguments in (sweep, ["verify", tmp_path], ["info", tmp_path], ["laws"]):
        assert loaded_by(*arguments) & {"numpy", "pandas"} == {"numpy"}


def test_only_the_command_line_touches_the_garbage_collector():
    code = """
import atexit, gc, carambola._cli
def state(): return gc.isenabled(), gc.get_threshold(), gc.get_freeze_count() > frozen
frozen = gc.get_freeze_count()
usual = state()
carambola.sweep, carambola.simulate
print(state() == usual)
atexit.register(lambda: print(gc.isenabled(), gc.get_threshold() > usual[1], state()[2]))
carambola._cli.main()
"""
    assert commands.python(code, "count", 9).out.split() == [
        "True",
        "112",
        "True",
        "True",
        "True",
    ]


def test_every_exported_name_loads_and_only_plot_loads_matplotlib():
    code = """
import sys, carambola
for name in sorted(carambola.__all__, key=lambda name: name == "plot"):
    assert "matplotlib" not in sys.modules
    assert name.isupper() or getattr(carambola, name).__name__.endswith(name)
"""
    assert commands.python(code) == (0, "", "")
