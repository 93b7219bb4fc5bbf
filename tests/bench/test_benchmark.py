import sys

import numpy as np
import pandas as pd
import pytest

import carambola
from carambola import InputError
from carambola._bench import check, ranking
from tests import oracle


@pytest.fixture(autouse=True)
def quick(monkeypatch):
    monkeypatch.setattr(check, "_SMALL_SIDE", 8)
    monkeypatch.setattr(ranking, "_STEPPER_STEPS", 10**7)


def right(*shots):
    return carambola.simulate(dict(zip(oracle.SHOT, shots, strict=True)))


def spoiled(where, column="steps", value=0):
    def play(*shots):
        result = right(*shots)
        return result.assign(**{column: result[column].astype(object).mask(where(result), value)})

    return play


def ranked(play, **options):
    rows = carambola.benchmark({"mine": play}, **{"shots": 1000, **options})
    return rows.set_index("kernel")


@pytest.mark.parametrize(("cushions", "max_size"), [(3, 1000), (0, 3), (8, 50), (100, 10**9)])
def test_ours_and_every_peer_are_right_and_ranked(cushions, max_size):
    rows = carambola.benchmark(shots=2000, cushions=cushions, max_size=max_size).set_index("kernel")
    stepper = {"Numba stepper": True} if max_size < 10**9 else {}
    assert rows.correct.dropna().to_dict() == {"carambola": True, "NumPy": True, **stepper}
    assert rows.shots_per_second.is_monotonic_decreasing
    assert rows.shots_per_second["memory floor"] > 0
    assert np.allclose(rows.ratio * rows.shots_per_second["carambola"], rows.shots_per_second)


@pytest.mark.parametrize(
    "form",
    [
        lambda result: result,
        lambda result: {"outcome": result.outcome.tolist()},
        lambda result: {"outcome": result.outcome.to_numpy().astype("U13")},
        lambda result: {
            "outcome": result.outcome.cat.codes.to_numpy(),
            "steps": result.steps * 1.0,
        },
        lambda result: {"outcome": result.outcome.cat.reorder_categories(sorted(oracle.OUTCOMES))},
    ],
)
def test_a_right_kernel_may_answer_in_any_form(form):
    mine = ranked(lambda *shots: form(right(*shots))).loc["mine"]
    assert mine.correct
    assert mine.shots_per_second > 0


def test_a_kernel_gets_whole_read_only_columns():
    seen = set()

    def play(*shots):
        seen.update((len(c), c.dtype.name, c.flags.writeable, c.flags.c_contiguous) for c in shots)
        return right(*shots)

    ranked(play, shots=300_000)
    assert max(seen) == (300_000, "int64", False, True)
    assert {kind[1:] for kind in seen} == {("int64", False, True)}


@pytest.mark.parametrize(
    ("play", "found"),
    [
        (spoiled(lambda r: (r.n == 7) & (r.m == 8) & (r.red_y == 6)), "shots of the small boards"),
        (spoiled(lambda r: (r.n > 500) & (r.n == r.m) & (r.outcome == "early_hit")), "hard shots"),
        (spoiled(lambda r: r.index >= 100_000), "timed shots, first at row 100,000"),
        (spoiled(lambda r: r.index == 5, "outcome", "miss"), "got       outcome miss"),
        (spoiled(lambda r: r.index == 5, "outcome", None), "first at row 5"),
        (spoiled(lambda r: r.index == 0, "outcome", 257), "outcome 257"),
        (spoiled(lambda r: r.index == 0, "steps", 1.5), "steps 1.5"),
        *((spoiled(lambda r: r.index == 9, c, -7), f"{c} -7") for c in oracle.ENDING[1:]),
    ],
)
def test_a_wrong_kernel_gets_no_speed(play, found):
    mine = ranked(play, shots=100_001).loc["mine"]
    assert not mine.correct
    assert pd.isna(mine.shots_per_second)
    assert found in mine.fault


def test_a_kernel_that_goes_wrong_only_on_a_later_turn_is_caught():
    turns = []

    def play(*shots):
        turns.append(len(shots[0]))
        return spoiled(lambda r: r.n * turns.count(1000) > 2000)(*shots)

    assert not ranked(play).correct["mine"]


@pytest.mark.parametrize(
    ("play", "message"),
    [
        (lambda *shots: None, "mine is malformed: it is a NoneType"),
        (lambda n, *rest: {"steps": n}, "no column `outcome`"),
        (lambda n, *rest: {"outcome": n[1:]}, "column outcome needs one value a shot"),
        (lambda n, *rest: {"outcome": 0}, "column outcome needs one value a shot"),
        (lambda n, *rest: {"outcome": n > 3}, "outcome holds bool"),
        (lambda n, *rest: {"outcome": n, "step": n}, "column 'step'"),
        (lambda n, *rest: n.fill(0), r"mine raised ValueError at test_benchmark.py, line \d+"),
        (lambda *shots: sys.exit(0), "mine raised SystemExit"),
        (lambda n: n, "mine raised TypeError"),
        ("play", "must map names to functions"),
    ],
)
def test_a_broken_kernel_gives_a_clear_error(play, message):
    with pytest.raises(InputError, match=message):
        ranked(play)


def test_a_built_in_name_is_not_replaced():
    with pytest.raises(InputError, match="built-in"):
        carambola.benchmark({"NumPy": right})


MINE = """
from neighbour_of_mine import right
def a_right_kernel_with_a_very_long_name(*shots):
    return right(*shots)
def wrong(*shots):
    return right(*shots).replace({"cushions": {3: 2}})
"""


@pytest.fixture
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(sys, "path", list(sys.path))
    (tmp_path / "mine.py").write_text(MINE)
    (tmp_path / "neighbour_of_mine.py").write_text(f"from {__name__} import right")
    (tmp_path / "broken.py").write_text("import no_such_module")
    return tmp_path


def test_the_command_ranks_saves_and_shows_the_first_wrong_shot(cli, folder):
    names = "mine.py:a_right_kernel_with_a_very_long_name", "mine.py:wrong"
    assert cli("bench", names[0], "--shots", "1e3").code == 0
    result = cli("bench", *names, "--shots", "1e3", "-o", "ranking.parquet")
    assert result.code == 1
    assert max(map(len, result.out.splitlines())) <= 80
    saved = pd.read_parquet("ranking.parquet").set_index("kernel")
    assert saved.correct[list(names)].tolist() == [True, False]
    command = result.out.split("see it    carambola ")[1].split()
    assert " after 3 cushions" in cli(*command).out


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["mine.py"], "is not FILE:FUNCTION"),
        (["yours.py:play"], "cannot read yours.py"),
        (["mine.py:play"], "mine.py has no function play"),
        (["broken.py:play"], "raised ModuleNotFoundError at broken.py, line 1"),
        (["broken.py:play", "-o", "ranking.xlsx"], "end it in .csv"),
        (["--shots", "1e13"], "of memory"),
        (["--cushions", 101], "0 to 100"),
    ],
)
def test_the_command_explains_bad_arguments(cli, folder, arguments, message):
    result = cli("bench", *arguments)
    assert result.code == 2
    assert message in result.err


def test_the_command_in_a_fault_shows_the_expected_ending_for_any_cushions(cli):
    fault = ranked(right, cushions=1).fault["mine"]
    assert "expected  outcome cushion_limit, cushions 2, steps 3," in fault
    shown = cli(*fault.split("carambola ")[-1].split()).out
    assert shown.startswith("cushion_limit after 2 cushions, 3 steps")
