"""A table of formulas. It prints in less time than pandas takes to import."""

from typing import TYPE_CHECKING, Any, NamedTuple

from carambola_kernels.jit import fork_lock

if TYPE_CHECKING:
    import pandas as pd


class TextTable(NamedTuple):
    columns: list[str]
    rows: list[tuple[Any, ...]]
    cushions: int

    def as_frame(self) -> "pd.DataFrame":
        with fork_lock:
            import pandas as pd

            from carambola._base.frames import made_with

        return made_with(self.cushions, pd.DataFrame(self.rows, columns=self.columns))

    def as_text(self) -> str:
        """With formulas on the left of their columns and numbers on the right."""
        columns = []
        for name, *values in zip(self.columns, *self.rows, strict=True):
            cells = [name, *map(str, values)]
            width = max(map(len, cells))
            pad = str.rjust if isinstance(values[0], int) else str.ljust
            columns.append([pad(cell, width) for cell in cells])
        return "\n".join("  ".join(line).rstrip() for line in zip(*columns, strict=True))
