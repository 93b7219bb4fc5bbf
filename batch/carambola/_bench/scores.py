"""From the seconds of the kernels' turns to the rows of a ranking."""

from itertools import accumulate
from math import comb, nan
from statistics import median
from typing import Any

import pandas as pd

from carambola._bench.entrant import Entrant

SETTING = ["workers", "shots_asked"]
"""The columns that are the same throughout one ranking."""

_COLUMNS = [
    *("kernel", "correct", "fault_kind", "fault", "shots_per_second", "slowest", "fastest"),
    *("turns", "ratio", "ratio_low", "ratio_high", "baseline"),
    *("compile_seconds", "shots", "columns", "result_bytes", *SETTING, "cores_busy"),
]

_LASTING_SHARE, _LASTING_SECONDS = 0.02, 2e-6
"""Two processes that run the same code can differ by this much for life, which no turns cancel."""

Row = dict[str, Any]


def verdict(entrant: Entrant, shots: int, seconds: list[float], cores_busy: float) -> Row:
    return {
        "kernel": entrant.name,
        "correct": not entrant.fault if entrant.answers else None,
        "compile_seconds": float(entrant.compile_seconds),
        "columns": entrant.columns,
        "result_bytes": entrant.result_bytes,
        "fault": entrant.fault,
        "fault_kind": entrant.fault_kind,
        "shots": shots,
        "seconds": seconds,
        "cores_busy": cores_busy,
    }


def ranking_of(rows: list[Row], baseline: str, provenance: Row) -> pd.DataFrame:
    rows = [row | _speeds(row) for row in rows]
    bases = {_setting(row): row for row in rows if row["kernel"] == baseline and row["turns"]}
    rows = [row | _ratios(row, bases.get(_setting(row))) for row in rows]
    types = {"correct": "boolean", "fault": "string", "fault_kind": "string"}
    table = pd.DataFrame(rows).astype(types)
    table = table.assign(**provenance, baseline=baseline)[[*_COLUMNS, *provenance]]
    return table.sort_values(
        [*SETTING, "shots_per_second"], ascending=[True, True, False], ignore_index=True
    )


def _setting(row: Row) -> tuple[int, ...]:
    return tuple(row[name] for name in SETTING)


def _speeds(row: Row) -> Row:
    shots, seconds = row["shots"], [] if row["fault"] else row["seconds"]
    speeds = [shots / each for each in seconds]
    return {
        "shots": shots if seconds else 0,
        "speeds": speeds,
        "turns": len(speeds),
        "shots_per_second": shots / median(seconds) if seconds else nan,
        "slowest": min(speeds, default=nan),
        "fastest": max(speeds, default=nan),
    }


def _ratios(row: Row, base: Row | None) -> Row:
    if base is None or not row["turns"]:
        return dict.fromkeys(["ratio", "ratio_low", "ratio_high"], nan)
    same_rounds = zip(row["speeds"], base["speeds"], strict=False)  # Either may have stopped.
    ratios = [speed / base_speed for speed, base_speed in same_rounds]
    low, high = median_interval(ratios)
    margin = 1 + _LASTING_SHARE + _LASTING_SECONDS / median(row["seconds"])
    return {"ratio": median(ratios), "ratio_low": low / margin, "ratio_high": high * margin}


def median_interval(values: list[float]) -> tuple[float, float]:
    """At 95%, by the sign test, which assumes nothing about the noise.

    Each value is as likely to lie above the true median as below it. So the median is under the
    k-th smallest as often as a coin shows fewer than k heads, which must be at most 1 time in 40.
    """
    count, ordered = len(values), sorted(values)
    ways_up_to = accumulate(comb(count, heads) for heads in range(count))
    k = sum(40 * ways <= 2**count for ways in ways_up_to)
    return (ordered[k - 1], ordered[-k]) if k else (nan, nan)
