"""Results that were computed with other cushions are refused, even without `attrs`."""

import io
from pathlib import Path

import dask.dataframe as dd
import duckdb
import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

import carambola
from carambola import InputError
from carambola._base import stored_results
from carambola._files import records
from tests import oracle

REFUSED = "computed with another number of cushions"


@pytest.fixture(autouse=True)
def scratch_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def bare(table):
    return pd.DataFrame({name: table[name] for name in table})


def hits(cushions):
    return bare(carambola.find_carambolas(14, cushions=cushions))


def boards(cushions):
    return bare(carambola.summarize_boards(14, cushions=cushions))


def scoring(table):
    return int((table.outcome == "carambola").sum())


def through(tool, table):
    table.to_parquet("a.parquet")
    table.to_csv("a.csv", index=False)
    return {
        "concat": lambda: pd.concat([table[:1], bare(table[1:])]),
        "CSV": lambda: pd.read_csv("a.csv"),
        "Arrow": lambda: pq.read_table("a.parquet").replace_schema_metadata(),
        "Dask": lambda: dd.read_parquet("a.parquet").compute(scheduler="sync"),
        "DuckDB": lambda: duckdb.read_parquet("a.parquet").df(),
        "Polars": lambda: pl.read_parquet("a.parquet"),
        "floats": lambda: bare(table.astype(float)),
    }[tool]()


@pytest.mark.parametrize("tool", ["concat", "CSV", "Arrow", "Dask", "DuckDB", "Polars", "floats"])
def test_only_the_results_of_three_are_played_with_three_unasked(tool):
    shots = through(tool, carambola.find_carambolas(14, cushions=5))
    with pytest.raises(InputError, match="cushions=3"):
        carambola.simulate(shots)
    assert scoring(carambola.simulate(shots, cushions=5)) == 624
    assert scoring(carambola.simulate(through(tool, hits(3)))) == len(hits(3))

    counted = through(tool, carambola.summarize_boards(14, cushions=5))
    with pytest.raises(InputError, match="cushions=3"):
        carambola.summarize_boards(boards=counted)
    assert carambola.summarize_boards(boards=through(tool, boards(3))).equals(boards(3))


@pytest.mark.parametrize("cushions", [4, 5, 40])
def test_one_carambola_of_more_cushions_is_found_among_those_of_three(cushions):
    other = carambola.find_carambolas(n=23, m=30, cushions=cushions).tail(1)
    study = pd.concat([hits(3), other], ignore_index=True)
    with pytest.raises(InputError, match=f"row {len(study) - 1}, steps = {other.steps.item()}:"):
        carambola.simulate(study)


def test_steps_past_32_bits_are_judged_too():
    a, b = 10**9 - 1, 10**9 - 40
    for step, cushions in ((2 * b + 1, 3), (3 * b + 1, 5), (2**32 + 2 * b + 1, 12)):
        shot = oracle.frame([(a + 1, b + 1, 0, 0, *oracle.cell_at(a + 1, b + 1, step))])
        assert scoring(carambola.simulate(shot, cushions=cushions)) == 1
        if cushions == 3:
            assert scoring(carambola.simulate(shot.assign(steps=step))) == 1
        else:
            with pytest.raises(InputError, match=f"steps = {step}: this hit"):
                carambola.simulate(shot.assign(steps=step))


@pytest.mark.parametrize("function", ["summarize_boards", "find_carambolas", "find_runs"])
def test_the_richest_boards_of_a_study_are_not_counted_again_with_three(function):
    study = pd.concat(carambola.summarize_boards(14, cushions=k).assign(k=k) for k in range(1, 7))
    with pytest.raises(InputError, match=f"row of counts was {REFUSED}"):
        getattr(carambola, function)(boards=study.query("k == 5").nlargest(3, "carambola"))
    assert len(getattr(carambola, function)(boards=study.query("k == 3")))


def test_a_board_is_refused_exactly_where_its_counts_are_not_those_of_three():
    three, four = boards(3)[:40], boards(4)[:40]
    alike = (three == four).all(axis="columns")
    assert alike.any()
    assert len(carambola.summarize_boards(boards=four[alike])) == alike.sum()
    for row in four.index[~alike]:
        with pytest.raises(InputError, match=REFUSED):
            carambola.summarize_boards(boards=four.loc[[row]])


@pytest.mark.parametrize(
    "edit",
    [
        lambda table: table.assign(steps=np.arange(len(table))),
        lambda table: table.assign(steps=table.steps / 7),
        lambda table: table.assign(steps=-table.steps),
        lambda table: table.assign(steps="many"),
        lambda table: table.assign(steps=None),
        lambda table: table.assign(steps=np.uint64(2**64 - 1)),
        lambda table: table.assign(red_x=1),
        lambda table: pd.concat([table, hits(1).assign(steps=0)]),
        lambda table: table.assign(n=table.n + 1, white_x=0),
        lambda table: table.assign(outcome="mine", end_x=1),
        lambda table: pd.concat([table, table.drop(columns="steps").assign(red_y=1)]),
    ],
)
def test_edited_shots_of_three_need_no_word(cli, edit):
    shots = edit(hits(3))
    played = carambola.simulate(shots)
    assert played.equals(carambola.simulate(shots, cushions=3))
    shots.to_csv("a.csv", index=False)
    assert cli("simulate", "a.csv").out.count(",carambola,3,") == scoring(played)


@pytest.mark.parametrize(
    "edit",
    [
        lambda table: table.assign(carambola=table.carambola / table.shots),
        lambda table: table.assign(carambola=table.carambola + 1),
        lambda table: table.assign(n=table.n + 1),
        lambda table: table * [1, 1, 2, 2, 2, 2, 2],
        lambda table: table.assign(corner="yes"),
    ],
)
def test_edited_counts_are_no_result(edit):
    table = edit(boards(3)[["n", "m", "shots", *carambola.OUTCOMES]])
    expected = carambola.summarize_boards(boards=table, cushions=3)
    assert carambola.summarize_boards(boards=table).equals(expected)


def test_new_rows_do_not_hide_the_carambolas_above_them(cli):
    shots = pd.concat([hits(5), hits(3)[oracle.SHOT]])
    with pytest.raises(InputError, match=REFUSED):
        carambola.simulate(shots)
    shots.rename(columns=str.upper).to_csv("a.csv", index=False, sep=";")
    assert REFUSED in cli("simulate", "a.csv").err


def test_an_earlier_result_does_not_hide_the_carambolas_below_it(cli):
    played = bare(oracle.shots_table(9))
    assert len(carambola.simulate(pd.concat([played, hits(3)]))) == len(played) + len(hits(3))
    with pytest.raises(InputError, match="steps = 11: this hit"):
        carambola.simulate(pd.concat([played, hits(5)]))
    pd.concat([played, hits(5)]).to_csv("a.csv", index=False, sep=";", decimal=",")
    assert "steps = 11: this hit" in cli("simulate", "a.csv").err


@pytest.mark.parametrize(
    "cells",
    [
        pa.array([b"\xff"]).view(pa.string()),
        pa.array([2**30], pa.date32()),
        pa.array([0], pa.timestamp("s", "No/Where")),
    ],
    ids=["bytes", "date", "zone"],
)
def test_a_column_steps_that_pandas_cannot_hold_passes_through(cli, cells):
    pq.write_table(pa.table(hits(3)[oracle.SHOT][:1]).append_column("steps", cells), "a.parquet")
    assert cli("simulate", "a.parquet", "-o", "b.parquet").code == 0


@pytest.mark.parametrize(
    ("name", "cell"), [pytest.param("steps", 10**400, id="huge"), ("steps", 1j), (Path("steps"), 1)]
)
def test_an_odd_column_of_the_users_own_is_no_result(name, cell):
    shots = hits(3)[oracle.SHOT]
    shots[name] = pd.Series(cell, shots.index, object)
    assert scoring(carambola.simulate(shots)) == len(shots)


@pytest.mark.parametrize("outcome", carambola.OUTCOMES)
def test_what_is_left_of_a_result_of_three_needs_no_word(outcome):
    result = oracle.shots_table(13).query("outcome == @outcome")
    played = carambola.simulate(result[[*oracle.SHOT, "outcome", "steps"]])
    assert (played.outcome == outcome).all()


def test_the_command_refuses_carambolas_in_csv_and_writes_nothing(cli):
    hits(5).to_csv("a.csv", index=False)
    refusal = cli("simulate", "a.csv", "-o", "b.parquet")
    assert (refusal.code, "line 2" in refusal.err, "--cushions K" in refusal.err) == (2, True, True)
    assert not Path("b.parquet").exists()


@pytest.mark.parametrize(("counts", "played"), [((3, 5), False), ((3, 5), True), ((5, 3), True)])
def test_the_command_refuses_rows_that_contradict_the_metadata(cli, counts, played):
    Path("folder").mkdir()
    for number, count in enumerate(counts):
        table = carambola.find_carambolas(14, cushions=count)
        table = carambola.simulate(table, cushions=count) if played else table
        table.to_parquet(f"folder/{number}.parquet")
    joined = pd.read_parquet("folder")
    assert joined.attrs == {"cushions": counts[0]}
    joined.to_parquet("a.parquet")
    assert REFUSED in cli("simulate", "a.parquet").err


def test_the_command_refuses_rows_that_contradict_their_column_of_cushions(cli):
    played = carambola.simulate(hits(5).assign(k=5), cushions="k")
    played.to_parquet("a.parquet")
    assert cli("simulate", "a.parquet").out.count(",carambola,5,") == 624
    played.assign(k=4).to_parquet("a.parquet")
    assert f"cushions = 5: this carambola was {REFUSED}" in cli("simulate", "a.parquet").err


def test_aimed_shots_record_their_count():
    with pytest.raises(InputError, match="give cushions=5,"):
        carambola.simulate(carambola.sample_shots(100, cushions=5))
    assert carambola.sample_shots(100).attrs == {"cushions": 3}
    assert carambola.sample_shots(100, cushions=5, aimed=False).attrs == {}


def test_the_cushions_met_are_never_suggested(cli):
    part = oracle.shots_table(9).drop(columns=["end_x", "end_y"])
    with pytest.raises(InputError, match="has a column cushions: give a number for all rows"):
        carambola.simulate(part)
    with pytest.raises(InputError, match="not the cushions wanted: give a number"):
        carambola.simulate(carambola.simulate(part, cushions=3), cushions="cushions")
    part.to_csv("a.csv", index=False)
    assert (
        "cushions: give a number for all rows, such as --cushions 3" in cli("simulate", "a.csv").err
    )


def test_the_cushions_met_are_not_played_unless_they_are_renamed(cli):
    shots = oracle.shots_table(9)[oracle.SHOT].assign(cushions=5)
    once = carambola.simulate(shots, cushions="cushions")
    with pytest.raises(InputError, match="give cushions='input_cushions'"):
        carambola.simulate(once, cushions="cushions")
    assert carambola.simulate(once, cushions="input_cushions").equals(once)
    renamed = carambola.simulate(once.rename(columns={"cushions": "met"}), cushions="met")
    assert renamed.attrs == {"cushions": "met"}

    once.to_csv("a.csv", index=False)
    refusal = cli("simulate", "a.csv", "--cushions-from", "cushions")
    assert (refusal.code, "--cushions-from input_cushions" in refusal.err) == (2, True)


def test_a_partitioned_folder_is_refused_with_a_way_forward(cli):
    hits(3).to_parquet("folder", partition_cols=["n"])
    assert "pandas.read_parquet" in cli("simulate", "folder").err
    pd.read_parquet("folder").to_parquet("a.parquet")
    assert cli("simulate", "a.parquet").out.count(",carambola,3,") == len(hits(3))


@pytest.mark.parametrize("cushions", [0, 1, 2])
def test_carambolas_of_fewer_cushions_are_refused_with_their_number(cli, cushions):
    for table in (hits(cushions), pd.concat([hits(cushions), hits(3)[oracle.SHOT]])):
        with pytest.raises(InputError, match=f"give cushions={cushions}, or cushions=3"):
            carambola.simulate(table)
        table.to_csv("a.csv", index=False)
        refusal = cli("simulate", "a.csv")
        assert (refusal.out, f"give --cushions {cushions}," in refusal.err) == ("", True)


@pytest.mark.parametrize("edited", [1, 311, 312])
def test_late_hits_count_only_if_they_outnumber_the_unexplained_rows(cli, edited):
    shots = hits(5)
    shots.loc[: edited - 1, ["red_x", "red_y", "steps"]] = 1, 1, 0
    shots.to_csv("a.csv", index=False)
    if edited < len(shots) / 2:
        with pytest.raises(InputError, match=rf"row {edited}, steps = \d+: this hit looks"):
            carambola.simulate(shots)
    assert cli("simulate", "a.csv").code == (2 if edited < len(shots) / 2 else 0)


@pytest.mark.parametrize("order", [["outcome"], ["outcome", "cushions"], ["steps"]])
@pytest.mark.parametrize("ascending", [True, False])
def test_a_sorted_result_of_three_is_played_wherever_its_blocks_end(
    cli, monkeypatch, order, ascending
):
    monkeypatch.setattr(records, "BLOCK_CHARS", 500)
    result = oracle.shots_table(8).query("outcome != 'carambola'")
    result.sort_values(order, ascending=ascending)[[*oracle.SHOT, "steps"]].to_csv("a.csv")
    assert cli("simulate", "a.csv").out.count("\n") == 1 + len(result)


def test_carambolas_of_two_cushions_are_refused_in_many_blocks_too(cli, monkeypatch):
    monkeypatch.setattr(records, "BLOCK_CHARS", 500)
    hits(2).to_csv("a.csv", index=False)
    assert "give --cushions 2," in cli("simulate", "a.csv", "-o", "b.parquet").err
    assert not Path("b.parquet").exists()


def test_outcomes_may_be_renamed():
    result = bare(oracle.shots_table(9))
    renamed = result.assign(outcome=result.outcome.cat.rename_categories({"early_hit": "soon"}))
    for table in (renamed, renamed.query("outcome == 'soon' and cushions == 1")):
        assert carambola.simulate(table).steps.equals(table.steps)


def arrow_backed(kind):
    return lambda column: pd.arrays.ArrowExtensionArray(pa.array(column).cast(kind))


def spelled(pattern):
    return lambda column: column.map(lambda cell: "NA" if pd.isna(cell) else pattern.format(cell))


NUMBER_DTYPES = ["Int16", "UInt32", "UInt64", "Float32", "float64", "int64[pyarrow]", "object"]
NUMBER_DTYPES += ["uint32[pyarrow]", "double[pyarrow]", "category", "string", "string[pyarrow]"]
AS_NUMBERS = {
    **{dtype: lambda column, dtype=dtype: column.astype(dtype) for dtype in NUMBER_DTYPES},
    "sparse": lambda column: column.astype(float).astype("Sparse[float]"),
    "big-endian": lambda column: column.astype(float).astype(">f8"),
    "long double": lambda column: column.astype(float).astype(np.longdouble),
    "numbers and text": lambda column: column.astype(object).fillna("N/A"),
    "floats and text": lambda column: column.astype(float).astype(object).fillna(""),
    "decimal": arrow_backed(pa.decimal128(25, 2)),
    "string_view": lambda column: arrow_backed(pa.string_view())(column.astype("string")),
    "savetxt": lambda column: spelled("{:.18e}")(column.astype(float)),
    "decimal comma": lambda column: spelled(" +{:.0f},0")(column.astype(float)),
}
AS_OUTCOMES = {
    **{dtype: AS_NUMBERS[dtype] for dtype in ("object", "category", "string", "string[pyarrow]")},
    "large_string": arrow_backed(pa.large_string()),
    "string_view": arrow_backed(pa.string_view()),
    "dictionary": lambda column: pd.arrays.ArrowExtensionArray(
        pa.array(column).dictionary_encode()
    ),
    "capitals": lambda column: column.str.upper(),
}


def refused(function, table, **options):
    try:
        function(table, **options)
    except InputError as error:
        assert "cushions=3" in str(error)
        return True
    return False


@pytest.mark.parametrize("new_shots", [0, 1])
@pytest.mark.parametrize(
    ("name", "kind"),
    [*(("outcome", kind) for kind in AS_OUTCOMES), *(("cushions", kind) for kind in AS_NUMBERS)],
)
def test_a_result_is_read_in_any_dtype(name, kind, new_shots):
    for cushions in (3, 2):
        result = bare(oracle.shots_table(7, cushions)).astype({"outcome": "string"})
        table = pd.concat([result.convert_dtypes(), result[oracle.SHOT][:new_shots]])
        table[name] = (AS_OUTCOMES if name == "outcome" else AS_NUMBERS)[kind](table[name])
        assert refused(carambola.simulate, table) == (cushions != 3)


@pytest.mark.parametrize("kind", AS_NUMBERS)
def test_shots_steps_and_counts_are_read_in_any_dtype(kind):
    def converted(table):
        sides = {name: table[name] for name in ("n", "m")}
        return table.convert_dtypes().apply(AS_NUMBERS[kind]).assign(**sides)

    def as_boards(table):
        return carambola.summarize_boards(boards=table)

    for cushions in (2, 3, 5):
        shots = pd.concat([hits(cushions), hits(3)[oracle.SHOT][:1]], ignore_index=True)
        with_steps = shots.assign(steps=converted(shots).steps)
        assert refused(carambola.simulate, with_steps) == (cushions != 3)
        assert refused(as_boards, converted(shots)) == (cushions != 3)
        assert refused(as_boards, converted(boards(cushions))) == (cushions != 3)


@pytest.mark.parametrize("cushions", [3, 5])
def test_unsigned_steps_below_a_result(cushions):
    table = pd.concat([bare(oracle.shots_table(9)), hits(cushions)]).astype({"steps": "uint32"})
    assert refused(carambola.simulate, table) == (cushions != 3)


@pytest.mark.parametrize("backend", ["pyarrow", "numpy_nullable"])
@pytest.mark.parametrize("cushions", [3, 5])
def test_a_result_and_a_new_shot_read_with_another_backend(backend, cushions):
    result = bare(oracle.shots_table(9, cushions))
    for table in (result, pd.concat([result, result[oracle.SHOT][:1]])):
        from_csv = pd.read_csv(io.StringIO(table.to_csv()), dtype_backend=backend)
        from_parquet = pd.read_parquet(io.BytesIO(table.to_parquet()), dtype_backend=backend)
        assert refused(carambola.simulate, from_csv) == (cushions != 3)
        assert refused(carambola.simulate, from_parquet) == (cushions != 3)


@pytest.mark.parametrize("steps", [lambda n: pd.cut(n, 5), lambda n: n / 7, lambda n: "many"])
def test_a_long_column_of_the_users_own_is_given_up_after_its_first_cells(monkeypatch, steps):
    def arrow_column(column, real=stored_results.arrow_column):
        lengths.append(len(column))
        return real(column)

    lengths, shots = [], carambola.sample_shots(20_000, aimed=False)
    monkeypatch.setattr(stored_results, "arrow_column", arrow_column)
    carambola.simulate(shots.assign(steps=steps(shots.n)))
    assert lengths == [100]


def test_a_column_of_cushions_is_suggested_only_with_a_warning():
    result = bare(oracle.shots_table(9))
    with pytest.raises(InputError, match="has a column cushions: give a number for all rows"):
        carambola.simulate(result.drop(columns="outcome"))
    with pytest.raises(InputError, match=r"cushions='cushions' to .* it has the cushions met"):
        carambola.simulate(result[[*oracle.SHOT, "cushions"]])


@pytest.mark.parametrize("spelling", ["", " ", "NA", "NULL", r"\N", "#N/A"])
def test_a_missing_cell_in_any_usual_spelling_is_skipped(cli, spelling):
    result = oracle.shots_table(7, 2)
    pd.concat([result, result[oracle.SHOT][:1]]).to_csv("a.csv", na_rep=spelling)
    assert REFUSED in cli("simulate", "a.csv").err


@pytest.mark.parametrize("kind", ["string_view", "decimal", "big-endian"])
def test_a_long_column_is_read_in_any_dtype_too(cli, kind):
    shots = bare(carambola.find_carambolas(30, cushions=5))
    shots["steps"] = AS_NUMBERS[kind](shots.steps)
    assert len(shots) > 10_000
    assert refused(carambola.simulate, shots)


@pytest.mark.parametrize(("red", "is_hit"), [((3, 1), True), ((3, 2), False), ((4, 1), False)])
def test_a_late_step_is_evidence_only_if_the_white_is_then_on_the_red(red, is_hit):
    late = oracle.frame([(7, 11, 0, 0, *red)]).assign(steps=21)
    assert refused(carambola.simulate, pd.concat([hits(3), late])) == is_hit


def test_early_hits_are_evidence_only_at_their_own_steps_and_without_outcome():
    assert not refused(carambola.simulate, hits(2).assign(steps=1))
    assert not refused(carambola.simulate, hits(2).assign(outcome="early_hit"))


@pytest.mark.parametrize("counts", [(2, 3), (3, 2), (1, 2)])
def test_carambolas_of_several_counts_are_refused_wherever_blocks_end(cli, monkeypatch, counts):
    monkeypatch.setattr(records, "BLOCK_CHARS", 500)
    mixed = pd.concat(carambola.find_carambolas(14, cushions=count) for count in counts)
    message = f"looks computed with {min(counts)} and {max(counts)} cushions: give "
    with pytest.raises(InputError, match=f"{message}cushions=K"):
        carambola.simulate(mixed)
    mixed.to_csv("a.csv", index=False)
    assert f"{message}--cushions K" in cli("simulate", "a.csv").err


def test_early_hits_are_played_if_attrs_or_every_files_metadata_says_three(cli):
    result = carambola.simulate(carambola.sample_shots(10_000))
    shortest = result[[*oracle.SHOT, "steps"]].nsmallest(10, "steps")
    assert set(carambola.simulate(shortest).outcome) == {"early_hit"}
    Path("folder").mkdir()
    shortest.to_parquet("folder/0.parquet", index=False)
    assert cli("simulate", "folder").out.count("early_hit") == 10
    bare(shortest).to_parquet("folder/1.parquet", index=False)
    assert "looks computed with" in cli("simulate", "folder").err


def test_boards_clipped_to_a_smaller_size_are_played():
    shots = carambola.find_carambolas(30).query("white_x == 0")
    clipped = shots.assign(n=shots.n.clip(upper=28)).query("red_x < n - 1")
    assert not refused(carambola.simulate, clipped)
    assert not refused(carambola.simulate, bare(clipped))


@pytest.mark.parametrize("counts", [(2, 3, 4), (1, 5), range(7)])
def test_rows_of_fewer_cushions_do_not_hide_those_of_more(counts):
    shots = carambola.sample_shots(1000, 30, seed=1)
    mixed = pd.concat(carambola.simulate(shots, cushions=count) for count in counts)
    assert refused(carambola.simulate, mixed[[*oracle.SHOT, "outcome", "steps"]])


def test_a_column_of_arrays_is_not_spelled_out():
    column = pd.Series(list(np.zeros((3, 2))))
    assert pa.types.is_list(stored_results.arrow_column(column).type)


def test_a_few_late_hits_among_later_bounces_are_refused():
    result = carambola.simulate(carambola.sample_shots(5000, 30, aimed=False), cushions=5)
    assert refused(carambola.simulate, bare(result[[*oracle.SHOT, "steps"]]))


@pytest.mark.parametrize(
    ("function", "argument", "by_column"),
    [("simulate", "shots", True), ("find_runs", "boards", False)],
)
def test_a_refusal_advises_only_options_of_what_was_called(cli, function, argument, by_column):
    for table in (hits(5), pd.concat([hits(2), hits(3)])):
        with pytest.raises(InputError) as refusal:
            getattr(carambola, function)(**{argument: table})
        assert ("cushions='NAME'" in str(refusal.value)) == by_column
        assert "--" not in str(refusal.value)
        table.to_csv("a.csv", index=False)
        message = cli("simulate", "a.csv").err
        assert ("--cushions-from NAME" in message, "cushions=" in message) == (True, False)


@pytest.mark.parametrize("names", [["steps", "STEPS"], ["STEPS", "steps"]])
def test_a_column_named_exactly_wins_over_one_in_capitals(names):
    shots = hits(5).assign(STEPS=0)
    assert refused(carambola.simulate, shots[[*oracle.SHOT, *names]])
