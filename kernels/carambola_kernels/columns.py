"""The place of each column in each table, so that a kernel writes `out[RUN.steps, row]`."""

from collections import namedtuple

_Shot = namedtuple("_Shot", "n m white_x white_y red_x red_y outcome cushions steps end_x end_y")
_ScoringShot = namedtuple("_ScoringShot", "n m white_x white_y red_x red_y steps")
_Run = namedtuple("_Run", "n m red_x red_y dx dy steps length")
_Board = namedtuple(
    "_Board",
    "n m shots carambola early_hit corner cushion_limit cushions_to_corner steps_to_corner",
)
_Tally = namedtuple("_Tally", "shots carambola early_hit corner cushion_limit boards runs")

SHOT = _Shot(*range(len(_Shot._fields)))
SCORING_SHOT = _ScoringShot(*range(len(_ScoringShot._fields)))
RUN = _Run(*range(len(_Run._fields)))
BOARD = _Board(*range(len(_Board._fields)))
TALLY = _Tally(*range(len(_Tally._fields)))
