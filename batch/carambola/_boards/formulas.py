"""Linear formulas in `n` and `m`, as text that Python, pandas and SQL all accept."""

from functools import lru_cache

from carambola_kernels.legs import Ray


@lru_cache(maxsize=2**12)  # Neighbouring laws share most of theirs.
def formula(per_n: int, per_m: int, constant: int) -> str:
    """A positive term comes first, since a spreadsheet would run a leading minus."""
    terms = [(per_n, "n"), (per_m, "m")] if per_n >= 0 else [(per_m, "m"), (per_n, "n")]
    signed = [_signed(factor, name) for factor, name in [*terms, (constant, "")] if factor]
    return " ".join(signed).removeprefix("+ ")


def _signed(factor: int, name: str) -> str:
    sign, size = "-" if factor < 0 else "+", abs(factor)
    if not name:
        return f"{sign} {size}"
    return f"{sign} {name}" if size == 1 else f"{sign} {size}*{name}"


def comparison(ray: Ray, operator: str) -> str:
    """Compare a board's width with the ray's: `p * b` with `q * a`, for the ray `a / b = p / q`."""
    p, q = ray
    return f"{formula(0, p, 0)} {operator} {formula(q, 0, p - q)}"
