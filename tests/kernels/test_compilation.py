import os
import platform
import re

import numba
import numpy as np
import pytest

from carambola_kernels import boards, exhaustive, laps, runs, shots
from tests import commands

bounds_checked = os.environ.get("NUMBA_BOUNDSCHECK") == "1"
without_checks = pytest.mark.skipif(bounds_checked, reason="belongs to the ordinary pass")


@pytest.mark.skipif(not bounds_checked, reason="belongs to the bounds-checked pass")
def test_the_bounds_checked_pass_really_checks():
    with pytest.raises(IndexError):
        shots.play((np.ones(1, np.int64),) * 6, 3, shots.empty_endings(2))


needs_avx2 = pytest.mark.skipif(
    "+avx2" not in numba.core.codegen.get_host_cpu_features(), reason="reads AVX2 assembly"
)
needs_new_numba = pytest.mark.skipif(
    numba.version_info.short < (0, 61), reason="leaves the per-shot loops scalar"
)


@pytest.mark.slow
@without_checks
@needs_avx2
@needs_new_numba
@pytest.mark.parametrize(
    ("processor", "register"), [("haswell", "ymm"), ("skylake-avx512", "[yz]mm")]
)
def test_the_loop_for_few_cushions_fills_whole_registers(processor, register):
    """Each leg takes two unsigned minima. In half a register they would be on `xmm`."""
    code = """
from carambola_kernels.few_cushions import loop_for
for kernel in loop_for(3, True), loop_for(6, True), loop_for(6, False):
    print(*kernel.compile(cache=False).inspect_asm().values(), end="\\0")
"""
    target = {"NUMBA_CPU_NAME": processor, "NUMBA_CPU_FEATURES": ""}
    *assemblies, _ = commands.python(code, env=os.environ | target).out.split("\0")
    for assembly, legs in zip(assemblies, (3, 6, 6), strict=True):
        assert len(re.findall(rf"vpminud\s.*%{register}", assembly)) >= 2 * legs
        assert "gather" not in assembly


@pytest.mark.slow
@without_checks
@needs_avx2
@needs_new_numba
@pytest.mark.parametrize(
    ("kernel", "work"),
    [
        (laps.play_by_laps, "min div"),
        (exhaustive.tally_reds, "add"),
        (runs.list_carambolas, "add"),
        (boards.put_corners, "div"),
    ],
)
def test_hot_loops_are_vectorised(kernel, work):
    [assembly] = kernel.compile(cache=False).inspect_asm().values()
    for operation in work.split():
        assert re.search(rf"\b(vp{operation}\w+|v{operation}p[sd])\s.*%[xyz]mm", assembly)


@pytest.mark.slow
@without_checks
@pytest.mark.skipif(platform.machine() != "x86_64", reason="names an x86 processor")
def test_kernels_are_right_on_a_processor_without_avx(tmp_path):
    code = """
import sys, carambola
report = carambola.sweep(sys.argv[1], 20, tables=["boards", "carambolas", "shots"])
print(report.verify(exhaustive=True).reds_tested, *report.shots().outcome.value_counts(sort=False))
"""
    baseline = {"NUMBA_CPU_NAME": "x86-64", "NUMBA_CPU_FEATURES": ""}
    environment = {**os.environ, **baseline, "NUMBA_CACHE_DIR": str(tmp_path / "cache")}
    result = commands.python(code, tmp_path / "report", env=environment)
    assert result.out == "116964 3472 16524 15136 81832\n", result.err


@pytest.mark.slow
@without_checks
def test_every_kernel_gives_the_same_answers_uncompiled(tmp_path):
    code = """
import sys, warnings, carambola as c
warnings.simplefilter("error", RuntimeWarning)
for k in (0, 3, 6, 7, 300):
    print(c.simulate(c.sample_shots(600, 10**9, cushions=k), cushions=k).to_csv())
report = c.sweep(sys.argv[1], 9, tables=["boards", "shots", "runs"])
print(report.verify(exhaustive=True), report.boards().to_csv(), report.carambolas().to_csv())
for table in c.summarize_reds(9), c.find_carambolas(9), c.find_carambolas(9, red=(1, 3)):
    print(table.to_csv())
print(c.move_balls(dict(width=9, height=7, x=1, y=2, vx=2**62, vy=[-5, 3]), 2**62 + 1))
"""
    compiled = commands.python(code, tmp_path / "compiled")
    assert compiled.code == 0, compiled.err
    environment = {**os.environ, "NUMBA_DISABLE_JIT": "1"}
    assert commands.python(code, tmp_path / "plain", env=environment) == compiled
