import re
import shutil
from pathlib import Path

import pandas as pd
import pytest

import carambola
from carambola._bench.printout import as_text
from tests import commands
from tests.bench.conftest import right


@pytest.fixture(autouse=True)
def folder(write):
    shutil.copy(Path(__file__).with_name("kernels.py"), "mine.py")
    write("broken.py", "import no_such_module")
    write("notes.txt")


@pytest.mark.slow
def test_the_others_are_ranked_saved_and_drawn_whatever_a_kernel_does():
    functions = "a_right_kernel_with_a_long_name_that_prints", "short"
    specs = [*(f"mine.py:{function}" for function in functions), "broken.py:play"]
    options = "--shots", "1e3", "--turns", 2, "--max-size", 9
    result = commands.run("bench", *specs, *options, "-o", "run.parquet", "--plot", "run.png")
    assert result.code == 2
    assert "Error: the result of mine.py:short is malformed" in result.err
    assert "raised ModuleNotFoundError at broken.py, line 1" in result.err
    assert "printed by Python\nprinted by C\n" in result.err
    assert "printed by" not in result.out
    assert "Traceback" not in result.err
    assert max(map(len, result.out.splitlines())) <= 80
    assert all(spec in result.out for spec in specs)
    saved = pd.read_parquet("run.parquet").set_index("kernel")
    assert saved.correct[specs].tolist() == [True, False, False]
    assert saved.fault_kind[specs[1:]].tolist() == ["error", "error"]
    assert re.search(r"^mine.py:short\s+error ", result.out, re.M)
    assert saved.shots_per_second[specs[0]] > 0
    assert Path("run.png").read_bytes().startswith(b"\x89PNG")


@pytest.mark.slow
def test_a_wrong_or_crashing_kernel_gives_exit_1_and_its_fault(cli):
    result = cli("bench", "mine:wrong", "mine.py:crashing", "--shots", "1e3")
    assert result.code == 1
    assert "crashed on 64 shots" in result.out
    assert re.search(r"^mine:wrong +NO ", result.out, re.M)
    assert re.search(r"^mine.py:crashing\s+stopped ", result.out, re.M)
    command = result.out.split("see it    carambola ")[1].splitlines()[0]
    assert cli(*command.split()).out.startswith("early_hit after 0 cushions")


@pytest.mark.slow
def test_a_closed_pipe_costs_neither_the_exit_code_nor_the_file():
    options = "--shots", 10, "--max-size", 5, "-o", "run.csv"
    assert commands.exit_code_unread("bench", "mine.py:wrong", *options) == 1
    assert pd.read_csv("run.csv").fault_kind.dropna().tolist() == ["wrong"]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["mine.py"], "is not FILE:FUNCTION"),
        (["yours.py:play"], "cannot read yours.py"),
        (["notes.txt:play"], "must end in .py"),
        pytest.param(["mine.py:play"], "mine.py has no function play", marks=pytest.mark.slow),
        (["-o", "ranking.xlsx"], "must end in .csv"),
        (["--plot", "run.bmp"], "must end in .png"),
        (["--plot", "nowhere/run.png"], "no folder nowhere"),
        (["--shots", "1e3,1e13"], "of memory"),
        (["--shots", "10,000"], "starts a new number"),
        (["--shots", "1e3,"], "not a whole number"),
        (["--workers", "1,0"], "workers = 0"),
        (["--turns", -1], "turns = -1"),
        (["--turns", 0], "nothing to draw"),
        (["--turns", "2.5"], "not a whole number"),
        (["mine.py:right", "--baseline", "mine.py"], "choose one of mine.py:right, carambola"),
        (["--timeout", 0], "timeout = 0"),
        (["--cushions", 101], "0 to 100"),
    ],
)
def test_bad_arguments_are_refused_before_any_work(cli, monkeypatch, arguments, message):
    monkeypatch.delattr("carambola._bench.ranking.untimed_trials")
    before = set(Path().iterdir())
    result = cli("bench", "--plot", "run.png", *arguments)
    assert (result.code, result.out) == (2, "")
    assert message in result.err
    assert set(Path().iterdir()) - before <= {Path("__pycache__")}


def test_a_study_has_a_table_for_each_size_and_saves_as_csv(cli):
    result = cli("bench", "--shots", "1e5,10", "--workers", "4096", "-o", "run.csv")
    assert result.code == 0
    assert "of the 4096 workers" in result.err
    tables = result.out.split("\n\n")
    assert [table.split(" on ")[0] for table in tables[:2]] == ["10 shots", "100,000 shots"]
    saved = pd.read_csv("run.csv", parse_dates=["date"])
    assert f"timed on at most the first {saved.shots.iloc[-1]:,} shots." in tables[2]
    assert f"{saved.date[0]:%Y-%m-%d}" in tables[2]


@pytest.mark.slow
@pytest.mark.parametrize(("function", "code"), [("right", 0), ("exiting_on_200", 1)])
def test_no_turns_give_the_same_exit_code_and_no_speed(cli, function, code):
    result = cli("bench", f"mine.py:{function}", "--shots", 200, "--turns", 0, "-o", "run.csv")
    assert (result.code, "timed on" in result.out) == (code, False)
    assert "No kernel was timed." in result.out
    saved = pd.read_csv("run.csv")
    assert saved[["shots_per_second", "ratio", "ratio_low"]].isna().all(axis=None)
    assert not saved[["turns", "shots"]].any(axis=None)


def test_a_line_says_why_the_stepper_is_missing(cli):
    assert "Numba stepper is left out" in cli("bench", "--shots", 10, "--max-size", "1e9").out
    assert cli("bench", "--shots", 10).out.count("Numba stepper") == 1


def test_the_printed_figures():
    table = carambola.benchmark({"mine": right}, shots=10).query("kernel == 'mine'")
    speeds = {"shots_per_second": 1_234_567.0, "slowest": 1e6, "fastest": 1.5e6}
    table = table.assign(
        **speeds, ratio=0.012345, ratio_low=0.0091, ratio_high=0.02, compile_seconds=1.5
    )
    header, row = as_text(table).splitlines()[:2]
    assert " ".join(row.split()) == "mine yes 1,230,000 41% 0.012 0.0091-0.02 5 33 1.50 s"
    assert len(header) == len(row)


@pytest.mark.slow
def test_a_kernel_for_one_shot_gets_its_error_once_with_the_cause(cli, write):
    write("mine.py", "import numba\nplay = numba.njit(lambda n, m, a, b, c, d: max(n, m))")
    result = cli("bench", "mine.py:play", "--turns", 0, "--shots", 10)
    assert (result.code, (result.out + result.err).count("raised TypingError")) == (2, 1)
    assert "A kernel gets six int64 arrays" in result.err


def test_a_kernel_for_three_cushions_is_reminded_that_it_is_not_told_the_number(cli):
    with pytest.raises(AssertionError, match="not told the cushions; is yours for 5"):
        carambola.check_kernel(right, cushions=5)
    assert "not told --cushions" in " ".join(cli("bench", "--help").out.split())
