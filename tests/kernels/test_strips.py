from bisect import bisect_left
from itertools import combinations, combinations_with_replacement

import numpy as np

from carambola_kernels.strips import search


def test_search_equals_bisection_however_the_sides_are_spaced():
    for sides in map(np.array, combinations([3, 4, 5, 6, 9, 10, 20, 21], 5)):
        for low, high in combinations_with_replacement(range(len(sides) + 1), 2):
            for wanted in range(2, 23):
                assert search(sides, low, high, wanted) == bisect_left(sides, wanted, low, high)
