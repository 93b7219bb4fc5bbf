"""A ranking, as the command prints it."""

import textwrap
from collections.abc import Hashable, Iterator
from typing import Any

import pandas as pd

from carambola._base.system import allowed_cpus
from carambola._base.wording import plural
from carambola._bench.built_in import BUILT_IN, PEERS
from carambola._bench.contest import FEWEST_TURNS
from carambola._bench.scores import SETTING

_WIDTH = 80
_CORES_OF_DOUBT = 0.25
_HEADER = "correct", "shots/s", "spread", "ratio", "95% interval", "columns", "bytes", "compile"
_CELL_WIDTHS = 7, 12, 6, 6, 12, 7, 5, 7

_Row = dict[Hashable, Any]


def as_text(ranking: pd.DataFrame) -> str:
    """A table for each size and number of threads, what was measured, and then each fault."""
    settings = [rows for _, rows in ranking.groupby(SETTING)]
    if len(settings) == 1:
        tables, caption = [_table(ranking)], f"{_setting(ranking)}. {_method(ranking)}"
    else:
        tables = [f"{_setting(rows)}\n{_table(rows)}" for rows in settings]
        caption = _method(ranking)
    notes = map(_wrapped, [caption, *_shortened(ranking), _origin(ranking)])
    return "\n\n".join([*tables, "\n".join(notes), *_faults(ranking)])


def _wrapped(sentences: str) -> str:
    return textwrap.fill(sentences, _WIDTH, break_on_hyphens=False)


def _origin(ranking: pd.DataFrame) -> str:
    first = ranking.iloc[0]
    return f"Measured by carambola {first.version} on {first.date:%Y-%m-%d}, on {first.cpu}."


def _setting(rows: pd.DataFrame) -> str:
    first = rows.iloc[0]
    return f"{plural(first.shots_asked, 'shot')} on {plural(first.workers, 'thread')}"


def _method(ranking: pd.DataFrame) -> str:
    first = ranking.iloc[0]
    shots = f"Sides up to {first.max_size:,}, and {plural(first.cushions, 'cushion')}."
    if not ranking.turns.any():
        return f"{shots} No kernel was timed."
    return (
        f"{shots} A speed is the median of up to {plural(ranking.turns.max(), 'turn')}, and its "
        f"spread is their range over the median. Ratios are to {first.baseline}. Bytes are the "
        "size of the result for one shot."
    )


def _table(rows: pd.DataFrame) -> str:
    records = rows.to_dict("records")
    table = "\n".join(_line(*cells) for cells in [("kernel", *_HEADER), *map(_cells, records)])
    ranked = [row for row in records if row["turns"]]
    theirs = [row for row in ranked if row["kernel"] not in (*BUILT_IN, row["baseline"])]
    findings, busy = list(map(_finding, theirs)), rows.cores_busy.max()
    if busy > len(allowed_cpus()) - rows.workers.max() + _CORES_OF_DOUBT:
        findings.append(
            f"Meanwhile other programs used {busy:.1f} cores, so kernels with threads may look far "
            "slower. Use an idle machine, give fewer --workers, or set OMP_WAIT_POLICY=passive."
        )
    return "\n".join([table, "", *map(_wrapped, findings)]).rstrip()


def _finding(row: _Row) -> str:
    name, baseline, low, high = row["kernel"], row["baseline"], row["ratio_low"], row["ratio_high"]
    if pd.isna(row["ratio"]):
        return f"{name} has no ratio, since {baseline} has no speed."
    if pd.isna(low):
        return f"{name} had too few turns to compare with {baseline}; give --turns {FEWEST_TURNS}."
    interval = f"{_ratio(low)} to {_ratio(high)}"
    if low <= 1 <= high:
        return f"{name} is not significantly different from {baseline} ({interval})."
    return f"{name} is {interval} times as fast as {baseline}."


def _ratio(value: float) -> str:
    return f"{value:.2f}" if 0.1 <= value < 100 else f"{float(f'{value:.2g}'):g}"


def _cells(row: _Row) -> tuple[str, ...]:
    correct = {True: "yes", False: "NO"}.get(row["correct"], "-")
    if row["fault_kind"] in ("error", "stopped"):  # It gave no answer to judge.
        correct = row["fault_kind"]
    speed = spread = ratio = interval = "-"
    if row["turns"]:
        three_digits = float(f"{row['shots_per_second']:.3g}")
        speed = f"{three_digits:,.12g}"
    if row["turns"] > 1:
        spread = f"{(row['fastest'] - row['slowest']) / row['shots_per_second']:.0%}"
    if pd.notna(row["ratio"]):
        ratio = _ratio(row["ratio"])
    if pd.notna(row["ratio_low"]) and row["kernel"] != row["baseline"]:
        interval = f"{_ratio(row['ratio_low'])}-{_ratio(row['ratio_high'])}"
    costs = str(row["columns"]), str(row["result_bytes"]), f"{row['compile_seconds']:.2f} s"
    return row["kernel"], correct, speed, spread, ratio, interval, *costs


def _line(name: str, *cells: str) -> str:
    """A long name may take the first cell's spare room, or else has a line of its own."""
    numbers = " ".join(map(str.rjust, cells, _CELL_WIDTHS)).lstrip()
    if len(name) + len(numbers) < _WIDTH:
        return name + numbers.rjust(_WIDTH - len(name))
    return f"{textwrap.fill(name, _WIDTH)}\n{numbers.rjust(_WIDTH)}"


def _shortened(ranking: pd.DataFrame) -> Iterator[str]:
    """Say where a stepper had time for only some of the shots, or for none."""
    for name in (name for name, peer in PEERS.items() if peer.stepping):
        rows = ranking[ranking.kernel == name]
        cut = rows.shots[rows.shots.between(1, rows.shots_asked - 1)]
        if len(cut):
            at_most = "at most " if rows.shots.nunique() > 1 else ""
            yield f"{name} was timed on {at_most}the first {plural(cut.max(), 'shot')}."
        if rows.shots_asked.nunique() < ranking.shots_asked.nunique():
            yield f"{name} is left out where even one shot would take it too many steps."


def _faults(ranking: pd.DataFrame) -> Iterator[str]:
    """Errors are left out, since the command prints them on standard error."""
    faults = ranking[ranking.fault_kind.isin(["wrong", "stopped"])]
    faults = faults.drop_duplicates(["kernel", "fault"])
    for name, fault in zip(faults.kernel, faults.fault, strict=True):
        summary, *details = fault.splitlines()
        wrapped = textwrap.wrap(summary, _WIDTH, initial_indent="  ", subsequent_indent="  ")
        yield "\n".join([name, *wrapped, *details])
