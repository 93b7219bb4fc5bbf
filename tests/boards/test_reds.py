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
