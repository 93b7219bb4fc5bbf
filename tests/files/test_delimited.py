import csv
import io
from itertools import permutations

import numpy as np
import pandas as pd
import pyarrow as pa
import pytest

from carambola._files import delimited, records

HEADER = "n,m,white_x,white_y,red_x,red_y"
ROWS = ["4,6,0,0,1,3", "1200,5,0,0,1,1"]
CLEAN = "\n".join([HEADER, *ROWS, ""])
SPACED_HEADER, SPACED = HEADER.replace(",", " "), CLEAN.replace(",", " ")
RESULT_HEADER = f"{HEADER},outcome,cushions,steps,end_x,end_y\n"
RESULT = f"{RESULT_HEADER}{ROWS[0]},carambola,3,7,1,3\n{ROWS[1]},early_hit,0,1,1,1\n"


def cells(text):
    return list(csv.reader(io.StringIO(text, newline="")))


VARIANTS = {
    "clean": CLEAN,
    "semicolons": CLEAN.replace(",", ";"),
    "tabs": CLEAN.replace(",", "\t"),
    "bars": CLEAN.replace(",", "|"),
    "single spaces": CLEAN.replace(",", " "),
    "single spaces from numpy": "# " + CLEAN.replace(",", " ").replace("1200", f"{1200:.18e}"),
    "single spaces and a title": "n and m, of my shots\n\n" + CLEAN.replace(",", " "),
    "single spaces, quotes and a trailing one": CLEAN.replace(",", " ").replace(" 3\n", ' "3" \n'),
    "a title that lists the columns": f"{HEADER.replace(',', ' ')}\n{CLEAN}",
    "a title of numbers": f"Seeds 1 2 3 4 5 6\n{CLEAN}",
    "a title that lists the columns, and numbers": f"{SPACED_HEADER}\nSeeds 1 2 3 4 5 6\n{CLEAN}",
    "comments with an example": f"# {SPACED_HEADER}\n# 7 10 0 0 4 2\nSeeds 1 2 3 4 5 6\n{CLEAN}",
    "other comments": f"% {SPACED_HEADER}\n% 7 10 0 0 4 2\n{CLEAN}",
    "a title with three names, and numbers": f"On n by m, red_x or m\nSizes 1 2 3 4 5 6\n{CLEAN}",
    "a title of nothing but numbers": f"1 2 3 4 5 6\n{CLEAN}",
    "single spaces, and a title with two names between commas": f"n,m\n{SPACED}",
    "byte-order mark": "\ufeff" + CLEAN,
    "windows line ends": CLEAN.replace("\n", "\r\n"),
    "old mac line ends": CLEAN.replace("\n", "\r"),
    "no last line end": CLEAN.strip(),
    "header spelling": CLEAN.replace(HEADER, 'N, M ,White X,WHITE-Y,redX,"Red\nY"'),
    "numpy header": "# " + CLEAN,
    "column order": "\n".join(",".join(reversed(row)) for row in cells(CLEAN)),
    "spaces": CLEAN.replace(",", " , "),
    "quotes": "\n".join(",".join(f'"{cell}"' for cell in row) for row in cells(CLEAN)),
    "spaces and quotes": CLEAN.replace(",6", ', "6"').replace(",5", ',"5" '),
    "spellings": CLEAN.replace("4,6", "+4.0,06.").replace("1200", "1.2e3"),
    "leading zeros": CLEAN.replace("4,6,0", "04,6,00"),
    "a signed zero": CLEAN.replace("6,0", "6,-0"),
    "an exponent as long as the digits": CLEAN.replace("1200", "12e2"),
    "all as floats": "\n".join([HEADER, *(row.replace(",", ".0, ") + ".00" for row in ROWS)]),
    "decimal commas": CLEAN.replace(",", ";").replace("4;", "4,00;"),
    "empty rows": CLEAN.replace("\n", "\n\n  \n"),
    "bare separators": CLEAN.replace("\n", "\n,,,,,\n,,\n,,,,,,,,,\n"),
    "bare separators of full width": CLEAN + ",,,,,\n",
    "trailing separator": CLEAN.replace("\n", ",\n"),
    "trailing separator on rows": "\n".join([HEADER, *(row + "," for row in ROWS)]),
    "trailing separator on one row": CLEAN.strip() + ",,",
    "trailing separator on the header": CLEAN.replace("red_y", "red_y,"),
    "title": f'"My shots; n, m and more\nsep=,\n\n,,,,,\nn,2\n{CLEAN}',
}


@pytest.mark.parametrize("variant", VARIANTS)
def test_files_as_people_save_them_give_the_clean_result(simulate, variant):
    assert simulate(VARIANTS[variant], name="SHOTS.CSV")[:2] == (0, RESULT)


@pytest.mark.parametrize("content", [HEADER, HEADER + "\n\n"])
def test_no_rows_give_just_the_header(simulate, content):
    assert simulate(content)[:2] == (0, RESULT_HEADER)


@pytest.mark.parametrize(
    ("row", "message"),
    [
        ("1.700,6,0,0,1,3", "line 6, n = '1.700': ambiguous"),
        ("4.000,6,0,0,1,3", "line 6, n = '4.000': ambiguous"),
        ('"1,700",6,0,0,1,3', "line 6, n = '1,700': ambiguous"),
        ("4,6.5,0,0,1,3", "line 6, m = '6.5': must be a whole number, not a fraction"),
        ("4,6.00000000000000000000000000000001,0,0,1,3", "not a fraction"),
        ("4,6.0000000000000001,0,0,1,3", "not a fraction"),
        ("4,6,0,,1,3", "line 6, white_y = '': the cell is empty"),
        (",6,0,0,1,3", "line 6, n = '': the cell is empty"),
        ("4,6,0,0,TRUE,3", "line 6, red_x = 'TRUE': must be a whole number"),
        ("0x4,6,0,0,1,3", "line 6, n = '0x4': must be a whole number"),
        ("18446744073709551620,6,0,0,1,3", "must fit in a 64-bit integer"),
        ("1e9999,6,0,0,1,3", "must fit in a 64-bit integer"),
        ("4,6,0,0,3,3", "line 6, red_x = 3: the red must be on an interior cell"),
        ("4,6,0,0,1", "line 6: the row has 5 cells for 6 columns, so column red_y has no value"),
        ("4 6 0 0 1 3", "1 cell for 6 columns, so check that it has the header's separator, ','"),
        ("4,6,0,0,1,3,9", "line 6: the row has 7 cells for 6 columns"),
        ('4,6,0,0,1,"3', "line 6: a quoted cell is not closed"),
    ],
)
def test_a_bad_row_is_named_by_the_files_own_line(simulate, row, message):
    result = simulate(f"Title\n\n{HEADER}\n{ROWS[0]}\n\n{row}\n{ROWS[1]}\n")
    assert result[:2] == (2, "")
    assert message in result.err


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("n,m,white_x,white_y,red_x\n4,6,0,0,1\n", "missing column red_y"),
        (f"{HEADER},N\n{ROWS[0]},4\n", "column n appears more than once"),
        (f'{HEADER}, note\n{ROWS[0]}, "a, b"\n', "remove the space before it"),
        (CLEAN.replace(",", "  "), "line 1: the columns are aligned with several spaces"),
        (HEADER.replace(",", " ") + "\n   4  6  0  0  1  3", "line 2: the columns are aligned"),
        (CLEAN.replace(",", " ").replace("red_y", "y"), "missing column red_y"),
        (
            f"Columns {HEADER.replace(',', ' ')}\n{CLEAN.replace('red_y', 'y')}",
            "missing column red_y",
        ),
        (f"Shots on an n by m board\n{ROWS[0]}", "no header found"),
        (ROWS[0], "no header found"),
        (f"{ROWS[0]}\n{CLEAN}", "no header found above the data"),
        (f"{HEADER},note\n{ROWS[0]},\n4,6,0,0,1,3,0,\n", "line 3: the row has 8 cells"),
        (f"{HEADER},\n" + f"{ROWS[0]},\n" * 300 + f"{ROWS[0]},0", "line 302: the row has 7 cells"),
        (f'{HEADER},note\n{ROWS[0]},"a\n{ROWS[0]},"b\n', "line 2: a quoted cell is not closed"),
        (f'{HEADER},who\n{ROWS[0]},Ann\n{ROWS[0]},"\n{ROWS[1]},"\n', "line 3: a quoted cell holds"),
        (f'who,{HEADER}\n",{ROWS[0]}\n",{ROWS[1]}\n', "line 2: a quoted cell holds a whole row"),
        (f'n,who,{HEADER[2:]}\n4,",6,0,0,1,3\n4,",6,0,0,1,3', "line 2: a quoted cell holds"),
        (CLEAN + CLEAN, "line 4: this is a second header"),
        (f"{CLEAN}\ufeffid,{HEADER.upper()}\n1,{ROWS[0]}", "line 4: this is a second header"),
        *((empty, "the input is empty") for empty in ("", "\n", "\ufeff")),
    ],
    ids=range(21),
)
def test_an_ambiguous_layout_is_refused(simulate, content, message):
    result = simulate(content)
    assert result.code == 2
    assert message in result.err


FIRST_FILES = {
    "spaces": SPACED,
    "a hundred rows": SPACED + "4 6 0 0 1 3\n" * 100,
    "numpy": f"# {SPACED}",
    "below a title of numbers": f"Seeds 1 2 3 4 5 6\n{SPACED}",
    "a misspelled name": SPACED.replace("red_y", "ry"),
    "an index and text": f' who {SPACED_HEADER}\na "Ann Lee" 4 6 0 0 1 3\n',
    "aligned": pd.read_csv(io.StringIO(CLEAN)).to_string() + "\n",
}


@pytest.mark.parametrize("separator", ",;\t|")
@pytest.mark.parametrize("first", FIRST_FILES)
def test_a_file_with_spaces_is_not_taken_for_the_title_of_the_next(simulate, first, separator):
    result = simulate(FIRST_FILES[first] + CLEAN.replace(",", separator))
    line = FIRST_FILES[first].count("\n") + 1
    assert (result.code, f"line {line}: this is a second header" in result.err) == (2, True)


@pytest.mark.parametrize(("first", "second"), list(permutations(",;\t| ", 2)))
def test_joined_files_are_refused_whatever_their_separators(simulate, first, second):
    assert simulate(CLEAN.replace(",", first) + CLEAN.replace(",", second))[:2] == (2, "")


@pytest.mark.parametrize("separator", ",; ")
def test_a_header_with_other_names_is_quoted(simulate, separator):
    header = "student,rows,cols,wx,wy,rx,ry".replace(",", separator)
    text = f"Class 2\n{header}\n\n" + f"Ann,{ROWS[0]}\n".replace(",", separator) * 2
    assert simulate(text).err.endswith(f". The line above any data is {header!r}\n")
    assert simulate(ROWS[0]).err.endswith("single spaces\n")


@pytest.mark.parametrize(
    ("separator", "first", "name"),
    [(" ", "id", "id"), (",", "id", "id"), (",", "of us", "# of us")],
)
def test_the_mark_that_numpy_writes_is_no_part_of_a_name(simulate, separator, first, name):
    header, text = f"{first},{HEADER}".replace(",", separator), io.StringIO()
    np.savetxt(text, [[9, 4, 6, 0, 0, 1, 3]], "%d", separator, header=header)
    assert simulate(text.getvalue()).out.startswith(f"{name},{RESULT_HEADER}9,{ROWS[0]},")


def test_that_mark_stays_if_another_column_has_the_name(simulate):
    assert simulate(f"# id,id,{HEADER}\n1,2,{ROWS[0]}").out.startswith("# id,id,n,")


@pytest.mark.parametrize(("in_header", "in_row"), [(16_379, 0), (0, 16_379)])
def test_too_many_columns_are_refused(simulate, in_header, in_row):
    result = simulate(f"{HEADER}{',' * in_header}\n{ROWS[0]}{',1' * in_row}\n")
    assert (result.code, "the limit is 16,384 columns" in result.err) == (2, True)


def test_encodings(simulate):
    text = f"{HEADER},who\n{ROWS[0]},José\n"
    for encoding in ("cp1252", "utf-16", "utf-16-le"):
        refused = simulate(text.encode(encoding))
        assert refused.code == 2
        assert "--encoding" in refused.err
        assert simulate(text.encode(encoding), "--encoding", encoding).out == simulate(text).out
    assert "not a known text encoding" in simulate(text, "--encoding", "hex").err


NOTES = ["007", " padded ", "NA", "", "1.700", 'a "b", c', "two\nlines\n\n", '5" nail', "é;\t"]


def noted(notes):
    text = io.StringIO()
    rows = [[note, *ROWS[0].split(",")] for note in notes]
    csv.writer(text, lineterminator="\n").writerows([["note", *HEADER.split(",")], *rows])
    return text.getvalue().replace('"5"" nail"', '5" nail')


@pytest.mark.parametrize("blank_row", ["", ",,\n"])
def test_other_columns_pass_through_wherever_blocks_end(simulate, small_blocks, blank_row):
    result = simulate(noted(NOTES * 40).replace(",3\n", ",3\n" + blank_row))
    assert [row[0] for row in cells(result.out)] == ["note", *NOTES * 40]


def test_line_numbers_survive_blocks_and_cells_of_several_lines(simulate, small_blocks):
    good = noted(NOTES * 40)
    line = good.count("\n") + 1
    assert f"line {line}, red_x = 0" in simulate(good + "x,4,6,0,0,0,3\n").err
    assert f"line {line}: a quoted" in simulate(good + '"x' + f",{ROWS[0]}\n" * 99).err


@pytest.mark.parametrize("ending", ["", ",", ", "])
def test_a_row_may_lack_the_separator_that_ends_the_first(simulate, ending):
    text = f'{HEADER},note\n{ROWS[0]},"a,\nb",\n{ROWS[0]},{ending}\n'
    assert [row[6] for row in cells(simulate(text).out)] == ["note", "a,\nb", ""]


@pytest.mark.parametrize("variant", VARIANTS)
def test_no_row_of_a_sound_file_is_parsed_in_python(simulate, monkeypatch, variant):
    monkeypatch.delattr(delimited, "_numbered_rows")
    assert simulate(VARIANTS[variant]).code == 0


def test_a_line_without_end_is_refused(simulate, monkeypatch):
    monkeypatch.setattr(records, "BLOCK_CHARS", 2**14)
    monkeypatch.setattr(records, "MAX_RECORD_CHARS", 2**16)
    assert "line 2: a row may have at most" in simulate(f"{HEADER}\n" + "1" * 2**18).err


@pytest.mark.parametrize(("suffix", "codec"), [("GZ", "gzip"), ("bz2", "bz2"), ("zst", "zstd")])
def test_compressed_text_is_read_whole_or_not_at_all(simulate, tmp_path, suffix, codec):
    with pa.output_stream(tmp_path / "packed", compression=codec) as sink:
        sink.write(CLEAN.encode())
    packed = (tmp_path / "packed").read_bytes()
    assert simulate(packed, name=f"shots.csv.{suffix}")[:2] == (0, RESULT)
    for damaged in (packed[:-9], CLEAN):
        result = simulate(damaged, name=f"shots.csv.{suffix}")
        assert (result.code, "cannot expand" in result.err) == (2, True)


@pytest.mark.parametrize("name", ["shots.xlsx", "shots.ZIP", "shots.feather", "shots.unknown"])
def test_a_file_that_is_not_text_is_to_be_saved_another_way(simulate, name):
    result = simulate(b"PK\3\4\0\xff", name=name)
    assert (result.code, "save it as CSV or Parquet" in result.err) == (2, True)


def test_another_separator_in_a_cell_does_not_count_towards_the_limit_on_columns(simulate):
    rows = [line.replace(",", "\t") for line in (HEADER, ROWS[0])]
    result = simulate(f"{rows[0]}\tnote\n{rows[1]}\t{',' * 20_000}\n")
    assert (result.code, f'"{"," * 20_000}",carambola' in result.out) == (0, True)


@pytest.mark.parametrize(("columns", "most"), [(4000, 2**23), (100, 2**21)])
def test_a_block_of_a_wide_table_has_a_bounded_size(columns, most):
    row = ",".join([ROWS[0], *"1" * columns]) + "\n"
    text = io.StringIO(HEADER + ",k" * columns + "\n" + row * (3 * 2**23 // len(row)))
    blocks = delimited.read_delimited(text, HEADER.split(",")).blocks
    assert max(len(block.args[0]) for block in blocks) <= most + 2**21 + 2 * len(row)


def test_savetxt_gives_the_same_result_with_spaces_as_with_commas(simulate):
    def played(separator):
        text, header = io.StringIO(), f"id,{HEADER},weight".replace(",", separator)
        np.savetxt(text, [[1, 4, 6, 0, 0, 1, 3, 9.1]], delimiter=separator, header=header)
        return simulate(text.getvalue())

    assert played(" ") == played(",")
    assert ",carambola,3," in played(" ").out


def test_text_and_missing_cells_between_spaces_pass_through(simulate):
    shots = pd.DataFrame([ROWS[0].split(",")] * 3, columns=HEADER.split(","))
    shots = shots.assign(note=['a "b" c', None, "d,e"], **{"a  b": [None, None, "f"]})
    assert simulate(shots.to_csv(sep=" ")) == simulate(shots.to_csv())
