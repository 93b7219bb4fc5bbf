"""Numba kernels over NumPy arrays. They are private to `carambola`, which checks their arguments.

Every kernel is serial, releases the GIL and fills arrays that its caller owns.
"""
