"""What is on the clock, and what is made of its readings. The clock is a fake."""

import sys
import weakref
from functools import cache
from itertools import permutations
from pathlib import Path
from types import SimpleNamespace

import dask.array
import numpy as np
import pyarrow as pa
import pytest

import carambola
from carambola._bench import contest, turn
from carambola._bench.printout import as_text
from tests.bench.conftest import ranked, right

TICK = 1e-9


@pytest.fixture
def spend(monkeypatch):
    """Time passes only when this is called, and by a tick at each reading."""
    now = 0

    def spend_seconds(seconds):
        nonlocal now
        now += seconds
        return now

    clocks = SimpleNamespace(perf_counter=lambda: spend_seconds(TICK), process_time=lambda: 0)
    monkeypatch.setattr(turn, "time", clocks)
    monkeypatch.setattr(contest, "time", SimpleNamespace(monotonic=lambda: now))
    return spend_seconds


def taking(spend, seconds):
    """A kernel whose timed calls on each number of shots take these seconds, in order."""
    left = {rows: iter(each if rows == 64 else calls_of(each)) for rows, each in seconds.items()}

    def play(*shots):
        spend(next(left.get(len(shots[0]), iter([])), 0))
        return right(*shots)

    return play


def calls_of(turns):
    """The calls that a kernel sees on one size: a first one, then a warm-up call and a turn."""
    yield 0
    for seconds in turns:
        yield from (0, seconds)


def test_the_speed_is_the_timed_shots_over_the_median_turn(spend):
    seconds = {64: [7, 0.5], 1000: [0.4, 0.1, 0.8, 0.25, 0.2, 0.25]}
    mine = ranked(taking(spend, seconds)).loc["mine"]
    figures = mine[["shots_per_second", "slowest", "fastest", "turns", "shots", "compile_seconds"]]
    assert figures.tolist() == pytest.approx([4000, 1250, 10_000, 6, 1000, 6.5])
    assert mine.ratio == pytest.approx(TICK / 0.25, rel=1e-3)


def test_a_compilation_for_a_new_length_is_not_timed(spend):
    compile_for = cache(lambda length: spend(5))

    def play(*shots):
        compile_for(len(shots[0]))
        spend(0.25)
        return right(*shots)

    assert ranked(play, turns=6).slowest["mine"] == pytest.approx(4000)


def test_a_compilation_for_a_new_length_takes_no_rounds_away(spend, monkeypatch):
    monkeypatch.setattr(contest, "_SECONDS_TO_COMPARE", 4)
    compile_for = cache(lambda length: spend(5))

    def play(*shots):
        compile_for(len(shots[0]))
        spend(0.125)
        return right(*shots)

    # After so slow a first call, the first turn has no warm-up call. The next 16 have one each.
    assert ranked(play).turns["mine"] == 17


def test_the_first_answer_on_each_size_is_checked():
    lengths = []

    def play(*shots):
        lengths.append(len(shots[0]))
        is_first = lengths[-1] == 999 and lengths.count(999) == 1
        return {"outcome": shots[0]} if is_first else right(*shots)

    assert ranked(play, shots=999).fault_kind["mine"] == "wrong"


def test_a_slow_kernel_has_fewer_turns_and_each_size_has_its_own(spend):
    seconds = {100: [0.5, 2, 1.25, 9], 300: [12, 9]}
    mine = ranked(taking(spend, seconds), shots=[100, 300]).loc["mine"]
    assert mine.turns.tolist() == [3, 1]
    assert mine.shots_per_second.tolist() == pytest.approx([80, 25])


def test_the_steppers_speed_is_of_the_shots_that_it_played(spend, monkeypatch):
    monkeypatch.setattr(contest, "_STEPPER_STEPS", 10**5)
    stepper = carambola.benchmark(shots=1000).set_index("kernel").loc["Numba stepper"]
    steps = carambola.simulate(carambola.sample_shots(1000, aimed=False)).steps
    assert stepper.shots == (steps.cumsum() < 10**5).sum() < 1000
    assert stepper.shots_per_second == pytest.approx(stepper.shots / TICK)


def dask_column(work, rows):
    return {"outcome": dask.array.from_delayed(dask.delayed(work)(), (rows,), np.int8)}


def arrow_stream(work, rows):
    batches = (pa.record_batch({"outcome": work()}) for _ in range(1))
    return pa.RecordBatchReader.from_batches(pa.schema({"outcome": pa.int8()}), batches)


@pytest.mark.parametrize("put_off", [dask_column, arrow_stream])
def test_a_lazy_result_is_computed_once_and_on_the_clock(spend, put_off):
    turns, computed = [], []

    def play(*shots):
        def work():
            computed.append(spend(0.25))
            return right(*shots).outcome.cat.codes.to_numpy()

        turns.append(None)
        return put_off(work, len(shots[0]))

    assert ranked(play).shots_per_second["mine"] == pytest.approx(4000)
    assert len(computed) == len(turns)


def test_each_turn_has_the_same_shots_in_new_arrays_and_a_new_order():
    names, given = [], []

    def noting(name):
        def play(*shots):
            if len(shots[0]) == 500:
                names.append(name)
                given.append(shots)
            return right(*shots)

        return play

    for _ in range(2):
        carambola.benchmark({"a": noting("a"), "b": noting("b")}, shots=500)
    assert sorted(names) == ["a"] * 26 + ["b"] * 26
    orders = {tuple(zip(*shots, strict=True)) for shots in given[3:26:2] + given[29::2]}
    timed = sorted(carambola.sample_shots(500, aimed=False).itertuples(index=False))
    assert [sorted(order) for order in orders] == [timed] * 24
    assert not any(np.shares_memory(given[0][0], shots[0]) for shots in given[1:])


def noting_calls(calls, name, rows):
    def play(*shots):
        calls.extend([name] * (len(shots[0]) == rows))
        return right(*shots)

    return play


def test_each_round_has_a_warm_up_call_and_a_call_of_every_kernel_in_any_order(no_peers):
    calls = []
    carambola.benchmark({name: noting_calls(calls, name, 5) for name in "abc"}, shots=5, turns=80)
    del calls[:3]  # The first call of each.
    assert calls[::2] == calls[1::2]
    assert {tuple(calls[i : i + 6 : 2]) for i in range(0, 480, 6)} == set(permutations("abc"))


def test_a_call_that_follows_a_pause_or_finds_no_freed_result_is_never_timed(spend, monkeypatch):
    """Only making shots takes time here, and this kernel is a hundred times as slow after that."""
    shots_of = turn.Trial.shots.fget
    monkeypatch.setattr(turn.Trial, "shots", property(lambda trial: spend(1) and shots_of(trial)))
    last_end, last_result = 0, lambda: None

    def play(*shots):
        nonlocal last_end, last_result
        is_cold = spend(0) > last_end + 0.5 or last_result() is not None
        outcomes = right(*shots).outcome.cat.codes.to_numpy().copy()
        last_end, last_result = spend(0.1 if is_cold else 0.001), weakref.ref(outcomes)
        return outcomes

    assert ranked(play).slowest["mine"] == pytest.approx(10**6, rel=1e-3)


def test_a_kernel_gains_nothing_by_remembering_calls(spend):
    seen = set()

    def play(*shots):
        key = np.array(shots).tobytes()
        spend(0 if key in seen else 0.1)
        seen.add(key)
        return right(*shots)

    assert ranked(play, turns=20).fastest["mine"] == pytest.approx(10_000)


@pytest.mark.parametrize(
    ("seconds", "shots", "turns", "calls"),
    [(0.1, 100, 6, 13), (1, 100, 6, 7), (0.1, 101, 6, 7), (0.1, 100, 0, 1)],
)
def test_a_slow_or_long_call_has_no_warm_up_call(spend, monkeypatch, seconds, shots, turns, calls):
    monkeypatch.setattr(contest, "_MOST_SHOTS_WARMED_UP", 100)
    seen = []
    noting = noting_calls(seen, "mine", shots)
    ranked(lambda *columns: spend(seconds) and noting(*columns), shots=shots, turns=turns)
    assert len(seen) == calls


@pytest.mark.parametrize("form", [np.array, list, lambda codes: {"outcome": codes}])
def test_our_look_at_a_finished_result_is_off_the_clock(spend, monkeypatch, form):
    monkeypatch.setattr(turn, "in_memory", lambda it, real=turn.in_memory: spend(1) and real(it))
    play = taking(spend, {1000: [0.1] * 6})
    mine = ranked(lambda *shots: form(play(*shots).outcome.cat.codes)).loc["mine"]
    assert mine.shots_per_second == pytest.approx(10_000)


@pytest.mark.slow
@pytest.mark.skipif(sys.platform != "linux", reason="Linux's huge pages are the reason for it")
def test_a_kernels_own_arrays_move_from_turn_to_turn(write):
    kernels = Path(__file__).with_name("kernels.py")
    carambola.benchmark({"mine": f"{kernels}:noting_an_address"}, shots=10**5, turns=30)
    assert len(set(np.loadtxt("addresses")[-59::2] // 4096)) > 15


def test_memory_is_moved_off_the_clock_and_by_a_bounded_amount(spend, monkeypatch):
    assert sum(array.nbytes for array in turn.random_padding(10**9)) < 2**30
    monkeypatch.setattr(turn, "random_padding", lambda rows: spend(1))
    mine = ranked(taking(spend, {1000: [0.25] * 6})).loc["mine"]
    assert mine.shots_per_second == pytest.approx(4000)


def test_padding_leaves_room_under_a_limit_on_memory(monkeypatch):
    monkeypatch.setattr(turn, "left_by_ulimit", lambda: [50 * 10**6])
    assert 0 < sum(array.nbytes for array in turn.random_padding(10**6)) < 25 * 10**6


def compared(spend, old, new, **options):
    kernels = {"old": taking(spend, {100: list(old)}), "new": taking(spend, {100: list(new)})}
    return carambola.benchmark(kernels, shots=100, baseline="old", **options)


@pytest.mark.parametrize(("turns", "low", "high"), [(6, 1, 6), (9, 2, 8), (20, 6, 15)])
def test_the_interval_pairs_the_turns_of_a_round_so_that_drift_cancels(spend, turns, low, high):
    drift = 2.0 ** np.arange(turns)
    ratios = np.random.default_rng(0).permutation(turns) + 1
    rows = compared(spend, drift * ratios, drift, turns=turns).set_index("kernel")
    interval = rows.loc["new", ["ratio_low", "ratio_high"]].tolist()
    assert interval == pytest.approx([low / 1.02, high * 1.02], rel=1e-5)
    assert rows.ratio["new"] == pytest.approx(np.median(ratios))
    assert (rows.ratio["old"], set(rows.baseline)) == (1, {"old"})
    assert rows.turns[["old", "new"]].tolist() == [turns, turns]


@pytest.mark.parametrize(
    ("old", "new", "apart"),
    [
        (1, 1.015, False),
        (1.015, 1, False),
        (1, 1.03, True),
        (20e-6, 22e-6, False),
        (10e-6, 30e-6, True),
    ],
)
def test_a_lasting_difference_that_identical_copies_may_have_is_no_verdict(spend, old, new, apart):
    rows = compared(spend, [old] * 20, [new] * 20, turns=20).set_index("kernel")
    assert (not rows.ratio_low["new"] <= 1 <= rows.ratio_high["new"]) == apart


@pytest.mark.parametrize(
    ("seconds", "old", "new", "turns"),
    [(6, 0.25, 0.25, 12), (6, 0.01, 0.49, 12), (6, 0.3, 0.3, 10), (2, 1, 1, 3)],
)
def test_by_default_kernels_share_a_fixed_time_whatever_it_shows(
    spend, monkeypatch, seconds, old, new, turns
):
    monkeypatch.setattr(contest, "_SECONDS_TO_COMPARE", seconds)
    rows = compared(spend, [old] * 99, [new] * 99).set_index("kernel")
    assert rows.turns[["old", "new", "NumPy"]].tolist() == [turns, turns, 6]


def test_no_time_goes_on_a_baseline_that_has_no_rival_left(spend, monkeypatch):
    monkeypatch.setattr(contest, "_SECONDS_TO_COMPARE", 6)
    monkeypatch.setattr(contest, "MOST_TURNS", 20)
    assert ranked(right).turns["carambola"] == 20
    assert ranked(lambda n, *others: {"outcome": n}).turns["carambola"] == 6


def test_a_quick_peer_gets_only_the_usual_turns(spend):
    rows = ranked(right, turns=9)
    assert rows.turns[["mine", "carambola", "NumPy", "memory floor"]].tolist() == [9, 9, 6, 6]


def test_a_kernel_pays_for_a_copy_of_each_column_that_it_writes_over(spend):
    def in_place(n, m, *others):
        played = right(n, m, *others)
        n[:], m[:] = played.outcome.cat.codes, played.steps
        return {"outcome": n, "steps": m}

    rows = carambola.benchmark({"in place": in_place, "mine": right}, shots=100, baseline="mine")
    assert rows.set_index("kernel").ratio["in place"] == pytest.approx(1 / 3)


def test_only_the_baseline_among_slow_peers_gets_every_turn(spend, monkeypatch):
    monkeypatch.setattr(sys.modules[__name__], "TICK", 1)
    rows = ranked(right, turns=7, baseline="NumPy")
    assert rows.turns[["mine", "NumPy", "carambola"]].tolist() == [7, 7, 3]
    assert rows.ratio_low.notna()[["mine", "carambola"]].tolist() == [True, False]


@pytest.mark.parametrize(
    ("old", "sentence"),
    [
        ([1.08, 1.1, 1.13] * 2, "new is 1.06 to 1.15 times as fast as old."),
        ([0.5, 0.75] * 3, "new is 0.49 to 0.77 times as fast as old."),
        ([0.96, 1.05] * 3, "new is not significantly different from old (0.94 to 1.07)."),
        ([2] * 5, "new had too few turns to compare with old; give --turns 6."),
    ],
)
def test_each_of_the_users_kernels_gets_one_sentence(spend, old, sentence):
    text = as_text(compared(spend, old, [1] * len(old), turns=len(old)))
    [finding] = text.split("\n\n")[1].splitlines()
    assert finding.startswith(sentence)
    assert max(map(len, text.splitlines())) <= 80


def test_without_a_speed_for_the_baseline_nobody_has_a_ratio():
    kernels = {"old": lambda n, *others: {"outcome": n}, "new": right}
    table = carambola.benchmark(kernels, shots=100, baseline="old")
    assert table[["ratio", "ratio_low", "ratio_high"]].isna().all(axis=None)
    assert "new has no ratio, since old has no speed." in as_text(table)
