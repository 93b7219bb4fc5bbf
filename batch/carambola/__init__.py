"""Exact batch analysis of diagonal billiards.

A white ball leaves a corner of an `n` by `m` grid, and moves diagonally. It scores a *carambola* if
it meets the red ball after exactly three cushions. `x` is the row and `y` the column, from 0.

`trace` plays one shot and `simulate` millions. `summarize_boards`, `summarize_reds`,
`find_carambolas` and `count_carambolas` answer for all boards up to a size, and `sweep` stores such
answers in a folder of Parquet files. `find_laws`, `board_formulas` and `total_formulas` give them
as formulas. `plot` draws them, and `benchmark` checks and times your own kernel.

Examples
--------
>>> carambola.trace(7, 10, white=(0, 0), red=(4, 2)).outcome
'carambola'
>>> carambola.count_carambolas(100)
698816
"""

import lazy_loader as _lazy_loader

__version__ = "0.10.0"

# The names in `__init__.pyi` load on first use, so a command pays only for the libraries it needs.
_import, __dir__, __all__ = _lazy_loader.attach_stub(__name__, __file__)


def __getattr__(name: str) -> object:
    from carambola_kernels.jit import fork_lock

    with fork_lock:
        return _import(name)
