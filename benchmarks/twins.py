"""Try `bench`'s verdicts where the answer is known: `python -m benchmarks.twins [REPEATS]`.

Two copies of a kernel should be told apart at most one time in twenty. A kernel that works a tenth
longer should be found slower nine times in ten.
"""

import re
import sys
from collections import Counter
from itertools import product
from pathlib import Path
from tempfile import TemporaryDirectory

import carambola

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
NUMBA = ["threaded Numba", "serial Numba"]
# The kernel, the shots and turns, and what its rival adds to the same source.
CASES = [
    *((kernel, *size, "") for kernel, size in product(KERNELS, [(10**6, 6), (10**6, None)])),
    *((kernel, 10**6, 100, "") for kernel in NUMBA),
    ("NumPy", 10**5, 100, ""),
    *((kernel, 10**4, 1000, "") for kernel in KERNELS),
    *((kernel, 10**6, None, A_TENTH_MORE) for kernel in NUMBA),
]


def interval(kernel, shots, turns, addition):
    """Of the rival's speed over the kernel's."""
    with TemporaryDirectory() as folder:
        Path(folder, "old.py").write_text(KERNELS[kernel], encoding="utf-8")
        Path(folder, "new.py").write_text(KERNELS[kernel] + addition, encoding="utf-8")
        specs = {name: f"{folder}/{name}.py:play" for name in ("old", "new")}
        table = carambola.benchmark(specs, shots=shots, turns=turns, baseline="old")
    new = table.set_index("kernel").loc["new"]
    assert new.correct, new.fault
    return new.ratio_low, new.ratio_high


def main(repeats=9):
    verdicts = Counter()
    for _, case in product(range(int(repeats)), CASES):
        kernel, shots, turns, addition = case
        low, high = interval(*case)
        if addition:
            question, answer = "a tenth more work found", high < 1
        else:
            question, answer = "copies told apart", low > 1 or high < 1
        verdicts[question, bool(answer)] += 1
        setting = f"{kernel}, {shots:,} shots, {turns or 'default'} turns"
        print(f"{setting}: {low:.3f} to {high:.3f}; {question}: {answer}", flush=True)
    for question in sorted({question for question, _ in verdicts}):
        yes, no = verdicts[question, True], verdicts[question, False]
        print(f"{question}: {yes} of {yes + no}")


if __name__ == "__main__":
    main(*sys.argv[1:])
