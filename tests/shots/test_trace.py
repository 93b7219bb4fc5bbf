import pytest

import carambola
from carambola import judge
from tests import oracle


@pytest.mark.parametrize("cushions", [0, 3, 7, 2 * 10**9])
def test_a_trace_from_any_corner_is_the_judges(cushions):
    for n, m, white_x, white_y, red_x, red_y in oracle.all_shots(9):
        for red in ((red_x, red_y), None):
            played = judge.play(n, m, (white_x, white_y), red, cushions)
            shot = carambola.trace(n, m, (white_x, white_y), red, cushions=cushions)
            assert (shot.outcome, list(shot.cushion_points), shot.steps, shot.end) == played[:4]
            assert (shot.white, shot.red) == ((white_x, white_y), red)
