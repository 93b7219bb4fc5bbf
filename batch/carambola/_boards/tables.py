"""The three tables' columns and types."""

import pyarrow as pa

from carambola._base.rules import ENDING_COLUMNS, SHOT_COLUMNS
from carambola_kernels.constants import OUTCOMES

COLUMNS = {
    "boards": ("n", "m", "shots", *OUTCOMES, "cushions_to_corner", "steps_to_corner"),
    "carambolas": (*SHOT_COLUMNS, "steps"),
    "shots": (*SHOT_COLUMNS, *ENDING_COLUMNS),
}

TOTALS = ("shots", *OUTCOMES)
"""The columns of `boards` that add up."""

_OUTCOME = pa.dictionary(pa.int8(), pa.string())

SCHEMAS = {
    table: pa.schema(
        pa.field(name, _OUTCOME if name == "outcome" else pa.int64(), nullable=False)
        for name in names
    )
    for table, names in COLUMNS.items()
}


def outcome_array(codes: object) -> pa.DictionaryArray:
    """Every array holds all the names, or readers would lose the categories' order."""
    return pa.DictionaryArray.from_arrays(codes, OUTCOMES)
