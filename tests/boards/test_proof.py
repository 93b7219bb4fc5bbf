"""Z3 shows that the published laws equal leg-by-leg play, for all integers."""

import pytest
import z3

from carambola import find_laws
from tests import oracle

N, M, RED_X, RED_Y, STEP = z3.Ints("n m red_x red_y step")


def parsed(text):
    return eval(text, {"n": N, "m": M})


def condition(text):
    return z3.And([parsed(comparison) for comparison in text.split(" and ")])


def scores_by_play(cushions):
    """`oracle.leg_by_leg` on unknowns. Directions are booleans, so that it all stays linear."""
    x = y = steps = z3.IntVal(0)
    down = right = z3.BoolVal(True)
    goes_on = []
    for _ in range(cushions + 1):
        room_x, room_y = z3.If(down, N - 1 - x, x), z3.If(right, M - 1 - y, y)
        length = z3.If(room_x < room_y, room_x, room_y)
        to_red_x, to_red_y = z3.If(down, RED_X - x, x - RED_X), z3.If(right, RED_Y - y, y - RED_Y)
        hit = z3.And(to_red_x == to_red_y, to_red_x > 0, to_red_x < length)
        scores = z3.And(*goes_on, hit, steps + to_red_x == STEP)

        goes_on += [z3.Not(hit), room_x != room_y]
        x, y = z3.If(down, x + length, x - length), z3.If(right, y + length, y - length)
        down, right = z3.Xor(down, room_x < room_y), z3.Xor(right, room_y < room_x)
        steps += length
    return scores


def scores_by_law(law):
    i = STEP - parsed(law.steps)
    on_red = [parsed(law.red_x) + i * law.dx == RED_X, parsed(law.red_y) + i * law.dy == RED_Y]
    return z3.And(condition(law.boards), i >= 0, i < parsed(law.length), *on_red)


def counterexample(laws, cushions):
    """A shot on which laws and play differ. Z3 is quicker given the boards a few at a time."""
    by_laws = z3.Or([scores_by_law(law) for law in laws.itertuples()])
    negative = [z3.And(condition(law.boards), parsed(law.length) < 0) for law in laws.itertuples()]
    solver = z3.Solver()
    solver.add(N >= 3, M >= 3, z3.Or(by_laws != scores_by_play(cushions), *negative))
    cases = [condition(text) for text in laws.boards.unique()]
    for case in [*cases, z3.Not(z3.Or(cases))]:
        verdict = solver.check(case)
        assert verdict != z3.unknown
        if verdict == z3.sat:
            found = solver.model()
            return [found.eval(each, True).as_long() for each in (N, M, RED_X, RED_Y, STEP)]
    return None


@pytest.mark.parametrize(
    "cushions", [*range(5), *(pytest.param(k, marks=pytest.mark.slow) for k in range(5, 11))]
)
def test_the_laws_equal_play_for_all_integers(cushions):
    assert counterexample(find_laws(cushions), cushions) is None


@pytest.mark.parametrize(
    ("column", "spoil"),
    [
        ("length", lambda text: f"{text} - 1"),
        ("length", lambda text: f"{text} + 1"),
        ("steps", lambda text: f"{text} + 1"),
        ("red_y", lambda text: f"{text} - 2"),
        ("dx", lambda dx: -dx),
        ("boards", lambda text: text.replace("<=", "<")),
        ("boards", lambda text: f"{text} and m < 10**30"),
    ],
)
def test_a_spoiled_law_is_refuted(column, spoil):
    laws = find_laws()
    laws.loc[10, column] = spoil(laws.loc[10, column])
    assert counterexample(laws, 3) is not None


def test_the_play_given_to_z3_is_the_judges():
    solver = z3.Solver()
    solver.add(scores_by_play(3))
    for shot in (shot for shot in oracle.all_shots(8) if shot[2:4] == (0, 0)):
        n, m, _, _, red_x, red_y = shot
        verdict = solver.check(n == N, m == M, red_x == RED_X, red_y == RED_Y)
        step = solver.model()[STEP].as_long() if verdict == z3.sat else None
        outcome, _, steps, _, _ = oracle.judged(shot)
        assert step == (steps if outcome == "carambola" else None)
