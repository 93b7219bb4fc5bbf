"""Join cells of text into lines."""

import numpy as np

from carambola_kernels.arrays import Column, Columns, Words
from carambola_kernels.jit import Kernel

_WORD_BYTES = 8


def text_with_room(size: int) -> tuple[memoryview, Words]:
    """Room for so many bytes, as bytes and as words. A last word may reach past them."""
    text = np.empty(size + 2 * _WORD_BYTES, np.uint8)
    return text.data, np.ndarray(size + _WORD_BYTES, np.uint64, text, strides=(1,))


@Kernel
def join_cells(cells: Columns, starts: Column, texts: Words, marks: Column, out: Words) -> int:
    """Write each row's cells, each followed by its column's mark. Returns the bytes written.

    `cells[column, row]` is the number of a text, and text `i` runs from `starts[i]` to the next.
    Whole words are copied, since most cells take only one. What comes next overwrites the excess.
    """
    end, word = np.uint64(0), np.uint64(_WORD_BYTES)  # Unsigned, an index needs no check of sign.
    for row in range(cells.shape[1]):
        for column in range(len(marks)):
            text = np.uint64(cells[column, row])
            start = np.uint64(starts[text])
            size = np.uint64(starts[text + np.uint64(1)]) - start
            out[end] = texts[start]
            copied = word
            while copied < size:
                out[end + copied] = texts[start + copied]
                copied += word
            out[end + size] = marks[column]
            end += size + np.uint64(1)
    return int(end)
