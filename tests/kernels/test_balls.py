from itertools import product

import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from carambola import Ball, InputError, Table, move_balls

COLUMNS = ["width", "height", "x", "y", "vx", "vy", "dt"]
EDGES = [0, 1, -1, 2**31, -(2**31), 2**31 + 1, -(2**31) - 1, 2**63 - 1, -(2**63) + 1]
int64s = st.integers(-(2**63) + 1, 2**63 - 1) | st.integers(-9, 9) | st.sampled_from(EDGES)


def by_kernel(rows):
    moved = move_balls(pd.DataFrame(rows, columns=COLUMNS))
    return list(moved[["x", "y", "vx", "vy"]].itertuples(index=False, name=None))


def by_class(width, height, x, y, vx, vy, dt):
    ball = Ball(x, y, vx, vy, Table(width, height))
    ball.move(dt)
    return ball.x, ball.y, ball.vx, ball.vy


def wall_by_wall(side, position, velocity, dt):
    position += velocity * dt
    while not 0 <= position <= side:
        position, velocity = -position if position < 0 else 2 * side - position, -velocity
    return position, velocity


def test_both_equal_the_definition_on_small_tables():
    small = range(-7, 8)
    axes = [(s, x, v, dt) for s, v, dt in product(range(1, 6), small, small) for x in range(s + 1)]
    rows = [(s, s, x, s - x, v, 1 - v, dt) for s, x, v, dt in axes]
    expected = []
    for width, height, x, y, vx, vy, dt in rows:
        (x, vx), (y, vy) = wall_by_wall(width, x, vx, dt), wall_by_wall(height, y, vy, dt)
        expected.append((x, y, vx, vy))
    assert by_kernel(rows) == expected
    assert [by_class(*row) for row in rows] == expected


@pytest.mark.parametrize(
    ("dt", "expected"),
    [
        (10, (60, 30, 25, -5)),
        (6, (40, 50, -25, 5)),
        (-3, (65, 5, -25, 5)),
        (10**8, (10, 20, 25, 5)),
        (10**18 + 7, (15, 45, -25, -5)),
    ],
)
def test_known_moves(dt, expected):
    row = (100, 50, 10, 20, 25, 5, dt)
    assert by_kernel([row]) == [by_class(*row)] == [expected]


@st.composite
def balls(draw):
    width, height = (draw(st.integers(1, 3) | st.integers(1, 10**9)) for _ in range(2))
    x, y = (draw(st.sampled_from([0, side]) | st.integers(0, side)) for side in (width, height))
    return width, height, x, y, draw(int64s), draw(int64s), draw(int64s | st.just(-(2**63)))


@pytest.mark.slow
@given(st.lists(balls(), min_size=10, max_size=10))
def test_the_kernel_equals_python_integers_over_all_of_int64(rows):
    assert by_kernel(rows) == [by_class(*row) for row in rows]


def test_the_most_negative_velocity_is_exact_or_refused():
    unturned = (5, 5, 2, 2, -(2**63), 1, 5)
    assert by_kernel([unturned]) == [by_class(*unturned)] == [(2, 3, -(2**63), -1)]
    with pytest.raises(InputError, match=r"row 0, vy = -9223372036854775808: .* 2\*\*63"):
        by_kernel([(5, 5, 2, 2, 1, -(2**63), 2)])


@pytest.mark.parametrize(
    ("row", "message"),
    [
        ((0, 5, 0, 0, 1, 1, 1), "width = 0: must be from 1 to"),
        ((5, -(2**63), 0, 0, 1, 1, 1), "height = -9223372036854775808: must be from 1 to"),
        ((10**9 + 1, 5, 0, 0, 1, 1, 1), "width = 1000000001: must be from 1 to"),
        ((5, 5, 6, 0, 1, 1, 1), "x = 6: the ball is outside its table"),
        ((5, 5, 0, -1, 1, 1, 1), "y = -1: the ball is outside its table"),
    ],
)
def test_an_illegal_ball_is_named(row, message):
    with pytest.raises(InputError, match=f"row 1, {message}"):
        by_kernel([(5, 5, 0, 0, 1, 1, 1), row])
