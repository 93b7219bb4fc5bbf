import pytest

import carambola
from carambola._base import memory
from tests import commands


@pytest.mark.slow
@commands.needs_ulimit
@pytest.mark.parametrize("limit", ["RLIMIT_AS", "RLIMIT_DATA"])
def test_a_result_past_a_ulimit_gets_our_refusal(limit):
    limited = f"import resource; resource.setrlimit(resource.{limit}, (4 * 10**9,) * 2)"
    result = commands.python(f"{limited}; import carambola; carambola.find_carambolas(500)")
    assert "InputError: 95,194,192 rows need 5.3 GB" in result.err


@pytest.mark.slow
@commands.needs_ulimit
def test_a_result_that_would_leave_no_room_for_numba_is_not_given_it(tmp_path):
    # Arrow reserves a gigabyte of addresses if it can, so keep clear of a limit that just fits it.
    rows = carambola.sweep(tmp_path, 350, tables="runs").info()["totals"]["carambola"]
    code = f"""
import carambola, psutil, resource, sys
report, summarize = carambola.open_report(sys.argv[1]), carambola.summarize_boards
import carambola._report.selection, loky
limit = psutil.Process().memory_info().vms + {rows} * 67 + 10**7
resource.setrlimit(resource.RLIMIT_AS, (limit, limit))
try:
    summarize(int(({rows} * 67 / 72) ** 0.5))
except carambola.InputError:
    print(len(report.carambolas(n=7, m=10)))
"""
    assert commands.python(code, tmp_path) == (0, "16\n", "")


@pytest.mark.parametrize(
    ("line", "root", "files"),
    [
        ("0::/slurm/job/step", "", ("memory.max", "memory.current", "inactive_file")),
        ("0::/slurm/job/step", "", ("memory.high", "memory.current", "active_file")),
        (
            "4:memory:/slurm/job/step",
            "memory",
            ("memory.limit_in_bytes", "memory.usage_in_bytes", "total_inactive_file"),
        ),
    ],
)
@pytest.mark.parametrize("limited", ["", "slurm/job"])
def test_a_control_groups_limit_counts_less_what_is_in_use(
    tmp_path, monkeypatch, line, root, files, limited
):
    (tmp_path / "own").write_text(f"1:cpu:/\n{line}\n")
    for group, limit in (("slurm/job/step", "max"), (limited, "5000")):
        folder = tmp_path / root / group
        folder.mkdir(parents=True, exist_ok=True)
        (folder / "memory.max").write_text("max\n")
        (folder / files[0]).write_text(f"{limit}\n")
        (folder / files[1]).write_text("3000\n")
        (folder / "memory.stat").write_text(f"anon 2600\n{files[2]} 400\n")
    monkeypatch.setattr(memory, "_OWN_GROUPS", tmp_path / "own")
    monkeypatch.setattr(memory, "_GROUPS", tmp_path)
    assert memory.available_memory() == 2400
