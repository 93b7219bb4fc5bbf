"""Parquet output that must start again, and inputs that change meanwhile."""

from contextlib import nullcontext
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import carambola
from carambola._files import parquet_file, pipeline, records
from tests.files.test_delimited import HEADER, ROWS


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch, small_blocks):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(parquet_file, "BLOCK_ROWS", 100)


@pytest.fixture
def on_progress(monkeypatch):
    """Have a function told of each step of the progress bar."""
    return lambda told: monkeypatch.setattr(pipeline, "progress_bar", lambda *_: nullcontext(told))


def test_parquet_input_starts_again_at_once_and_each_row_counts_once(cli, on_progress):
    shots = carambola.sample_shots(3000, aimed=False).assign(n=np.arange(1000, 4000), white_x=0)
    shots.loc[250, "n"] = 10**9
    shots.to_parquet("in.parquet")
    steps = []
    on_progress(steps.append)
    assert cli("simulate", "in.parquet", "-o", "out.parquet").code == 0
    assert (sum(steps), -min(steps)) == (3000, 200)
    assert pd.read_parquet("out.parquet").n.equals(shots.n)


def test_a_second_pass_leaves_nothing_of_a_longer_first(simulate, monkeypatch):
    """These cells take more room as floats than as text."""
    monkeypatch.setattr(records, "BLOCK_CHARS", 2**16)
    cells = [f"{i / 7:.1f}e-{i % 300}" for i in range(20_000)] + ["text"]
    text = "".join(f"{ROWS[0]},{cell}\n" for cell in cells)
    simulate(f"{HEADER},k\n{text}", "-o", "out.parquet")
    assert pd.read_parquet("out.parquet").k.tolist() == cells


@pytest.mark.parametrize("source", ["in.csv", "in.parquet"])
@pytest.mark.parametrize("change", ["replaced", "written over"])
def test_an_input_that_changes_is_refused_and_the_output_kept(cli, on_progress, source, change):
    shots = carambola.sample_shots(300, 9, aimed=False).assign(k=["1"] * 299 + ["text"])
    save = source.replace("in.", "to_")
    getattr(shots, save)(source, index=False)
    getattr(shots[["m", "n", "white_y", "white_x", "red_y", "red_x", "k"]][1:], save)(
        "new", index=False
    )

    def edit(rows):
        if rows and Path("new").exists():
            if change == "written over":
                Path(source).write_bytes(Path("new").read_bytes())
                Path("new").unlink()
            else:
                try:
                    Path("new").replace(source)
                except PermissionError:
                    pytest.skip("Windows replaces no open file")

    on_progress(edit)
    Path("out.parquet").write_text("earlier")
    result = cli("simulate", source, "-o", "out.parquet")
    assert (result.code, "changed while it was read" in result.err) == (2, True)
    assert Path("out.parquet").read_text() == "earlier"
