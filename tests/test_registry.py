import pandas as pd
import pytest
from pandas.testing import assert_frame_equal

from benchmarks.jobs import SHOT, SIMULATE
from benchmarks.registry import JOBS
from carambola import sample_shots, simulate
from carambola._bench.check import trials


def peers(on_shots):
    cases = [
        pytest.param(job, peer, id=f"{job.name}-{peer.name}")
        for job in JOBS
        for peer in job.implementations[1:]
        if peer.answers and (job.cushions is not None) == on_shots
    ]
    return pytest.mark.parametrize(("job", "peer"), cases)


@peers(on_shots=False)
def test_every_implementation_gives_our_answer(job, peer, tmp_path, monkeypatch):
    given = job.make_input(job.tiny, tmp_path)

    def answer(implementation):
        (tmp_path / implementation.name).mkdir()
        monkeypatch.chdir(tmp_path / implementation.name)
        return job.answer(implementation.run(implementation.prepare(given), 2))

    ours, theirs = answer(job.implementations[0]), answer(peer)
    assert len(ours) > 0
    assert_frame_equal(theirs, ours, check_dtype=False)


@peers(on_shots=True)
def test_every_kernel_passes_the_checks_of_bench(job, peer):
    for trial in trials(job.tiny, 1000, job.cushions, 2):
        shots = pd.DataFrame(dict(zip(SHOT, trial.shots, strict=True)))
        given = peer.prepare(shots)
        played = given if isinstance(given, pd.DataFrame) else shots
        assert job.first_fault(played, peer.run(given, 2)) is None


def test_a_kernel_may_return_only_the_outcome():
    shots = sample_shots(100)
    outcome = simulate(shots).outcome.to_numpy()
    assert SIMULATE.work({"outcome": outcome}) == 100
    assert SIMULATE.first_fault(shots, {"outcome": outcome}) is None
    assert SIMULATE.first_fault(shots, {"outcome": outcome[::-1]}).startswith("wrong on")
