"""The least that any kernel must do: read six columns and write five."""

from numba import njit


@njit(nogil=True)
def read_and_write(n, m, x, y, red_x, red_y, outcome, cushions, steps, end_x, end_y):
    for i in range(len(n)):
        outcome[i] = n[i]
        cushions[i] = m[i]
        steps[i] = x[i] + y[i]
        end_x[i] = red_x[i]
        end_y[i] = red_y[i]
