"""Short compiled loops, which unlike NumPy's calls cost nothing to start inside a kernel."""

import numpy as np

from streambasis.core.compiling import FAST_SUMS, kernel


@kernel(fastmath=FAST_SUMS)
def dot(a: np.ndarray, b: np.ndarray, n: int) -> float:
    """The product of the first n entries."""
    total = a.dtype.type(0)
    for i in range(n):
        total += a[i] * b[i]
    return total


@kernel(fastmath=FAST_SUMS)
def add(target: np.ndarray, scale: float, row: np.ndarray) -> None:
    for i in range(len(target)):
        target[i] += scale * row[i]


@kernel(fastmath=FAST_SUMS)
def copy(source: np.ndarray, target: np.ndarray) -> None:
    for i in range(len(source)):
        target[i] = source[i]


@kernel(fastmath=FAST_SUMS)
def forward(L: np.ndarray, x: np.ndarray, n: int) -> None:
    """x ← L⁻¹x for the leading n×n triangle. L's diagonal holds reciprocals."""
    for i in range(n):
        x[i] = (x[i] - dot(L[i], x, i)) * L[i, i]


@kernel(fastmath=FAST_SUMS)
def aligned(like: np.ndarray) -> np.ndarray:
    """An empty matrix that starts on a cache line, where small products run much faster."""
    space = np.empty(like.size + 16, like.dtype)
    start = (64 - np.int64(space.ctypes.data) % 64) % 64 // like.itemsize
    return space[start : start + like.size].reshape(like.shape)
