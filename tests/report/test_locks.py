import errno

import pytest

from carambola import ReportError
from carambola._report.folder import sole_writer

fcntl = pytest.importorskip("fcntl")


def fail_flock(monkeypatch, number):
    def flock(*_):
        raise OSError(number, "flock failed")

    monkeypatch.setattr(fcntl, "flock", flock)


@pytest.mark.parametrize("number", [errno.ENOTSUP, errno.EOPNOTSUPP, 524])
def test_where_flock_is_not_supported_the_soft_lock_keeps_writers_out(
    tmp_path, monkeypatch, number
):
    fail_flock(monkeypatch, number)
    for _ in range(2):  # The first run must release it.
        with (
            sole_writer(tmp_path),
            pytest.raises(ReportError, match="no flock"),
            sole_writer(tmp_path),
        ):
            pass


def test_any_other_failure_is_no_reason_for_a_weaker_lock(tmp_path, monkeypatch):
    fail_flock(monkeypatch, errno.EIO)
    with pytest.raises(OSError, match="flock failed"), sole_writer(tmp_path):
        pass
