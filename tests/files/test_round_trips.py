"""What pandas saves, and a command plays, pandas reads back with its index and other columns."""

import io

import duckdb
import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pyarrow.dataset
import pyarrow.parquet as pq
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st
from pandas.testing import assert_frame_equal, assert_index_equal

import carambola
from carambola._files import parquet_file
from tests import commands, oracle
from tests.files.test_delimited import HEADER, ROWS

SHOT = dict(zip(oracle.SHOT, [7, 10, 0, 0, 4, 2], strict=True))
BALL = {"width": 9, "height": 7, "x": 1, "y": 2, "vx": 3, "vy": 4, "dt": 5}
LONG = 2**63 - 1
FLOATS = [9.1, 10.3, -100.7, 0, 1e-300, 5e-324, 1 / 3]

# The first letter keeps pandas from reading a number.
texts = st.text(st.sampled_from(list("a é,;|\"'\n\t=-.0\\")), max_size=12).map("t{}".format)
VALUES = [
    ("int64", st.integers(-LONG, LONG)),
    ("Int64", st.none() | st.integers(-(2**53), 2**53)),
    ("float64", st.floats()),
    ("float64", st.integers(-9999, 9999).map(lambda thousandths: thousandths / 1000)),
    ("string", st.none() | texts),
    ("category", st.sampled_from(["low", "high"])),
]


def arrays(rows):
    return st.one_of(
        st.lists(values, min_size=rows, max_size=rows).map(lambda v, kind=kind: pd.array(v, kind))
        for kind, values in VALUES
    )


@st.composite
def frames(draw):
    rows = draw(st.integers(1, 7))
    start, step = draw(st.integers(0, 2)), draw(st.sampled_from([1, 1, 3, -1]))
    evenly_spaced = st.just([pd.RangeIndex(start, start + rows * step, step)])
    levels = draw(evenly_spaced | st.lists(arrays(rows), min_size=1, max_size=2))
    index = pd.Index(levels[0]) if len(levels) == 1 else pd.MultiIndex.from_arrays(levels)
    index = index.set_names(draw(st.permutations([None, "id", "key"]))[: len(levels)])
    labels = st.sampled_from(["note", " padded ", "a,b", "é", "Unnamed: 7", "5"])
    return pd.DataFrame(draw(st.dictionaries(labels, arrays(rows), max_size=3)), index)


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch, small_blocks):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(parquet_file, "BLOCK_ROWS", 2)


@pytest.mark.slow
@pytest.mark.parametrize("target", ["out.csv", "out.parquet"])
@pytest.mark.parametrize("source", ["in.csv", "in.parquet"])
@settings(max_examples=25, suppress_health_check=list(HealthCheck))
@given(others=frames(), command=st.sampled_from(["simulate", "move"]))
def test_any_frame_keeps_its_index_and_other_columns(cli, source, target, others, command):
    ours = SHOT if command == "simulate" else BALL
    frame = others.assign(**ours)
    frame.to_csv(source) if source == "in.csv" else frame.to_parquet(source)
    no_apostrophes = ["--verbatim"] * (target == "out.csv")
    assert cli(command, source, "-o", target, *no_apostrophes).code == 0

    after = pd.read_csv(target) if target == "out.csv" else pd.read_parquet(target)
    after = after.drop(columns=[*ours, *oracle.ENDING], errors="ignore")
    if (source, target) == ("in.parquet", "out.parquet"):
        assert_frame_equal(after, pd.read_parquet(source)[after.columns], check_categorical=False)
        assert list(after) == list(others)
        return
    only_counts_rows = frame.index.names == [None] and list(frame.index.astype(str)) == [
        *map(str, range(len(frame)))
    ]
    as_text = frame.to_csv(index=source == "in.csv" or not only_counts_rows)
    before = pd.read_csv(io.StringIO(as_text)).drop(columns=list(ours))
    assert_frame_equal(after, before, check_dtype=False, rtol=1e-15, atol=0)


@pytest.mark.parametrize("kind", ["csv", "parquet"])
def test_a_filtered_frame_joins_its_own_outcomes(cli, kind):
    shots = carambola.sample_shots(60).query("n % 3 > 0")
    getattr(shots, f"to_{kind}")(f"in.{kind}")
    assert cli("simulate", f"in.{kind}", "-o", f"out.{kind}").code == 0
    result = (
        pd.read_csv("out.csv", index_col=0) if kind == "csv" else pd.read_parquet("out.parquet")
    )
    assert shots.join(result.outcome).outcome.tolist() == carambola.simulate(shots).outcome.tolist()


@pytest.mark.parametrize(
    ("indexes", "labels"),
    [
        ([range(2), range(2)], None),
        ([range(2), [2, 3]], None),
        ([range(2), [5, 7, 8]], [0, 1, 5, 7, 8]),
        ([range(4, 8, 2), range(9, 11)], [4, 6, 9, 10]),
    ],
)
def test_a_folder_keeps_each_files_labels_unless_they_only_count(cli, tmp_path, indexes, labels):
    (tmp_path / "in").mkdir()
    for number, index in enumerate(indexes):
        pd.DataFrame(SHOT, index).to_parquet(f"in/{number}.parquet")
    assert cli("simulate", "in").out.startswith("n,m" if labels is None else ",n,m")
    cli("simulate", "in", "-o", "out.parquet")
    assert pd.read_parquet("out.parquet").index.tolist() == (labels or [0, 1, 2, 3])


@pytest.mark.parametrize(
    ("levels", "drop", "header"),
    [(["m", "n"], True, "m,n,white_x"), ("steps", True, "input_steps,n"), ("n", False, "__index")],
)
def test_an_index_may_have_one_of_our_names(cli, levels, drop, header):
    shots = pd.DataFrame({**SHOT, "steps": [5, 9, 6]}).set_index(levels, drop=drop)
    shots.to_parquet("in.parquet")
    assert cli("simulate", "in.parquet").out.startswith(header)
    cli("simulate", "in.parquet", "-o", "out.parquet")
    assert_index_equal(pd.read_parquet("out.parquet").index, shots.index)


def test_an_index_is_never_moved(cli):
    pd.DataFrame([BALL]).set_index("x").to_parquet("in.parquet")
    assert "the index holds x" in cli("move", "in.parquet").err


@pytest.mark.parametrize(
    ("written", "kind", "stored"),
    [
        (["10", "9", ""], "int64", [10, 9, None]),
        ([" -3", '""', str(LONG)], "int64", [-3, None, LONG]),
        (["1", "2.5", "-inf", "1e-3"], "double", [1, 2.5, -np.inf, 0.001]),
        (["10", "9.5", "5.0", "1e-07", "2e5", "-0"], "double", [10, 9.5, 5, 1e-7, 2e5, 0]),
        (["1.50", "2.00", "inf"], "double", [1.5, 2, np.inf]),
        (["17", "1e-07"], "double", [17, 1e-7]),
        (["NaN", "3", " NA "], "int64", [None, 3, None]),
        ([*[""] * 50, "NA", "0.5"], "double", [*[None] * 51, 0.5]),
        ([*["2e5"] * 50, "0.5"], "double", [*[2e5] * 50, 0.5]),
        ([*["1"] * 50, "0.5"], "double", [*[1] * 50, 0.5]),
        (["", ""], "string", [None, None]),
        (["True", "False", ""], "bool", [True, False, None]),
        ([*["NA"] * 50, "TRUE", " FALSE"], "bool", [*[None] * 50, True, False]),
        (["true", "false"], "bool", [True, False]),
        ([f"{value:.18e}" for value in FLOATS], "double", FLOATS),
        ([f"{value:.17g}" for value in FLOATS], "double", FLOATS),
        (["0.1000000000000000055511151231257827", "2"], "double", [0.1, 2]),
        *(
            (cells, "string", cells)
            for cells in (
                ["3.1", "3.10"],
                ["3.10", *["3.9"] * 50],
                ["1.700", "950"],
                ["12E3", "2e5", "17"],
                ["NA", "NaN", "inf"],
                ["1", "-", "."],
                [*["True"] * 50, "1"],
                ["True", "inf"],
                ["T", "F"],
                ["9.099999999999999646e+00"],
                ["9.100000000000000001"],
                ["1e-999", "0.5"],
                [str(LONG + 1), "1"],
            )
        ),
        (["0.30000000000000004", "1.125"], "double", [0.1 + 0.2, 1.125]),
        *(
            (["1"] * 50 + [last], "string", ["1"] * 50 + [last])
            for last in ("007", "+34600", "1" + "0" * 19, "1e999", "0.12345678901234567890", "x")
        ),
        ([str(2**53 + 1), *["0.5"] * 50], "string", [str(2**53 + 1), *["0.5"] * 50]),
        (["x", *["1"] * 50, "", '""'], "string", ["x", *["1"] * 50, None, ""]),
    ],
)
def test_csv_numbers_are_numbers_in_parquet_if_they_say_the_same(simulate, written, kind, stored):
    text = f"{HEADER},weight\n" + "".join(f"{ROWS[0]},{cell}\n" for cell in written)
    assert simulate(text, "-o", "out.parquet").code == 0
    column = pq.read_table("out.parquet")["weight"]
    assert (str(column.type), column.to_pylist()) == (kind, stored)


@pytest.mark.parametrize(
    ("separator", "written", "numbers"),
    [
        (";", ["1,5", "2,25", "-3"], [1.5, 2.25, -3]),
        (";", ["1,50", "0,25"], [1.5, 0.25]),
        (";", ["0,125", "1,5e-3"], [0.125, 0.0015]),
        (";", ["1.5", "2"], [1.5, 2]),
        *((";", cells, None) for cells in (["1.700"], ["1,234"], ["3,9", "3,10"], ["1,5", "2.5"])),
        ("\t", ["1.700", "950"], None),
        ("\t", ["1,5", "2,25"], None),
    ],
)
def test_a_comma_is_a_decimal_mark_only_between_semicolons(simulate, separator, written, numbers):
    header, row = (line.replace(",", separator) for line in (f"{HEADER},price", f"{ROWS[0]},"))
    simulate("\n".join([header, *(row + cell for cell in written)]), "-o", "out.parquet")
    assert pd.read_parquet("out.parquet").price.tolist() == (numbers or written)


def test_each_column_has_its_own_type(simulate):
    simulate(f"a,b,{HEADER},c,d\n1,x,{ROWS[0]},0.5,\n2,3,{ROWS[0]},7,4", "-o", "out.parquet")
    others = pq.read_table("out.parquet", columns=list("abcd")).to_pydict()
    assert others == {"a": [1, 2], "b": ["x", "3"], "c": [0.5, 7], "d": [None, 4]}


def test_columns_may_change_their_types_far_apart(simulate):
    rows = [f"{ROWS[0]},{'x' if i == 20 else i},{0.5 if i == 199 else i}" for i in range(200)]
    assert simulate("\n".join([f"{HEADER},a,b", *rows]), "-o", "out.parquet").code == 0
    played = pd.read_parquet("out.parquet")
    assert (played.a[[0, 20]].tolist(), played.b[[1, 199]].tolist()) == (["0", "x"], [1, 0.5])


@pytest.mark.slow
def test_a_pipe_is_played_again_if_its_last_cell_changes_a_type():
    text = f"{HEADER},id\n" + f"{ROWS[0]},1\n" * 400_000 + f"{ROWS[0]},x\n"
    assert commands.run("simulate", "-", "-o", "out.parquet", stdin=text.encode()).code == 0
    assert pq.read_table("out.parquet")["id"].to_pylist() == [*["1"] * 400_000, "x"]


@pytest.mark.parametrize(
    ("index", "code"),
    [
        (pd.RangeIndex(1000, 1120, name="id"), 2),
        (pd.RangeIndex(120, name="id"), 2),
        (pd.RangeIndex(240, 0, -2), 2),
        (pd.RangeIndex(120), 0),
    ],
)
def test_a_range_index_that_is_split_over_files_is_refused_unless_it_only_counts(cli, index, code):
    def split(folder, **options):
        table = pa.Table.from_pandas(pd.DataFrame({**SHOT, "label": index}, index), **options)
        sizes = {"max_rows_per_file": 10, "max_rows_per_group": 10}
        pyarrow.dataset.write_dataset(table, folder, format="parquet", **sizes)
        return cli("simulate", folder, "-o", "out.parquet")

    result = split("noted")
    assert (result.code, "preserve_index=True" in result.err) == (code, code == 2)
    assert split("stored", preserve_index=True).code == 0
    played = pd.read_parquet("out.parquet")
    assert played.index.tolist() == played.label.tolist() != sorted(index)


@pytest.mark.parametrize(("sizes", "name"), [((5, 0), "id"), ((2, 0, 1), None)])
def test_an_empty_file_changes_nothing_about_a_folders_index(cli, tmp_path, sizes, name):
    table = pa.table(pd.DataFrame(SHOT, pd.RangeIndex(10, 15, name="id")))
    (tmp_path / "in").mkdir()
    for number, rows in enumerate(sizes):
        pq.write_table(table[:rows], f"in/{number}.parquet")
    assert cli("simulate", "in", "-o", "out.parquet").code == 0
    assert pd.read_parquet("out.parquet").index.name == name


def test_verbatim_keeps_text_as_text_in_parquet(simulate):
    text = f"{HEADER},version,k\n{ROWS[0]},3.10,5\n{ROWS[0]},3.11,NA\n"
    simulate(text, "-o", "out.parquet", "--verbatim")
    played = pd.read_parquet("out.parquet")
    assert played[["version", "k"]].to_numpy().tolist() == [["3.10", "5"], ["3.11", "NA"]]
    assert played.n.dtype == "int64"


def test_a_column_with_no_name_passes_through(simulate):
    text = f",Unnamed: 0,{HEADER},\n5,6,{ROWS[0]},7\n"
    assert simulate(text).out.startswith(f",Unnamed: 0,{HEADER},,outcome")
    simulate(text, "-o", "out.parquet")
    before = pd.read_csv(io.StringIO(text))
    assert_frame_equal(pd.read_parquet("out.parquet").iloc[:, :9], before)


def test_only_a_cell_that_needs_quotes_gets_them(simulate):
    played = simulate(f'{HEADER},stake,note\n{ROWS[0]},5,"a, b"\n{ROWS[0]},,"x"\n').out
    assert played.count('"') == 2
    assert pl.read_csv(played.encode())["stake"].to_list() == [5, None]


@pytest.mark.parametrize("kinds", [("Int64", "Float64"), ("Float32", "Float64")])
def test_files_of_different_types_keep_every_value(cli, tmp_path, kinds):
    (tmp_path / "in").mkdir()
    for value, kind in zip((12, 5.1), kinds, strict=True):
        pd.DataFrame({**SHOT, "w": pd.array([value], kind)}).to_parquet(f"in/{kind}.parquet")
    cli("simulate", "in", "-o", "out.parquet")
    assert sorted(pd.read_parquet("out.parquet").w) == [5.1, 12]


@pytest.mark.filterwarnings("ignore:.*fastparquet")
@pytest.mark.parametrize("each", [3, 100])
def test_row_groups_may_have_their_own_categories(cli, monkeypatch, each):
    monkeypatch.setattr(parquet_file, "BLOCK_ROWS", 2 if each == 3 else 1000)
    names = [f"name {number}" for number in range(2 * each)]
    groups = [names[:each], names[each:]]
    tables = [pa.table(pd.DataFrame({**SHOT, "who": pd.Categorical(group)})) for group in groups]
    pq.write_table(pa.concat_tables(tables), "in.parquet", row_group_size=each)
    for target in ("out.csv", "out.parquet"):
        assert cli("simulate", "in.parquet", "-o", target).code == 0
    assert pd.read_csv("out.csv").who.tolist() == names
    assert duckdb.read_parquet("out.parquet").df().who.tolist() == names
    for engine in ("pyarrow", "fastparquet"):
        assert pd.read_parquet("out.parquet", engine=engine).who.tolist() == names
