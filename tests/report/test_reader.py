import json
import os
import tracemalloc

import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from pandas.testing import assert_frame_equal

import carambola
from carambola import InputError, ReportError
from carambola._base import memory
from carambola._report import selection, size, worker
from carambola._report.contents import clear
from tests import commands
from tests.report.folders import ALL_TABLES, edit_manifest, forget_digests


@pytest.mark.parametrize("table", ALL_TABLES)
def test_a_selection_equals_a_filter_of_the_whole(full_report, table):
    read = getattr(full_report, table)
    whole = read()
    for sides, query in [
        ({"n": 7}, "n == 7"),
        ({"m": 9}, "m == 9"),
        ({"n": 8, "m": 11}, "n == 8 and m == 11"),
        ({"n": range(11, 3, -3), "m": range(6, 13)}, "n in (5, 8, 11) and m >= 6"),
        ({"n": 2}, "n == 2"),
    ]:
        expected = whole.query(query).reset_index(drop=True)
        assert_frame_equal(read(**sides), expected)
        columns = [whole.columns[-1], whole.columns[2]]
        assert_frame_equal(read(**sides, columns=columns), expected[columns])


def test_batches_add_up_to_the_table(full_report):
    batches = list(full_report.batches("shots", m=range(5, 12)))
    assert len(batches) > 1
    assert_frame_equal(pd.concat(batches, ignore_index=True), full_report.shots(m=range(5, 12)))


@pytest.mark.slow
def test_one_board_reads_only_the_row_groups_that_hold_it(folder, monkeypatch):
    report = carambola.open_report(folder)
    boards = report.boards()
    read_row_groups, groups = pq.ParquetFile.read_row_groups, []

    def spy(file, numbers, *args, **kwargs):
        groups.extend(file.read_row_group(number).to_pandas() for number in numbers)
        return read_row_groups(file, numbers, *args, **kwargs)

    monkeypatch.setattr(pq.ParquetFile, "read_row_groups", spy)
    for board in boards.query("carambola > 0").itertuples():
        groups.clear()
        assert len(report.carambolas(n=board.n, m=board.m)) == board.carambola
        assert groups
        assert all(((rows.n == board.n) & (rows.m == board.m)).any() for rows in groups)


def test_boards_far_apart_read_only_their_own_row_groups(folder, monkeypatch):
    read_row_groups, groups = pq.ParquetFile.read_row_groups, []

    def spy(file, numbers, *args, **kwargs):
        groups.extend(numbers)
        return read_row_groups(file, numbers, *args, **kwargs)

    monkeypatch.setattr(pq.ParquetFile, "read_row_groups", spy)
    rows = carambola.open_report(folder).carambolas(boards={"n": [20, 3], "m": [18, 9]})
    assert (len(rows), len(groups)) == (12, 2)


@pytest.mark.parametrize("table", ["boards", "carambolas", "runs"])
def test_every_board_read_alone_has_all_its_rows(tmp_path, monkeypatch, table):
    monkeypatch.setattr(size, "MAX_PART_ROWS", 9)
    monkeypatch.setattr(worker, "GROUP_ROWS", 4)
    read = getattr(carambola.sweep(tmp_path, 10, tables=table), table)
    for (n, m), rows in read().groupby(["n", "m"]):
        assert read(n=n, m=m).to_numpy().tolist() == rows.to_numpy().tolist()


@pytest.mark.slow
@pytest.mark.parametrize("stored", ["carambolas", "runs"])
def test_a_read_takes_little_more_memory_than_its_result(tmp_path, stored):
    report, arrow = carambola.sweep(tmp_path, 250, tables=stored), pa.default_memory_pool()
    report.carambolas(n=7)  # Loads the kernels.
    pa.set_memory_pool(counting := pa.proxy_memory_pool(arrow))
    tracemalloc.start()
    try:
        result = report.carambolas().memory_usage().sum()
        _, peak = tracemalloc.get_traced_memory()
    finally:
        tracemalloc.stop()
        pa.set_memory_pool(arrow)
    assert result < peak + counting.max_memory() < 1.2 * result


@pytest.mark.parametrize("stored", ["carambolas", "runs"])
def test_a_read_too_large_for_memory_is_refused_with_advice(tmp_path, monkeypatch, stored):
    report = carambola.sweep(tmp_path, 20, tables=stored)
    for module in (selection, memory):
        monkeypatch.setattr(module, "available_memory", lambda: 50_000)
    with pytest.raises(InputError, match=r"3,472 rows need 232.6 kB .* batches\('carambolas'\)"):
        report.carambolas()
    assert len(report.carambolas(m=4)) == len(carambola.find_carambolas(20, m=4))


@pytest.mark.parametrize("table", ["carambolas", "shots"])
def test_one_red_is_read_where_its_whole_table_would_not_fit(full_report, monkeypatch, table):
    read = getattr(full_report, table)
    whole = read()
    room = whole.memory_usage().sum() // 2
    for module in (selection, memory):
        monkeypatch.setattr(module, "available_memory", lambda: room)
    expected = whole.query("red_x == 1 and red_y == 2").reset_index(drop=True)
    assert len(expected) > 0
    assert_frame_equal(read(red=(1, 2)), expected)


@pytest.mark.parametrize(
    ("read", "message"),
    [
        (lambda report: report.shots(), "no 'shots' table"),
        (lambda report: report.runs(), "no 'runs' table"),
        (lambda report: report.batches("../boards"), "no '../boards' table"),
        (lambda report: report.boards(columns=["reds"]), "reds.*choose one or more of n, m"),
        (lambda report: report.boards(n=4.5), "n = 4.5"),
        (lambda report: carambola.open_report(report.path / "boards"), "is not a report"),
    ],
)
def test_bad_reads(folder, read, message):
    with pytest.raises(InputError, match=message):
        read(carambola.open_report(folder))


def test_info_reads_no_rows(cli, folder, monkeypatch):
    monkeypatch.delattr(pq, "ParquetFile")
    facts = json.loads(cli("info", folder, "--json").out)
    assert facts["complete"] is True
    assert list(facts["totals"].values()) == [116_964, 3472, 16_524, 15_136, 81_832]
    assert facts["bytes"] == sum(path.stat().st_size for path in folder.glob("*/*"))
    assert "3,472 rows in 4 parts" in cli("info", folder).out


def test_a_notebook_shows_a_reports_name_as_text(tmp_path):
    report = carambola.sweep(tmp_path / "&lt;b", 10)  # Windows allows no < in a name.
    assert "&lt;b" in repr(report)
    assert "&amp;lt;b" in report._repr_html_()


@pytest.mark.slow
def test_reading_loads_no_numba(full_report):
    code = """
import sys, carambola
report = carambola.open_report(sys.argv[1])
print(*map(len, [report.boards(), report.shots(n=7)]), "numba" in sys.modules)
"""
    assert commands.python(code, full_report.path).out == "100 1100 False\n"


removes_open_files = pytest.mark.skipif(os.name == "nt", reason="removes a file that is open")


@pytest.mark.skipif(os.name != "nt", reason="only Windows keeps a file that is open")
def test_an_overwrite_works_once_the_reader_has_let_go(folder):
    batches = carambola.open_report(folder).batches("carambolas")
    next(batches)
    with pytest.raises(PermissionError, match="close any program that has it open"):
        carambola.sweep(folder, 10, overwrite=True)
    batches.close()
    assert carambola.sweep(folder, 10, overwrite=True).verify().replayed == 208


@removes_open_files
def test_a_report_that_was_replaced_says_so_even_between_two_batches(folder):
    report = carambola.open_report(folder)
    batches = report.batches("carambolas")
    next(batches)
    carambola.sweep(folder, 20, overwrite=True)
    next(batches)
    carambola.sweep(folder, 20, cushions=2, overwrite=True)
    for read in (report.boards, report.info, report.verify, lambda: next(batches)):
        with pytest.raises(ReportError, match="was replaced"):
            read()
    assert "was replaced" in repr(report)


@pytest.mark.parametrize("stage", ["sweep.clear", "sweep.write_part"])
@removes_open_files
def test_a_part_that_vanishes_as_its_report_is_overwritten(folder, monkeypatch, stage):
    def stop(*arguments, **_):
        if stage == "sweep.clear":
            clear(*arguments)
        raise KeyboardInterrupt

    batches = carambola.open_report(folder).batches("carambolas")
    next(batches)
    monkeypatch.setattr(f"carambola._report.{stage}", stop)
    with pytest.raises(KeyboardInterrupt):
        carambola.sweep(folder, 20, overwrite=True)
    with pytest.raises(ReportError, match="was replaced"):
        list(batches)


@pytest.mark.parametrize("lost", ["runs", "carambolas"])
def test_a_partial_report_answers_from_the_table_that_is_whole(tmp_path, lost):
    carambola.sweep(tmp_path, 60, tables=["carambolas", "runs"])
    (tmp_path / lost / "part-000000.parquet").unlink()
    report = carambola.open_report(tmp_path, partial=True)
    assert (len(report.carambolas(red=(1, 7))), len(report.carambolas())) == (354, 140_208)


@pytest.mark.parametrize("checkpointed", [True, False])
@pytest.mark.parametrize(
    "error",
    [PermissionError(13, "denied"), pa.ArrowMemoryError("malloc"), OSError("ZSTD: allocation")],
)
def test_the_machines_failure_is_not_called_damage(folder, monkeypatch, error, checkpointed):
    def fail(*_, **__):
        raise error

    if not checkpointed and error.args != ("ZSTD: allocation",):  # Only a digest can clear that.
        edit_manifest(folder, forget_digests)
    report = carambola.open_report(folder, partial=True)
    monkeypatch.setattr(pq.ParquetFile, "read_row_groups", fail)
    for read in (report.boards, report.verify):
        with pytest.raises(type(error), match=error.args[-1]):
            read()
