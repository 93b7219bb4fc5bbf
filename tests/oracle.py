"""Slow and obvious answers, to hold the kernels to."""

import hashlib
from functools import cache
from itertools import product
from pathlib import Path

import pandas as pd

from carambola import judge
from carambola._base.atomic import published

SHOT = ["n", "m", "white_x", "white_y", "red_x", "red_y"]
ENDING = ["outcome", "cushions", "steps", "end_x", "end_y"]
RUN = ["n", "m", "red_x", "red_y", "dx", "dy", "steps", "length"]
OUTCOMES = ["carambola", "early_hit", "corner", "cushion_limit"]


def shots_on(n, m):
    return product([n], [m], (0, n - 1), (0, m - 1), range(1, n - 1), range(1, m - 1))


def all_shots(size):
    sides = range(3, size + 1)
    return [shot for n, m in product(sides, sides) for shot in shots_on(n, m)]


def judged(shot, cushions=3):
    played = judge.play(*shot[:2], shot[2:4], shot[4:], cushions)
    return played.outcome, len(played.cushion_points), played.steps, *played.end


def leg_by_leg(shot, cushions=3):
    """The judge's answer on boards too large for its grid. It is tested against the judge."""
    n, m, x, y, red_x, red_y = shot
    dx, dy, steps = -1 if x else 1, -1 if y else 1, 0
    for met in range(cushions + 1):
        length = min(n - 1 - x if dx > 0 else x, m - 1 - y if dy > 0 else y)
        to_red = (red_x - x) * dx
        if 0 < to_red < length and y + to_red * dy == red_y:
            return OUTCOMES[met < cushions], met, steps + to_red, red_x, red_y
        x, y, steps = x + length * dx, y + length * dy, steps + length
        wall_x, wall_y = x in (0, n - 1), y in (0, m - 1)
        if wall_x and wall_y:
            return "corner", met, steps, x, y
        dx, dy = -dx if wall_x else dx, -dy if wall_y else dy
    return "cushion_limit", cushions + 1, steps, x, y


def frame(shots):
    return pd.DataFrame(shots, columns=SHOT)


def endings(result):
    return list(result[ENDING].itertuples(index=False, name=None))


@cache
def shots_table(size, cushions=3):
    """Kept on disk until the judge or this file changes, since each process of a run needs it."""
    sources = b"".join(Path(path).read_bytes() for path in (judge.__file__, __file__))
    folder = Path(__file__).with_name(".oracle_cache")
    kept = folder / f"{size}-{cushions}-{hashlib.sha256(sources).hexdigest()[:16]}.parquet"
    if not kept.exists():
        rows = [(*shot, *judged(shot, cushions)) for shot in all_shots(size)]
        folder.mkdir(exist_ok=True)
        with published(kept, folder) as draft:
            pd.DataFrame(rows, columns=SHOT + ENDING).to_parquet(draft)
    return pd.read_parquet(kept).astype({"outcome": pd.CategoricalDtype(OUTCOMES)})


def carambolas_of(shots):
    scoring = shots.loc[shots.outcome == "carambola", [*SHOT, "steps"]]
    return scoring.sort_values([*SHOT[:4], "steps"], ignore_index=True)


def counts_of(shots):
    counts = shots.groupby(["n", "m"]).outcome.value_counts().unstack()
    return counts[OUTCOMES].to_numpy()


def runs_of(shots):
    """Join the consecutive scoring steps of the white on (0, 0)."""
    runs = []
    scoring = carambolas_of(shots).query("white_x == white_y == 0")
    for n, m, _, _, x, y, steps in scoring.to_numpy().tolist():
        if runs and runs[-1][:2] == [n, m] and sum(runs[-1][-2:]) == steps:
            runs[-1][-1] += 1
        else:
            (x0, y0), (x1, y1) = (cell_at(n, m, t) for t in (steps - 1, steps))
            runs.append([n, m, x, y, x1 - x0, y1 - y0, steps, 1])
    return pd.DataFrame(runs, columns=RUN, dtype="int64")


def bounced(t, side):
    laps, rest = divmod(t, side)
    return side - rest if laps % 2 else rest


def cell_at(n, m, step):
    return bounced(step, n - 1), bounced(step, m - 1)
