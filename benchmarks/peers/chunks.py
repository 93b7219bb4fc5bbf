"""Every peer that can use all cores does."""

from concurrent.futures import ThreadPoolExecutor

import numpy as np


def in_chunks(function, rows, chunk_rows, threads):
    """Call `function(slice)` from a thread pool, on slices that cover `rows`."""
    chunks = (slice(start, start + chunk_rows) for start in range(0, rows, chunk_rows))
    with ThreadPoolExecutor(threads) as pool:
        list(pool.map(function, chunks))


def map_columns(kernel, frame, types, chunk_rows, threads):
    """Fresh columns of these types, filled by `kernel(*inputs, *outputs)` a chunk at a time."""
    outputs = {name: np.empty(len(frame), dtype) for name, dtype in types.items()}
    columns = [frame[name].to_numpy() for name in frame] + list(outputs.values())
    in_chunks(lambda rows: kernel(*(c[rows] for c in columns)), len(frame), chunk_rows, threads)
    return outputs
