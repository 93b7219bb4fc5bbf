"""What goes wrong in vector, chunked and threaded kernels. Each is right on the usual lengths."""

from contextlib import suppress

import numpy as np
import pytest

import carambola
from carambola._bench import check, trial
from tests.bench.conftest import ranked, right

LENGTHS = check._LENGTHS
pytestmark = pytest.mark.slow


@pytest.fixture(autouse=True)
def every_length(quick, monkeypatch):
    monkeypatch.setattr(check, "_LENGTHS", LENGTHS)
    monkeypatch.setattr(check, "_MOST_HARD_SHOTS", 10_000)


def forgets_the_tail(out, answers):
    whole = len(out) // 4 * 4
    out[:whole] = answers[:whole]


def repeats_a_lane_in_the_tail(out, answers):
    out[:] = answers
    whole = len(out) // 4 * 4
    out[whole:] = answers[whole:][:1]


def masks_the_tail_one_short(out, answers):
    stop = len(out) - bool(len(out) % 4)
    out[:stop] = answers[:stop]


def reverses_the_tail(out, answers):
    whole = len(out) // 4 * 4
    out[:whole], out[whole:] = answers[:whole], answers[whole:][::-1]


def needs_a_whole_vector(out, answers):
    """It finishes with a vector that overlaps the last, which a short input lacks."""
    if len(out) >= 8:
        out[:] = answers


def unrolls_in_pairs(out, answers):
    for lane in (0, 1):
        out[lane : len(out) // 2 * 2 : 2] = answers[lane : len(out) // 2 * 2 : 2]


def skips_a_last_chunk_of_one(out, answers):
    for start in range(0, len(out) - 1, 256):
        out[start : start + 256] = answers[start : start + 256]


def takes_a_full_last_chunk_for_empty(out, answers):
    stop = (len(out) - 1) // 4096 * 4096 + len(out) % 4096
    out[:stop] = answers[:stop]


def counts_rows_in_16_bits(out, answers):
    stop = len(out) % 2**16
    out[:stop] = answers[:stop]


def drops_the_remainder_among_threads(out, answers):
    threads = 2 if len(out) > 10**6 else 1
    stop = len(out) // threads * threads
    out[:stop] = answers[:stop]


def forgets_a_threads_offset(out, answers):
    out[:] = np.resize(answers[: 2**20], len(out))


def gives_idle_threads_the_first_row(out, answers):
    out[:] = answers
    if len(out) < 4:
        out[-1] = answers[0]


@pytest.mark.parametrize(
    ("mistake", "length"),
    [
        (forgets_the_tail, 1),
        (repeats_a_lane_in_the_tail, 2),
        (masks_the_tail_one_short, 1),
        (reverses_the_tail, 2),
        (needs_a_whole_vector, 1),
        (unrolls_in_pairs, 1),
        (skips_a_last_chunk_of_one, 1),
        (takes_a_full_last_chunk_for_empty, 65_536),
        (counts_rows_in_16_bits, 65_536),
        (drops_the_remainder_among_threads, 1_048_583),
        (forgets_a_threads_offset, 1_048_583),
        (gives_idle_threads_the_first_row, 2),
    ],
)
def test_a_mistake_is_refuted_with_its_length(mistake, length):
    with pytest.raises(AssertionError, match=f"of {length:,} shots in one call"):
        carambola.check_kernel(making(mistake))


def making(mistake, unwritten=3):
    def play(*shots):
        out = np.full(len(shots[0]), unwritten)
        mistake(out, right(*shots).outcome.cat.codes.to_numpy())
        return {"outcome": out}

    return play


@pytest.mark.parametrize("unwritten", range(4))
def test_bench_finds_an_unwritten_row_whatever_it_holds(unwritten):
    fault = ranked(making(forgets_the_tail, unwritten)).fault["mine"]
    assert fault.startswith("wrong on 1 of 1 shots in one call")


def test_a_result_that_is_finished_late_is_judged_as_it_was_returned(monkeypatch):
    late = []

    def forgets_to_wait(*shots):
        out = np.zeros(len(shots[0]), np.int8)
        late.append((out, right(*shots).outcome.cat.codes))
        return {"outcome": out}

    def finishing(name, values, as_numbers=trial._as_numbers):
        with suppress(IndexError):
            np.copyto(*late.pop())
        return as_numbers(name, values)

    monkeypatch.setattr(trial, "_as_numbers", finishing)
    with pytest.raises(AssertionError, match=r"early_hit\n  got +outcome carambola"):
        carambola.check_kernel(forgets_to_wait)
