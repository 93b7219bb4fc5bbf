from . import judge as judge
from . import plot as plot
from ._balls.many import move_balls as move_balls
from ._balls.one import Ball as Ball
from ._balls.one import Table as Table
from ._base.errors import InputError as InputError
from ._base.errors import ReportError as ReportError
from ._base.rules import OUTCOMES as OUTCOMES
from ._bench.check import check_kernel as check_kernel
from ._bench.ranking import benchmark as benchmark
from ._boards.count import count_carambolas as count_carambolas
from ._boards.dataframes import find_carambolas as find_carambolas
from ._boards.dataframes import find_runs as find_runs
from ._boards.dataframes import summarize_boards as summarize_boards
from ._boards.formulas import board_formulas as board_formulas
from ._boards.formulas import total_formulas as total_formulas
from ._boards.law_text import find_laws as find_laws
from ._boards.reds import summarize_reds as summarize_reds
from ._report.reader import Report as Report
from ._report.reader import open_report as open_report
from ._report.sweep import sweep as sweep
from ._report.verify import Verified as Verified
from ._shots.sample import sample_shots as sample_shots
from ._shots.simulate import simulate as simulate
from ._shots.trace import Trace as Trace
from ._shots.trace import trace as trace

__version__: str
