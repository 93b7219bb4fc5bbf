"""Damage is found, named and repaired."""

import pyarrow.parquet as pq
import pytest

import carambola
from carambola import ReportError
from carambola._boards import exhaustive
from carambola._report.tables import TABLES, Group
from tests.commands import pasted
from tests.report.folders import (
    DAMAGES,
    PART,
    copy_a_neighbour,
    digests,
    edit_manifest,
    flip_a_value,
    forget_digests,
    identities,
    truncate,
)


def test_verify_says_what_it_checked(cli, folder):
    result = cli("verify", folder, "--exhaustive")
    assert result.code == 0
    assert "3,472 stored shots replayed, 116,964 shots tested red by red" in result.out


@pytest.mark.parametrize("damage", DAMAGES)
def test_verify_names_the_part_and_a_command_that_mends_it(cli, folder, damage):
    sound = digests(folder)
    damage(folder / PART)
    result = cli("verify", folder)
    assert (result.code, PART in result.err) == (1, True)
    assert cli(*pasted(result.err.split("run: carambola")[1])).code == 0
    assert digests(folder) == sound


@pytest.mark.parametrize("checkpointed", [True, False])
@pytest.mark.parametrize("damage", DAMAGES)
def test_a_sweep_writes_only_the_damaged_part(folder, damage, checkpointed):
    sound, before = digests(folder), identities(folder)
    damage(folder / PART)
    if not checkpointed:
        edit_manifest(folder, forget_digests)
    carambola.sweep(folder, 20).verify()
    assert digests(folder) == sound
    assert [path for path, file in identities(folder).items() if file != before[path]] == [
        folder / PART
    ]


@pytest.mark.parametrize("damage", [flip_a_value, truncate])
def test_a_read_never_returns_damaged_rows(folder, damage):
    report = carambola.open_report(folder)
    damage(folder / PART)
    with pytest.raises(ReportError, match=f"{PART.replace('/', '.')} is damaged.*carambola sweep"):
        report.carambolas()


def test_an_incomplete_report_opens_only_on_request(cli, folder):
    whole = carambola.open_report(folder).carambolas()
    (folder / PART).unlink()
    with pytest.raises(ReportError, match=f"incomplete: {PART}.*partial=True"):
        carambola.open_report(folder)
    rest = carambola.open_report(folder, partial=True).carambolas()
    assert rest.equals(whole.drop(range(1001, 2002)).reset_index(drop=True))
    assert "INCOMPLETE" in cli("info", folder).out


def test_info_gives_the_command_that_writes_a_whole_report_again(cli, tmp_path):
    carambola.sweep(tmp_path, 9, m=range(4, 30, 5), cushions=5, tables="runs")
    sound, before = digests(tmp_path), identities(tmp_path)
    command = cli("info", tmp_path).out.split("carambola sweep")[1]
    assert cli("sweep", *pasted(command), "--overwrite").code == 0
    assert (digests(tmp_path), identities(tmp_path) != before) == (sound, True)


def test_a_stray_file_in_a_table_fails_verification(cli, folder):
    (folder / "carambolas" / "_copy.parquet").write_bytes((folder / PART).read_bytes())
    result = cli("verify", folder)
    assert (result.code, "_copy.parquet" in result.err) == (1, True)


def spoil_column(monkeypatch, table, column):
    """Stand in for a faulty kernel, whose parts have sound checksums."""
    listing = TABLES[table].listing

    def faulty(strips, laws, position, out, start, stop):
        position = listing.kernel(strips, laws, position, out, start, stop)
        out[column, start:stop] += 1
        return position

    monkeypatch.setitem(vars(TABLES[table]), "listing", listing._replace(kernel=faulty))


def test_replaying_catches_a_faulty_listing(tmp_path, monkeypatch):
    spoil_column(monkeypatch, "carambolas", 4)
    with pytest.raises(ReportError, match="does not score"):
        carambola.sweep(tmp_path, 20).verify()


def test_only_testing_every_red_catches_a_faulty_formula(tmp_path, monkeypatch):
    spoil_column(monkeypatch, "boards", 4)
    monkeypatch.setattr(exhaustive, "BOARDS", TABLES["boards"].listing)
    report = carambola.sweep(tmp_path, 20)
    report.verify()
    with pytest.raises(ReportError, match=r"the 3 by 3 board has early_hit = 5 .* finds 4"):
        report.verify(exhaustive=True)


def test_a_large_board_is_tested_in_bands(folder, monkeypatch):
    monkeypatch.setattr(exhaustive, "_SHOTS_PER_TASK", 300)
    assert carambola.open_report(folder).verify(exhaustive=True).reds_tested == 116_964


def test_verify_finds_sound_carambolas_in_the_wrong_place(folder):
    """Every row scores and no digest is on record, so only listing them again can tell."""
    copy_a_neighbour(folder / PART)
    edit_manifest(folder, forget_digests)
    with pytest.raises(ReportError, match=f"{PART}: its rows are not the ones that belong there"):
        carambola.open_report(folder, partial=True).verify()


@pytest.mark.parametrize("end", ["first", "last"])
def test_verify_finds_a_part_whose_end_names_the_wrong_board(folder, end):
    def narrow(fields):
        fields["parts"]["boards"][0][end] = [3, 2] if end == "first" else [20, 19]

    edit_manifest(folder, narrow)
    with pytest.raises(ReportError, match=r"boards/part-000000.*wrong first or last board"):
        carambola.open_report(folder).verify()


def test_verify_finds_a_row_group_whose_end_names_the_wrong_board(tmp_path, monkeypatch):
    with monkeypatch.context() as patch:
        patch.setattr(Group, "span", ((3, 3), (9, 8)))
        report = carambola.sweep(tmp_path, 9, tables="boards")
    with pytest.raises(ReportError, match="index of row groups names the wrong boards"):
        report.verify()


def test_an_unfinished_manifest_neither_opens_nor_verifies_though_every_part_is_there(folder):
    edit_manifest(folder, lambda fields: fields.update(complete=False))
    with pytest.raises(ReportError, match="incomplete: the sweep has not finished"):
        carambola.open_report(folder)
    report = carambola.open_report(folder, partial=True)
    assert report.info()["complete"] is False
    with pytest.raises(ReportError, match="the sweep has not finished"):
        report.verify()


def test_a_damaged_index_of_row_groups_hides_no_rows(folder):
    data = (folder / PART).read_bytes()
    (folder / PART).write_bytes(data.replace(b"[[[1", b"[[[9"))
    with pytest.raises(ReportError, match="index of row groups fails its checksum"):
        carambola.open_report(folder).carambolas()


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda rows: rows[1:], "it has 1,000 rows, not 1,001"),
        (lambda rows: rows.drop_columns("steps"), "it has the wrong columns"),
    ],
)
def test_a_part_with_no_digest_on_record_is_still_held_to_its_shape(folder, change, message):
    pq.write_table(change(pq.read_table(folder / PART)), folder / PART)
    edit_manifest(folder, forget_digests)
    with pytest.raises(ReportError, match=message):
        carambola.open_report(folder, partial=True).carambolas()


def test_a_long_list_of_faults_is_cut_short(cli, folder):
    for number in range(25):
        (folder / "boards" / f"stray-{number}").touch()
    faults = cli("verify", folder).err
    assert (faults.count("stray-"), "and 5 more" in faults) == (20, True)


def test_a_report_that_is_moved_while_open_says_so(folder):
    report = carambola.open_report(folder)
    folder.rename(folder.with_name("elsewhere"))
    with pytest.raises(ReportError, match="moved or removed"):
        report.boards()
