import pandas as pd
import pytest
from pandas.testing import assert_frame_equal

from benchmarks.jobs import SHOT
from benchmarks.registry import JOBS
from carambola._bench.check import trials


@pytest.mark.parametrize(
    ("job", "peer"),
    [
        pytest.param(job, peer, id=f"{job.name}-{peer.name}")
        for job in JOBS
        for peer in job.implementations[1:]
        if peer.answers
    ],
)
def test_every_implementation_gives_our_answer(job, peer, tmp_path, monkeypatch):
    given = job.make_input(job.tiny, tmp_path)

    def answer(implementation):
        (tmp_path / implementation.name).mkdir()
        monkeypatch.chdir(tmp_path / implementation.name)
        return job.answer(implementation.run(implementation.prepare(given), 2))

    ours, theirs = answer(job.implementations[0]), answer(peer)
    assert len(ours) > 0
    assert_frame_equal(theirs, ours, check_dtype=False)

    for trial in [] if job.cushions is None else trials(job.tiny, 1000, job.cushions, 2):
        shots = pd.DataFrame(dict(zip(SHOT, trial.shots, strict=True)))
        given = peer.prepare(shots)
        played = given if isinstance(given, pd.DataFrame) else shots
        assert job.first_fault(played, peer.run(given, 2)) is None
