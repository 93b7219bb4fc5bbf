import math
import re
from functools import cache
from itertools import groupby

import duckdb
import numpy as np
import pandas as pd
import pytest

import carambola
from carambola import InputError, find_laws
from tests import oracle

FORMULAS = ["red_x", "red_y", "steps", "length"]


@cache
def compiled(text):
    return compile(f"({text})".replace(" and ", ") & ("), "law", "eval")


def evaluated(text, boards):
    return eval(compiled(text), {"n": boards["n"], "m": boards["m"]})


def runs_by_laws(laws, n, m):
    """Evaluate the published text as Python, on arrays of boards."""
    found = []
    for text, same_boards in groupby(laws.itertuples(index=False), lambda law: law.boards):
        chosen = evaluated(text, {"n": n, "m": m})
        sides = {"n": n[chosen], "m": m[chosen]}
        for law in same_boards:
            found.append(np.empty((len(oracle.RUN), len(sides["n"])), np.int64))
            for column, formula in zip(found[-1], ("n", "m", *law[1:]), strict=True):
                column[:] = evaluated(formula, sides)
    runs = pd.DataFrame(np.hstack(found).T, columns=oracle.RUN)
    assert (runs.length >= 0).all()
    return runs.query("length > 0").sort_values(["n", "m", "steps"], ignore_index=True)


def test_the_three_cushion_table_fits_on_one_screen(cli):
    lines = cli("laws").out.splitlines()
    assert len(lines) == 13
    assert [re.split(r"\s\s+", lines[row]) for row in (0, 10, 12)] == [
        ["boards", "red_x", "red_y", "dx", "dy", "steps", "length"],
        ["m > 2*n - 1 and m < 3*n - 2", "m - 2*n + 2", "m - 2", "1", "-1", "m", "3*n - m - 3"],
        ["m > 4*n - 3", "n - 2", "3*n - 2", "-1", "1", "3*n - 2", "n - 2"],
    ]


@pytest.mark.parametrize("cushions", [0, 1, 2, 3, 4, 8])
def test_the_laws_give_the_judges_runs(cushions):
    n, m = (sides.ravel() for sides in np.mgrid[3:14, 3:14])
    expected = oracle.runs_of(oracle.shots_table(13, cushions))
    pd.testing.assert_frame_equal(runs_by_laws(find_laws(cushions), n, m), expected)


@pytest.mark.parametrize("cushions", [0, 3, 10])
def test_rows_go_from_tall_to_wide_and_then_by_steps(cushions):
    laws, (n, m) = find_laws(cushions), on_and_beside_every_ray(cushions, 10**6)
    boards = pd.DataFrame({"n": n, "m": m}).iloc[np.argsort((m - 1) / (n - 1))]
    holds = np.array([evaluated(text, boards) for text in laws.boards])
    assert holds.any(axis=1).all()
    assert pd.Series(holds.argmax(axis=1)).is_monotonic_increasing
    steps = np.array([evaluated(f"0*n + {text}", boards) for text in laws.steps])
    assert all((np.diff(steps[rows, i]) > 0).all() for i, rows in enumerate(holds.T))


def test_pandas_and_sql_take_the_text_as_it_stands():
    boards, expected = carambola.summarize_boards(30)[["n", "m"]], carambola.find_runs(30)
    in_pandas, in_sql = [], []
    for law in find_laws().itertuples():
        formulas = dict(zip(oracle.RUN[2:], map(str, law[2:]), strict=True))
        chosen = boards.query(law.boards)
        in_pandas.append(chosen.assign(**{name: chosen.eval(f) for name, f in formulas.items()}))
        columns = ", ".join(f"{formula} AS {name}" for name, formula in formulas.items())
        in_sql.append(duckdb.sql(f"SELECT n, m, {columns} FROM boards WHERE {law.boards}").df())
    for found in (in_pandas, in_sql):
        runs = pd.concat(found).query("length > 0").astype("int64")
        assert runs.sort_values(["n", "m", "steps"], ignore_index=True).equals(expected)


@pytest.mark.parametrize("name", ["laws.csv", "laws.parquet"])
def test_a_saved_table_holds_the_same_text_and_no_spreadsheet_formula(cli, tmp_path, name):
    assert cli("laws", "--cushions", 10, "-o", tmp_path / name) == (0, "", "")
    saved = (pd.read_csv if "csv" in name else pd.read_parquet)(tmp_path / name)
    assert saved.equals(find_laws(10))
    assert saved[["boards", *FORMULAS]].stack().str.match(r"[\dnm]").all()


@pytest.mark.parametrize("cushions", [-1, 101, 2.5])
def test_illegal_cushions_are_refused(cushions):
    with pytest.raises(InputError, match="cushions"):
        find_laws(cushions)


def on_and_beside_every_ray(cushions, longest):
    """A board on each ray and on either side of it, as large as fit."""
    most = cushions + 2
    pairs = [(p, q) for p in range(1, most) for q in range(1, most + 1 - p) if math.gcd(p, q) == 1]
    p, q = np.array(pairs).T
    scale = (longest - 2) // np.maximum(p, q)
    return np.tile(scale * p + 1, 3), np.concatenate([scale * q + beside for beside in range(3)])


def played(boards, red_x, red_y, cushions):
    shots = boards[["n", "m"]].assign(white_x=0, white_y=0, red_x=red_x, red_y=red_y)
    return carambola.simulate(shots, cushions=cushions)


def assert_simulate_agrees(runs, n, m, cushions):
    """Reds at both ends of each run score, and no red scores on the rest of the scoring leg."""
    for i in (0, runs.length - 1):
        ends = played(runs, runs.red_x + i * runs.dx, runs.red_y + i * runs.dy, cushions)
        assert (ends.outcome == "carambola").all()
        assert ends.steps.equals(runs.steps + i)

    # No ball reaches (1, 2), so these shots stop at the two ends of the scoring leg.
    boards = pd.DataFrame({"n": n, "m": m}).drop_duplicates()
    first_walls = boards.assign(steps=played(boards, 1, 2, cushions - 1).steps, length=1)
    last_walls = boards.assign(steps=played(boards, 1, 2, cushions).steps, length=0)
    known = pd.concat([first_walls, runs, last_walls])[["n", "m", "steps", "length"]]
    known = known.sort_values(["n", "m", "steps"], ignore_index=True)
    following = known.groupby(["n", "m"]).steps.shift(-1, fill_value=0)
    gaps = (following - known.steps - known.length).clip(lower=0)
    assert gaps.max() <= cushions
    rest = known.loc[known.index.repeat(gaps)]
    step = (rest.steps + rest.length + rest.groupby(level=0).cumcount()).to_numpy()
    x, y = (side - abs(step % (2 * side) - side) for side in (rest.n - 1, rest.m - 1))
    assert not (played(rest, x, y, cushions).steps == step).any()


@pytest.mark.slow
@pytest.mark.parametrize("cushions", [11, 12, 23, 100])
def test_the_published_text_equals_simulate_at_every_ray_on_the_largest_boards(cushions):
    n, m = on_and_beside_every_ray(cushions, 10**9)
    assert_simulate_agrees(runs_by_laws(find_laws(cushions), n, m), n, m, cushions)


@pytest.mark.slow
def test_the_runs_of_every_count_of_cushions_equal_simulate_at_every_ray():
    for cushions in range(1, 101):
        n, m = on_and_beside_every_ray(cushions, 10**6)
        runs = carambola.find_runs(boards={"n": n, "m": m}, cushions=cushions)
        assert_simulate_agrees(runs, n, m, cushions)
