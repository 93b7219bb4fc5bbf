"""Shots with known endings, and the first one that a result gets wrong."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import reduce
from typing import Any, Self

import numpy as np
import pandas as pd

from carambola._base.errors import InputError
from carambola._base.frames import Numbers
from carambola._base.rules import ENDING_COLUMNS, SHOT_COLUMNS
from carambola._base.wording import show_command
from carambola._bench.built_in import threaded
from carambola_kernels.arrays import Column, Columns
from carambola_kernels.constants import OUTCOMES
from carambola_kernels.shots import play_any_cushions


@dataclass(frozen=True)
class Trial:
    name: str
    cushions: int
    stored: dict[str, Numbers]
    """The shots' and the endings' columns, in the narrowest types, since each turn copies them."""
    start: int = 0
    """The stored row that comes first. Those before it come last."""

    @classmethod
    def of(cls, name: str, shots: Columns, cushions: int, workers: int) -> Self:
        """The endings come from Euclid's kernel, so that our fast ones are checked as well."""
        shots = np.ascontiguousarray(shots, np.int64)
        endings = threaded(play_any_cushions, cushions, workers)(*shots)
        columns = {**dict(zip(SHOT_COLUMNS, shots, strict=True)), **endings}
        return cls(name, cushions, {name: _narrowed(values) for name, values in columns.items()})

    def __len__(self) -> int:
        return len(self.stored["n"])

    def only(self, rows: slice | Column) -> Self:
        return replace(self, stored={name: values[rows] for name, values in self.stored.items()})

    def rotated(self, rows: int) -> Self:
        return replace(self, start=rows % len(self))

    def column(self, name: str, out: Numbers | None = None) -> Numbers:
        values = self.stored[name]
        return np.concatenate([values[self.start :], values[: self.start]], out=out)

    @property
    def shots(self) -> list[Column]:
        """A kernel's six arguments, as new arrays each time."""
        block = np.empty((len(SHOT_COLUMNS), len(self)), np.int64)  # One has fewer page faults.
        return list(map(self.column, SHOT_COLUMNS, block))

    def first_fault(self, got: Mapping[str, "pd.Series[Any]"]) -> str | None:
        """What is wrong with the first wrong shot. A malformed column raises `InputError`."""
        numbers = {name: _as_numbers(name, got[name]) for name in got}
        wrong = reduce(np.logical_or, (numbers[name] != self.column(name) for name in got))
        if not wrong.any():
            return None
        row = int(wrong.argmax())
        right = {name: int(self.column(name)[row]) for name in self.stored}
        shown = [
            name for name in got if name in ENDING_COLUMNS or numbers[name][row] != right[name]
        ]
        reminder = f"  hint      a kernel is not told the cushions; is yours for {self.cushions}?\n"
        return (
            f"wrong on {wrong.sum():,} of {len(self):,} {self.name}, first at row {row:,}\n"
            f"  expected  {_spell({name: right[name] for name in shown})}\n"
            f"  got       {_spell({name: got[name].iloc[row] for name in shown})}\n"
            f"{'' if self.cushions == 3 else reminder}"
            f"  see it    {show_command([right[name] for name in SHOT_COLUMNS], self.cushions)}"
        )


def _narrowed(values: Numbers) -> Numbers:
    return values.astype(np.min_scalar_type(values.max(initial=0)))


def _as_numbers(name: str, values: "pd.Series[Any]") -> Any:
    """Outcomes' names become their places. What is no number becomes one that is never right."""
    if values.dtype.kind in "iuf" and not values.hasnans:
        return values.to_numpy()
    if values.dtype.kind == "b" or pd.api.types.infer_dtype(values) == "mixed":
        raise InputError(
            f"column {name} holds {type(values.iloc[0]).__name__}, not numbers or names"
        )
    codes, distinct = values.factorize()
    names = OUTCOMES if name == "outcome" else ()
    numbers = [names.index(value) if value in names else value for value in distinct]
    all_whole = all(isinstance(number, int) for number in numbers)
    # A missing value has the code -1, which takes the last of these.
    return np.array([*numbers, -1], None if all_whole else object).take(codes)


def _spell(ending: dict[str, Any]) -> str:
    if ending["outcome"] is not pd.NA and ending["outcome"] in range(len(OUTCOMES)):
        ending = {**ending, "outcome": OUTCOMES[int(ending["outcome"])]}
    return ", ".join(f"{name} {value}" for name, value in ending.items())
