"""Shots with known endings, and the first one that a kernel gets wrong."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import reduce
from itertools import product
from typing import Any, Self

import numpy as np
import pandas as pd

from carambola._base.errors import InputError
from carambola._base.rules import ENDING_COLUMNS, SHOT_COLUMNS
from carambola._bench.entrants import threaded
from carambola._shots.sample import sample_shots
from carambola_kernels.arrays import Columns
from carambola_kernels.constants import OUTCOMES
from carambola_kernels.shots import play_any_cushions

_SMALL_SIDE = 20
_MOST_HARD_SHOTS, _FEWEST_HARD_SHOTS = 100_000, 10_000
_LARGEST_TEXT_SIDE = 80


@dataclass(frozen=True)
class Trial:
    name: str
    cushions: int
    shots: Columns
    expected: dict[str, Any]

    @classmethod
    def of(cls, name: str, shots: Columns, cushions: int, workers: int) -> Self:
        """The endings come from Euclid's kernel, so that our fast ones are checked as well."""
        shots = np.ascontiguousarray(shots, np.int64)
        shots.flags.writeable = False
        return cls(name, cushions, shots[:], threaded(play_any_cushions, cushions, workers)(*shots))

    def __len__(self) -> int:
        return len(self.shots[0])

    def head(self, rows: int) -> Self:
        expected = {name: values[:rows] for name, values in self.expected.items()}
        return replace(self, shots=self.shots[:, :rows], expected=expected)

    def first_fault(self, result: object) -> str | None:
        """What is wrong with the first wrong shot. A malformed result raises `InputError`."""
        got = self._columns(result)
        right = {**dict(zip(SHOT_COLUMNS, self.shots, strict=True)), **self.expected}
        differs = {name: _as_numbers(name, values) != right[name] for name, values in got.items()}
        wrong = reduce(np.logical_or, differs.values())
        if not wrong.any():
            return None
        row = int(wrong.argmax())
        shot = self.shots[:, row].tolist()
        shown = [name for name in got if name in ENDING_COLUMNS or differs[name][row]]
        options = f" --cushions {self.cushions}" * (self.cushions != 3)
        options += " -o shot.png" * (max(shot) > _LARGEST_TEXT_SIDE)
        return (
            f"wrong on {wrong.sum():,} of {len(self):,} {self.name}, first at row {row:,}\n"
            f"  expected  {_spell({name: right[name][row] for name in shown})}\n"
            f"  got       {_spell({name: got[name].iloc[row] for name in shown})}\n"
            f"  see it    carambola show {' '.join(map(str, shot))}{options}"
        )

    def _columns(self, result: object) -> dict[str, "pd.Series[Any]"]:
        if not isinstance(result, Mapping | pd.DataFrame):
            raise InputError(f"it is a {type(result).__name__}, not a mapping or a DataFrame")
        if "outcome" not in result:
            raise InputError("it has no column `outcome`")
        columns = {}
        for name, values in result.items():
            if name not in (*ENDING_COLUMNS, *SHOT_COLUMNS) or name in columns:
                raise InputError(f"column {name!r} is not a new one of {', '.join(ENDING_COLUMNS)}")
            try:
                shape = np.shape(values)
                if shape != (len(self),):
                    raise ValueError(f"it has shape {shape}, for {len(self):,} shots")
                columns[str(name)] = pd.Series(values, copy=False)
            except (ValueError, TypeError) as error:
                raise InputError(f"column {name} needs one value a shot: {error}") from None
        return columns


def trials(count: int, max_size: int, cushions: int, workers: int) -> list[Trial]:
    """The simplest come first, so that a fault is shown on a small board. The last is timed."""
    hard = min(max(count, _FEWEST_HARD_SHOTS), _MOST_HARD_SHOTS)
    inputs = {
        "shots of the small boards": every_shot(min(max_size, _SMALL_SIDE)),
        "hard shots": sample_shots(hard, max_size, cushions=cushions).to_numpy().T,
        "timed shots": sample_shots(count, max_size, aimed=False).to_numpy().T,
    }
    return [Trial.of(name, shots, cushions, workers) for name, shots in inputs.items()]


def every_shot(max_size: int) -> Columns:
    boards = sorted(product(range(3, max_size + 1), repeat=2), key=max)
    axes = (([n], [m], (0, n - 1), (0, m - 1), range(1, n - 1), range(1, m - 1)) for n, m in boards)
    return np.array([shot for board in axes for shot in product(*board)]).T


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
    numbers = (names.index(value) if value in names else value for value in distinct)
    return np.array([*numbers, -1], object).take(codes)


def _spell(ending: dict[str, Any]) -> str:
    if ending["outcome"] is not pd.NA and ending["outcome"] in range(len(OUTCOMES)):
        ending = {**ending, "outcome": OUTCOMES[int(ending["outcome"])]}
    return ", ".join(f"{name} {value}" for name, value in ending.items())
