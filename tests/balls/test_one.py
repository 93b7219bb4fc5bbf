import numpy as np
import pytest

from carambola import Ball, InputError, Table


class Triangle:
    """A user's table, with corners (0, 0), (10, 0) and (0, 10), that mirrors one wall at a time."""

    def contains_point(self, x, y):
        return x >= 0 and y >= 0 and x + y <= 10

    def reflect(self, ball):
        while not self.contains_point(ball.x, ball.y):
            if ball.x < 0:
                ball.set_location(-ball.x, ball.y)
                ball.set_speed(-ball.vx, ball.vy)
            elif ball.y < 0:
                ball.set_location(ball.x, -ball.y)
                ball.set_speed(ball.vx, -ball.vy)
            else:
                ball.set_location(10 - ball.y, 10 - ball.x)
                ball.set_speed(-ball.vy, -ball.vx)


def state(ball):
    return ball.x, ball.y, ball.vx, ball.vy


def test_a_ball_works_on_a_table_of_another_shape():
    ball = Ball(2, 3, 1, 0, Triangle())
    ball.move(7)
    assert state(ball) == (7, 1, 0, -1)
    ball.move(9)
    assert state(ball) == (2, 3, -1, 0)


def test_a_table_that_fails_to_reflect_leaves_the_ball_as_it_was():
    class Leaky(Triangle):
        def reflect(self, ball):
            ball.set_speed(0, 0)

    ball = Ball(2, 3, 1, 0, Leaky())
    with pytest.raises(InputError, match="outside its table"):
        ball.move(7)
    assert state(ball) == (2, 3, 1, 0)


def test_numpy_integers_do_not_wrap():
    ball = Ball(*np.array([10, 20, 25, 5]), Table(np.int8(100), np.int8(50)))
    ball.move(np.int64(10**18 + 7))
    assert state(ball) == (15, 45, -25, -5)


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: Table(0, 5), "must be from 1 to"),
        (lambda: Ball(6, 0, 1, 1, Table(5, 5)), "outside its table"),
        (lambda: Ball(0, 0, 1, 1, Table(5, 5)).set_location(0, -1), "outside its table"),
        (lambda: Ball(0, 0, 0.5, 1, Table(5, 5)), "vx = 0.5"),
        (lambda: Ball(0, 0, 1, 1, Table(5, 5)).move(True), "not bool"),
    ],
)
def test_refusals(call, message):
    with pytest.raises(InputError, match=message):
        call()
