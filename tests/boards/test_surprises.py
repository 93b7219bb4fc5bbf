"""What an analyst may pass or do without a second thought gets no plausible wrong answer."""

from functools import partial

import pandas as pd
import polars as pl
import pyarrow as pa
import pytest

import carambola
from carambola import InputError

SHOT = {"n": [7], "m": [10], "white_x": [0], "white_y": [0], "red_x": [4], "red_y": [2]}
BALL = {"width": [9], "height": [9], "x": [1], "y": [1], "vx": [2], "vy": [3], "dt": [1]}


@pytest.fixture(scope="module")
def report(tmp_path_factory):
    tables = ["boards", "runs", "shots"]
    return carambola.sweep(tmp_path_factory.mktemp("report"), 12, m=range(4, 13, 2), tables=tables)


@pytest.mark.parametrize(
    ("asked", "lacking"),
    [
        ({"n": 13, "m": 45}, 1),
        ({"n": range(12, 14), "m": 4}, 1),
        ({"n": 7, "m": range(4, 7)}, 1),
        ({"n": [7, 13]}, 5),
        ({"boards": {"n": [7, 7], "m": [10, 11]}}, 1),
    ],
)
def test_a_board_that_a_report_lacks_is_refused(report, asked, lacking):
    message = f"holds only n = 3:12 and m = 4:12:2, and lacks {lacking} .*`find_carambolas`"
    for read in (report.boards, report.runs, report.shots, partial(report.batches, "carambolas")):
        with pytest.raises(InputError, match=message):
            read(**asked)


@pytest.mark.parametrize(
    ("n", "boards"), [(2, 0), (range(13), 50), ([0, 2, 12], 5), (range(50, 50), 0)]
)
def test_sides_too_short_for_a_red_add_nothing(report, n, boards):
    assert len(report.boards(n=n)) == boards


def test_a_summary_keeps_a_column_named_like_a_result_and_replaces_an_earlier_one():
    summary = carambola.summarize_boards(boards={"corner": "left", "n": 7, "m": 10})
    assert (summary.columns[0], summary.input_corner[0], summary.corner[0]) == (
        "input_corner",
        "left",
        108,
    )
    assert carambola.summarize_boards(boards=summary).equals(summary)


def assert_can_be_edited(table):
    for column in range(table.shape[1]):
        table.iloc[0, column] = table.iloc[-1, column]
    assert table.iloc[0].equals(table.iloc[-1])


@pytest.mark.parametrize("form", [dict, pd.DataFrame, pa.table, pl.DataFrame])
def test_a_result_from_any_table_can_be_edited(form):
    assert_can_be_edited(carambola.summarize_boards(boards=form(SHOT)))
    assert_can_be_edited(carambola.simulate(form(SHOT)))
    assert_can_be_edited(carambola.move_balls(form(BALL)))


def test_every_other_table_can_be_edited(report):
    finders = "find_carambolas find_runs find_laws summarize_boards summarize_reds sample_shots"
    for name in finders.split():
        assert_can_be_edited(getattr(carambola, name)(9))
    for name in ("boards", "carambolas", "runs", "shots"):
        assert_can_be_edited(getattr(report, name)())
        assert_can_be_edited(next(report.batches(name)))
    assert_can_be_edited(carambola.find_carambolas(9, red=(1, 3)))


def test_a_list_is_read_as_a_range_is():
    assert carambola.summarize_boards(n=[2, 3, 5, 7, 11], m=10).n.tolist() == [3, 5, 7, 11]
    assert carambola.find_runs(n=[0, 1], m=10).empty


@pytest.mark.parametrize(
    ("asked", "message"),
    [
        ({"n": {7: 20, 11: 30}, "m": 9}, "n is a mapping"),
        ({"n": [7, -1], "m": 9}, "row 1, n = -1"),
        ({"boards": pd.DataFrame(SHOT).set_index(["n", "m"])}, r"n, m; call reset_index\(\)"),
        ({"n": 10**6 + 1, "m": 9}, "find_laws"),
        ({"n": [10**6 + 1], "m": 9}, "find_laws"),
        ({"boards": {"n": 9, "m": 10**6 + 1}}, "find_laws"),
    ],
)
def test_a_refusal_says_what_to_do(asked, message):
    with pytest.raises(InputError, match=message):
        carambola.summarize_boards(**asked)
