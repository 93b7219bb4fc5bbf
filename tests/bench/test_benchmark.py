import sys
from array import array
from concurrent.futures import Future
from functools import partial
from itertools import count

import dask
import duckdb
import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest

import carambola
from carambola import InputError
from carambola._base import chunks, threads
from tests import oracle
from tests.bench.conftest import ranked, right


def spoiled(where, column="steps", value=0):
    def play(*shots):
        result = right(*shots)
        return result.assign(**{column: result[column].astype(object).mask(where(result), value)})

    return play


@pytest.mark.slow
@pytest.mark.parametrize(("cushions", "max_size"), [(3, 1000), (0, 3), (8, 50), (100, 10**9)])
def test_ours_and_every_peer_are_right_and_ranked(cushions, max_size):
    rows = carambola.benchmark(shots=2000, cushions=cushions, max_size=max_size).set_index("kernel")
    stepper = {"Numba stepper": True} if max_size < 10**9 else {}
    assert rows.correct.dropna().to_dict() == {"carambola": True, "NumPy": True, **stepper}
    assert rows.shots_per_second.is_monotonic_decreasing
    assert rows.shots_per_second["memory floor"] > 0
    assert rows.ratio.between(rows.ratio_low, rows.ratio_high).all()


@pytest.mark.parametrize(
    "form",
    [
        lambda result: result,
        lambda result: {"outcome": result.outcome.tolist()},
        lambda result: {"outcome": result.outcome.to_numpy().astype("U13")},
        lambda result: {
            "outcome": result.outcome.cat.codes.to_numpy(),
            "steps": result.steps * 1.0,
        },
        lambda result: {"outcome": result.outcome.cat.reorder_categories(sorted(oracle.OUTCOMES))},
        *(
            lambda result, kind=kind: {"outcome": kind(result.outcome.cat.codes.to_numpy().copy())}
            for kind in (np.ctypeslib.as_ctypes, memoryview, bytes, bytearray, partial(array, "q"))
        ),
        lambda result: result.outcome,
        lambda result: result.outcome.tolist(),
        lambda result: result.outcome.cat.codes.to_numpy(),
        lambda result: pl.from_pandas(result)["outcome"],
        pa.table,
        pl.from_pandas,
        lambda result: pl.from_pandas(result.astype({"outcome": str})),
        lambda result: pl.from_pandas(result).to_dict(),
        lambda result: {"outcome": pa.array(result.outcome), "steps": pa.array(result.steps)},
        lambda result: pa.table(result).to_reader(),
        lambda result: duckdb.from_df(result),
    ],
)
def test_a_right_kernel_may_answer_in_any_form(form):
    mine = ranked(lambda *shots: form(right(*shots))).loc["mine"]
    assert mine.correct
    assert mine["columns"] in (1, 2, 5)
    assert mine.shots_per_second > 0


@pytest.mark.parametrize(
    ("form", "size"),
    [
        (lambda result: result, 33),
        (pa.table, 33),
        (lambda result: result.astype({"steps": "int32", "end_x": "int32"}), 25),
        (lambda result: result.outcome, 1),
        (lambda result: result.outcome.to_numpy().astype("U13"), 52),
    ],
)
def test_the_bytes_of_a_result_are_those_of_its_ending_columns(form, size):
    rows = ranked(lambda *shots: form(right(*shots)), shots=3)
    assert rows.result_bytes[["mine", "carambola"]].tolist() == [size, 33]


def test_the_check_on_memory_counts_the_shots_that_each_process_keeps(monkeypatch):
    monkeypatch.setattr("carambola._base.memory.available_memory", lambda: 3_000_000)
    assert ranked(right, shots=10_000).correct["mine"]
    with pytest.raises(InputError, match="of memory"):
        carambola.benchmark(dict.fromkeys("abcd", "mine:play"), shots=10_000)


def test_a_kernel_gets_whole_writable_columns():
    seen = set()

    def play(*shots):
        seen.update((len(c), c.dtype.name, c.flags.writeable, c.flags.c_contiguous) for c in shots)
        return right(*shots)

    ranked(play, shots=300_000)
    assert max(seen) == (300_000, "int64", True, True)
    assert {kind[1:] for kind in seen} == {("int64", True, True)}


def test_a_kernel_cannot_change_the_shots_that_it_is_judged_on():
    def make_them_easy(*shots):
        for column, value in zip(shots, (3, 3, 0, 0, 1, 1), strict=True):
            column[:] = value
        return right(*shots)

    rows = ranked(make_them_easy)
    assert rows.correct[["mine", "carambola", "NumPy"]].tolist() == [False, True, True]


@pytest.mark.slow
@pytest.mark.parametrize(
    ("play", "found"),
    [
        (spoiled(lambda r: (r.n == 7) & (r.m == 8) & (r.red_y == 6)), "shots of the small boards"),
        (spoiled(lambda r: (r.n > 500) & (r.n == r.m) & (r.outcome == "early_hit")), "hard shots"),
        (spoiled(lambda r: r.index >= 100_000), "timed shots, first at row 100,000"),
        (spoiled(lambda r: r.index == 5, "outcome", "miss"), "got       outcome miss"),
        (spoiled(lambda r: r.index == 5, "outcome", None), "first at row 5"),
        (spoiled(lambda r: r.index == 0, "outcome", 257), "outcome 257"),
        (spoiled(lambda r: r.index == 0, "steps", 1.5), "steps 1.5"),
        *((spoiled(lambda r: r.index == 9, c, -7), f"{c} -7") for c in oracle.ENDING[1:]),
    ],
)
def test_a_wrong_kernel_gets_no_speed(play, found):
    mine = ranked(play, shots=100_001).loc["mine"]
    assert not mine.correct
    assert pd.isna(mine.shots_per_second)
    assert found in mine.fault


@pytest.mark.parametrize("call", [0, 1])
def test_a_kernel_that_is_wrong_only_on_an_early_call_is_caught(call):
    calls = count()
    mine = ranked(spoiled(lambda r: r.n * (next(calls) == call) > 0)).loc["mine"]
    assert (mine.correct, mine.fault_kind) == (False, "wrong")
    assert "of 64 shots of the small boards" in mine.fault


def test_a_kernel_that_goes_wrong_only_on_a_later_turn_is_caught():
    turns = []

    def play(*shots):
        turns.append(len(shots[0]))
        return spoiled(lambda r: r.n * turns.count(1000) > 2000)(*shots)

    assert not ranked(play).correct["mine"]


@pytest.mark.parametrize(
    ("play", "message"),
    [
        (lambda *shots: None, "mine is malformed: it is a NoneType"),
        (lambda n, *rest: {"steps": n}, "no column `outcome`"),
        (lambda n, *rest: {"outcome": n[1:]}, "column outcome needs one value for each shot"),
        (lambda n, *rest: {"outcome": 0}, "column outcome needs one value for each shot"),
        (lambda n, *rest: {"outcome": n > 3}, "outcome holds bool"),
        (lambda n, *rest: {"outcome": n, "step": n}, "column 'step'"),
        (lambda n, *rest: n.fill("x"), r"mine raised ValueError at test_benchmark.py, line \d+"),
        (lambda *shots: sys.exit(0), "mine raised SystemExit"),
        (lambda n: n, "mine raised TypeError"),
        (lambda n, *rest: (n, n), "it is a tuple, not a table"),
        (lambda n, *rest: dask.delayed({"outcome": n}), r"lazy Delayed\w*; call its .compute\(\)"),
        (lambda n, *rest: {"outcome": dask.delayed(n)}, r"outcome is a lazy .* its .compute\(\)"),
        (lambda n, *rest: {"outcome": map(int, n)}, r"call list\(\) on it"),
        (lambda *shots: Future(), r"call its .result\(\)"),
        (3, "must map names to functions"),
    ],
)
def test_a_broken_kernel_gives_a_clear_error(play, message):
    with pytest.raises(InputError, match=message):
        ranked(play)


def test_a_built_in_name_is_not_replaced():
    with pytest.raises(InputError, match="built-in"):
        carambola.benchmark({"NumPy": right})


def test_the_command_in_a_fault_shows_the_expected_ending_for_any_cushions(cli):
    fault = ranked(right, cushions=1).fault["mine"]
    assert "expected  outcome cushion_limit, cushions 2, steps 3," in fault
    shown = cli(*fault.split("carambola ")[-1].split()).out
    assert shown.startswith("cushion_limit after 2 cushions, 3 steps")


def test_every_pair_is_timed_and_says_what_was_measured(monkeypatch):
    monkeypatch.setattr("carambola._bench.ranking.worker_count", threads.checked_workers)
    began = pd.Timestamp.now("UTC").floor("s")
    table = carambola.benchmark(shots=[300, 100, 300], workers=(2, 1), max_size=50, cushions=2)
    ours = table[table.kernel == "carambola"]
    assert ours[["workers", "shots"]].to_numpy().tolist() == [
        [1, 100],
        [1, 300],
        [2, 100],
        [2, 300],
    ]
    for _, rows in table.groupby(["workers", "shots_asked"]):
        speed = rows.set_index("kernel").shots_per_second
        assert rows.set_index("kernel").ratio["carambola"] == 1
        assert speed.is_monotonic_decreasing
    (origin,) = table[["max_size", "cushions", "version", "cpu", "date"]].drop_duplicates().values
    assert origin[:3].tolist() == [50, 2, carambola.__version__]
    assert origin[3] and began <= origin[4] <= pd.Timestamp.now("UTC")


@pytest.mark.parametrize("module", ["_shots.simulate", "_bench.built_in"])
def test_ours_and_the_peers_get_the_workers_that_their_rows_name(monkeypatch, module):
    granted = []

    def for_each_chunk(function, rows, workers, *chunk_rows):
        if rows == 100:
            granted.append(workers)
        chunks.for_each_chunk(function, rows, workers, *chunk_rows)

    monkeypatch.setattr("carambola._bench.ranking.worker_count", threads.checked_workers)
    monkeypatch.setattr(f"carambola.{module}.for_each_chunk", for_each_chunk)
    carambola.benchmark(shots=100, workers=3)
    assert set(granted) == {3}


def test_a_kernel_that_is_wrong_at_one_size_has_no_speed_at_any():
    mine = ranked(spoiled(lambda r: r.n * (len(r) == 900) > 0), shots=[800, 900]).loc["mine"]
    assert mine.correct.tolist() == [False, False]
    assert mine[["shots_per_second", "slowest", "fastest", "ratio"]].isna().all(axis=None)
    assert mine.fault.str.contains("of 900 timed shots").all()


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"shots": [10, 0]}, "shots = 0"),
        ({"shots": []}, "at least one"),
        ({"shots": [10, 10**13]}, "of memory"),
        ({"workers": [1, 0]}, "workers = 0"),
        ({"workers": "1,2"}, "whole number"),
        *(({"timeout": bad}, "timeout = ") for bad in (0, -1, "1", np.nan, np.inf)),
    ],
)
def test_bad_arguments_are_refused_before_any_call(options, message):
    with pytest.raises(InputError, match=message):
        ranked(lambda *shots: pytest.fail("it was called"), **options)


def test_check_kernel_passes_a_right_kernel_and_gives_it_the_limits():
    longest = []

    def play(n, *others):
        longest.append(n.max())
        return carambola.simulate(dict(zip(oracle.SHOT, (n, *others), strict=True)), cushions=5)

    carambola.check_kernel(play, max_size=40, cushions=5)
    assert max(longest) == 40 and longest[:2] == [8, 40]


def test_check_kernel_names_the_first_wrong_shot():
    with pytest.raises(AssertionError, match=r"(?s)100,000 hard shots.*carambola show \d{3}"):
        carambola.check_kernel(spoiled(lambda r: (r.n > 500) & (r.n == r.m)))
    with pytest.raises(InputError, match="must be a function"):
        carambola.check_kernel("mine.py:play")


def test_a_kernel_that_is_wrong_with_one_worker_is_not_ranked_with_two(monkeypatch):
    monkeypatch.setattr("carambola._bench.ranking.worker_count", threads.checked_workers)
    wrong_once = iter([True])
    play = spoiled(lambda r: r.n * (len(r) == 1000 and next(wrong_once, False)) > 0)
    mine = ranked(play, workers=[1, 2]).loc["mine"]
    assert mine.correct.tolist() == [False, False]
    assert mine.shots_per_second.isna().all()
