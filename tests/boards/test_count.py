import math
from fractions import Fraction

import numpy as np
import pytest

from carambola import count_carambolas, summarize_boards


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


@pytest.mark.slow
@pytest.mark.parametrize("cushions", range(101))
def test_the_sectors_equal_the_kernel_for_every_number_of_cushions(cushions):
    """Past size 405 every ray is extrapolated, and not read from its first totals."""
    boards = summarize_boards(420, cushions=cushions)
    totals = boards.carambola.groupby(np.maximum(boards.n, boards.m)).sum().cumsum()
    sizes = [*range(3, 420, 7), 420]
    assert [count_carambolas(size, cushions=cushions) for size in sizes] == totals[sizes].tolist()

    # Along multiples of every ray's period the total is one cubic.
    period = math.lcm(*range(1, cushions + 2))
    y0, y1, y2, y3 = (count_carambolas(i * period, cushions=cushions) for i in range(1, 5))
    series = sum(Fraction((-1) ** j, j * (j + 1)) for j in range(1, cushions + 1))
    assert Fraction(y3 - 3 * y2 + 3 * y1 - y0, 6 * period**3) == Fraction(4, 3) * (1 + series)


@pytest.mark.parametrize(
    ("size", "cushions", "total"),
    [
        (500, 3, 95_194_192),
        (10_000, 3, 776_961_384_416),
        (10**12, 3, 777777777769611111111138444444444416),
        (10**6, 0, 1_333_327_333_341_999_996),
        (10**6, 1, 666_661_666_677_999_992),
        (10**6, 2, 888_881_555_574_222_208),
        (10**6, 4, 844_435_066_699_555_520),
        (10**6, 5, 799_988_883_378_866_608),
        (10**6, 10, 823_745_377_493_336_624),
        (20, 8, 2_408),
    ],
)
def test_known_totals(size, cushions, total):
    counted = count_carambolas(size, cushions=cushions)
    assert (counted, type(counted)) == (total, int)


def test_the_command_prints_a_bare_number_or_a_sequence(cli):
    assert cli("count", 20)[:2] == (0, "3472\n")
    assert cli("count", "2e1", "--cushions", 8)[:2] == (0, "2408\n")
    assert cli("count", "10:1e2:90").out == "10 208\n100 698816\n"
    assert cli("count", "2:4").out == "2 0\n3 0\n4 0\n"
    assert len(cli("count", 10**2000).out.strip()) == 6000


@pytest.mark.parametrize("size", ["1.000", "1e-1", "nan", "inf", "9:3", "3:", "1:9:0"])
def test_the_command_refuses_what_is_no_size(cli, size):
    result = cli("count", size)
    assert (result.code, "is not a" in result.err) == (2, True)
