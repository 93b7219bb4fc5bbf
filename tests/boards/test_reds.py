import pandas as pd
import pytest
from pandas.testing import assert_frame_equal

import carambola
from carambola import InputError
from carambola._base import memory
from carambola._report import selection
from tests.report.folders import edit_manifest, forget_digests


def test_the_best_red_up_to_2000():
    reds = carambola.summarize_reds(2000, workers=2)
    assert reds.nlargest(1, "carambola").to_numpy().tolist() == [[1, 7, 14_904]]
    assert reds.carambola.sum() == carambola.count_carambolas(2000)
    assert len(carambola.find_carambolas(2000, red=(1, 7))) == 14_904


@pytest.mark.slow
def test_one_red_on_every_board_that_a_sweep_allows():
    found = carambola.find_carambolas(10**6, red=(1, 7))
    played = carambola.simulate(found.drop(columns="steps"))
    assert len(found) == 7_499_904
    assert (played.outcome == "carambola").all()
    assert played.steps.equals(found.steps)
    keys = ((found.n * 2**20 + found.m) * 2 + (found.white_x > 0)) * 2 + (found.white_y > 0)
    assert (keys.diff()[1:] > 0).all()


def test_a_red_with_a_quadratic_answer_is_counted_exactly_and_refused():
    sides = 10**6 - 2
    # All boards score from (0, 0). The other corners need `n = 3`, `m = 3` or `n = m`.
    rows = sides**2 + 3 * sides
    with pytest.raises(InputError, match=f"{rows:,} rows need"):
        carambola.find_carambolas(10**6, cushions=0, red=(1, 1))


def test_no_boards_have_no_reds():
    assert_frame_equal(carambola.summarize_reds(9, n=2), carambola.summarize_reds(3)[:0])
    assert_frame_equal(carambola.find_carambolas(9, red=(8, 1)), carambola.find_carambolas(2))


@pytest.mark.parametrize("tables", ["carambolas", "runs", ["carambolas", "runs"]])
def test_a_report_gives_one_reds_shots(tmp_path, small_parts, tables):
    report = carambola.sweep(tmp_path, 40, tables=tables)
    for red in ((1, 7), (20, 3), (39, 1)):
        expected = carambola.find_carambolas(40, m=range(9, 33), red=red)
        assert_frame_equal(report.carambolas(m=range(9, 33), red=red), expected)
    batches = report.batches("carambolas", columns=["steps", "n"], red=(1, 7))
    expected = carambola.find_carambolas(40, red=(1, 7))[["steps", "n"]]
    assert_frame_equal(pd.concat(batches, ignore_index=True), expected)


def test_one_red_is_looked_up_in_the_runs_and_needs_little_memory(tmp_path, monkeypatch):
    report = carambola.sweep(tmp_path, 100, tables=["carambolas", "runs"])
    (tmp_path / "carambolas" / "part-000000.parquet").unlink()
    for module in (memory, selection):
        monkeypatch.setattr(module, "available_memory", lambda: 10**5)
    assert len(report.carambolas(red=(1, 7))) == 654
    with pytest.raises(InputError, match="rows need"):
        carambola.find_carambolas(100, cushions=0, red=(1, 1))


def test_an_unfinished_report_answers_for_a_red_from_the_rows_that_it_has(tmp_path):
    carambola.sweep(tmp_path, 100, tables=["carambolas", "runs"])
    (tmp_path / "runs" / "part-000000.parquet").unlink()
    edit_manifest(tmp_path, forget_digests)
    assert len(carambola.open_report(tmp_path, partial=True).carambolas(red=(1, 7))) == 654


def test_only_tables_of_shots_take_a_red(tmp_path):
    report = carambola.sweep(tmp_path, 4, tables=["shots", "runs"])
    assert sum(map(len, report.batches("shots", red=(2, 1)))) == 8
    with pytest.raises(InputError, match="a row of 'runs' is not a shot"):
        report.batches("runs", red=(1, 1))


@pytest.mark.parametrize(
    ("red", "message"),
    [
        ((0, 3), r"red = \(0, 3\): no board holds it"),
        ((3, -1), "no board holds it"),
        ((999_999, 1), "no board holds it"),
        ((1.5, 1), "red_x = 1.5"),
        (7, "must be a pair"),
    ],
)
def test_a_red_that_no_board_could_hold(red, message):
    with pytest.raises(InputError, match=message):
        carambola.find_carambolas(9, red=red)


def test_more_reds_than_memory_holds_are_refused_at_once():
    with pytest.raises(InputError, match=r"rows need 24.0 TB"):
        carambola.summarize_reds(10**6)


def test_given_reds_keep_their_table():
    columns = {"Carambola": "mine", "red_y": [7.0, 1, 7, 2**60], "red_x": [1, 7, 1, 1]}
    reds = pd.DataFrame(columns, index=list("dcba")).astype({"red_y": object})
    reds.loc["a", "red_y"] = 2**63 - 1
    before = reds.copy()
    counted = carambola.summarize_reds(10**6, reds=reds)
    assert counted.columns.tolist() == ["input_Carambola", "red_y", "red_x", "carambola"]
    assert counted.carambola.to_dict() == {"d": 7_499_904, "c": 7_499_904, "b": 7_499_904, "a": 0}
    assert counted.red_y["a"] == 2**63 - 1
    assert_frame_equal(reds, before)
    assert_frame_equal(carambola.summarize_reds(10**6, reds=counted), counted)
    assert_frame_equal(carambola.summarize_reds(9, reds=reds[:0]), counted[:0], check_dtype=False)
    assert carambola.summarize_reds(2, reds=reds).carambola.tolist() == [0] * 4


def test_the_largest_red_does_not_wrap_round_onto_the_boards():
    sides, red = range(3, 99, 5), {"red_x": 2**63 - 1, "red_y": 2**63 - 1}
    assert carambola.summarize_reds(n=sides, m=sides, cushions=0, reds=red).carambola[0] == 0


@pytest.mark.parametrize(("y", "rule"), [(0, "at 1 or more"), (1.5, "whole"), (None, "missing")])
def test_an_illegal_red_is_refused_with_its_row(y, rule):
    with pytest.raises(InputError, match=f"row 1, red_y = .*{rule}"):
        carambola.summarize_reds(9, reds={"red_x": 1, "red_y": [1, y]})


def test_a_report_counts_reds_with_its_own_boards_and_cushions(tmp_path):
    report = carambola.sweep(tmp_path, n=range(4, 30, 2), m=range(3, 40), cushions=4)
    reds = report.reds()
    stored = report.carambolas().value_counts(["red_x", "red_y"])
    assert reds.set_index(["red_x", "red_y"]).query("carambola > 0").carambola.to_dict() == dict(
        stored
    )
    assert_frame_equal(report.reds(reds[["red_x", "red_y"]][::-5]), reds[::-5])
