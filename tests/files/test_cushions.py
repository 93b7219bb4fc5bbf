"""`--cushions-from`, and columns that are named like results."""

import pandas as pd
import pytest

import carambola
from tests import oracle
from tests.files.test_delimited import CLEAN, HEADER, RESULT, ROWS
from tests.files.test_tables import SHOTS


@pytest.mark.parametrize("name", ["wanted", "cushions", "n", "N", "# k"])
def test_a_file_gives_the_python_result(simulate, small_blocks, tmp_path, name):
    shots = pd.DataFrame({name: SHOTS.index % 7, "id": 1, **SHOTS})[::5].reset_index(drop=True)
    expected = carambola.simulate(shots, cushions=name)
    text = shots.to_csv(index=False).replace("wanted", "Wanted ")
    written = simulate(text, "--cushions-from", name).out
    assert written == expected.to_csv(index=False, lineterminator="\n")

    simulate(shots.to_parquet(), "--cushions-from", name, "-o", tmp_path / "out.pq", name="in.pq")
    pd.testing.assert_frame_equal(pd.read_parquet(tmp_path / "out.pq"), expected, check_dtype=False)


@pytest.mark.parametrize(
    ("cell", "message"),
    [
        ("", "'': the cell is empty"),
        ("-1", "-1: must be from 0"),
        ("2.5", "'2.5': must be a whole"),
    ],
)
def test_a_missing_or_illegal_count_names_its_line(simulate, cell, message):
    result = simulate(f"k,{HEADER}\n3,{ROWS[0]}\n\n{cell},{ROWS[0]}\n", "--cushions-from", "k")
    assert (result.code, f"line 4, k = {message}" in result.err) == (2, True)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (["--cushions-from", "k"], "missing column k"),
        (["--cushions-from", ""], "is empty"),
        (["--cushions-from", "n", "--cushions", 3], "not both"),
    ],
)
def test_the_cushions_come_from_one_place(simulate, options, message):
    result = simulate(CLEAN, *options)
    assert (result.code, message in result.err) == (2, True)


@pytest.mark.parametrize("name", ["cushions", "Cushions", " CUSHIONS"])
def test_a_column_of_cushions_is_never_ignored_unasked(simulate, name):
    text = f"{HEADER},{name}\n7,11,0,0,3,1,5\n"
    refusal = simulate(text)
    assert refusal.code == 2
    assert f"--cushions-from {name} " in refusal.err and "--cushions 3" in refusal.err
    assert ",5,carambola," in simulate(text, "--cushions-from", name).out
    assert ",5,cushion_limit," in simulate(text, "--cushions", 3).out


def test_a_column_named_like_a_result_stays_in_its_place(simulate):
    result = simulate(f"Steps,{HEADER},outcome,input_outcome\n9,{ROWS[0]},my guess,older\n")
    assert result.out.splitlines() == [
        f"input_Steps,{HEADER},input_input_outcome,input_outcome,{','.join(oracle.ENDING)}",
        f"9,{ROWS[0]},my guess,older,carambola,3,7,1,3",
    ]
    assert result.err == ""


def test_an_earlier_result_is_replaced(simulate):
    assert simulate(simulate(CLEAN, "--cushions", 0).out, "--cushions", 3) == (0, RESULT, "")
