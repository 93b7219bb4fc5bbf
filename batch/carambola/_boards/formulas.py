"""The number of carambolas as formulas: on one board, and on all boards up to a size."""

from fractions import Fraction
from itertools import pairwise
from typing import TYPE_CHECKING

from carambola._base.rules import checked_sweep_cushions
from carambola._boards.count import Reds, cubics, denominator
from carambola._boards.law_text import between, comparison, linear_formula, scores_on, signed_term
from carambola._boards.text_table import TextTable
from carambola_kernels.legs import family_legs, rays

if TYPE_CHECKING:
    import pandas as pd


def board_formulas(cushions: int = 3) -> "pd.DataFrame":
    """List the formulas for the number of carambolas on an `n` by `m` board, from all corners.

    Parameters
    ----------
    cushions : int
        Cushions wanted before the red, from 0 to 100.

    Returns
    -------
    DataFrame
        Every board meets exactly one condition in `boards`. The formula beside it, in `carambola`,
        gives that column of `summarize_boards`. Both are text for Python, pandas, DuckDB or SQLite.

    Examples
    --------
    >>> carambola.board_formulas(cushions=1)
                      boards      carambola
    0            2*m < n + 1        4*m - 8
    1  2*m >= n + 1 and m < n  4*n - 4*m - 4
    2                 m == n              0
    3  m > n and m <= 2*n - 1  4*m - 4*n - 4
    4            m > 2*n - 1        4*n - 8
    """
    return boards_table(cushions).as_frame()


def total_formulas(cushions: int = 3) -> "pd.DataFrame":
    """List the terms of the formula for the carambolas on all boards with sides up to `N`.

    Parameters
    ----------
    cushions : int
        Cushions wanted before the red, from 0 to 100.

    Returns
    -------
    DataFrame
        For any `N >= 1`, add up each `term` whose condition in `sizes` holds, to get
        `count_carambolas(N)`. Both are text. Python's `/` rounds, so for an exact value use
        `sympy.sympify(term, {"N": size})`. In pandas, round the sum, and make `N` a float, since
        `N**3` overflows an int64 from 2^21 on.

    Examples
    --------
    >>> carambola.total_formulas(cushions=1)
            sizes                            term
    0      N >= 1  2/3*N**3 - 5*N**2 + 34/3*N - 8
    1  N % 2 == 1                               1
    """
    return totals_table(cushions).as_frame()


def boards_table(cushions: int) -> TextTable:
    cushions, rows = checked_sweep_cushions(cushions), []
    sector_legs = family_legs(cushions)[::2]
    for (tall, wide), leg in zip(pairwise(rays(cushions)), sector_legs, strict=True):
        reds = Reds.on(leg)
        # There are four corners, and `a = n - 1` and `b = m - 1`.
        count = linear_formula(4 * reds.per_a, 4 * reds.per_b, 4 * reds.at(-1, -1))
        rows.append((between(tall, wide, cushions), count))
        if 0 not in wide and not scores_on(wide, cushions):
            rows.append((comparison(wide, "=="), "0"))
    return TextTable(["boards", "carambola"], rows, cushions)


def totals_table(cushions: int) -> TextTable:
    """The first row has each period's cubic for the remainder 0. Others have what differs."""
    cushions, rows = checked_sweep_cushions(cushions), []
    shared = [Fraction()] * 4
    for period, by_remainder in sorted(cubics(cushions).items()):
        usual, divisor = by_remainder[0], denominator(period)
        shared = [total + Fraction(own, divisor) for total, own in zip(shared, usual, strict=True)]
        for remainder in range(1, period):
            pairs = zip(by_remainder[remainder], usual, strict=True)
            if any(extra := [Fraction(own - other, divisor) for own, other in pairs]):
                rows.append((f"N % {period} == {remainder}", _polynomial(extra)))
    return TextTable(["sizes", "term"], [("N >= 1", _polynomial(shared)), *rows], cushions)


def _polynomial(coefficients: list[Fraction]) -> str:
    """Each power has its own fraction, since over one denominator pandas would overflow int64."""
    powers = zip(coefficients, ("N**3", "N**2", "N", ""), strict=True)
    terms = [signed_term(factor, power) for factor, power in powers if factor]
    if terms[0].startswith("-"):  # A spreadsheet would run text with a sign in front.
        terms.reverse()
    sign, unsigned = " ".join(terms).split(" ", 1)
    return f"(-{unsigned})" if sign == "-" else unsigned
