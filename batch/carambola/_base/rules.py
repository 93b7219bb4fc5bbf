"""What makes one number, shot or ball legal, and the words for when it is not.

The kernels only find the first illegal row; these functions explain it.
"""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from decimal import Decimal
from numbers import Integral, Rational, Real
from typing import Any

from carambola._base.errors import InputError, broken_rule
from carambola_kernels.constants import MAX_SHOT_CUSHIONS, MAX_SIDE, MAX_SWEEP_CUSHIONS
from carambola_kernels.constants import OUTCOMES as OUTCOMES

SHOT_COLUMNS = ("n", "m", "white_x", "white_y", "red_x", "red_y")
ENDING_COLUMNS = ("outcome", "cushions", "steps", "end_x", "end_y")
BALL_COLUMNS = ("width", "height", "x", "y", "vx", "vy")

INT64_MIN, INT64_MAX = -(2**63), 2**63 - 1
MAX_TEXT_CELLS = 10**7
TOO_SHORT = "a side must be at least 3, or there is no legal red"


@contextmanager
def in_row(row: int) -> Iterator[None]:
    """Mark a broken rule with the position of its row."""
    try:
        yield
    except InputError as error:
        error.row = row
        raise


def whole_number(name: str, value: object) -> int:
    """`value` as a Python int, if it is one beyond doubt."""
    if isinstance(value, bool) or not isinstance(value, Real | Decimal):
        raise broken_rule(name, value, f"must be a whole number, not {type(value).__name__}")
    if isinstance(value, Integral):
        return int(value)
    try:
        whole = int(value)  # type: ignore[arg-type]
    except (ValueError, OverflowError):  # NaN and infinity
        raise broken_rule(name, value, "must be a whole number") from None
    if whole != value:
        raise broken_rule(name, value, "must be a whole number")
    size: Any = abs(value)
    # From 2**53 on, or sooner in a narrower type, neighbouring floats are more than 1 apart.
    if not isinstance(value, Rational | Decimal) and (size + 1) - size != 1:
        raise broken_rule(name, value, "a float this large may have been rounded; use integers")
    return whole


def bounded(name: str, value: object, low: int = INT64_MIN, high: int = INT64_MAX) -> int:
    """A whole number from `low` to `high`, which by default is any int64."""
    whole = whole_number(name, value)
    if not low <= whole <= high:
        raise broken_rule(name, whole, f"must be from {low:,} to {high:,}")
    return whole


def checked_cushions(cushions: object, name: str = "cushions") -> int:
    return bounded(name, cushions, 0, MAX_SHOT_CUSHIONS)


def checked_sweep_cushions(cushions: object) -> int:
    return bounded("cushions", cushions, 0, MAX_SWEEP_CUSHIONS)


def checked_pair(name: str, cell: tuple[int, int]) -> tuple[int, int]:
    try:
        x, y = cell
    except (TypeError, ValueError):
        raise broken_rule(name, cell, "must be a pair (x, y)") from None
    if isinstance(cell, set | frozenset):
        raise broken_rule(name, cell, "a set has no order; give a pair (x, y)")
    refuse_misplaced_names(cell, [f"{name}_x", f"{name}_y"])
    return x, y


def refuse_misplaced_names(row: Any, columns: Sequence[str]) -> None:
    """A named tuple, a Series or a record is read by place, so its names must not say otherwise."""
    fields = getattr(row, "_fields", None) or getattr(getattr(row, "dtype", None), "names", None)
    names = [str(name) for name in (row.keys() if hasattr(row, "keys") else fields or ())]
    wanted = [column.casefold() for column in columns]
    for name, column in zip(map(str.casefold, names), wanted, strict=False):
        axes = {each.replace(" ", "_").split("_")[-1] for each in (name, column)}
        is_on_the_other_axis = axes == {"x", "y"}  # As `y` or `end_y` is, in place of `red_x`.
        if is_on_the_other_axis or (name in wanted and name != column):
            raise InputError(f"got {', '.join(names)}; give them in the order {', '.join(columns)}")


def checked_names(name: str, value: Iterable[str], known: Sequence[str]) -> list[str]:
    """One or more of `known`, each once and in the order given. A lone name needs no list."""
    wanted = [value] if isinstance(value, str) else list(value)
    unknown = [choice for choice in wanted if choice not in known]
    if unknown or not wanted:
        raise broken_rule(name, unknown, f"choose one or more of {', '.join(known)}")
    return list(dict.fromkeys(wanted))


def check_board(n: int, m: int) -> None:
    for name, side in (("n", n), ("m", m)):
        if side < 3:
            raise broken_rule(name, side, TOO_SHORT)
        if side > MAX_SIDE:
            raise broken_rule(name, side, f"a side must be at most {MAX_SIDE:,}")


def check_shot(n: int, m: int, white_x: int, white_y: int, red_x: int, red_y: int) -> None:
    check_board(n, m)
    for name, white, side in (("white_x", white_x, n), ("white_y", white_y, m)):
        if white not in (0, side - 1):
            raise broken_rule(name, white, f"the white must be on a corner, at 0 or {side - 1}")
    for name, red, side in (("red_x", red_x, n), ("red_y", red_y, m)):
        if not 0 < red < side - 1:
            rule = f"the red must be on an interior cell, off the walls: from 1 to {side - 2}"
            raise broken_rule(name, red, rule)


def check_text_board(n: int, m: int) -> None:
    if n * m > MAX_TEXT_CELLS:
        raise InputError(
            f"a {n:,} by {m:,} board has {n * m:,} cells, and text can show {MAX_TEXT_CELLS:,}; "
            "use `simulate` for the outcome, or `show -o FILE` for a picture"
        )
