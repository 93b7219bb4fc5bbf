"""Parquet input, both outputs, and `move`."""

import os
import re
from decimal import Decimal

import duckdb
import pandas as pd
import pyarrow as pa
import pyarrow.csv
import pyarrow.parquet as pq
import pytest

import carambola
from carambola._files.delimited_output import Dialect, encode_delimited
from tests import commands, oracle
from tests.files.test_delimited import CLEAN, HEADER, RESULT, ROWS, cells, noted

SHOTS = oracle.frame(oracle.all_shots(6))


@pytest.mark.parametrize("name", ["out.csv", "out.tsv", "OUT.PARQUET"])
@pytest.mark.parametrize("rows", [0, len(SHOTS)])
def test_each_output_equals_the_python_result(simulate, small_blocks, tmp_path, name, rows):
    target = tmp_path / name
    assert simulate(SHOTS[:rows].to_csv(index=False), "-o", target, "--cushions", 1)[:2] == (0, "")
    expected = carambola.simulate(SHOTS[:rows], cushions=1)
    if name == "OUT.PARQUET":
        pd.testing.assert_frame_equal(pd.read_parquet(target), expected, check_categorical=rows > 0)
    else:
        text = expected.to_csv(index=False, sep=",\t"[name == "out.tsv"], lineterminator="\n")
        assert target.read_bytes() == text.encode()


def test_parquet_input_keeps_other_columns_and_their_types(cli, tmp_path):
    shots = SHOTS.assign(
        big=pd.array([2**62 + 1, *[None] * (len(SHOTS) - 1)]), when=pd.Timestamp(0), tags="007"
    )
    saved = shots.astype({"n": "int8", "m": "float", "red_y": "str"}).rename(columns={"n": "N"})
    saved.to_parquet(tmp_path / "in.Parquet")
    assert cli("simulate", tmp_path / "in.Parquet", "-o", tmp_path / "out.parquet").code == 0
    result = pd.read_parquet(tmp_path / "out.parquet", dtype_backend="numpy_nullable")
    assert result.to_dict("list") == carambola.simulate(shots).to_dict("list")
    assert cells(cli("simulate", tmp_path / "in.Parquet").out)[1][6] == str(2**62 + 1)


@pytest.mark.parametrize("number", [-1, 0, 2**14 - 1, 2**14, None])
def test_integers_at_the_ends_of_the_table_of_digits_come_out_right(simulate, number):
    shots = SHOTS[:2].assign(id=pd.array([7, number], "Int64"))
    written = cells(simulate(shots.to_parquet(), name="in.parquet").out)
    assert [row[6] for row in written] == ["id", "7", "" if number is None else str(number)]


@pytest.mark.slow
def test_a_reports_carambolas_all_score_again(cli, small_parts, tmp_path):
    report = carambola.sweep(tmp_path / "report", 20)
    folder = report.path / "carambolas"
    assert cli("simulate", folder, "-o", tmp_path / "out.parquet").code == 0
    played = pd.read_parquet(tmp_path / "out.parquet")
    assert set(played.outcome) == {"carambola"}
    pd.testing.assert_frame_equal(played[[*oracle.SHOT, "steps"]], report.carambolas())
    assert "inside the input folder" in cli("simulate", folder, "-o", folder / "x.parquet").err
    assert "holds the folder boards" in cli("simulate", report.path).err


def test_a_reports_shots_are_played_with_its_cushions_unless_others_are_given(cli, tmp_path):
    def outcomes(*arguments):
        return {row[-5] for row in cells(cli("simulate", *arguments).out)[1:]}

    table = carambola.sweep(tmp_path / "report", 12, cushions=5).path / "carambolas"
    assert outcomes(table) == outcomes(table / "part-000000.parquet") == {"carambola"}
    assert outcomes(table, "--cushions", 3) == {"cushion_limit"}


@pytest.mark.parametrize(
    ("second", "message"),
    [
        (SHOTS.assign(red_x=SHOTS.red_x.mask(SHOTS.index == 3, 0)), "b.parquet, row 3, red_x = 0"),
        (SHOTS.assign(n=pd.array([None] * len(SHOTS), "Int64")), "row 0, n = None: a value is"),
        (SHOTS.assign(extra=1), "b.parquet has other columns"),
    ],
)
def test_bad_parquet_input_is_named(cli, tmp_path, second, message):
    SHOTS.to_parquet(tmp_path / "a.parquet")
    second.to_parquet(tmp_path / "b.parquet")
    result = cli("simulate", tmp_path)
    assert result.code == 2
    assert message in result.err


def test_what_a_format_cannot_hold_is_refused(cli, simulate, tmp_path):
    SHOTS.assign(tags=[[1]] * len(SHOTS)).to_parquet(tmp_path / "lists.parquet")
    assert "CSV cannot hold column tags" in cli("simulate", tmp_path / "lists.parquet").err
    twice = f"{HEADER},a,a\n{ROWS[0]},1,2\n"
    assert "distinct names" in simulate(twice, "-o", tmp_path / "out.parquet").err
    assert "must end in .csv" in simulate(CLEAN, "-o", tmp_path / "out.xlsx").err
    assert "cannot be read as Parquet" in simulate(CLEAN, name="text.parquet").err


def test_formulas_stay_text_in_csv_and_untouched_in_parquet(simulate, tmp_path):
    formulas = [
        "=1+1",
        "+A1",
        "-2+3",
        "-e5",
        "+1-800",
        "-info",
        "@SUM(A1)",
        " =A1",
        "\tx",
        "\nx",
        "\uff1d1+1",
    ]
    harmless = ["-5", "+3.5e2", "-", "a=b", "'=1", "-inf", "-2.", "-5%", "-1,234.56", "+34 600 123"]
    content = noted(formulas + harmless).replace("note", "=note")
    guarded, verbatim = simulate(content), simulate(content, "--verbatim")
    assert re.fullmatch(r"12 cells gained an apostrophe.*Parquet.*--verbatim\.\n", guarded.err)
    assert [row[0] for row in cells(verbatim.out)] == ["=note", *formulas, *harmless]
    assert verbatim.err == ""
    written = [row[0] for row in cells(guarded.out)]
    assert written == ["'=note", *(f"'{formula}" for formula in formulas), *harmless]
    simulate(content, "-o", tmp_path / "out.parquet")
    assert pd.read_parquet(tmp_path / "out.parquet")["=note"].tolist() == formulas + harmless


@pytest.mark.parametrize(
    ("note", "written"),
    [
        ("a;=1+1;", "a;'=1+1;"),
        ("=a; @b;-1;-c;+2", "'=a;' @b;-1;'-c;+2"),
        ("list\r\n- one\n\n=2\r\uff0b3", "list\r\n'- one\n\n'=2\r'\uff0b3"),
        ('a;"=1+1"', 'a;"\'=1+1"'),
        ("a;-5; +3.5e2 ;-inf\n-5%;\nb;'=1", None),
        pytest.param("a;-" + " " * 10**6 + "b", "a;'-" + " " * 10**6 + "b", id="in linear time"),
    ],
)
def test_a_formula_after_a_semicolon_or_a_line_end_is_guarded(cli, tmp_path, note, written):
    SHOTS[:2].assign(note=[None, note]).to_parquet(tmp_path / "in.parquet")
    for options, expected in (([], written or note), (["--verbatim"], note)):
        result = cli("simulate", tmp_path / "in.parquet", "-o", tmp_path / "out.csv", *options)
        assert pd.read_csv(tmp_path / "out.csv").note[1] == expected
        assert result.err.startswith("1 cell gained") == (expected != note)


@pytest.mark.slow
@pytest.mark.parametrize("name", ["out.csv", "out.parquet"])
def test_a_full_disk_names_the_output_and_keeps_the_earlier_one(tmp_path, name):
    carambola.sample_shots(5000).to_csv(tmp_path / "in.csv", index=False)
    (tmp_path / name).write_text("earlier")
    carambola.simulate(SHOTS[:1])  # So that the kernel is in the cache.
    limited = commands.with_files_limited_to(10_000)
    result = commands.run("simulate", tmp_path / "in.csv", "-o", tmp_path / name, **limited)
    assert (result.code, result.err.rstrip("'\n").endswith(name)) == (1, True), result.err
    assert (tmp_path / name).read_text() == "earlier"


def test_each_guarded_cell_of_a_category_is_counted_in_move_too(cli, tmp_path):
    ids = pd.Categorical(["-Nx3a", "a", "-Nx3a"], ["@unused", "@unused too", "-Nx3a", "a"])
    balls = {"width": 9, "height": 9, "x": 1, "y": 1, "vx": 1, "vy": 1, "dt": 1, "id": ids}
    pd.DataFrame(balls).to_parquet(tmp_path / "in.parquet")
    assert cli("move", tmp_path / "in.parquet").err.startswith("2 cells gained")
    assert "'" not in cli("move", tmp_path / "in.parquet", "--verbatim").out


@pytest.mark.parametrize(
    "notes",
    [["-a", "b'", "c"], ["'a", "b'", "c"], [*["x"] * 30_000, "a;b", "a|b", "a\tb"]],
    ids=len,
)
def test_duckdb_reads_the_notes_that_we_write(simulate, tmp_path, notes):
    rows = "".join(f'{ROWS[0]},"{note}"\n' for note in notes)
    simulate(f"{HEADER},note\n{rows}", "-o", tmp_path / "out.csv")
    read = duckdb.read_csv(str(tmp_path / "out.csv")).df().note
    assert read.tolist() == [note.replace("-a", "'-a") for note in notes]


@pytest.mark.parametrize("name", ["out.csv", "out.parquet"])
def test_a_failed_run_leaves_the_output_as_it_was(simulate, small_blocks, tmp_path, name):
    (tmp_path / name).write_text("precious")
    assert simulate(SHOTS.to_csv(index=False) + "4,6,0,0,0,0\n", "-o", tmp_path / name).code == 2
    assert (tmp_path / name).read_text() == "precious"
    assert {path.name for path in tmp_path.iterdir()} == {name, "shots.csv"}


def test_replacing_an_output_keeps_its_link_and_permissions(simulate, tmp_path):
    (tmp_path / "private.csv").touch(0o600)
    commands.link(tmp_path / "link.csv", "private.csv")
    simulate(CLEAN, "-o", tmp_path / "link.csv")
    assert (tmp_path / "private.csv").read_text() == RESULT
    assert (tmp_path / "private.csv").stat().st_mode & 0o777 == 0o600


@pytest.mark.slow
def test_the_input_is_never_overwritten(simulate, tmp_path):
    source = tmp_path / "shots.csv"
    commands.link(tmp_path / "link.csv", source)
    for target in (source, tmp_path / "link.csv"):
        assert "the output is the input" in simulate(CLEAN, "-o", target).err
    with source.open() as stdin, commands.start("simulate", "-", "-o", source, stdin=stdin) as run:
        assert run.wait(commands.TIMEOUT) == 2
    assert source.read_text() == CLEAN


@pytest.mark.slow
def test_standard_input():
    assert commands.run("simulate", "-", stdin=CLEAN.encode())[:2] == (0, RESULT)


def test_move(cli, tmp_path):
    source = tmp_path / "balls.csv"
    source.write_text("Width;Height;X;Y;VX;VY;id\n100;50;10;20;25;5;007\n")
    moved = "width,height,x,y,vx,vy,id\n100,50,65,5,-25,5,007\n"
    assert cli("move", source, "--dt", -3)[:2] == (0, moved)
    assert "dt is missing" in cli("move", source).err
    source.write_text("width,height,x,y,vx,vy,DT\n100,50,10,20,25,5,1000000000000000007\n")
    assert cli("move", source).out.endswith("\n100,50,15,45,-25,-5,1000000000000000007\n")
    assert "dt is given twice" in cli("move", source, "--dt", 1).err


@pytest.mark.slow
def test_memory_does_not_grow_with_the_rows(tmp_path):
    def peak(copies):
        pyarrow.csv.write_csv(pa.concat_tables([block] * copies), tmp_path / "in.csv")
        return commands.peak_megabytes("simulate", tmp_path / "in.csv", "--workers", 2)

    block = pa.table(oracle.frame(oracle.all_shots(20)))
    assert peak(10) * 1.4 > peak(60)


def test_a_bad_parquet_row_past_the_first_block_is_named_by_its_own_number(cli, tmp_path):
    shots = SHOTS[:1].reindex(range(300_000), method="ffill")
    shots.loc[290_000, "red_x"] = 0
    shots.to_parquet(tmp_path / "in.parquet")
    result = cli("simulate", tmp_path / "in.parquet", "-o", tmp_path / "out.parquet")
    assert "row 290000, red_x = 0" in result.err


@pytest.mark.parametrize("note", ["a|=1+1", "a\t=1+1"])
def test_text_with_another_separator_is_quoted_so_that_it_starts_no_cell(simulate, note):
    assert simulate(noted([note]).replace("note", f'"{note}"')).out.count(f'"{note}"') == 2


def test_a_path_is_never_taken_for_a_uri(cli, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    SHOTS.to_parquet(tmp_path / "at-21:30.parquet")
    assert cli("simulate", "at-21:30.parquet", "-o", "at-21:31.parquet").code == 0


@pytest.mark.skipif(not hasattr(os, "mkfifo"), reason="needs a named pipe")
def test_an_output_that_is_no_regular_file_is_left_alone(simulate, tmp_path):
    os.mkfifo(tmp_path / "pipe.csv")
    assert "not a regular file" in simulate(CLEAN, "-o", tmp_path / "pipe.csv").err
    assert (tmp_path / "pipe.csv").is_fifo()


def test_a_wrong_encoding_is_named(simulate):
    assert "--encoding utf-9 is not a known" in simulate(CLEAN, "--encoding", "utf-9").err
    assert "as UTF-16 does" in simulate(CLEAN.encode("utf-16-le")).err


@pytest.mark.parametrize(
    ("tags", "message"),
    [
        (["text", 1], "1.parquet has other columns or types"),
        ([Decimal("12345678901234567891.01"), 0.5], "column tag has both decimals and floats"),
        ([{"a": 0.5}, {"a": Decimal("0.1")}], "column tag has both decimals and floats"),
        ([0.5, 2**53 + 1], "1.parquet, a value does not fit the other files' type"),
    ],
)
def test_files_whose_types_cannot_be_joined_exactly_are_refused(cli, tmp_path, tags, message):
    for number, tag in enumerate(tags):
        SHOTS[:1].assign(tag=[tag]).to_parquet(tmp_path / f"{number}.parquet")
    result = cli("simulate", tmp_path)
    assert (result.code, message in result.err) == (2, True)


@pytest.mark.parametrize("kind", ["string", "large_string", "string_view", "dictionary"])
def test_numbers_may_be_any_kind_of_text_in_parquet(cli, tmp_path, kind):
    def played(*sides):
        text = pa.array(sides)
        column = text.dictionary_encode() if kind == "dictionary" else text.cast(kind)
        shots = pyarrow.csv.read_csv(pa.py_buffer(CLEAN.encode())).set_column(0, "n", column)
        pq.write_table(shots, tmp_path / "in.parquet")
        return cli("simulate", tmp_path / "in.parquet")

    assert played("4", "1200").out == played("4.0", "01200").out == RESULT
    assert "row 1, n = 'x': must be a whole number" in played("4", "x").err
    assert "row 1, n = " in played("4", None).err


@pytest.mark.parametrize("ours", [False, True])
def test_a_flipped_bit_in_a_page_is_refused(cli, tmp_path, ours):
    """The bit is in a note, which would still decode. Our own output has checksums too."""
    source, note = tmp_path / "in.parquet", b"a note that is stored as it stands"
    SHOTS[:1].assign(note=note).to_parquet(source, write_page_checksum=not ours)
    if ours:
        cli("simulate", source, "-o", source := tmp_path / "out.parquet")
    assert cli("simulate", source).code == 0
    source.write_bytes(source.read_bytes().replace(note, note.replace(b"a", b"c", 1)))
    result = cli("simulate", source)
    assert (result.code, "checksum" in result.err) == (2, True)


def test_a_time_in_a_zone_that_this_machine_lacks_is_written_in_utc():
    times = pa.array([3600, None], pa.timestamp("s", "Nowhere/Known"))
    text = encode_delimited(Dialect(","), pa.table({"id": [1, 2], "time": times})).text
    assert bytes(text) == b"1,1970-01-01 01:00:00Z\n2,\n"


def test_an_empty_input_leaves_the_output_as_it_was(simulate, tmp_path):
    (tmp_path / "old.csv").write_text("precious")
    assert simulate("", "-o", tmp_path / "old.csv").code == 2
    assert (tmp_path / "old.csv").read_text() == "precious"


def test_a_read_only_output_is_not_replaced(simulate, tmp_path):
    (tmp_path / "old.csv").write_text("precious")
    (tmp_path / "old.csv").chmod(0o444)
    assert "it is read-only" in simulate(CLEAN, "-o", tmp_path / "old.csv").err
    assert (tmp_path / "old.csv").read_text() == "precious"


def test_a_file_that_the_input_folder_links_to_is_not_replaced(cli, tmp_path):
    SHOTS.to_parquet(tmp_path / "shots.parquet")
    (tmp_path / "in").mkdir()
    commands.link(tmp_path / "in/a.parquet", tmp_path / "shots.parquet")
    result = cli("simulate", tmp_path / "in", "-o", tmp_path / "shots.parquet")
    assert (result.code, "the output is the input" in result.err) == (2, True)


@pytest.mark.parametrize("log", ["_delta_log", ".hoodie", "_spark_metadata"])
@pytest.mark.parametrize("folder", [".", "year=2026"])
def test_a_table_that_is_more_than_its_files_is_refused(cli, tmp_path, log, folder):
    for name in (log, folder):
        (tmp_path / name).mkdir(exist_ok=True)
    SHOTS.to_parquet(tmp_path / folder / "part-0.parquet")
    result = cli("simulate", tmp_path / folder)
    assert (result.code, "more than its files" in result.err) == (2, True)


@pytest.mark.parametrize(("folder", "code"), [("n=4", 2), ("steps=7", 2), ("white_x=0", 0)])
def test_an_output_goes_under_no_folder_that_would_falsify_it(simulate, tmp_path, folder, code):
    (tmp_path / folder).mkdir()
    assert simulate(CLEAN, "-o", tmp_path / folder / "out.parquet").code == code


@pytest.mark.parametrize(
    ("label", "value", "code"),
    [
        *(("01", 1, 0), ("2", 2.0, 0), ("true", True, 0), ("New%20York", "New York", 0)),
        *(("01", 2, 2), ("7", "007", 2), ("false", True, 2), ("New%20York", "New%20York", 2)),
    ],
)
def test_a_folder_may_spell_a_value_as_duckdb_reads_it(simulate, tmp_path, label, value, code):
    target = tmp_path / f"key={label}" / "out.parquet"
    target.parent.mkdir()
    assert simulate(SHOTS.assign(key=value).to_parquet(), "-o", target, name="in.pq").code == code
    assert target.exists() == (code == 0)


@pytest.mark.slow
@pytest.mark.parametrize(
    ("command", "rows"),
    [("simulate", CLEAN + f"{ROWS[0]}\n" * 999), ("solve", "200 200 0 0 1 2")],
    ids=["simulate", "solve"],
)
def test_an_unbuffered_output_that_is_cut_short_fails(tmp_path, command, rows):
    with (
        (tmp_path / "out").open("wb") as out,
        commands.start(
            *(command, "-"),
            stdin=-1,
            stdout=out,
            **commands.with_files_limited_to(8192, PYTHONUNBUFFERED="1"),
        ) as process,
    ):
        _, message = process.communicate(rows.encode())
    assert (process.returncode, b"too large" in message) == (1, True)
