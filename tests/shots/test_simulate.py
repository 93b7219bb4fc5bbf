"""What `simulate` and `move_balls` accept, refuse and return."""

import pickle
from decimal import Decimal

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest

from carambola import InputError, move_balls, sample_shots, simulate
from carambola._base import frames
from tests import oracle

SHOT = {"n": 4, "m": 6, "white_x": 0, "white_y": 0, "red_x": 1, "red_y": 3}
SCORES = ("carambola", 3, 7, 1, 3)
BALL = {"width": 100, "height": 50, "x": 10, "y": 20, "vx": 25, "vy": 5}


@pytest.mark.parametrize(
    "shots",
    [
        SHOT,
        {**SHOT, "n": [4]},
        {**SHOT, "n": np.array([4, 0])[::2], "m": np.array([6], ">i8")},
        {**SHOT, "n": [Decimal(4)], "m": pd.Categorical([6])},
        pa.table({name: [value] for name, value in SHOT.items()}),
        *(
            pd.DataFrame([SHOT]).astype(dtype)
            for dtype in ("int8", "uint64", "float32", "Int32", "int64[pyarrow]", "object")
        ),
    ],
)
def test_any_table_of_whole_numbers_will_do(shots):
    assert oracle.endings(simulate(shots)) == [SCORES]


def test_the_index_and_other_columns_pass_through():
    shots = pd.DataFrame([{"steps": -1, 5: "007", **SHOT}] * 2, index=["same", "same"])
    result = simulate(shots)
    assert list(result.columns) == ["input_steps", 5, *oracle.SHOT, *oracle.ENDING]
    pd.testing.assert_frame_equal(result.iloc[:, :8].set_axis(shots.columns, axis=1), shots)
    assert oracle.endings(result) == [SCORES] * 2


def test_a_frames_attributes_and_the_name_of_its_columns_pass_through():
    shots = pd.DataFrame([SHOT] * 2, index=["same", "same"]).rename_axis(columns="field")
    shots.attrs["source"] = "lab"
    result = simulate(shots)
    assert (result.attrs, result.columns.name) == ({"source": "lab", "cushions": 3}, "field")
    assert oracle.endings(result) == [SCORES] * 2


def test_the_callers_data_is_never_changed_even_through_the_result():
    column = np.array([4, 4])
    frame = pd.DataFrame({**SHOT, **BALL, "n": column})
    before = frame.copy()
    for result in (simulate(frame), simulate({**SHOT, "n": column}), move_balls(frame, 3)):
        result.loc[0, ["n", result.columns[-1]]] = 99
    pd.testing.assert_frame_equal(frame, before)
    assert column.tolist() == [4, 4]


@pytest.mark.parametrize(
    "empty", [pd.DataFrame(columns=oracle.SHOT), {name: [] for name in SHOT}, pd.DataFrame()]
)
def test_empty_input_gives_an_empty_typed_result(empty):
    pd.testing.assert_frame_equal(simulate(empty), simulate(SHOT)[:0])


@pytest.mark.parametrize(
    ("column", "value", "message"),
    [
        ("red_x", 0, "0: the red must be on an interior cell"),
        ("red_y", 5, "5: the red must be on an interior cell"),
        ("white_y", 2, "2: the white must be on a corner"),
        ("n", 2, "2: a side must be at least 3, or there is no legal red"),
        ("m", 10**9 + 1, "1000000001: a side must be at most 1,000,000,000"),
        ("n", 2**32 + 4, "4294967300: a side must be at most"),
        ("n", 2**63 + 4, "9223372036854775812: must be from"),
        ("n", 2**64 + 4, "18446744073709551620: must be from"),
        ("n", 4.5, "4.5: must be a whole number"),
        ("n", float("inf"), "inf: must be a whole number"),
        ("n", 1e17, "1e\\+17: a float this large"),
        ("n", None, "nan: a value is missing"),
        ("n", pd.NA, "<NA>: a value is missing"),
        ("red_x", True, "True: must be a whole number, not bool"),
        ("n", "4", "'4': must be a whole number, not str"),
    ],
)
def test_bad_input_names_the_row_the_value_and_the_rule(column, value, message):
    with pytest.raises(InputError, match=f"^row 1, {column} = {message}") as raised:
        simulate({**SHOT, column: [SHOT[column], value]})
    assert isinstance(raised.value, ValueError)


@pytest.mark.parametrize(
    "column",
    [
        np.array([True]),
        pd.array([True], "boolean"),
        pd.array([None], "Int64"),
        np.ma.array([1], mask=[True]),
        np.array([1], "timedelta64[ns]"),
        np.array([1], "datetime64[ns]"),
        np.array([1 + 0j]),
        np.array([2**24], "float32"),
        [np.timedelta64(1, "ns")],
        pd.Series([np.float32(2**24 + 2)], dtype=object),
    ],
)
def test_columns_that_only_look_like_integers_are_refused(column):
    with pytest.raises(InputError, match="row 0, vx = "):
        move_balls({**BALL, "vx": column}, 1)


def test_the_earliest_illegal_row_is_named_whatever_thread_finds_it():
    red_x = np.ones(600_000, np.int64)
    red_x[[300_000, 300_001, 590_000]] = 0
    shots = pd.DataFrame({**SHOT, "red_x": red_x}).rename(index=lambda row: -row)
    with pytest.raises(InputError, match=r"row 300000 \(index -300000\), red_x = 0"):
        simulate(shots, workers=3)


def test_threads_do_not_change_the_result():
    shots = pd.concat([oracle.frame(oracle.all_shots(12))] * 50)
    assert simulate(shots, workers=3).equals(simulate(shots, workers=1))


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: simulate({"n": 4, "m": 6}), "missing column white_x, white_y, red_x, red_y"),
        (lambda: simulate(pd.DataFrame([SHOT])[[*SHOT, "n"]]), "n appears more than once"),
        (lambda: simulate({**SHOT, "n": [4, 4], "m": [6]}), "do not make a table"),
        (lambda: simulate({**SHOT, "n": pl.Series([4, 4]), "m": pa.array([6])}), "make a table"),
        (lambda: simulate(SHOT, cushions="wanted"), "missing column wanted"),
        (lambda: simulate(SHOT, cushions=""), "name of the column of cushions is empty"),
        (lambda: simulate([SHOT]), "give rows of 6 numbers"),
        (lambda: simulate(SHOT, cushions=-1), "cushions = -1"),
        (lambda: simulate(SHOT, cushions=2 * 10**9 + 1), "0 to 2,000,000,000"),
        (lambda: simulate(SHOT, cushions=True), "not bool"),
        (lambda: simulate(SHOT, workers=0), "workers = 0"),
        (lambda: move_balls(BALL), "dt is missing"),
        (lambda: move_balls({**BALL, "dt": 1}, 1), "dt is given twice"),
        (lambda: move_balls(BALL, 0.5), "dt = 0.5"),
    ],
)
def test_bad_tables_and_arguments_are_explained_across_processes_too(call, message):
    with pytest.raises(InputError, match=message) as raised:
        call()
    assert str(pickle.loads(pickle.dumps(raised.value))) == str(raised.value)


def test_a_column_of_cushions_passes_through_in_every_chunk():
    wanted = np.repeat(np.array([3, 2, 300], np.int16), 270_000)
    result = simulate({"wanted": wanted, **SHOT}, cushions="wanted")
    assert list(result.columns) == ["wanted", *oracle.SHOT, *oracle.ENDING]
    assert result.wanted.dtype == "int16"
    assert result.value_counts(["wanted", "outcome"]).loc[lambda rows: rows > 0].to_dict() == {
        (3, "carambola"): 270_000,
        (2, "cushion_limit"): 270_000,
        (300, "early_hit"): 270_000,
    }
    assert simulate(result[:0], cushions="wanted").empty


@pytest.mark.parametrize("others", [3, 10, 1000])
@pytest.mark.parametrize(
    ("count", "message"),
    [
        (-1, "-1: must be from 0 to 2,000,000,000"),
        (-(2**63), "-9223372036854775808: must be from 0"),
        (2 * 10**9 + 1, "2000000001: must be from 0"),
        (2**32 + 3, "4294967299: must be from 0"),
        (None, "nan: a value is missing"),
        (2.5, "2.5: must be a whole number"),
    ],
)
def test_a_missing_or_illegal_count_names_its_row_before_a_later_shot(others, count, message):
    shots = {**SHOT, "red_x": [1, 1, 0], "wanted": [others, count, others]}
    with pytest.raises(InputError, match=f"^row 1, wanted = {message}"):
        simulate(shots, cushions="wanted")


@pytest.mark.parametrize("name", ["cushions", "Cushions"])
def test_a_column_of_cushions_is_never_ignored_unasked(name):
    shots = {name: 5, **SHOT}
    with pytest.raises(InputError, match=f"cushions='{name}' to use each .* cushions=3"):
        simulate(shots)
    for cushions, outcome in ((3, "carambola"), (name, "early_hit")):
        result = simulate(shots, cushions=cushions)
        assert result[[f"input_{name}", "outcome"]].to_numpy().tolist() == [[5, outcome]]


@pytest.mark.filterwarnings("error")
def test_our_own_result_is_played_again_without_a_warning():
    assert oracle.endings(simulate(simulate(SHOT, cushions=0), cushions=3)) == [SCORES]


@pytest.mark.parametrize(
    "ids",
    [
        pl.Series([2**62 + 1, None]),
        pa.array([2**62 + 1, None]),
        pa.chunked_array([[2**62 + 1], [None]], pa.uint64()),
        np.ma.array([2**62 + 1, 0], mask=[False, True]),
        [2**62 + 1, None],
        (np.int64(2**62 + 1), np.nan),
    ],
)
def test_a_missing_value_in_a_mapping_rounds_no_other(ids):
    for result in (simulate({**SHOT, "id": ids}), move_balls({**BALL, "id": ids}, 1)):
        assert (int(result.id[0]), pd.isna(result.id[1])) == (2**62 + 1, True)


@pytest.mark.parametrize("integer", [2**53 + 1, -(2**53) - 1])
def test_the_first_integers_that_a_float_would_round_are_kept(integer):
    assert int(simulate({**SHOT, "id": [integer, None]}).id[0]) == integer


def test_series_in_a_mapping_come_out_as_from_their_own_frame():
    others = {
        "lists": [[2**62 + 1, None], None],
        "kind": pl.Series(["b", None], dtype=pl.Enum(["b", "a"])),
        "at": pl.Series([1, None], dtype=pl.Datetime("ns", "Asia/Tokyo")),
        "flag": [True, None],
        "note": ["007", None],
    }
    shots = pl.DataFrame({**SHOT, **others})
    pd.testing.assert_frame_equal(simulate(shots.to_dict()), simulate(shots))


@pytest.mark.parametrize("counts", [[3], np.array([3]), pd.Series([3])])
def test_counts_given_apart_from_the_table_are_pointed_to_a_column(counts):
    with pytest.raises(InputError, match="or the name of a column"):
        simulate(oracle.frame([(7, 10, 0, 0, 4, 2)]), cushions=counts)


@pytest.mark.parametrize(("function", "row"), [(simulate, SHOT), (move_balls, {**BALL, "dt": 1})])
def test_a_result_has_its_own_copy_of_the_attrs(function, row):
    table = pd.DataFrame([row])
    table.attrs["tags"] = ["mine"]
    function(table).attrs["tags"].append("played")
    assert table.attrs == {"tags": ["mine"]}


@pytest.mark.parametrize(
    "flat",
    [pd.Series(SHOT), pd.Series({**SHOT, "id": "a"}), pl.Series([1]), pa.chunked_array([[1]])],
)
def test_one_row_or_column_is_refused_with_how_to_keep_it_a_table(flat):
    with pytest.raises(InputError, match=r"one row or column; .* frame.iloc\[\[0\]\]"):
        simulate(flat)


@pytest.mark.parametrize("kind", [int, np.int16, np.uint64])
def test_integers_in_an_object_column_are_not_checked_one_by_one(monkeypatch, kind):
    shots = sample_shots(100)
    boxed = shots.assign(n=pd.Series(list(map(kind, shots.n)), dtype=object))
    monkeypatch.delattr(frames, "_checked_one_by_one")
    assert simulate(boxed).steps.equals(simulate(shots).steps)


@pytest.mark.parametrize("cell", [True, np.True_, "7", 7.5, None, 2**64 + 7, np.uint64(2**63)])
def test_one_odd_cell_among_boxed_integers_is_refused(cell):
    shots = pd.DataFrame({"n": pd.Series([7, cell], dtype=object), "m": 10, "white_x": 0})
    with pytest.raises(InputError, match=r"row 1, n = [^-]"):
        simulate(shots.assign(white_y=0, red_x=4, red_y=2))
