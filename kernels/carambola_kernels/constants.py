"""Outcome codes and integer limits. Importing this module does not load Numba."""

OUTCOMES = ("carambola", "early_hit", "corner", "cushion_limit")
CARAMBOLA, EARLY_HIT, CORNER, CUSHION_LIMIT = range(len(OUTCOMES))
ILLEGAL = -1

# With these, no product in a kernel passes (2 * MAX_SIDE) ** 2, which is under 2 ** 62.
MAX_SIDE = 10**9
MAX_SHOT_CUSHIONS = 2 * 10**9

# With this, the shots of a million boards add up within int64.
MAX_SWEEP_SIDE = 10**6
MAX_SWEEP_CUSHIONS = 100
