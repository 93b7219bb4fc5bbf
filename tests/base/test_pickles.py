import inspect
import pickle
import re

import pytest

import carambola
from carambola import judge

TRACE = carambola.trace(7, 10, (0, 0), (4, 2))
BALL = carambola.Ball(1, 2, 3, 4, carambola.Table(5, 6))


@pytest.mark.parametrize(
    "value", [TRACE, BALL, judge.Bola(0, 0, 0, 0, 1, 1), judge.Tablero.empty(3, 4)], ids=type
)
def test_a_value_survives_a_pickle(value):
    assert pickle.loads(pickle.dumps(value)) == value


@pytest.mark.slow
def test_a_pickled_report_still_reads(tmp_path):
    report = carambola.sweep(tmp_path, 10)
    loaded, verified = pickle.loads(pickle.dumps((report, report.verify())))
    assert len(loaded.carambolas()) == verified.replayed == 208


@pytest.mark.parametrize("name", re.findall(r"\b[A-Z][a-z]\w+", " ".join(carambola.__all__)))
def test_inspect_finds_the_source_of_each_public_class(name):
    assert f"class {name}" in inspect.getsource(getattr(carambola, name))
