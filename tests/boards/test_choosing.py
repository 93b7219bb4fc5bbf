"""Ranges, lists and tables choose the same boards, in every function and every reader."""

from functools import partial

import numpy as np
import pandas as pd
import polars as pl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from pandas.testing import assert_frame_equal

import carambola
from carambola import InputError
from carambola._base import memory
from carambola._boards import dataframes, one_red, plan, reds
from tests import oracle

SIZE = 13
TABLE = {"n": [11, 4, 7, 11, 7, 3], "m": [5, 12, 10, 5, 13, 9]}
CHOICES = [
    {"n": [11, 7, 11], "m": range(3, SIZE + 1)},
    {"n": range(4, SIZE, 2), "m": np.array([13, 3, 9], np.uint8)},
    {"n": pd.Series([7.0, 3.0], ["a", "b"]), "m": (10, 9)},
    {"n": {9, 4}, "m": pl.Series([6, 12])},
    {"n": [], "m": [5]},
    {"n": 5, "m": []},
    {"boards": TABLE},
    {"boards": pd.DataFrame(TABLE).assign(note="x")},
    {"boards": pl.DataFrame(TABLE)},
    {"boards": {"n": [], "m": []}},
]
every_choice = pytest.mark.parametrize("choice", CHOICES, ids=range(len(CHOICES)))


def only(rows, boards=None, n=None, m=None):
    if boards is None:
        kept = rows.n.isin(np.ravel(n if np.isscalar(n) else [*n])) & rows.m.isin([*m])
    else:
        pairs = set(zip(boards["n"], boards["m"], strict=True))
        kept = np.array([board in pairs for board in zip(rows.n, rows.m, strict=True)])
    return rows[kept].reset_index(drop=True)


def with_red(rows, red):
    return rows[(rows.red_x == red[0]) & (rows.red_y == red[1])].reset_index(drop=True)


def scoring_reds(counts):
    return counts.query("carambola > 0").set_index(["red_x", "red_y"]).carambola.to_dict()


@every_choice
def test_each_function_gives_the_judges_rows_for_the_boards_chosen(choice):
    shots = oracle.shots_table(SIZE)
    scoring = only(oracle.carambolas_of(shots), **choice)
    assert_frame_equal(carambola.find_carambolas(**choice), scoring)
    assert_frame_equal(carambola.find_carambolas(**choice, red=(1, 7)), with_red(scoring, (1, 7)))
    assert_frame_equal(carambola.find_runs(**choice), only(oracle.runs_of(shots), **choice))
    by_red = scoring.value_counts(["red_x", "red_y"]).to_dict()
    assert scoring_reds(carambola.summarize_reds(**choice)) == by_red
    if "boards" not in choice:
        every_board = carambola.summarize_boards(SIZE)
        assert_frame_equal(carambola.summarize_boards(**choice), only(every_board, **choice))


@pytest.mark.slow
@pytest.mark.parametrize("tables", [("boards", "carambolas", "shots"), ("runs",)])
def test_each_reader_gives_the_rows_of_the_boards_chosen(tmp_path, small_parts, tables):
    report = carambola.sweep(tmp_path, SIZE, tables=tables)
    for table in {*tables, "carambolas"}:
        read = getattr(report, table)
        whole, last = read(), [read().columns[-1]]
        for choice in CHOICES:
            expected = only(whole, **choice)
            assert_frame_equal(read(**choice), expected)
            assert_frame_equal(read(**choice, columns=last), expected[last])
            assert sum(map(len, report.batches(table, **choice))) == len(expected)
            if table == "carambolas":
                found = read(**choice, red=(1, 7), columns=last)
                assert_frame_equal(found, with_red(expected, (1, 7))[last])


@pytest.mark.slow
@settings(max_examples=40)
@given(
    st.lists(st.integers(3, 90), max_size=9),
    st.lists(st.integers(3, 90), max_size=40),
    st.just(3) | st.integers(0, 30),
    st.tuples(st.integers(1, 5), st.integers(1, 5)),
)
def test_uneven_lists_equal_their_boards_one_at_a_time(n, m, cushions, red):
    boards = pd.MultiIndex.from_product([sorted({*n}), sorted({*m})], names=["n", "m"]).to_frame()
    counts = carambola.summarize_boards(boards=boards.astype(int), cushions=cushions)
    listed = {"n": n, "m": m, "cushions": cushions}
    assert np.array_equal(carambola.summarize_boards(**listed), counts)
    found, runs = carambola.find_carambolas(**listed), carambola.find_runs(**listed)
    assert len(found) == 4 * runs.length.sum() == counts.carambola.sum()
    assert_frame_equal(carambola.find_carambolas(**listed, red=red), with_red(found, red))
    by_red = found.value_counts(["red_x", "red_y"]).to_dict()
    assert scoring_reds(carambola.summarize_reds(**listed)) == by_red


def test_small_tasks_give_the_same_rows(monkeypatch):
    functions = [carambola.find_carambolas, carambola.find_runs, carambola.summarize_boards]
    functions += [carambola.summarize_reds, partial(carambola.find_carambolas, red=(2, 3))]
    expected = [function(40, cushions=5) for function in functions]
    monkeypatch.setattr(dataframes, "_BOARDS_PER_TASK", 101)
    monkeypatch.setattr(dataframes, "_ROWS_PER_TASK", 101)
    monkeypatch.setattr(plan, "_STRETCHES_PER_TASK", 101)
    monkeypatch.setattr(one_red, "_LEGS_PER_TASK", 1)
    monkeypatch.setattr(reds, "_TILE_BOARDS", 50)
    monkeypatch.setattr(reds, "_TILE_WIDTH", 7)
    for function, rows in zip(functions, expected, strict=True):
        assert_frame_equal(function(40, cushions=5), rows)


def test_boards_far_apart_cost_nothing_for_those_between():
    boards = {"n": [10**6, 7], "m": [10**6 - 2, 10]}
    assert carambola.find_runs(boards=boards).length.tolist() == [2, 2, 1, 1]
    assert len(carambola.find_carambolas(n=[7, 10**6], m=[10], red=(4, 2))) == 1


@pytest.mark.parametrize(
    ("choice", "message"),
    [
        ({"n": [7, -2], "m": 5}, "row 1, n = -2"),
        ({"n": 7, "m": [4, 5, 10**6 + 1]}, "row 2, m = 1000001: .* at most 1,000,000"),
        ({"n": pd.Series([7, 4.5], ["a", "b"]), "m": 5}, "row 1.*, n = 4.5"),
        ({"n": [7, None], "m": 5}, "row 1, n"),
        ({"boards": {"n": [3, 3], "m": [9, -1]}}, "row 1, m = -1"),
        ({"boards": TABLE, "n": 7}, "not both"),
    ],
)
def test_an_illegal_side_is_refused_with_its_row(tmp_path, choice, message):
    report = carambola.sweep(tmp_path, 5)
    for function in (carambola.find_runs, carambola.summarize_reds, report.boards):
        with pytest.raises(InputError, match=message):
            function(**choice)


def test_a_sweep_needs_ranges_and_says_what_to_use(tmp_path):
    with pytest.raises(InputError, match=r"range for n, not list.*`find_carambolas`"):
        carambola.sweep(tmp_path / "report", 20, n=[7, 11])
    assert not list(tmp_path.iterdir())


def test_more_listed_boards_than_memory_holds_are_refused(monkeypatch):
    monkeypatch.setattr(memory, "available_memory", lambda: 50_000)
    with pytest.raises(InputError, match=r"1,000 rows need 72\.0 kB"):
        carambola.summarize_boards(boards={"n": range(3, 1003), "m": 5})
