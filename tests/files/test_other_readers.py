"""Other programs' filters find every row of the Parquet files that we write."""

import dask.dataframe as dd
import duckdb
import pandas as pd
import polars as pl
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

import carambola
from carambola._files import parquet_file, records
from carambola._files.output import saving
from tests import oracle

SHOTS = oracle.frame(oracle.all_shots(6))
ROWS = range(len(SHOTS))
GROUP_ROWS = 100
FLAT = {
    "note": [f"note {row // 30}" for row in ROWS],
    "kind": pa.DictionaryArray.from_arrays([row // 150 for row in ROWS], ["z", "a", "m"]),
    "late": [row // 30 if row >= 2 * GROUP_ROWS else None for row in ROWS],
    "share": [row // 30 / 4 if row >= GROUP_ROWS else float("nan") for row in ROWS],
    "essay": ["z" * 5000 if row == ROWS[-1] else "short" for row in ROWS],
}
NESTED = {
    "map": pa.array([{"a": 1}], pa.map_(pa.string(), pa.int64())),
    "list of structs": pa.array([[{"x": 1, "y": 2}]]),
    "struct of structs": pa.array([{"at": {"x": 1, "y": 2}}]),
    "interval": pa.array(pd.interval_range(0, 1).array),
}


def in_pandas(path, column, value):
    return len(pd.read_parquet(path, filters=[(column, "==", value)]))


def in_dask(path, column, value):
    return len(dd.read_parquet(path, filters=[(column, "==", value)]).compute(scheduler="sync"))


def in_duckdb(path, column, value):
    query = f'SELECT * FROM read_parquet(?) WHERE "{column}" = ?'
    return len(duckdb.execute(query, [str(path), value]).fetchall())


def in_polars(path, column, value):
    return len(pl.scan_parquet(path).filter(pl.col(column) == value).collect())


@pytest.fixture
def played(cli, tmp_path, monkeypatch, small_row_groups):
    """Play the shots with these other columns, into several row groups."""
    monkeypatch.setattr(parquet_file, "BLOCK_ROWS", GROUP_ROWS)

    def run(others):
        source, target = tmp_path / "in.parquet", tmp_path / "out.parquet"
        pq.write_table(pa.table({**SHOTS, **others}), source, write_statistics=False)
        assert cli("simulate", source, "-o", target).code == 0
        assert pq.read_metadata(target).num_row_groups == 4
        return target

    return run


@pytest.mark.slow
@pytest.mark.parametrize("count", [in_pandas, in_dask, in_duckdb, in_polars])
def test_a_filter_on_any_column_finds_every_row(played, count):
    path = played(
        {"nothing": [None for _ in ROWS], "pair": [{"x": 1, "y": 2} for _ in ROWS], **FLAT}
    )
    table = pq.read_table(path)
    for column in [*oracle.SHOT, *FLAT, *oracle.ENDING]:
        values = table[column].to_pylist()
        for value in {values[250], values[-1]}:
            assert count(path, column, value) == values.count(value), (column, value)


@pytest.mark.parametrize("name", NESTED)
def test_a_nested_column_does_not_hide_later_ones_from_dask(played, name):
    path = played({"tags": [[1] for _ in ROWS], name: NESTED[name].take([0] * len(ROWS))})
    assert in_dask(path, "steps", 1) == in_pandas(path, "steps", 1) > 0
    assert pq.read_schema(path).names == [*oracle.SHOT, "tags", *oracle.ENDING, name]


def test_a_saved_table_has_statistics_for_every_column(tmp_path):
    with saving(tmp_path / "saved.parquet") as save:
        save(pd.DataFrame({"kernel": ["ours"], "shots": [1], "ratio": [0.5], "correct": [True]}))
    group = pq.read_metadata(tmp_path / "saved.parquet").row_group(0)
    assert [group.column(i).statistics.has_min_max for i in range(4)] == [True] * 4


@pytest.mark.filterwarnings("ignore:.*fastparquet")
@pytest.mark.parametrize("command", [["simulate", "--cushions", 10**9], ["move", "--dt", 7]])
def test_fastparquet_reads_what_pyarrow_does(cli, tmp_path, command):
    shots = carambola.sample_shots(20_000, 10**9)
    notes = shots.n.map("a note of some length, number {:40}".format)
    balls = {"width": shots.n, "height": shots.m, "x": 1, "y": 1, "vx": shots.n**2, "vy": -shots.m}
    rows = shots.assign(
        **balls,
        note=notes,
        kind=notes.astype("category"),
        gaps=shots.n.astype("Int64").mask(shots.n % 2 == 0),
    )
    rows.to_parquet(tmp_path / "in.parquet")
    target = tmp_path / "out.parquet"
    assert cli(*command, tmp_path / "in.parquet", "-o", target).code == 0
    theirs, ours = (pd.read_parquet(target, engine=name) for name in ("fastparquet", "pyarrow"))
    assert theirs.to_csv() == ours.to_csv()


def ways_to_store(path, column):
    group = pq.read_metadata(path).row_group(0)
    return group.column(pq.read_schema(path).names.index(column)).encodings


@pytest.mark.filterwarnings("ignore:.*fastparquet")
@pytest.mark.parametrize("source", ["in.csv", "in.parquet"])
@pytest.mark.parametrize(("last_side", "deltas"), [(10**7, True), (2**29, False), (10**9, False)])
def test_deltas_are_used_only_if_fastparquet_reads_every_row(
    cli, tmp_path, monkeypatch, small_blocks, source, last_side, deltas
):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(parquet_file, "BLOCK_ROWS", 100)
    shots = pd.concat([*[SHOTS[100:200]] * 2, carambola.sample_shots(90, last_side, aimed=False)])
    getattr(shots, source.replace("in.", "to_"))(source, index=False)
    assert cli("simulate", source, "-o", "out.parquet").code == 0
    assert ("DELTA_BINARY_PACKED" in ways_to_store("out.parquet", "red_y")) == deltas
    expected = carambola.simulate(shots).to_numpy().tolist()
    for theirs in (
        *(pd.read_parquet("out.parquet", engine=name) for name in ("fastparquet", "pyarrow")),
        duckdb.read_parquet("out.parquet").df(),
        pl.read_parquet("out.parquet"),
    ):
        assert theirs.to_numpy().tolist() == expected


def test_a_column_of_a_few_distant_values_keeps_its_dictionary(cli, tmp_path):
    shots = carambola.sample_shots(5000, aimed=False)
    shots.assign(n=1000, white_x=999 * (shots.white_x > 0)).to_parquet(tmp_path / "in.parquet")
    cli("simulate", tmp_path / "in.parquet", "-o", tmp_path / "out.parquet")
    assert "RLE_DICTIONARY" in ways_to_store(tmp_path / "out.parquet", "white_x")
    assert "DELTA_BINARY_PACKED" in ways_to_store(tmp_path / "out.parquet", "red_x")


def test_small_blocks_are_gathered_into_row_groups(simulate, tmp_path, monkeypatch):
    monkeypatch.setattr(records, "BLOCK_CHARS", 5000)
    simulate(pd.concat([SHOTS] * 25).to_csv(index=False), "-o", tmp_path / "out.parquet")
    written = pq.read_metadata(tmp_path / "out.parquet")
    assert (written.num_rows, written.num_row_groups) == (10_000, 3)
