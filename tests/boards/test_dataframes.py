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
        ({"max_size": 9, "n": [3, 4]}, "not list"),
        ({"max_size": 10**30}, "at most 1,000,000"),
        ({"max_size": 9, "cushions": 101}, "from 0 to 100"),
        ({"max_size": 10**6}, r"rows need .*B of memory.*`sweep`"),
    ],
)
def test_refusals(function, arguments, message):
    with pytest.raises(InputError, match=message):
        function(**arguments)
