"""Lists of tuples and 2-D arrays, as shots, boards and reds."""

import numpy as np
import pandas as pd
import pytest

import carambola
from carambola import InputError
from tests import oracle

BOARDS = [(7, 10), (9, 14)]


@pytest.mark.parametrize("convert", [list, tuple, np.array, lambda rows: list(np.array(rows))])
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
        [{"n": 7, "m": 10}],
        [{7, 10}],
        ["79"],
        np.array([7, 10]),
        np.full((2, 3), 7),
        np.full((2, 2, 2), 7),
        list(pd.DataFrame({"m": [10], "n": [7]}).itertuples(index=False)),
    ],
)
def test_another_shape_is_refused_with_the_right_one(boards):
    with pytest.raises(InputError, match=r"rows of 2 numbers, as in \[\(n, m\), \.\.\.\]"):
        carambola.summarize_boards(boards=boards)


@pytest.mark.parametrize("cell", [True, "9", 9.5, None, 2**64 + 9, 2])
def test_a_bad_cell_is_named_by_its_row_and_column(cell):
    with pytest.raises(InputError, match="row 1, n = "):
        carambola.summarize_boards(boards=[(7, 10), (cell, 14)])
