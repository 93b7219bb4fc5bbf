import pytest

from carambola._files import parquet_output, records


@pytest.fixture
def simulate(cli, tmp_path):
    """Run `carambola simulate` on a file with this content."""

    def run(content, *options, name="shots.csv"):
        (tmp_path / name).write_bytes(content if isinstance(content, bytes) else content.encode())
        return cli("simulate", tmp_path / name, *options)

    return run


@pytest.fixture
def small_row_groups(monkeypatch):
    monkeypatch.setattr(parquet_output, "_LEAST_COLUMN_BYTES", 0)


@pytest.fixture
def small_blocks(monkeypatch, small_row_groups):
    monkeypatch.setattr(records, "BLOCK_CHARS", 131)
