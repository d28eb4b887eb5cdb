"""Products with a batch's rows, which skip the zeros where nearly all entries are."""

import numpy as np

from streambasis.core.compiling import FAST_SUMS, kernel
from streambasis.core.loops import list_true

_SPARSE = 25  # with at most one entry in this many, visiting them beats a matrix product
Entries = tuple[np.ndarray, np.ndarray, np.ndarray]  # CSR's starts, columns and values


@kernel(fastmath=FAST_SUMS)
def is_sparse(Z: np.ndarray) -> bool:
    count = 0
    for t in range(len(Z)):
        for i in range(Z.shape[1]):
            count += Z[t, i] != 0
        if count * _SPARSE > Z.size:
            return False
    return True


@kernel(fastmath=FAST_SUMS)
def entries(Z: np.ndarray) -> Entries:
    """For rows that pass `is_sparse`."""
    room, size = Z.size // _SPARSE + 1, np.uint64(0)
    starts, columns = np.zeros(len(Z) + 1, np.uint64), np.empty(room, np.uint32)
    values, flags = np.empty(room, Z.dtype), np.empty(Z.shape[1], np.bool_)
    for t in range(len(Z)):
        z = Z[t]
        for i in range(len(z)):
            flags[i] = z[i] != 0
        size += np.uint64(list_true(flags, columns[size:]))
        for place in range(starts[t], size):
            values[place] = z[columns[place]]
        starts[t + 1] = size
    return starts, columns, values


def times(Z: np.ndarray, matrix: np.ndarray) -> np.ndarray:
    """Z @ matrix."""
    return _entries_times(entries(Z), matrix) if is_sparse(Z) else Z @ matrix


@kernel(fastmath=FAST_SUMS)
def _entries_times(Z: Entries, matrix: np.ndarray) -> np.ndarray:
    starts, columns, values = Z
    result = np.zeros((len(starts) - 1, matrix.shape[1]), matrix.dtype)
    for t in range(len(result)):
        for place in range(starts[t], starts[t + 1]):
            i, value = columns[place], values[place]
            for j in range(matrix.shape[1]):
                result[t, j] += value * matrix[i, j]
    return result
