import pickle

import pytest

import carambola
from carambola import judge

TRACE = carambola.trace(7, 10, (0, 0), (4, 2))
BALL = carambola.Ball(1, 2, 3, 4, carambola.Table(5, 6))

# As version 0.2.0 wrote them, with protocol 0.
RELEASED_TRACE = (
    b"ccopy_reg\n_reconstructor\np0\n(ccarambola._shots.trace\nTrace\np1\nc__builtin__\nobject\n"
    b"p2\nNtp3\nRp4\n(dp5\nVn\np6\nI7\nsVm\np7\nI10\nsVwhite\np8\n(I0\nI0\ntp9\nsVred\np10\n(I4\n"
    b"I2\ntp11\nsVcushions_wanted\np12\nI3\nsVoutcome\np13\nVcarambola\np14\nsVcushions\np15\nI3\n"
    b"sVsteps\np16\nI16\nsb."
)
RELEASED_BALL = (
    b"ccopy_reg\n_reconstructor\np0\n(ccarambola._balls.one\nBall\np1\nc__builtin__\nobject\np2\n"
    b"Ntp3\nRp4\n(dp5\nVx\np6\nI1\nsVy\np7\nI2\nsVvx\np8\nI3\nsVvy\np9\nI4\nsVtable\np10\ng0\n"
    b"(ccarambola._balls.one\nTable\np11\ng2\nNtp12\nRp13\n(dp14\nVwidth\np15\nI5\nsVheight\np16\n"
    b"I6\nsbsb."
)


@pytest.mark.parametrize(
    "value", [TRACE, BALL, judge.Bola(0, 0, 0, 0, 1, 1), judge.Tablero.empty(3, 4)], ids=type
)
def test_a_pickle_names_no_private_module(value):
    data = pickle.dumps(value)
    assert b"carambola._" not in data
    assert pickle.loads(data) == value


def test_released_pickles_still_load():
    assert (pickle.loads(RELEASED_TRACE), pickle.loads(RELEASED_BALL)) == (TRACE, BALL)


@pytest.mark.slow
def test_a_pickled_report_names_no_private_module_and_still_reads(tmp_path):
    report = carambola.sweep(tmp_path, 10)
    data = pickle.dumps((report, report.verify()))
    assert b"carambola._" not in data
    loaded, verified = pickle.loads(data)
    assert len(loaded.carambolas()) == verified.replayed == 208


def test_a_report_pickled_with_its_parameters_as_released_still_reads(tmp_path, monkeypatch):
    with monkeypatch.context() as patched:
        patched.delattr(carambola.Report, "__getstate__")
        data = pickle.dumps(carambola.sweep(tmp_path, 10), protocol=0)
    assert b"carambola._report.manifest\nParameters" in data
    released = data.replace(b"carambola\nReport", b"carambola._report.reader\nReport")
    assert len(pickle.loads(released).carambolas()) == 208
