import pytest

from carambola.judge import Bola, Tablero, mover_hasta_chocar
from tests import oracle


def test_a_cushion_bounces_the_next_cell():
    board, ball = Tablero.empty(3, 6), Bola(0, 0, 0, 0, 1, 1)
    assert mover_hasta_chocar(board, ball) == "cushion"
    assert ball == Bola(x_ant=1, y_ant=1, x_act=2, y_act=2, x_sig=1, y_sig=3)
    assert str(board) == "=.....\n.=....\n..B..."


def test_in_a_corner_the_next_cell_is_the_current_one_and_the_ball_stays():
    board, ball = Tablero.empty(3, 3), Bola(0, 2, 0, 2, 1, 1)
    for _ in range(2):
        assert mover_hasta_chocar(board, ball) == "corner"
        assert ball == Bola(1, 1, 2, 0, 2, 0)


def test_the_red_stops_the_ball_on_any_grid_of_characters():
    board, ball = [list(row) for row in ("....", "....", "..b.", "....")], Bola(0, 0, 0, 0, 1, 1)
    assert mover_hasta_chocar(board, ball) == "red"
    assert ball == Bola(1, 1, 2, 2, 3, 3)
    assert board[2][2] == "B"


@pytest.mark.parametrize("ball", [Bola(0, 0, 0, 0, -1, 1), Bola(0, 0, 0, 0, 0, 1)])
def test_a_step_off_the_board_or_the_diagonal_is_refused(ball):
    with pytest.raises(ValueError, match="diagonally"):
        mover_hasta_chocar(Tablero.empty(3, 3), ball)


def test_contacts_count_and_not_distinct_walls():
    assert oracle.judged((3, 9, 0, 0, 1, 7)) == ("carambola", 3, 7, 1, 7)


@pytest.mark.parametrize("cushions", [0, 1, 3, 6, 50])
def test_the_oracle_for_large_boards_agrees_with_the_judge(cushions):
    for shot in oracle.all_shots(11):
        assert oracle.leg_by_leg(shot, cushions) == oracle.judged(shot, cushions)
