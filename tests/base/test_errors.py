import pickle

import pytest

import carambola

SHOT = {"n": 7, "m": 10, "white_x": 0, "white_y": 0, "red_x": 4, "red_y": 2}


def open_wreck(folder):
    (folder / "manifest.json").write_text('{"format": "carambola-report"')
    carambola.open_report(folder)


@pytest.mark.parametrize(
    ("call", "start"),
    [
        (lambda _: carambola.trace(2, 5, (0, 0), (1, 1)), "InputError: n = 2"),
        (lambda _: carambola.find_runs(5, cushions=101), "InputError: cushions"),
        (lambda _: carambola.simulate({**SHOT, "m": 0.5}), "InputError: row 0, m = 0.5"),
        (open_wreck, "ReportError: "),
    ],
)
def test_an_error_keeps_its_class_and_words_from_another_process(call, start, tmp_path):
    with pytest.raises(ValueError) as raised:
        call(tmp_path)
    for error in (raised.value, pickle.loads(pickle.dumps(raised.value))):
        assert f"{type(error).__name__}: {error}".startswith(start)


@pytest.mark.parametrize(
    "call",
    [
        lambda huge: carambola.trace(huge, 5, (0, 0)),
        lambda huge: carambola.Ball(huge, 0, 0, 0, carambola.Table(5, 5)),
    ],
)
def test_a_number_too_long_to_print_still_gets_its_rule(call):
    with pytest.raises(carambola.InputError, match=r"at most|outside its table"):
        call(10**5000)
