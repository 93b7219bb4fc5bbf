"""The exact number of carambolas up to a size, with nothing listed."""

from carambola._base.errors import RuleError
from carambola._base.rules import bounded
from carambola._base.threads import threaded_map, worker_count
from carambola._boards.grid import checked_size
from carambola_kernels.constants import MAX_SWEEP_CUSHIONS

MAX_STREAMED_SIZE = 100_000


def count_carambolas(
    max_size: int, *, cushions: int = 3, workers: int | None = None, progress: bool = False
) -> int:
    """The carambolas on all boards with sides up to `max_size`, from all four corners.

    Three cushions take a formula, for any size. Other numbers visit every board, up to 100,000.
    """
    max_size, workers = checked_size("max_size", max_size), worker_count(workers)
    cushions = bounded("cushions", cushions, 0, MAX_SWEEP_CUSHIONS)
    if cushions == 3:
        return _by_formula(max_size)
    if max_size > MAX_STREAMED_SIZE:
        rule = f"must be at most {MAX_STREAMED_SIZE:,}; only 3 cushions have a formula for any size"
        raise RuleError("max_size", max_size, rule)
    return count_board_by_board(max_size, cushions, workers, progress)


def _by_formula(max_size: int) -> int:
    """One term for each bend in the law for a board; see docs/mathematics.md."""
    top = max_size - 1
    return 8 * (
        2 * _triangles(top - 3, 1)
        - 2 * _triangles(top - 3, 3)
        - _triangles(top - 4, 3)
        - _triangles(top - 5, 2)
        + _triangles(top - 7, 3)
        - _triangles(top - 8, 4)
        - _triangle(top // 2 - 2)
    )


def _triangle(z: int) -> int:
    return z * (z + 1) // 2 if z > 0 else 0


def _triangles(z: int, stride: int) -> int:
    """`_triangle(z) + _triangle(z - stride) + _triangle(z - 2 * stride) + ...`"""
    terms = max(z // stride + 1, 0)
    linear = terms * (terms - 1) // 2
    square = linear * (2 * terms - 1) // 3
    return (terms * z * (z + 1) - stride * (2 * z + 1) * linear + stride**2 * square) // 2


def count_board_by_board(max_size: int, cushions: int, workers: int, progress: bool) -> int:
    # Imported here so that the formula answers without loading Numba.
    from carambola._base.progress import announcing_compiles, progress_bar
    from carambola_kernels.boards import count_shell

    sizes = range(3, max_size + 1)
    shells = threaded_map(lambda size: count_shell(size, cushions), sizes, workers)
    total = 0
    with (
        announcing_compiles(progress),
        progress_bar(progress, "Counting", len(sizes) ** 2, "boards") as advance,
    ):
        for size, carambolas in zip(sizes, shells, strict=True):
            total += carambolas
            advance(2 * size - 5)
    return total
