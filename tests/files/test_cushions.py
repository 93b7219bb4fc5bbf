"""`--cushions-from`, and the warning when the results replace a user's column."""

import pandas as pd
import pytest

import carambola
from tests.files.test_delimited import CLEAN, HEADER, RESULT, ROWS
from tests.files.test_tables import SHOTS


@pytest.mark.filterwarnings("ignore:the results replace")
@pytest.mark.parametrize("name", ["wanted", "cushions", "n", "N"])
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


def test_replacing_a_users_columns_gives_one_line_however_many_blocks(simulate, small_blocks):
    result = simulate(f"steps,{HEADER},cushions\n" + f"9,{ROWS[0]},9\n" * 100)
    assert result.out.splitlines()[:2] == RESULT.splitlines()[:2]
    assert result.err == (
        "Warning: the results replace the input's cushions, steps; rename a column to keep it. "
        "Every shot wants 3; to use each one's own cushions, give --cushions-from cushions\n"
    )


def test_our_own_output_is_played_again_without_a_warning(simulate):
    assert simulate(simulate(CLEAN, "--cushions", 0).out) == (0, RESULT, "")
