"""A user's other columns come out as they went in."""

import datetime
import io
from decimal import Decimal
from itertools import cycle

import duckdb
import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pyarrow.csv
import pyarrow.parquet as pq
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st
from polars.testing import assert_frame_equal as assert_polars_equal
from polars.testing.parametric import dataframes

import carambola
from carambola._files import parquet_file
from tests import commands, oracle
from tests.files.test_delimited import HEADER, ROWS, cells

SHOT = dict(zip(oracle.SHOT, [7, 10, 0, 0, 4, 2], strict=True))
UNITS = ("s", "ms", "us", "ns")
NOT_IN_ARROW = [pl.Object, pl.Int128, pl.UInt128]
many = settings(max_examples=80, suppress_health_check=list(HealthCheck))


def integers(bits, signed=True):
    return st.integers(-(2 ** (bits - 1)) * signed, 2 ** (bits - signed) - 1)


FLAT = {
    pa.null(): st.none(),
    pa.bool_(): st.booleans(),
    **{pa.type_for_alias(f"int{bits}"): integers(bits) for bits in (8, 16, 32, 64)},
    **{pa.type_for_alias(f"uint{bits}"): integers(bits, False) for bits in (8, 16, 32, 64)},
    pa.float16(): st.floats(width=16, allow_nan=False).map(np.float16),
    pa.float32(): st.floats(width=32, allow_nan=False),
    pa.float64(): st.floats(allow_nan=False),
    pa.decimal128(38, 2): integers(100).map(lambda digits: Decimal(f"{digits}e-2")),
    **dict.fromkeys([pa.string(), pa.large_string(), pa.string_view()], st.text()),
    **dict.fromkeys([pa.binary(), pa.large_binary()], st.binary()),
    pa.binary(3): st.binary(min_size=3, max_size=3),
    pa.date32(): st.dates(),
    pa.time32("ms"): st.integers(0, 86_399_999),
    pa.time64("ns"): st.integers(0, 86_400 * 10**9 - 1),
    **{pa.duration(unit): integers(40) for unit in UNITS},
    **{pa.timestamp(unit, zone): integers(36) for unit in UNITS for zone in (None, "Asia/Tokyo")},
    pa.dictionary(pa.int8(), pa.string()): st.sampled_from(["b", "a", ""]),
}
EXTENSIONS = {
    pa.uuid(): st.uuids().map(lambda value: value.bytes),
    pa.json_(): st.sampled_from(['{"a": 1}', "[]"]),
    pa.bool8(): st.integers(0, 1),
}


def nested(inner):
    def wrap(pair, shape):
        kind, values = pair[0], st.none() | pair[1]
        return {
            "list": (pa.list_(kind), st.lists(values, max_size=2)),
            "struct": (pa.struct([("a", kind)]), st.fixed_dictionaries({"a": values})),
            "map": (pa.map_(pa.string(), kind), st.dictionaries(st.text(), values, max_size=2)),
        }[shape]

    return st.builds(wrap, inner, st.sampled_from(["list", "struct", "map"]))


flat = st.sampled_from(list(FLAT.items()))
# Arrow cannot yet build or write every nesting of these.
plain = flat.filter(lambda pair: not str(pair[0]).startswith(("dictionary", "string_view")))
kinds = flat | nested(plain | nested(plain))


@st.composite
def tables(draw, kinds):
    kind, values = draw(kinds)
    column = pa.array(draw(st.lists(st.none() | values, min_size=1, max_size=6)), kind)
    name = draw(st.sampled_from(["other", " padded ", "a.b", "é"]))
    table = pa.table({name: [value] * len(column) for name, value in SHOT.items()})
    field = pa.field(name, kind, column.null_count > 0, {"unit": "cm"})
    return table.append_column(field, column).replace_schema_metadata({"source": "lab"})


@pytest.fixture
def through(cli, tmp_path, monkeypatch, small_row_groups):
    """Play `in.parquet` in tiny blocks."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(parquet_file, "BLOCK_ROWS", 2)

    def run(source="in.parquet"):
        assert cli("simulate", source, "-o", "out.parquet")[:2] == (0, "")
        return "out.parquet"

    return run


@pytest.mark.slow
@many
@given(tables(kinds | st.sampled_from(list(EXTENSIONS.items()))))
def test_any_arrow_type_passes_through_parquet_with_its_metadata(through, table):
    pq.write_table(table, "in.parquet", row_group_size=4)
    before, after = pq.read_table("in.parquet"), pq.read_table(through())
    name = table.column_names[6]
    assert after.schema.field(name).equals(before.schema.field(name), check_metadata=True)
    if pa.types.is_dictionary(before[name].type):
        assert after[name].to_pylist() == before[name].to_pylist()
    else:
        assert after[name] == before[name]
    assert after.schema.metadata.keys() == {b"source", b"PANDAS_ATTRS"}


@pytest.mark.slow
@many
@given(tables(kinds))
def test_any_arrow_type_keeps_its_values_through_simulate(table):
    played = carambola.simulate(table).iloc[:, 6]
    kind = table[6].type
    kind = pa.string() if str(kind).startswith(("dictionary", "string_view")) else kind
    assert pa.array(played, from_pandas=True).cast(kind) == table[6].chunk(0).cast(kind)


@pytest.mark.slow
@many
@given(tables(kinds | st.sampled_from(list(EXTENSIONS.items()))))
def test_csv_gets_a_columns_meaning_or_a_refusal_that_names_it(cli, through, table):
    pq.write_table(table, "in.parquet")
    column, result = pq.read_table("in.parquet")[6].combine_chunks(), cli("simulate", "in.parquet")
    if result.code:
        assert f"CSV cannot hold column {table.column_names[6]} (" in result.err
        assert column.type not in FLAT or "binary" in str(column.type)
        return
    written = [row[6] for row in cells(result.out)[1:]]
    for cell, value in zip(written, column, strict=True):
        if not value.is_valid:
            assert cell == ""
        elif pa.types.is_duration(column.type):
            assert cell == f"{value.value}{column.type.unit}"
        elif isinstance(value.as_py(), str | bytes):
            text = value.as_py() if isinstance(value.as_py(), str) else value.as_py().decode()
            assert cell in (text, f"'{text}")
        else:
            kind = pa.float32() if column.type == pa.float16() else column.type
            options = pyarrow.csv.ConvertOptions(column_types={"a": kind})
            read = pyarrow.csv.read_csv(io.BytesIO(f"a\n{cell}".encode()), convert_options=options)
            assert read[0][0] == value.cast(kind)


PANDAS_COLUMNS = [
    pd.array([2**53 + 1, None, -1], "Int64"),
    pd.array([255, None, 0], "UInt8"),
    pd.array([True, None, False], "boolean"),
    pd.array([0.5, None, 2], "Float32"),
    pd.array(["007", None, ""], "string"),
    pd.array([2**53 + 1, None, 0], "int64[pyarrow]"),
    pd.Categorical(["low", None, "high"], ["low", "unused", "high"], ordered=True),
    pd.period_range("2026-01", periods=3, freq="M").array,
    pd.interval_range(0, 3).array,
    pd.date_range("2026-03-28", periods=3, tz="Europe/Madrid").array,
    pd.to_timedelta([1, None, 3]).array,
    [datetime.date.max, None, datetime.date.min],
    [[1], [], None],
]
INDEXES = [
    pd.RangeIndex(3),
    pd.RangeIndex(101, 104, name="id"),
    pd.RangeIndex(9, 0, -3, name="id"),
    pd.Index([5, 5, 2], name="id"),
    pd.Index(["x", "y", "z"], name="id"),
    pd.MultiIndex.from_arrays([[1, 1, 2], ["a", "b", "a"]], names=["id", "part"]),
]


@pytest.mark.parametrize(("column", "index"), list(zip(PANDAS_COLUMNS, cycle(INDEXES))))
def test_pandas_gets_back_what_it_saved(through, column, index):
    shots = pd.DataFrame({**SHOT, "other": column, "steps": "old"}, index=index)
    shots.attrs["source"] = "lab"
    shots.astype({"n": "Int8"}).to_parquet("in.parquet")
    before, after = pd.read_parquet("in.parquet"), pd.read_parquet(through())
    assert set(after.columns) == {*SHOT, *oracle.ENDING, "other", "input_steps"}
    pd.testing.assert_series_equal(after.other, before.other)
    pd.testing.assert_series_equal(after.input_steps, before.steps, check_names=False)
    assert after.attrs == {"source": "lab", "cushions": 3}
    assert after.n.dtype == after.steps.dtype == "int64"


@pytest.mark.slow
@settings(many, max_examples=30)
@given(dataframes(min_cols=1, max_cols=2, min_size=1, max_size=5, excluded_dtypes=NOT_IN_ARROW))
def test_polars_gets_back_what_it_saved(through, others):
    others.with_columns(**{k: pl.lit(v) for k, v in SHOT.items()}).write_parquet("in.parquet")
    before = pl.read_parquet("in.parquet", columns=others.columns)
    assert_polars_equal(
        pl.read_parquet(through(), columns=others.columns), before, check_exact=True
    )


def test_a_polars_frame_is_a_table():
    shots = pl.DataFrame({**SHOT, "id": [2**53 + 1, None], "note": ["a", "b"]})
    played = carambola.simulate(shots)
    assert (played.id[0], played.note[1], played.outcome[1]) == (2**53 + 1, "b", "carambola")


@pytest.mark.parametrize(
    "time", [pa.scalar(datetime.datetime(9999, 12, 31)), pa.scalar(10**18 + 1, pa.timestamp("ns"))]
)
def test_old_style_timestamps_keep_far_dates_or_else_nanoseconds(through, time):
    table = pa.table({**{k: [v] for k, v in SHOT.items()}, "at": [time], "all": [[time]]})
    pq.write_table(table, "in.parquet", use_deprecated_int96_timestamps=True, store_schema=False)
    after = pq.read_table(through())
    assert after["at"][0] == after["all"][0][0] == time


@pytest.mark.slow
def test_a_period_is_never_written_as_its_bare_number_even_where_arrow_does_not_know_it(tmp_path):
    pd.DataFrame({**SHOT, "month": PANDAS_COLUMNS[7]}).to_parquet(tmp_path / "in.parquet")
    assert "column month (pandas.period)" in commands.run("simulate", tmp_path / "in.parquet").err


@pytest.mark.parametrize("end", ["\n", "\r\n", "\r"])
def test_line_breaks_in_a_cell_stay_as_they_are(simulate, small_blocks, tmp_path, end):
    notes = ["up\r\ndown", "up\rdown", "up\ndown", "\r"] * 30
    text = f"{HEADER},note{end}" + "".join(f'{ROWS[0]},"{note}"{end}' for note in notes)
    for content in (text, text + f",,{end}"):
        assert simulate(content, "-o", tmp_path / "out.parquet").code == 0
        assert pq.read_table(tmp_path / "out.parquet")["note"].to_pylist() == notes
    assert "line 242, red_x = 0" in simulate(text + "4,6,0,0,0,3,").err
    plain = f"{HEADER}{end}" + f"{ROWS[0]}{end}" * 200
    assert "line 202, red_x = 0" in simulate(plain + "4,6,0,0,0,3").err


def test_files_of_a_folder_may_differ_in_how_much_they_know_of_a_column(through, tmp_path):
    (tmp_path / "in").mkdir()
    for name, note in (("a", None), ("b", "text")):
        table = pa.table({**{k: [v] for k, v in SHOT.items()}, "note": [note]})
        pq.write_table(
            table.select(sorted(table.column_names, reverse=bool(note))), f"in/{name}.parquet"
        )
    assert pq.read_table(through("in"))["note"].to_pylist() == [None, "text"]


@pytest.mark.parametrize("kind", ["text", "category", "list", "plain"])
def test_blocks_are_bounded_in_bytes_however_well_a_file_is_compressed(tmp_path, kind):
    notes = pa.array([None] * 5000 + ["x" * 20_000] * 3000)
    column = {
        "category": notes.dictionary_encode(),
        "list": pa.ListArray.from_arrays(range(8001), notes),
    }
    path = tmp_path / "in.parquet"
    pq.write_table(
        pa.table({"note": column.get(kind, notes)}), path, use_dictionary=kind != "plain"
    )
    sizes = [
        len(rows) for rows in parquet_file.bounded_blocks(lambda **o: pq.ParquetFile(path, **o))
    ]
    assert (sum(sizes), sizes[0] > 5000) == (8000, True)
    assert max(sizes[0] - 5000, *sizes[1:]) * 20_000 < 3 * parquet_file.BLOCK_BYTES


def test_a_type_that_would_come_out_as_raw_bytes_is_refused(cli, tmp_path):
    shots = duckdb.from_df(pd.DataFrame([SHOT])).project("*, INTERVAL 3 DAY AS wait")
    shots.write_parquet(str(tmp_path / "in.parquet"))
    assert "column wait is an INTERVAL" in cli("simulate", tmp_path / "in.parquet").err


def save_in_duckdb(value):
    duckdb.from_df(pd.DataFrame([SHOT])).project(f"*, {value} AS other").write_parquet("in.parquet")


@pytest.mark.parametrize(
    "value",
    [
        *(f"'infinity'::{kind}" for kind in ("DATE", "TIMESTAMP", "TIMESTAMPTZ", "TIMESTAMP_NS")),
        *("'-infinity'::DATE", "'200000-01-01'::TIMESTAMPTZ", "'24:00:00'::TIME"),
    ],
)
def test_a_time_that_text_cannot_spell_is_refused_for_csv_alone(cli, through, value):
    save_in_duckdb(value)
    result = cli("simulate", "in.parquet")
    assert (result.code, result.out, "cannot hold column other" in result.err) == (2, "", True)
    assert pq.read_table(through())["other"] == pq.read_table("in.parquet")["other"]


def test_json_inside_a_struct_passes_through(through):
    save_in_duckdb("{'a': '{}'::JSON}")
    assert duckdb.read_parquet(through()).project("other").fetchall() == [({"a": "{}"},)]


@pytest.mark.filterwarnings("ignore:.*fastparquet")
@pytest.mark.parametrize("target", ["out.csv", "out.parquet"])
def test_a_timedelta_that_fastparquet_saved_is_refused(cli, through, target):
    shots = pd.DataFrame({**SHOT, "wait": [pd.Timedelta(hours=25)]})
    shots.to_parquet("in.parquet", engine="fastparquet")
    result = cli("simulate", "in.parquet", "-o", target)
    assert (result.code, "column wait is a timedelta" in result.err) == (2, True)


@pytest.mark.parametrize(
    "key", ["org.apache.spark.sql.parquet.row.metadata", "parquet.avro.schema"]
)
def test_another_readers_list_of_the_old_columns_is_dropped(cli, tmp_path, key):
    shots = pa.Table.from_pylist([SHOT]).replace_schema_metadata({key: "{}", "source": "lab"})
    pq.write_table(shots, tmp_path / "in.parquet")
    cli("simulate", tmp_path / "in.parquet", "-o", tmp_path / "out.parquet")
    assert pq.read_schema(tmp_path / "out.parquet").metadata.keys() == {b"source", b"PANDAS_ATTRS"}
