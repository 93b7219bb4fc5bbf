from pathlib import Path

import pytest

import carambola
from carambola._base.rules import SHOT_COLUMNS
from carambola._bench import check, contest, idle


@pytest.fixture(autouse=True)
def quick(monkeypatch):
    monkeypatch.setattr(check, "_SMALL_SIDE", 8)
    monkeypatch.setattr(check, "_LENGTHS", (1, 7))
    monkeypatch.setattr(contest, "_STEPPER_STEPS", 10**6)
    monkeypatch.setattr(contest, "_SECONDS_TO_COMPARE", 0)
    monkeypatch.setattr(idle, "_WATCH", 0.001)


@pytest.fixture
def no_peers(monkeypatch):
    monkeypatch.setattr(contest, "PEERS", {})


@pytest.fixture
def write(tmp_path, monkeypatch):
    """Writes a file under an empty current folder."""
    monkeypatch.chdir(tmp_path)

    def write_file(name, text=""):
        Path(name).parent.mkdir(parents=True, exist_ok=True)
        Path(name).write_text(text)

    return write_file


def right(*shots):
    return carambola.simulate(dict(zip(SHOT_COLUMNS, shots, strict=True)))


def ranked(play, **options):
    rows = carambola.benchmark({"mine": play}, **{"shots": 1000, **options})
    return rows.set_index("kernel")
