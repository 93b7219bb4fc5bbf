"""Lists of tuples and 2-D arrays, as shots, boards and reds."""

import sqlite3
from collections import namedtuple
from contextlib import closing

import numpy as np
import pandas as pd
import pytest

import carambola
from carambola import InputError
from tests import oracle

BOARDS = [(7, 10), (9, 14)]


@pytest.mark.parametrize("convert", [list, tuple, np.array, lambda rows: np.array(rows).tolist()])
def test_rows_give_what_the_table_gives(convert, tmp_path):
    table, report = pd.DataFrame(BOARDS, columns=["n", "m"]), carambola.sweep(tmp_path, 14)
    for function in (carambola.summarize_boards, carambola.find_runs, report.carambolas):
        assert function(boards=convert(BOARDS)).equals(function(boards=table))
    reds = convert([(1, 7), (2, 14)])
    assert carambola.summarize_reds(100, reds=reds).carambola.tolist() == [654, 574]
    assert report.reds(reds).equals(carambola.summarize_reds(14, reds=reds))
    shots = oracle.all_shots(5)
    assert carambola.simulate(convert(shots)).equals(carambola.simulate(oracle.frame(shots)))


def test_a_column_of_cushions_comes_last():
    played = carambola.simulate([(7, 10, 0, 0, 4, 2, k) for k in (2, 3)], cushions="k")
    assert played.outcome.tolist() == ["cushion_limit", "carambola"]
    assert carambola.simulate([(7, 10, 0, 0, 4, 2)], cushions="n").outcome.item() == "early_hit"


def test_no_rows_give_an_empty_result():
    assert carambola.simulate([]).shape == (0, 11)


@pytest.mark.parametrize(
    "boards",
    [
        (7, 10),
        [(7, 10), (9, 14, 3)],
        [{7, 10}],
        ["79"],
        np.array([7, 10]),
        np.full((2, 3), 7),
        np.full((2, 2, 2), 7),
    ],
)
def test_another_shape_is_refused_with_the_right_one(boards):
    with pytest.raises(InputError, match=r"rows of 2 numbers, as in \[\(n, m\), \.\.\.\]"):
        carambola.summarize_boards(boards=boards)


@pytest.mark.parametrize("cell", [True, "9", 9.5, None, 2**64 + 9, 2])
def test_a_bad_cell_is_named_by_its_row_and_column(cell):
    with pytest.raises(InputError, match="row 1, n = "):
        carambola.summarize_boards(boards=[(7, 10), (cell, 14)])


@pytest.mark.parametrize("count", [1, 2, 3])
@pytest.mark.parametrize("convert", [np.asarray, pd.Series, pd.Index])
def test_arrays_in_a_list_are_refused_since_they_may_be_columns(count, convert):
    grid = np.zeros((9, 12), bool)
    grid[[1, 2, 3][:count], [7, 9, 11][:count]] = True
    with pytest.raises(InputError, match=r"are columns as dict\(red_x=\.\.\..* 2-D array"):
        carambola.summarize_reds(30, reds=tuple(map(convert, np.nonzero(grid))))


def database_row(names, values):
    with closing(sqlite3.connect(":memory:")) as database:
        database.row_factory = sqlite3.Row
        cells = ", ".join(f"{value} AS {name}" for name, value in zip(names, values, strict=True))
        return database.execute(f"SELECT {cells}").fetchone()


def named_tuple(names, values):
    return namedtuple("Row", names)(*values)


def record(names, values):
    return np.rec.fromrecords([values], names=names)[0]


def series(names, values):
    return pd.Series(values, names)


@pytest.mark.parametrize("named", [named_tuple, series, record, database_row])
@pytest.mark.parametrize(
    "names", ["red_x red_y", "RED_X Red_Y", "x y", "X Y", "end_x end_y", "i y"]
)
def test_a_pair_is_refused_if_its_names_are_in_another_order(named, names):
    calls = [
        lambda pair: carambola.find_carambolas(30, red=pair).to_numpy().tolist(),
        lambda pair: carambola.trace(7, 12, white=(0, 0), red=pair).steps,
    ]
    for call in calls:
        assert call(named(names.split(), (2, 9))) == call((2, 9))
        with pytest.raises(InputError, match="in the order red_x, red_y"):
            call(named(names.split()[::-1], (9, 2)))


def test_a_white_with_misplaced_names_and_a_set_are_refused():
    with pytest.raises(InputError, match="got y, x; give them in the order white_x, white_y"):
        carambola.trace(7, 7, white=pd.Series({"y": 6, "x": 0}))
    with pytest.raises(InputError, match="got Red Y, Red X;"):
        carambola.find_carambolas(30, red=pd.Series({"Red Y": 9, "Red X": 2}))
    with pytest.raises(InputError, match="a set has no order"):
        carambola.find_carambolas(30, red={9, 2})


@pytest.mark.parametrize("names", ["m n", "M N", "size N"])
def test_boards_whose_names_are_in_another_order_are_refused(names):
    with pytest.raises(InputError, match="in the order n, m"):
        carambola.summarize_boards(boards=[(9, 14), named_tuple(names, (10, 7)), (9, 14)])
    in_order = [named_tuple(names.split()[::-1], (7, 10))]
    assert carambola.summarize_boards(boards=in_order).carambola.item() == 16


def test_the_white_and_the_red_cannot_swap_places_in_a_row():
    shot = 7, 10, 0, 0, 4, 2
    for names in ("N M x y red_x red_y", "size_x height_m white_x white_y red_x red_y"):
        assert carambola.simulate([named_tuple(names, shot)]).steps.item() == 16
    for names in ("n m red_x red_y white_x white_y", "n m y x c d"):
        with pytest.raises(InputError, match="in the order n, m, white_x"):
            carambola.simulate([named_tuple(names, shot)])


@pytest.mark.parametrize(
    ("make", "kind", "call"),
    [
        (lambda: zip([7], [10], strict=True), "zip", "list(rows)"),
        (lambda: {(7, 10)}, "set", "list(rows)"),
        (lambda: [{"m": 10, "n": 7}], "dict", "pd.DataFrame(map(dict, rows))"),
        (lambda: [database_row("mn", (10, 7))], "Row", "pd.DataFrame(map(dict, rows))"),
        (lambda: np.rec.fromrecords([(10, 7)], names="m,n"), "structured", "pd.DataFrame(rows)"),
        (lambda: [np.array([7, 10])], "ndarray", "np.array(rows)"),
    ],
)
def test_a_refusal_names_the_type_and_a_call_that_converts_it(make, kind, call):
    with pytest.raises(InputError, match=kind) as refusal:
        carambola.summarize_boards(boards=make())
    assert call in str(refusal.value)
    converted = eval(call, {"rows": make(), "np": np, "pd": pd})
    assert carambola.summarize_boards(boards=converted).carambola.item() == 16
