"""The published text of the formulas, evaluated as a user would."""

import re
import sqlite3
from fractions import Fraction

import duckdb
import numpy as np
import pandas as pd
import pytest
import sympy
import z3

import carambola
from carambola import InputError, board_formulas, total_formulas
from tests import commands, oracle
from tests.boards.test_laws import evaluated, on_and_beside_every_ray

SOME_COUNTS = [*range(13), 31, 100]


def counts_by_formula(cushions, n, m):
    counts, matches = np.zeros((2, len(n)), np.int64)
    for condition, formula in board_formulas(cushions).to_numpy():
        chosen = evaluated(condition, {"n": n, "m": m})
        counts[chosen] = evaluated(formula, {"n": n[chosen], "m": m[chosen]})
        matches += chosen
    assert (matches == 1).all()
    return counts.tolist()


def total_by_formula(table, size):
    """Each number of the text becomes a fraction, so that `/` is exact."""
    terms = (term for sizes, term in table.to_numpy() if eval(sizes, {"N": size}))
    return sum(
        eval(re.sub(r"\d+", r"F(\g<0>)", term), {"N": size, "F": Fraction}) for term in terms
    )


@pytest.mark.parametrize("cushions", [0, 1, 2, 3, 4, 5, 8])
def test_both_tables_give_the_judges_counts(cushions):
    shots = oracle.shots_table(13, cushions).eval("carambola = outcome == 'carambola'")
    counts = shots.groupby(["n", "m"]).carambola.sum().reset_index()
    n, m = counts.n.to_numpy(), counts.m.to_numpy()
    assert counts_by_formula(cushions, n, m) == counts.carambola.tolist()
    table = total_formulas(cushions)
    for size in range(1, 14):
        assert total_by_formula(table, size) == counts.carambola[np.maximum(n, m) <= size].sum()


@pytest.mark.slow
@pytest.mark.parametrize("cushions", SOME_COUNTS)
def test_a_boards_formula_holds_on_and_beside_every_ray(cushions):
    for size in (500, 10**6):
        n, m = on_and_beside_every_ray(cushions, size)
        expected = carambola.summarize_boards(boards={"n": n, "m": m}, cushions=cushions)
        assert counts_by_formula(cushions, n, m) == expected.carambola.tolist()


@pytest.mark.slow
@pytest.mark.parametrize("cushions", range(11))
def test_z3_finds_no_gap_and_no_overlap(cushions):
    n, m = z3.Ints("n m")
    conditions = [
        z3.And([eval(part, {"n": n, "m": m}) for part in text.split(" and ")])
        for text in board_formulas(cushions).boards
    ]
    solver = z3.Solver()
    solver.add(n >= 3, m >= 3, z3.Not(z3.PbEq([(each, 1) for each in conditions], 1)))
    assert solver.check() == z3.unsat


@pytest.mark.slow
@pytest.mark.parametrize("cushions", SOME_COUNTS)
def test_the_total_is_exact_at_small_sizes_and_at_huge_ones(cushions):
    table, boards = total_formulas(cushions), carambola.summarize_boards(420, cushions=cushions)
    totals = boards.carambola.groupby(np.maximum(boards.n, boards.m)).sum().cumsum()
    for size in (1, 2, 3, 4, 101, 102, 419, 420):
        assert total_by_formula(table, size) == totals.get(size, 0)
    for size in (10**30, 10**30 + 1, 10**30 + 11):
        assert total_by_formula(table, size) == carambola.count_carambolas(size, cushions=cushions)
    assert not table.term.str.match(r"[-+]").any()


def test_sympy_reads_each_term_exactly():
    table, size = total_formulas(10), 10**30 + 7
    terms = [sympy.sympify(term, {"N": sympy.Symbol("N")}) for term in table.term]
    holding = (
        term for term, sizes in zip(terms, table.sizes, strict=True) if eval(sizes, {"N": size})
    )
    assert sum(holding).subs("N", size) == carambola.count_carambolas(size, cushions=10)


@pytest.mark.parametrize("cushions", [3, 20, pytest.param(100, marks=pytest.mark.slow)])
def test_pandas_evaluates_the_total_without_overflow(cushions):
    sizes = pd.DataFrame({"N": [53, 1000, 54_321, 10**6]})
    terms = total_formulas(cushions).to_numpy()
    holding = ((eval(when, {"N": sizes.N.to_numpy()}), term) for when, term in terms)
    total = sum(holds * sizes.eval(term) for holds, term in holding if holds.any())
    expected = [carambola.count_carambolas(size, cushions=cushions) for size in sizes.N]
    # With 100 cushions the total at size 53 is 0, and terms of about 10^5 cancel in floats.
    assert total.tolist() == pytest.approx(expected, rel=1e-9, abs=1e-9)


def test_pandas_and_sql_take_a_boards_formula_as_it_stands():
    boards = carambola.summarize_boards(30, cushions=4)
    rows = board_formulas(4).to_numpy()
    for condition, formula in rows:
        assert boards.query(condition).eval(f"carambola == {formula}").all()
    cases = " ".join(f"WHEN {condition} THEN {formula}" for condition, formula in rows)
    query = f"SELECT sum(carambola = CASE {cases} END) FROM boards"
    boards.to_sql("boards", database := sqlite3.connect(":memory:"))
    assert duckdb.sql(query).fetchall() == database.execute(query).fetchall() == [(len(boards),)]
    database.close()


@pytest.mark.parametrize(
    ("option", "function"), [("--per-board", board_formulas), ("--total", total_formulas)]
)
def test_the_command_prints_and_saves_the_functions_table(cli, tmp_path, option, function):
    table, arguments = function(7), ("laws", option, "--cushions", 7)
    printed = [re.split(r"\s\s+", line) for line in cli(*arguments).out.splitlines()]
    assert printed == [list(table), *table.to_numpy().tolist()]
    assert cli(*arguments, "-o", tmp_path / "a.csv") == (0, "", "")
    assert pd.read_csv(tmp_path / "a.csv", dtype=str).to_dict() == table.to_dict()
    for count in (-1, 101, 2.5):
        assert cli("laws", option, "--cushions", count).code == 2
        with pytest.raises(InputError, match=f"cushions = {count}"):
            function(count)


def test_the_options_exclude_each_other(cli):
    assert cli("laws", "--per-board", "--total") == (
        2,
        "",
        "Error: give either --per-board or --total, not both\n",
    )


@pytest.mark.slow
@pytest.mark.parametrize("option", ["--per-board", "--total"])
def test_printing_imports_neither_pandas_nor_numba(option):
    code = f"""
import sys
from carambola._cli import app
app(["laws", "{option}"], standalone_mode=False)
print("pandas" in sys.modules, "numba" in sys.modules)
"""
    assert commands.python(code).out.endswith("\nFalse False\n")
