"""The laws as a table of formulas, read from the very code that fills `runs`."""

from collections.abc import Iterator
from fractions import Fraction
from functools import lru_cache
from itertools import pairwise
from typing import TYPE_CHECKING, NamedTuple

from carambola._base.rules import checked_sweep_cushions
from carambola._boards.text_table import TextTable
from carambola_kernels.laws import Laws, law_numbers, laws_for
from carambola_kernels.legs import Ray, rays
from carambola_kernels.runs import run_by_law
from carambola_kernels.unfolding import Walls, walls_before_leg

if TYPE_CHECKING:
    import pandas as pd


class _Law(NamedTuple):
    red_x: str
    red_y: str
    dx: int
    dy: int
    steps: str
    length: str


def find_laws(cushions: int = 3) -> "pd.DataFrame":
    """List the formulas that give every run of scoring reds, on every board there is.

    Parameters
    ----------
    cushions : int
        Cushions wanted before the red, from 0 to 100.

    Returns
    -------
    DataFrame
        On a board that meets the condition in `boards`, the other columns give a row of
        `find_runs`, unless `length` is 0. A board may meet several conditions.
        `dx` and `dy` are integers. The rest is text in `n` and `m`, for Python, `DataFrame.query`,
        `DataFrame.eval` and SQL. Rows go from tall boards to wide ones, and then by `steps`.

    Examples
    --------
    >>> carambola.find_laws(cushions=0)
       boards red_x red_y  dx  dy steps length
    0   m < n     1     1   1   1     1  m - 2
    1  m >= n     1     1   1   1     1  n - 2
    >>> law = carambola.find_laws().iloc[-1]
    >>> boards = carambola.summarize_boards(n=7, m=[25, 26]).query(law.boards)
    >>> boards.m.tolist(), boards.eval(law.length).tolist()
    ([26], [5])
    """
    return laws_table(cushions).as_frame()


def laws_table(cushions: int) -> TextTable:
    cushions = checked_sweep_cushions(cushions)
    rows = [(between(tall, wide, cushions), *law) for law, (tall, wide) in _merged_laws(cushions)]
    return TextTable(["boards", *_Law._fields], rows, cushions)


def _merged_laws(cushions: int) -> Iterator[tuple[_Law, tuple[Ray, Ray]]]:
    """Each law, and the rays that it holds between. It may go on across a ray that scores."""
    laws = laws_for(cushions)
    spans: dict[_Law, tuple[Ray, Ray]] = {}
    for sector, (tall, wide) in enumerate(pairwise(rays(cushions))):
        walls = walls_before_leg(cushions, tall[0] + wide[0], tall[1] + wide[1])
        for number in range(*law_numbers(laws, 2 * sector)):
            law = _formulas(laws, number, walls)
            first_ray, _ = spans.get(law, (tall, wide))
            spans[law] = first_ray, wide
        if not scores_on(wide, cushions):
            yield from spans.items()
            spans = {}


def _formulas(laws: Laws, number: int, walls: Walls) -> _Law:
    """A run is linear in the sides, so three boards settle it. They need not be legal ones."""
    origin, unit_n, unit_m = (
        run_by_law(laws, number, n - 1, m - 1, walls) for n, m in ((0, 0), (1, 0), (0, 1))
    )
    x, y, _, _, steps, length = (
        linear_formula(at_n - constant, at_m - constant, constant)
        for constant, at_n, at_m in zip(origin, unit_n, unit_m, strict=True)
    )
    return _Law(x, y, origin.dx, origin.dy, steps, length)


def scores_on(ray: Ray, cushions: int) -> bool:
    """On any other ray the corner comes before the scoring leg."""
    return sum(ray) == cushions + 2


def between(tall: Ray, wide: Ray, cushions: int) -> str:
    """A ray that scores obeys the laws of both its sides. It is given to the one nearer square."""
    conditions = []
    if 0 not in tall:
        included = scores_on(tall, cushions) and tall[0] >= tall[1]
        conditions.append(comparison(tall, ">=" if included else ">"))
    if 0 not in wide:
        included = scores_on(wide, cushions) and wide[0] < wide[1]
        conditions.append(comparison(wide, "<=" if included else "<"))
    return " and ".join(conditions)


@lru_cache(maxsize=2**12)  # Neighbouring laws share most of theirs.
def linear_formula(per_n: int, per_m: int, constant: int) -> str:
    """Text that Python, pandas and SQL all accept. A spreadsheet would run a leading minus."""
    terms = [(per_n, "n"), (per_m, "m")] if per_n >= 0 else [(per_m, "m"), (per_n, "n")]
    signed = [signed_term(factor, name) for factor, name in [*terms, (constant, "")] if factor]
    return " ".join(signed).removeprefix("+ ")


def signed_term(factor: int | Fraction, name: str) -> str:
    sign, size = "-" if factor < 0 else "+", abs(factor)
    if not name:
        return f"{sign} {size}"
    return f"{sign} {name}" if size == 1 else f"{sign} {size}*{name}"


def comparison(ray: Ray, operator: str) -> str:
    """Compare a board's width with the ray's: `p * b` with `q * a`, for the ray `a / b = p / q`."""
    p, q = ray
    return f"{linear_formula(0, p, 0)} {operator} {linear_formula(q, 0, p - q)}"
