import os

import pytest

from carambola._base.atomic import published
from carambola._files.output import opened_output


def test_a_file_reaches_the_disk_before_it_gets_its_name(tmp_path, monkeypatch):
    target, synced = tmp_path / "file", []
    monkeypatch.setattr(
        os, "fsync", lambda file: synced.append((os.fstat(file).st_size, target.exists()))
    )
    with published(target, tmp_path) as draft:
        draft.write_text("whole")
    assert (synced, target.read_text()) == ([(5, False)], "whole")


def test_a_failure_of_the_disk_keeps_the_old_file(tmp_path, monkeypatch):
    def fail(descriptor):
        raise OSError("the disk failed")

    monkeypatch.setattr(os, "fsync", fail)
    path = tmp_path / "played.csv"
    path.write_text("old")
    with pytest.raises(OSError, match="the disk failed"), opened_output(path) as file:
        file.write(b"new")
    assert [each.read_text() for each in tmp_path.iterdir()] == ["old"]
