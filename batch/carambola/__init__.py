"""Exact batch analysis of diagonal billiards.

Names load on first use, so that a command pays only for the libraries it needs.
"""

from importlib import import_module
from typing import TYPE_CHECKING

__version__ = "0.1.0"

if TYPE_CHECKING:
    from carambola import judge, plot
    from carambola._balls.many import move_balls
    from carambola._balls.one import Ball, Table
    from carambola._base.errors import InputError, ReportError
    from carambola._boards.count import count_carambolas
    from carambola._boards.dataframes import find_carambolas, summarize_boards
    from carambola._report.reader import Report, open_report
    from carambola._report.sweep import sweep
    from carambola._shots.simulate import simulate
    from carambola._shots.trace import trace

__all__ = [
    "Ball",
    "InputError",
    "Report",
    "ReportError",
    "Table",
    "count_carambolas",
    "find_carambolas",
    "judge",
    "move_balls",
    "open_report",
    "plot",
    "simulate",
    "summarize_boards",
    "sweep",
    "trace",
]

_HOMES = {
    "Ball": "_balls.one",
    "InputError": "_base.errors",
    "Report": "_report.reader",
    "ReportError": "_base.errors",
    "Table": "_balls.one",
    "count_carambolas": "_boards.count",
    "find_carambolas": "_boards.dataframes",
    "move_balls": "_balls.many",
    "open_report": "_report.reader",
    "simulate": "_shots.simulate",
    "summarize_boards": "_boards.dataframes",
    "sweep": "_report.sweep",
    "trace": "_shots.trace",
}

if not TYPE_CHECKING:  # Hidden, so that type checkers still catch a misspelt name.

    def __getattr__(name: str) -> object:
        if name in _HOMES:
            return getattr(import_module(f"{__name__}.{_HOMES[name]}"), name)
        if name in __all__:
            return import_module(f"{__name__}.{name}")
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")


def __dir__() -> list[str]:
    return [*__all__, "__version__"]
