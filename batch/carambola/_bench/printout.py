"""A ranking, as the command prints it."""

import textwrap
from collections.abc import Hashable, Iterator
from typing import Any

import pandas as pd

from carambola._base.wording import plural
from carambola._bench.contest import ROUNDS
from carambola._bench.entrants import PEERS
from carambola._bench.ranking import SETTING

_WIDTH = 80
_HEADER = "kernel", "correct", "shots a second", "spread", "to ours", "columns", "compiling"
_CELL_WIDTHS = 7, 14, 6, 8, 7, 9


def as_text(ranking: pd.DataFrame) -> str:
    """A table for each size and number of threads, what was measured, and then each fault."""
    settings = [rows for _, rows in ranking.groupby(SETTING)]
    if len(settings) == 1:
        tables, caption = [_table(ranking)], f"{_setting(ranking)}. {_method(ranking)}"
    else:
        tables = [f"{_setting(rows)}\n{_table(rows)}" for rows in settings]
        caption = _method(ranking)
    notes = (
        textwrap.fill(note, _WIDTH) for note in (caption, *_shortened(ranking), _origin(ranking))
    )
    return "\n\n".join([*tables, "\n".join(notes), *_faults(ranking)])


def _origin(ranking: pd.DataFrame) -> str:
    first = ranking.iloc[0]
    return f"Measured by carambola {first.version} on {first.date:%Y-%m-%d}, on {first.cpu}."


def _setting(rows: pd.DataFrame) -> str:
    first = rows.iloc[0]
    return f"{plural(first.shots_asked, 'shot')} on {plural(first.workers, 'thread')}"


def _method(ranking: pd.DataFrame) -> str:
    first = ranking.iloc[0]
    return (
        f"Sides up to {first.max_size:,}, and {plural(first.cushions, 'cushion')}. A speed is the "
        f"median of up to {ROUNDS} turns, and its spread is their range over the median."
    )


def _table(rows: pd.DataFrame) -> str:
    lines = [_HEADER, *map(_cells, rows.to_dict("records"))]
    return "\n".join(_line(*cells) for cells in lines)


def _cells(row: dict[Hashable, Any]) -> tuple[str, ...]:
    correct = {True: "yes", False: "NO"}.get(row["correct"], "-")
    speed = spread = ratio = "-"
    if row["turns"]:
        three_digits = float(f"{row['shots_per_second']:.3g}")
        speed, ratio = f"{three_digits:,.12g}", f"{row['ratio']:.3g}"
    if row["turns"] > 1:
        spread = f"{(row['fastest'] - row['slowest']) / row['shots_per_second']:.0%}"
    compiling = f"{row['compile_seconds']:.2f} s"
    return row["kernel"], correct, speed, spread, ratio, str(row["columns"]), compiling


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
        cut = rows.shots[rows.shots < rows.shots_asked]
        if len(cut):
            at_most = "at most " if rows.shots.nunique() > 1 else ""
            yield f"{name} was timed on {at_most}the first {plural(cut.max(), 'shot')}."
        if rows.shots_asked.nunique() < ranking.shots_asked.nunique():
            yield f"{name} is left out where even one shot would take it too many steps."


def _faults(ranking: pd.DataFrame) -> Iterator[str]:
    faults = ranking.dropna(subset="fault").drop_duplicates(["kernel", "fault"])
    for name, fault in zip(faults.kernel, faults.fault, strict=True):
        summary, *details = fault.splitlines()
        wrapped = textwrap.wrap(summary, _WIDTH, initial_indent="  ", subsequent_indent="  ")
        yield "\n".join([name, *wrapped, *details])
