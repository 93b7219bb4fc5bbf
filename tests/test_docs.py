"""The examples of each page, docstring and `--help` run, in order, in a scratch folder."""

import doctest
import inspect
import io
import os
import re
import runpy
import shutil
import subprocess
import sys
from contextlib import ExitStack, redirect_stderr, redirect_stdout
from functools import partial
from pathlib import Path
from types import SimpleNamespace

import pandas as pd
import pytest
import typer
from distributed import Client, LocalCluster
from matplotlib import pyplot

import carambola
from carambola._bench import check, contest
from carambola._cli import app
from tests.commands import TIMEOUT

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", ROOT / "CHANGELOG.md", *sorted(ROOT.glob("docs/*.md"))]
every_page = pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)


def public_names():
    """Every public object, by the name that the reference gives it."""
    found = {name: getattr(carambola, name) for name in carambola.__all__}
    for module in ("judge", "plot"):
        owner = found.pop(module)
        found |= {f"{module}.{name}": getattr(owner, name) for name in owner.__all__}
    methods = vars(carambola.Report).items()
    return found | {f"Report.{name}": method for name, method in methods if name[0] != "_"}


def is_plain(command):
    return re.fullmatch(r"carambola [\w ,./:-]+", command)


def shell(command):
    if is_plain(command):  # In this process, which is quicker.
        both = io.TextIOWrapper(io.BytesIO(), "utf-8", newline="", write_through=True)
        with redirect_stdout(both), redirect_stderr(both), pytest.raises(SystemExit) as stopped:
            app(command.split()[1:], prog_name="carambola")
        code, output = stopped.value.code, both.buffer.getvalue()
    else:
        pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT}
        done = subprocess.run(command, shell=True, timeout=TIMEOUT, **pipes)
        code, output = done.returncode, done.stdout
    output = re.sub(r"Compiling kernels.*\n|.*/s, [\d:]+ left\n", "", output.decode())
    assert (code != 0) == ("Error: " in output), output
    print(output, end="")


def examples(text):
    for kind, block in re.findall(r"^```(\w+)\n(.*?)^```$", text, re.M | re.S):
        if kind == "pycon":
            yield from doctest.DocTestParser().get_examples(block)
        elif file := re.match(r"# (\w+\.py)\n", block):
            Path(file[1]).write_text(block)
        elif kind == "console":
            for command, output in re.findall(r"^\$ (.*)\n((?:(?!\$ ).*\n)*)", block, re.M):
                yield doctest.Example(f"shell({command!r})", output)


def dask_recipe():
    page = (ROOT / "docs/input.md").read_text(encoding="utf-8")
    section = page.split("## Play many files on Dask")[1].split("\n## ")[0]
    return "".join(example.source for example in examples(section))


def write_shots_for_dask():
    """More than ten files, since `part.10` sorts before `part.2`."""
    Path("shots").mkdir()
    for number in range(12):
        shots = carambola.sample_shots(100, 30, cushions=5, seed=number)
        shots.assign(file=number).to_parquet(f"shots/{number:02}.parquet")


@pytest.fixture(autouse=True)
def scratch_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("PATH", str(Path(sys.executable).parent), prepend=os.pathsep)
    monkeypatch.setattr(check, "_LENGTHS", ())  # `tests/bench` has these, and they take seconds.
    monkeypatch.setattr(contest, "_SECONDS_TO_COMPARE", 0)
    yield
    pyplot.close("all")


def failures(found, name, **names):
    runner = doctest.DocTestRunner(
        verbose=False, optionflags=doctest.ELLIPSIS | doctest.NORMALIZE_WHITESPACE
    )
    with pd.option_context("display.width", 100, "display.max_columns", 20):
        return runner.run(doctest.DocTest(found, names, name, name, None, None)).failed


@pytest.mark.slow
@pytest.mark.parametrize("name", ["carambola", *sorted(set(public_names()) - {"OUTCOMES"})])
def test_a_docstring_names_every_parameter_and_its_examples_run(name):
    public = public_names().get(name, carambola)
    text = inspect.getdoc(public)
    if inspect.isfunction(public):
        section = text.partition("Parameters\n----------\n")[2].split("\n\n")[0]
        named = ", ".join(re.findall(r"^\w[\w, ]*\w|^\w", section, re.M))
        assert named == ", ".join(p for p in inspect.signature(public).parameters if p != "self")
        assert "Returns\n-------\n" in text
    found = doctest.DocTestParser().get_examples(text.split("Examples\n--------\n")[1])
    assert found and failures(found, name, carambola=carambola) == 0


@pytest.mark.slow
def test_each_help_is_whole_and_its_examples_run(cli, monkeypatch):
    monkeypatch.setenv("COLUMNS", "80")
    overview = cli("--help").out
    assert not re.search(r"\w\.\.\.$", overview, re.M)
    for name in ["", *typer.main.get_command(app).commands]:
        text = cli(*name.split(), "--help").out
        assert max(map(len, text.splitlines())) <= 80
        assert re.search(rf"Examples?:\n.*carambola {name}", text)

    Path("shots.csv").write_text("n,m,white_x,white_y,red_x,red_y\n7,10,0,0,4,2\n")
    Path("balls.csv").write_text("width,height,x,y,vx,vy\n9,9,1,1,2,3\n")
    Path("cases.inp").write_text("3 9 0 0 1 7")
    Path("mine.out").write_text(cli("solve", "cases.inp").out)
    list(examples((ROOT / "docs/kernels.md").read_text(encoding="utf-8")))  # Writes mine.py.
    for name in ("old.py", "new.py"):
        shutil.copy("mine.py", name)
    for command in typer.main.get_command(app).commands.values():
        for example in re.findall(r"^ +carambola ([^#>\n]*)", command.help, re.M):
            few_shots = ["--shots", 100] * example.startswith("bench")
            assert cli(*example.split(), *few_shots).code == 0, example


@pytest.mark.slow
@every_page
def test_examples(page):
    text = page.read_text(encoding="utf-8")
    if os.name != "posix" and not all(map(is_plain, re.findall(r"^\$ (.*)", text, re.M))):
        pytest.skip("its examples need a POSIX shell")
    Path("docs").mkdir()
    if page.name == "README.md":
        carambola.sweep("reports/size-200", 200)  # As `make sweep` does.
    if page.name == "input.md":
        write_shots_for_dask()
    assert failures(list(examples(text)), page.name, shell=shell) == 0


@pytest.mark.slow
def test_the_recipe_for_ci_fails_only_on_a_slower_kernel(monkeypatch):
    """Each kernel sets the clock of its own process, so no real time is measured."""
    list(examples((ROOT / "docs/kernels.md").read_text(encoding="utf-8")))  # Writes the files.
    kernel = Path("mine.py").read_text()
    clock = "import itertools, time\ntime.perf_counter = itertools.count(step={}).__next__\n"
    Path("old.py").write_text(kernel + clock.format(2))
    monkeypatch.setattr(carambola, "benchmark", partial(carambola.benchmark, shots=100))
    monkeypatch.setitem(sys.modules, "mine", SimpleNamespace(play=None))
    test_no_slower = runpy.run_path("test_mine.py")["test_no_slower"]
    Path("mine.py").write_text(kernel + clock.format(2))
    test_no_slower()
    Path("mine.py").write_text(kernel + clock.format(2.2))
    with pytest.raises(AssertionError, match=r"ratio_high +0\.92"):
        test_no_slower()


@pytest.mark.slow
def test_the_recipe_for_pytest_benchmark_times_a_call(monkeypatch):
    monkeypatch.delenv("PYTEST_XDIST_WORKER", raising=False)  # It would turn the timer off.
    list(examples((ROOT / "docs/kernels.md").read_text(encoding="utf-8")))  # Writes the files.
    command = [sys.executable, "-m", "pytest", "test_speed.py", "--benchmark-min-rounds=1"]
    done = subprocess.run([*command, "--benchmark-max-time=0"], capture_output=True, text=True)
    assert re.search(r"^test_speed +[\d,.]+ ", done.stdout, re.M), done.stdout


@pytest.mark.slow
@pytest.mark.parametrize("on_a_cluster", [False, True])
def test_the_recipe_for_dask_gives_the_commands_rows(cli, on_a_cluster):
    write_shots_for_dask()
    with ExitStack() as stack:
        if on_a_cluster:
            local = {"host": "127.0.0.1", "scheduler_kwargs": {"dashboard_address": "127.0.0.1:0"}}
            cluster = stack.enter_context(
                LocalCluster(n_workers=2, dashboard_address=None, **local)
            )
            stack.enter_context(Client(cluster))
        exec(dask_recipe(), {})
    assert cli("simulate", "shots", "--cushions", 5, "-o", "played.parquet").code == 0
    pd.testing.assert_frame_equal(pd.read_parquet("played"), pd.read_parquet("played.parquet"))


@every_page
def test_links_lead_to_files(page):
    targets = re.findall(r'(?:\]\(|src=")(?!https:)([^)#"]+)', page.read_text(encoding="utf-8"))
    assert [target for target in targets if not (page.parent / target).exists()] == []


def documented(heading):
    """What each row of the reference's tables under this heading starts with, as whole words."""
    text = (ROOT / "docs/reference.md").read_text(encoding="utf-8")
    section = text.split(f"\n## {heading}\n")[1].split("\n## ")[0]
    first_cells = re.findall(r"^\| (.*?) \|", section, re.M)
    return {name for cell in first_cells for name in re.findall(r"`([\w.-]+)", cell)}


def test_the_reference_has_a_row_for_every_name_and_for_no_other():
    assert documented("Python") == set(public_names())


def test_the_reference_has_a_row_for_every_command_and_each_option_has_help():
    commands = typer.main.get_command(app).commands
    assert documented("Commands") == set(commands)
    parameters = (parameter for command in commands.values() for parameter in command.params)
    assert all(parameter.help for parameter in parameters)


def test_the_architecture_names_every_folder():
    text = (ROOT / "docs/architecture.md").read_text(encoding="utf-8")
    packages = ROOT.glob("batch/carambola/*/__init__.py")
    assert set(re.findall(r"^\| `(_\w+)/`", text, re.M)) == {path.parent.name for path in packages}


def test_no_two_modules_share_a_name():
    names = [path.name for path in ROOT.glob("batch/carambola/**/[!_]*.py")]
    assert {name for name in names if names.count(name) > 1} == set()
