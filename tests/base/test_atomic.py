import os

from carambola._base.atomic import published


def test_a_file_reaches_the_disk_before_it_gets_its_name(tmp_path, monkeypatch):
    target, synced = tmp_path / "file", []
    monkeypatch.setattr(
        os, "fsync", lambda file: synced.append((os.fstat(file).st_size, target.exists()))
    )
    with published(target, tmp_path) as draft:
        draft.write_text("whole")
    assert (synced, target.read_text()) == ([(5, False)], "whole")
