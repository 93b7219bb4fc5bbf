"""Every table knows its cushions, and none is replayed with three unasked."""

import inspect
import shutil
from pathlib import Path

import dask.dataframe as dd
import duckdb
import pandas as pd
import polars as pl
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

import carambola
from carambola import InputError
from tests import oracle
from tests.report.folders import ALL_TABLES, digests, edit_manifest, forget_digests
from tests.test_docs import public_names

UNRECORDED = Path(__file__).parent / "report/five-cushions"
"""Its parts do not record their cushions, since release 0.6.0 wrote it."""

TABLE_ARGUMENTS = {"shots", "boards", "reds"}
NO_RESULT_OF_A_GAME = {"benchmark", "move_balls", "sample_shots"}
SHOT = {"n": 7, "m": 11, "white_x": 0, "white_y": 0, "red_x": 3, "red_y": 1}  # Scores with five.


def with_tables():
    """Each public function that returns a DataFrame, once for each table that it may take."""
    for name, function in public_names().items():
        if inspect.isfunction(function) and name not in NO_RESULT_OF_A_GAME:
            signature = inspect.signature(function)
            if "DataFrame" in str(signature.return_annotation):
                tables = TABLE_ARGUMENTS & set(signature.parameters)
                yield from ((name, table) for table in sorted(tables))
                yield from [(name, None)] * (name != "simulate")


@pytest.fixture(scope="module")
def five(tmp_path_factory):
    return carambola.sweep(tmp_path_factory.mktemp("five"), 14, cushions=5, tables=ALL_TABLES)


@pytest.fixture(autouse=True)
def scratch_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def scoring(table):
    return int((table.outcome == "carambola").sum())


@pytest.mark.parametrize(("name", "argument"), list(with_tables()))
def test_every_function_records_its_cushions_and_never_assumes_three(five, name, argument):
    def call(table=None, **options):
        if argument:
            options[argument] = table
        if name == "Report.batches":
            return next(five.batches("runs", **options))
        if name.startswith("Report."):
            return getattr(five, name.removeprefix("Report."))(**options)
        size = [] if argument in ("shots", "boards") or name.endswith(("laws", "formulas")) else [9]
        return getattr(carambola, name)(*size, **options)

    recorded = five.carambolas(n=7, m=11)
    unrecorded = pd.DataFrame(recorded.to_dict("list"))
    silent = unrecorded.drop(columns="steps")
    earlier_result = pd.DataFrame(carambola.simulate(silent, cushions=5).to_dict("list"))
    telling = [recorded, pa.table(recorded), unrecorded, earlier_result, silent.assign(Cushions=5)]
    if name.startswith("Report."):
        assert call(carambola.find_carambolas(n=7, m=11)).attrs == {"cushions": 5}
        return
    assert call(silent).attrs == {"cushions": 3}
    assert call(carambola.simulate(silent)).attrs == {"cushions": 3}
    for table in telling if argument else [None]:
        for count in (3, 5):
            assert call(table, cushions=count).attrs == {"cushions": count}
        if argument:
            with pytest.raises(InputError, match=r"give .*cushions=3"):
                call(table)


def test_a_refusal_names_the_argument_that_keeps_the_result(five):
    with pytest.raises(InputError, match="give cushions=5,"):
        carambola.simulate(five.shots())
    assert scoring(carambola.simulate(five.shots(), cushions=five.cushions)) == 624
    played = carambola.simulate({**SHOT, "wanted": 5}, cushions="wanted")
    with pytest.raises(InputError, match="give cushions='wanted' "):
        carambola.simulate(played)
    with pytest.raises(InputError, match="column wanted: give a number"):
        carambola.summarize_boards(boards=played)


@pytest.mark.parametrize("column", ["outcome", "cushions", "steps"])
@pytest.mark.parametrize(
    "cells", [[b"\xff"], [[1]], pa.array([1], pa.time64("ns")), ["9" * 400]], ids=range(4)
)
def test_an_earlier_result_with_odd_cells_is_still_replaced(cli, column, cells):
    played = pa.table(carambola.simulate(SHOT)).replace_schema_metadata()
    odd = played.drop_columns(column).append_column(column, [cells])
    pq.write_table(odd, "a.parquet")
    assert carambola.simulate(odd).outcome.item() == "cushion_limit"
    assert cli("simulate", "a.parquet").code == 0


def test_one_red_records_its_cushions():
    assert carambola.find_carambolas(20, red=(3, 1), cushions=5).attrs == {"cushions": 5}


@pytest.mark.parametrize("cushions", range(6))
def test_an_earlier_result_is_refused_exactly_where_three_cannot_give_it(cushions):
    endings = oracle.shots_table(13, cushions).drop_duplicates(["outcome", "cushions"])
    of_three = set(oracle.shots_table(13)[["outcome", "cushions"]].itertuples(index=False))
    for row in endings.index:
        ending = endings.loc[[row]]
        ending.attrs = {"cushions": 3}  # As from the first file of a folder.
        if (ending.outcome.item(), ending.cushions.item()) in of_three:
            assert carambola.simulate(ending).steps.item() == ending.steps.item()
        else:
            with pytest.raises(InputError, match="another number of cushions"):
                carambola.simulate(ending)


@pytest.mark.parametrize("convert", [lambda rows: rows, pd.DataFrame.convert_dtypes, pl.DataFrame])
def test_new_rows_below_an_earlier_result_tell_nothing(cli, convert):
    def extended(cushions):
        return pd.concat([carambola.simulate(SHOT, cushions=cushions), pd.DataFrame([SHOT])])

    assert len(carambola.simulate(convert(extended(3)))) == 2
    with pytest.raises(InputError, match="cushions = 5: this carambola"):
        carambola.simulate(convert(extended(5)))
    for cushions, code in ((3, 0), (5, 2)):
        Path("a.csv").write_text(extended(cushions).to_csv(index=False).replace(",", ", "))
        assert cli("simulate", "a.csv").code == code


@pytest.mark.filterwarnings("ignore:.*fastparquet")
@pytest.mark.parametrize("table", ALL_TABLES)
def test_pandas_and_arrow_read_the_count_from_a_report(five, table):
    for engine in ("pyarrow", "fastparquet"):
        assert pd.read_parquet(five.path / table, engine=engine).attrs == {"cushions": 5}
    with pytest.raises(InputError, match="cushions=5"):
        carambola.find_runs(boards=pq.read_table(five.path / table))


def test_the_command_keeps_the_count_through_parquet_and_refuses_to_lose_it_in_csv(cli, five):
    cli("simulate", five.path / "shots", "-o", "a.parquet")
    cli("simulate", "a.parquet", "-o", "b.parquet")
    cli("simulate", "b.parquet", "-o", "c.csv")
    assert scoring(pd.read_parquet("b.parquet")) == scoring(pd.read_csv("c.csv")) == 624
    refusal = cli("simulate", "c.csv", "-o", "d.parquet")
    assert (refusal.code, "--cushions K" in refusal.err) == (2, True)
    assert not Path("d.parquet").exists()
    cli("simulate", "c.csv", "-o", "d.parquet", "--cushions", 5)
    assert pd.read_parquet("d.parquet").attrs == {"cushions": 5}
    pl.read_parquet("d.parquet").write_parquet("e.parquet")
    assert "another number of cushions" in cli("simulate", "e.parquet").err


@pytest.mark.filterwarnings("ignore:.*fastparquet")
@pytest.mark.parametrize("engine", ["pyarrow", "fastparquet", None])
def test_given_cushions_replace_the_record_and_keep_other_attrs(cli, five, engine):
    shots = five.carambolas()
    shots.attrs["source"] = "lab"
    if engine:
        shots.to_parquet("a.parquet", engine=engine)
    else:
        pq.write_table(pa.table(shots), "a.parquet")
    assert cli("simulate", "a.parquet").out.count(",carambola,5,") == 624
    cli("simulate", "a.parquet", "-o", "b.parquet", "--cushions", 4)
    assert pd.read_parquet("b.parquet").attrs == {"cushions": 4, "source": "lab"}
    assert pq.read_table("b.parquet").to_pandas().attrs.get("cushions", 4) == 4


@pytest.mark.parametrize(("name", "recorded"), [("k", "k"), ("cushions", "input_cushions")])
def test_a_column_of_cushions_is_recorded_by_its_name_in_the_result(cli, name, recorded):
    shots = pd.DataFrame({**SHOT, name: [5, 2]})
    assert carambola.simulate(shots, cushions=name).attrs == {"cushions": recorded}
    shots.to_csv("a.csv", index=False)
    cli("simulate", "a.csv", "--cushions-from", name, "-o", "b.parquet")
    assert cli("simulate", "b.parquet").out == cli("simulate", "a.csv", "--cushions-from", name).out
    pd.read_parquet("b.parquet").drop(columns=recorded).to_parquet("c.parquet")
    assert "no longer has the column" in cli("simulate", "c.parquet").err


def test_a_recorded_count_does_not_hide_a_column_of_cushions(cli):
    carambola.find_carambolas(9).assign(cushions=5).to_parquet("a.parquet")
    assert "--cushions-from cushions" in cli("simulate", "a.parquet").err


@pytest.mark.parametrize(
    ("counts", "code"), [((5, 5), 0), ((3, None), 0), ((3, 5), 2), ((None, 5), 2)]
)
def test_the_files_of_a_folder_must_agree(cli, counts, code):
    Path("folder").mkdir()
    for number, count in enumerate(counts):
        shots = pd.DataFrame([SHOT])
        shots.attrs = {"cushions": count} if count else {}
        shots.to_parquet(f"folder/{number}.parquet")
    assert cli("simulate", "folder").code == code
    assert cli("simulate", "folder", "--cushions", 4).code == 0


def test_a_part_copied_out_of_its_report_is_played_only_if_it_records_its_count(cli, five):
    shutil.copytree(five.path / "carambolas", "new")
    assert cli("simulate", "new").out.count(",carambola,5,") == 624
    shutil.copytree(UNRECORDED / "carambolas", "old")
    assert "is outside its report" in cli("simulate", "old").err


@pytest.mark.parametrize("checkpointed", [True, False])
def test_an_older_report_replays_verifies_and_resumes_with_its_own_count(cli, checkpointed):
    folder = shutil.copytree(UNRECORDED, Path("old"))
    report = carambola.open_report(folder)
    expected = oracle.carambolas_of(oracle.shots_table(9, 5))
    assert report.cushions == report.carambolas().attrs["cushions"] == 5
    assert cli("simulate", "old/carambolas").out.count(",carambola,5,") == len(expected) > 0
    assert report.verify().parts == 2

    (folder / "boards/part-000000.parquet").unlink()
    edit_manifest(folder, (lambda f: f.update(complete=False)) if checkpointed else forget_digests)
    resumed = carambola.sweep(folder, 9, cushions=5)
    assert resumed.verify().parts == 2
    assert len(set(digests(folder).items()) & set(digests(UNRECORDED).items())) == checkpointed
    pd.testing.assert_frame_equal(resumed.carambolas(), expected)


@pytest.mark.filterwarnings("ignore:.*fastparquet")
def test_other_programs_read_old_parts_beside_new_ones():
    folder = carambola.sweep("new", 9, cushions=5).path / "boards"
    shutil.copy(UNRECORDED / "boards/part-000000.parquet", folder / "part-000001.parquet")
    tables = [pd.read_parquet(folder, engine=engine) for engine in ("pyarrow", "fastparquet")]
    tables += [pl.read_parquet(folder), duckdb.read_parquet(f"{folder}/*.parquet").df()]
    tables += [dd.read_parquet(folder).compute(scheduler="sync")]
    assert list(map(len, tables)) == [98] * 5
