"""Real processes, stopped in real ways."""

import resource
import signal

import pandas as pd
import pytest

import carambola
from tests import commands
from tests.report.folders import digests, identities

pytestmark = pytest.mark.slow

SIZE, PARTS = 500, 23


@pytest.fixture(scope="module")
def clean(tmp_path_factory):
    return digests(carambola.sweep(tmp_path_factory.mktemp("clean"), SIZE).path)


def parts(folder):
    return len(list(folder.glob("carambolas/*")))


def start_and_let_it_write(folder):
    """Start a sweep, and freeze it once it has published another part."""
    before = parts(folder)
    process = commands.start("sweep", SIZE, "--workers", 1, "-o", folder)
    commands.wait_until(lambda: parts(folder) > before or process.poll() is not None)
    process.send_signal(signal.SIGSTOP)
    return process


def assert_resumes(folder, clean):
    kept = identities(folder)
    result = commands.run("sweep", SIZE, "-o", folder)
    assert (result.code, "Resuming" in result.err) == (0, True)
    assert digests(folder) == clean
    assert kept.items() <= identities(folder).items()
    names = {path.name for path in folder.iterdir()}
    assert names == {".carambola.lock", "manifest.json", "boards", "carambolas"}


def test_repeated_kills_end_in_the_same_parts(tmp_path, clean):
    for _ in range(3):
        process = start_and_let_it_write(tmp_path)
        process.kill()
        process.communicate()
        assert digests(tmp_path).items() < clean.items()
        with pytest.raises(carambola.ReportError, match="incomplete"):
            carambola.open_report(tmp_path)
    assert_resumes(tmp_path, clean)


def test_ctrl_c_exits_130_and_says_how_to_go_on(tmp_path, clean):
    process = start_and_let_it_write(tmp_path)
    process.send_signal(signal.SIGINT)
    process.send_signal(signal.SIGCONT)
    message = process.communicate()[1].decode()
    assert process.returncode == 130
    assert "same command again" in message
    assert "Traceback" not in message
    assert parts(tmp_path) < PARTS
    assert_resumes(tmp_path, clean)


def test_a_failing_write_leaves_only_whole_parts(tmp_path, clean):
    def limit_files():
        resource.setrlimit(resource.RLIMIT_FSIZE, (10**6, 10**6))

    result = commands.run("sweep", SIZE, "-o", tmp_path, preexec_fn=limit_files)
    assert (result.code, "same command again" in result.err) == (1, True)
    assert "Traceback" not in result.err
    assert digests(tmp_path).items() < clean.items()
    assert_resumes(tmp_path, clean)


def test_a_running_sweep_admits_readers_and_no_second_writer(cli, tmp_path, clean):
    process = start_and_let_it_write(tmp_path)
    try:
        for overwrite in ([], ["--overwrite"]):
            second = cli("sweep", SIZE, *overwrite, "-o", tmp_path)
            assert (second.code, "another sweep is writing" in second.err) == (1, True)
        finished = carambola.open_report(tmp_path, partial=True).carambolas(columns=["steps"])
        assert len(finished) == parts(tmp_path) * 2**22
        assert finished.equals(pd.read_parquet(tmp_path / "carambolas", columns=["steps"]))
    finally:
        process.send_signal(signal.SIGCONT)
        process.communicate()
    assert process.returncode == 0
    assert digests(tmp_path) == clean
