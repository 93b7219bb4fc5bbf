from fractions import Fraction

import numpy as np
import pytest

from carambola import InputError, count_carambolas, summarize_boards
from carambola._boards.count import count_board_by_board


@pytest.fixture(scope="module")
def boards():
    return summarize_boards(2000)


def test_the_law_for_one_board_holds_to_2000(boards):
    a, b = np.minimum(boards.n, boards.m) - 1, np.maximum(boards.n, boards.m) - 1
    law = np.select(
        [(b == a) | (b == 2 * a) | (b == 3 * a), b < 2 * a, b < 3 * a],
        [0, np.minimum(a, 2 * (b - a)) - 2, 3 * a - b - 1],
        np.minimum(a, b - 3 * a) - 1,
    )
    assert np.array_equal(boards.carambola, 4 * law)
    barren = (b - a <= 1) | (b == 2 * a) | (abs(b - 3 * a) <= 1)
    assert np.array_equal(boards.carambola == 0, barren)


def test_the_formula_equals_the_kernel_at_every_size_to_2000(boards):
    totals = boards.carambola.groupby(np.maximum(boards.n, boards.m)).sum().cumsum()
    assert [count_carambolas(size) for size in range(2001)] == [0, 0, 0, *totals]


@pytest.mark.parametrize(("size", "total"), [(500, 95_194_192), (1000, 769_638_416)])
def test_known_totals(size, total):
    assert count_carambolas(size) == count_board_by_board(size, 3, 2, progress=False) == total


def test_known_totals_for_other_cushions():
    totals = [count_carambolas(20, cushions=k) for k in (0, 1, 2, 4, 5, 8)]
    assert totals == [8_436, 3_552, 4_536, 3_640, 2_848, 2_408]


def test_a_huge_total_is_an_exact_cubic_of_period_12():
    totals = [count_carambolas(10**12 + 12 * i) for i in range(4)]
    third_difference = totals[3] - 3 * totals[2] + 3 * totals[1] - totals[0]
    assert type(totals[0]) is int
    assert third_difference == Fraction(7, 9) * 6 * 12**3


def test_other_cushions_have_a_stated_limit():
    with pytest.raises(InputError, match="at most 100,000"):
        count_carambolas(100_001, cushions=4)


def test_the_command_prints_the_bare_number(cli):
    assert cli("count", 20)[:2] == (0, "3472\n")
    assert cli("count", 20, "--cushions", 8)[:2] == (0, "2408\n")
    assert len(cli("count", 10**2000).out.strip()) == 6000
