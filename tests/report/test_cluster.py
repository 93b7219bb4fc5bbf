"""Executors, and a real Dask cluster on loopback."""

import os
import socket
import sys
from concurrent.futures import Future, ThreadPoolExecutor

import psutil
import pytest
from distributed import Client, LocalCluster

import carambola
from carambola import ReportError
from carambola._report import size, sweep
from carambola._report.cluster import Cluster
from tests import commands
from tests.report.folders import PART, digests


@pytest.fixture(scope="module")
def cluster():
    with LocalCluster(
        n_workers=0,
        threads_per_worker=1,
        host="127.0.0.1",
        dashboard_address=None,
        scheduler_kwargs={"dashboard_address": "127.0.0.1:0"},
    ) as cluster:
        yield cluster


@pytest.fixture
def client(cluster):
    cluster.scale(2)
    with Client(cluster, set_as_default=False) as client:
        client.wait_for_workers(2)
        yield client


@pytest.mark.slow
@commands.needs_dasks_clock
def test_a_cluster_that_loses_a_worker_writes_the_same_parts(cli, client, tmp_path, monkeypatch):
    monkeypatch.setattr(size, "MAX_PART_ROWS", 4000)
    clean = digests(carambola.sweep(tmp_path / "local", 60).path)
    victims = [psutil.Process(min(client.run(os.getpid).values()))]

    def killing(self, future, result=Cluster._result):
        if victims and any(folder.glob("carambolas/part-0*")):
            victims.pop().kill()
        return result(self, future)

    monkeypatch.setattr(Cluster, "_result", killing)
    folder = tmp_path / "cluster"
    result = cli("sweep", 60, "--scheduler", client.scheduler.address, "-o", folder)
    assert (result.code, victims) == (0, []), result.err
    assert digests(folder) == clean

    for executor in (client, client, client.get_executor()):
        (folder / PART).unlink()  # Written again each time, not recalled by Dask.
        carambola.sweep(folder, 60, executor=executor)
        assert digests(folder) == clean


@pytest.mark.slow
@commands.needs_dasks_clock
def test_a_worker_with_another_version_is_a_clear_error(cli, client, tmp_path):
    def pretend(version):
        client.run(lambda: setattr(__import__("carambola"), "__version__", version))

    pretend("0.0.1")
    result = cli("sweep", 20, "--scheduler", client.scheduler.address, "-o", tmp_path)
    pretend(carambola.__version__)
    assert (result.code, "carambola version 0.0.1" in result.err) == (1, True)


@pytest.mark.slow
@commands.needs_dasks_clock
@pytest.mark.parametrize("lost", ["the connection for a result", "the connection for tasks"])
def test_a_lost_scheduler_is_a_clear_error(cluster, client, tmp_path, monkeypatch, lost):
    scheduler = cluster.scheduler
    if lost == "the connection for a result":
        monkeypatch.setitem(scheduler.handlers, "gather", lambda comm, **_: comm.abort())
    else:

        def hang_up(client, **_):
            scheduler.client_comms[client].comm.abort()

        monkeypatch.setitem(scheduler.stream_handlers, "update-graph", hang_up)
    result = commands.run("sweep", 20, "--scheduler", scheduler.address, "-o", tmp_path)
    assert (result.code, "the workers failed" in result.err) == (1, True)
    assert "Traceback" not in result.err
    assert carambola.sweep(tmp_path, 20).info()["complete"]


@pytest.mark.slow
@commands.needs_dasks_clock
def test_a_sweep_gives_up_on_a_cluster_whose_workers_are_gone(
    cluster, client, tmp_path, small_parts, monkeypatch
):
    monkeypatch.setattr("carambola._report.cluster._PATIENCE_SECONDS", 0.1)
    monkeypatch.setattr("carambola._report.cluster._DESERTED_SECONDS", 0.5)

    def lose_the_workers(*_):
        cluster.scale(0)
        commands.wait_until(lambda: not client.nthreads())

    # That step comes after the workers are checked, and before they get any part.
    monkeypatch.setattr(sweep, "clear", lose_the_workers)
    with pytest.raises(ReportError, match=r"no workers for 0\.5 seconds"):
        carambola.sweep(tmp_path, 20, executor=client)
    assert carambola.sweep(tmp_path, 20).verify().replayed == 3472


@commands.needs_dasks_clock
def test_an_unreachable_scheduler(cli, tmp_path, monkeypatch):
    monkeypatch.setattr("carambola._report.cluster._PATIENCE_SECONDS", 0.2)
    with socket.socket() as unlistening:
        unlistening.bind(("127.0.0.1", 0))
        address = f"tcp://127.0.0.1:{unlistening.getsockname()[1]}"
        result = cli("sweep", 20, "--scheduler", address, "-o", tmp_path / "report")
    assert (result.code, f"cannot reach a Dask scheduler at {address}" in result.err) == (1, True)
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
