"""Executors, and a real Dask cluster on loopback."""

import os
import signal
import socket
import sys
from concurrent.futures import Future, ThreadPoolExecutor

import pytest
from distributed import Client, LocalCluster

import carambola
from carambola import ReportError
from carambola._report import sweep
from tests import commands
from tests.report.folders import PART, digests


def local_cluster(workers):
    return LocalCluster(
        n_workers=workers,
        threads_per_worker=1,
        host="127.0.0.1",
        dashboard_address=None,
        scheduler_kwargs={"dashboard_address": "127.0.0.1:0"},
    )


def sweep_under_way(cluster, folder):
    process = commands.start("sweep", 500, "--scheduler", cluster.scheduler_address, "-o", folder)
    commands.wait_until(lambda: any(folder.glob("carambolas/*")) or process.poll() is not None)
    return process


@pytest.mark.slow
def test_a_cluster_that_loses_a_worker_writes_the_same_parts(tmp_path):
    clean = digests(carambola.sweep(tmp_path / "local", 500).path)
    folder = tmp_path / "cluster"
    with local_cluster(2) as cluster, Client(cluster, set_as_default=False) as client:
        victim = min(client.run(os.getpid).values())
        process = sweep_under_way(cluster, folder)
        os.kill(victim, signal.SIGKILL)
        assert process.poll() is None
        message = process.communicate(timeout=commands.TIMEOUT)[1]
        assert process.returncode == 0, message
        assert digests(folder) == clean

        for executor in (client, client, client.get_executor()):
            (folder / PART).unlink()  # Written again each time, not recalled by Dask.
            carambola.sweep(folder, 500, executor=executor)
            assert digests(folder) == clean


@pytest.mark.slow
def test_a_worker_with_another_version_and_a_lost_scheduler_are_clear_errors(cli, tmp_path):
    def pretend(version):
        client.run(lambda: setattr(__import__("carambola"), "__version__", version))

    with local_cluster(1) as cluster:
        with Client(cluster, set_as_default=False) as client:
            pretend("0.0.1")
            result = cli("sweep", 20, "--scheduler", cluster.scheduler_address, "-o", tmp_path)
            assert (result.code, "carambola version 0.0.1" in result.err) == (1, True)
            pretend(carambola.__version__)
        process = sweep_under_way(cluster, tmp_path)
    message = process.communicate(timeout=commands.TIMEOUT)[1].decode()
    assert (process.returncode, "the workers failed" in message) == (1, True)
    assert "Traceback" not in message
    assert carambola.sweep(tmp_path, 500).info()["complete"]


@pytest.mark.slow
def test_a_scheduler_lost_while_a_result_is_fetched_is_a_clear_error(tmp_path):
    with local_cluster(1) as cluster:
        cluster.scheduler.handlers["gather"] = lambda comm, **_: comm.abort()
        address = cluster.scheduler_address
        result = commands.run("sweep", 20, "--scheduler", address, "-o", tmp_path)
    assert (result.code, "the workers failed" in result.err) == (1, True)
    assert "Traceback" not in result.err


@pytest.mark.slow
def test_a_sweep_gives_up_on_a_cluster_whose_workers_are_gone(tmp_path, small_parts, monkeypatch):
    monkeypatch.setattr("carambola._report.cluster._PATIENCE_SECONDS", 0.1)
    monkeypatch.setattr("carambola._report.cluster._DESERTED_SECONDS", 0.5)

    def lose_the_workers(folder):
        cluster.scale(0)
        commands.wait_until(lambda: not client.nthreads())

    with local_cluster(1) as cluster, Client(cluster, set_as_default=False) as client:
        # That step comes after the workers are checked, and before they get any part.
        monkeypatch.setattr(sweep, "remove_parts", lose_the_workers)
        with pytest.raises(ReportError, match=r"no workers for 0\.5 seconds"):
            carambola.sweep(tmp_path, 20, executor=client)
    assert carambola.sweep(tmp_path, 20).verify().replayed == 3472


@pytest.mark.slow
def test_an_unreachable_scheduler(tmp_path):
    with socket.socket() as unlistening:
        unlistening.bind(("127.0.0.1", 0))
        address = f"tcp://127.0.0.1:{unlistening.getsockname()[1]}"
        result = commands.run("sweep", 20, "--scheduler", address, "-o", tmp_path / "report")
    assert (result.code, f"cannot reach a Dask scheduler at {address}" in result.err) == (1, True)
    assert "Traceback" not in result.err
    assert not list(tmp_path.iterdir())


def test_a_missing_extra(cli, tmp_path, monkeypatch):
    monkeypatch.setitem(sys.modules, "distributed", None)
    result = cli("sweep", 20, "--scheduler", "tcp://127.0.0.1:1", "-o", tmp_path)
    assert (result.code, "optional extra `dask`" in result.err) == (2, True)


def test_workers_that_see_another_disk(tmp_path):
    class Elsewhere(ThreadPoolExecutor):
        def submit(self, function, orders):
            moved = orders._replace(staging=tmp_path / "other disk" / orders.staging.name)
            return super().submit(function, moved)

    with Elsewhere() as executor, pytest.raises(ReportError, match="shared file system"):
        carambola.sweep(tmp_path / "report", 20, executor=executor)


def test_few_tasks_are_in_flight_and_no_rows_travel_back(tmp_path, small_parts):
    in_flight, peaks, results = set(), [], []

    class Deferred(Future):
        def result(self):
            in_flight.remove(self)
            results.append(self.task())
            return results[-1]

    class Idle:
        """Runs a task only when its result is awaited."""

        def submit(self, function, *arguments):
            future = Deferred()
            future.task = lambda: function(*arguments)
            in_flight.add(future)
            peaks.append(len(in_flight))
            return future

    carambola.sweep(tmp_path, 40, executor=Idle(), workers=3)
    assert len(peaks) > 30
    assert max(peaks) == 6
    assert max(len(repr(result)) for result in results) < 100
