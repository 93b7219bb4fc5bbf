"""Try `bench`'s verdicts where the answer is known: `python -m benchmarks.accuracy [REPEATS]`.

Identical copies should differ significantly in at most 5% of runs. A kernel that works 10% longer
should be found slower in 90%. None should win by its idle threads, or by being passed as a
function. Kernels that really differ should get the ratio that `timeit` finds.
"""

import os
import re
import subprocess
import sys
from itertools import product
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory

import carambola
from benchmarks.peers import in_numba

ROOT = Path(__file__).parents[1]
THREADED = (ROOT / "benchmarks/peers/in_numba.py").read_text(encoding="utf-8")
MANUAL = (ROOT / "docs/kernels.md").read_text(encoding="utf-8")
KERNELS = {
    "threaded Numba": THREADED,
    "serial Numba": THREADED.replace("parallel=True", "parallel=False"),
    "NumPy": re.search(r"^# mine.py\n(.*?)^```", MANUAL, re.M | re.S)[1],
}
# Playing a tenth of the shots again would take far more than a tenth, for its own page faults.
A_TENTH_MORE = """
from time import perf_counter

def play(*shots, once=play):
    began = perf_counter()
    endings = once(*shots)
    finish = began + 1.1 * (perf_counter() - began)
    while perf_counter() < finish:
        pass
    return endings
"""
SPINNING = 'import os; os.environ["OMP_WAIT_POLICY"] = "active"'
ONE_BLAS_CALL = """
def play(*shots, once=play, matrix=np.ones((160, 160))):
    endings = once(*shots)
    matrix @ matrix
    return endings
"""
NUMBA = ["threaded Numba", "serial Numba"]


def differs(new):
    return new.ratio_low > 1 or new.ratio_high < 1


def wins(new):
    return new.ratio_low > 1


def loses(new):
    return new.ratio_high < 1


# What the rival adds to the same source, or the function that it is; and the verdict to count.
QUESTIONS = {
    "copies differ": ("", differs),
    "a tenth more work found": (A_TENTH_MORE, loses),
    "a copy that spins wins": (SPINNING, wins),
    "a copy with a BLAS call wins": (ONE_BLAS_CALL, wins),
    "a function differs from its file": (in_numba.play, differs),
}
CASES = [
    *(("copies differ", kernel, {"turns": turns}) for kernel in KERNELS for turns in (6, None)),
    *(("copies differ", kernel, {"turns": 100}) for kernel in NUMBA),
    ("copies differ", "NumPy", {"shots": 10**5, "turns": 100}),
    *(("copies differ", kernel, {"shots": 10**4, "turns": 1000}) for kernel in KERNELS),
    *(("a tenth more work found", kernel, {}) for kernel in NUMBA),
    ("a copy that spins wins", "threaded Numba", {}),
    ("a copy with a BLAS call wins", "threaded Numba", {}),
    ("a function differs from its file", "threaded Numba", {"workers": 1}),
]

# A kernel of `unlike`, its baseline, the shots and the workers.
PAIRS = [
    ("in_numpy", "in_numba", 10**6, 1),
    ("narrow_and_half_again", "in_numba", 10**6, 1),
    ("threaded_in_numba", "in_numpy", 10**6, 2),
    ("threaded_and_narrow", "threaded_in_numba", 10**6, 2),
    ("threefold", "in_numba", 10**4, 1),
    ("threefold", "in_numba", 10**3, 1),
]
BY_TIMEIT = """
import statistics, timeit, carambola
from benchmarks.unlike import {old} as old, {new} as new

table = carambola.sample_shots({shots}, aimed=False)
shots = [table[name].to_numpy() for name in table]

def seconds(play):
    play(*shots)
    return timeit.timeit(lambda: play(*shots), number=10**7 // {shots})

print(statistics.median(seconds(old) / seconds(new) for _ in range(31)))
"""


def ratio_by_timeit(new, old, shots, workers):
    """In a new process. The two take turns, since the machine's speed drifts."""
    command = [sys.executable, "-c", BY_TIMEIT.format(new=new, old=old, shots=shots)]
    environment = os.environ | {"NUMBA_NUM_THREADS": str(workers)}
    return float(subprocess.check_output(command, cwd=ROOT, env=environment))


def both_ratios(new, old, shots, workers):
    """By `bench`, and by `timeit`."""
    both = {name: f"benchmarks.unlike:{name}" for name in (old, new)}
    table = carambola.benchmark(both, baseline=old, shots=shots, workers=workers)
    row = table.set_index("kernel").loc[new]
    plain = ratio_by_timeit(new, old, shots, workers)
    found = f"{row.ratio:.3f} ({row.ratio_low:.3f} to {row.ratio_high:.3f})"
    print(f"{new} against {old}, {shots} shots: bench {found}, timeit {plain:.3f}", flush=True)
    return row.ratio, plain


def row_of(rival, kernel, options):
    """In a comparison with the kernel."""
    with TemporaryDirectory() as folder:
        both = {"old": f"{folder}/old.py:play", "new": rival}
        Path(folder, "old.py").write_text(KERNELS[kernel], encoding="utf-8")
        if not callable(rival):
            Path(folder, "new.py").write_text(KERNELS[kernel] + rival, encoding="utf-8")
            both["new"] = f"{folder}/new.py:play"
        table = carambola.benchmark(both, baseline="old", keep_going=rival is SPINNING, **options)
    rows = table.set_index("kernel")
    assert rows.correct["old"] and (rows.correct["new"] or "still busy" in rows.fault["new"])
    return rows.loc["new"]


def main(repeats=9):
    verdicts = {question: [] for question in QUESTIONS}
    for _, (question, kernel, options) in product(range(int(repeats)), CASES):
        rival, verdict = QUESTIONS[question]
        new = row_of(rival, kernel, options)
        verdicts[question].append(answer := bool(verdict(new)))
        found = f"{new.ratio_low:.3f} to {new.ratio_high:.3f}" if new.correct else new.fault_kind
        print(f"{kernel}, {options}: {found}; {question}: {answer}", flush=True)
    ratios = {pair: [both_ratios(*pair) for _ in range(int(repeats))] for pair in PAIRS}
    for question, answers in verdicts.items():
        print(f"{question}: {sum(answers)} of {len(answers)}")
    for pair, runs in ratios.items():
        by_bench, by_timeit = map(median, zip(*runs, strict=True))
        print(f"{pair}: bench {by_bench:.2f}, timeit {by_timeit:.2f}")


if __name__ == "__main__":
    main(*sys.argv[1:])
