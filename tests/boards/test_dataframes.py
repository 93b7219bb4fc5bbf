import pandas as pd
import pytest

from carambola import InputError, find_carambolas, find_runs, summarize_boards

each = pytest.mark.parametrize("function", [find_carambolas, find_runs, summarize_boards])


@each
@pytest.mark.parametrize(
    ("arguments", "query"),
    [
        ({"max_size": 30, "n": 7}, "n == 7"),
        ({"n": range(5, 9), "m": 21}, "5 <= n < 9 and m == 21"),
        ({"max_size": 10, "m": range(25, 0, -4)}, "n <= 10 and m % 4 == 1 and m <= 25"),
        ({"n": range(12), "m": range(2, 9)}, "n < 12 and m < 9"),
        ({"max_size": 2}, "n < 0"),
        ({"max_size": 9, "n": range(0)}, "n < 0"),
    ],
)
def test_sides_choose_the_boards(function, arguments, query):
    expected = function(30).query(query).reset_index(drop=True)
    pd.testing.assert_frame_equal(function(**arguments), expected)


@each
def test_threads_do_not_change_the_result(function):
    pd.testing.assert_frame_equal(function(150, workers=3), function(150, workers=1))


@each
@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"n": 5}, "maximum size, or both n and m"),
        ({"max_size": -1}, "max_size = -1"),
        ({"max_size": 5.5}, "whole number"),
        ({"max_size": 9, "n": "34"}, "not str"),
        ({"max_size": 10**30}, "at most 1,000,000"),
        ({"max_size": 9, "cushions": 101}, "from 0 to 100"),
        ({"max_size": 10**6}, r"rows need .*B of memory.*`sweep`"),
    ],
)
def test_refusals(function, arguments, message):
    with pytest.raises(InputError, match=message):
        function(**arguments)


def test_a_list_of_boards_keeps_its_order_index_and_other_columns():
    whole = summarize_boards(600, cushions=5)
    listed = whole.sample(frac=1, random_state=0).assign(note="x")
    given = listed[["n", "m", "note"]].astype({"n": "int16", "m": float})
    result = summarize_boards(boards=given, cushions=5)
    pd.testing.assert_frame_equal(result, listed[["n", "m", "note", *whole.columns[2:]]])
    assert summarize_boards(boards={"n": [], "m": []}).dtypes.equals(whole.dtypes)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (
            {"boards": pd.DataFrame({"n": [3, 2], "m": 9}, ["a", "b"])},
            r"row 1 \(index 'b'\), n = 2",
        ),
        ({"boards": {"n": 3, "m": [4, 10**6 + 1]}}, "row 1, m = 1000001: .* at most 1,000,000"),
        ({"boards": {"n": 3, "m": [4, 4.5]}}, "row 1, m = 4.5"),
        ({"boards": {"n": [3]}}, "missing column m"),
        ({"boards": {"n": 3, "m": 3}, "cushions": 101}, "from 0 to 100"),
        ({"boards": {"n": 3, "m": 3}, "max_size": 9}, "not both"),
    ],
)
def test_an_illegal_board_is_named_by_its_row(arguments, message):
    with pytest.raises(InputError, match=message):
        summarize_boards(**arguments)
