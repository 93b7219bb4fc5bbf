import gc
import os

import pytest
from hypothesis import settings

from carambola._cli import app
from carambola._report import size, worker
from tests.commands import Result

gc.set_threshold(100_000)  # As the command line does, and for the same gain.
os.environ["MPLBACKEND"] = "Agg"
# Many containers set this, and each of the tests' processes would then compile our source again.
os.environ.pop("PYTHONDONTWRITEBYTECODE", None)
settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")


@pytest.fixture
def cli(capsys):
    """Run a command in this process."""

    def run(*arguments):
        with pytest.raises(SystemExit) as stopped:
            app([str(argument) for argument in arguments], prog_name="carambola")
        return Result(stopped.value.code, *capsys.readouterr())

    return run


@pytest.fixture
def small_parts(monkeypatch):
    """Give even a small report many parts and row groups, cut inside boards."""
    monkeypatch.setattr(size, "MAX_PART_ROWS", 1001)
    monkeypatch.setattr(worker, "GROUP_ROWS", 97)
