import numpy as np
import pandas as pd
import pytest

from carambola import InputError, move_balls

BALL = {"width": 100, "height": 50, "x": 10, "y": 20, "vx": 25, "vy": 5}


def test_move_balls_keeps_the_frame_and_takes_dt_either_way():
    balls = pd.DataFrame([{"name": "a", **BALL}], index=[7])
    expected = balls.assign(x=60, y=30, vy=-5)
    pd.testing.assert_frame_equal(move_balls(balls, 10), expected)
    pd.testing.assert_frame_equal(move_balls(balls.assign(dt=10)), expected.assign(dt=10))
    pd.testing.assert_frame_equal(move_balls(balls[:0], 10), expected[:0])


def test_an_illegal_ball_in_a_later_chunk_is_named_by_its_own_row():
    x = np.full(600_000, 10)
    assert (move_balls({**BALL, "x": x}, 10).x == 60).all()
    x[[300_000, 590_000]] = 101
    with pytest.raises(InputError, match="row 300000, x = 101"):
        move_balls({**BALL, "x": x}, 10)
