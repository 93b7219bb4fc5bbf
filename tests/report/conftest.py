import pytest

import carambola
from tests.report.folders import ALL_TABLES


@pytest.fixture
def folder(tmp_path, small_parts):
    """A complete report to size 20, in many parts."""
    return carambola.sweep(tmp_path / "report", 20).path


@pytest.fixture
def full_report(tmp_path, small_parts):
    return carambola.sweep(tmp_path / "full", 12, tables=ALL_TABLES)
