"""Short compiled loops, which unlike NumPy's calls cost nothing to start inside a kernel."""

import numpy as np

from streambasis.core.compiling import FAST_SUMS, kernel

# The first 64 powers of two all leave other remainders by 67.
_EXPONENTS = np.zeros(67, np.uint32)
_EXPONENTS[[2**exponent % 67 for exponent in range(64)]] = range(64)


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


@kernel()
def list_true(flags: np.ndarray, places: np.ndarray) -> int:
    """Write the places of the true flags, and return their count. It takes 64 at a time."""
    count, one = np.uint64(0), np.uint64(1)
    for start in range(0, len(flags), 64):
        part, bits = flags[start : start + 64].view(np.uint8), np.uint64(0)
        for i in range(len(part)):
            bits |= np.uint64(part[i]) << np.uint64(i)
        while bits:
            rest = bits & (bits - one)
            places[count] = start + _EXPONENTS[(bits ^ rest) % np.uint64(67)]
            bits, count = rest, count + one
    return np.int64(count).item()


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
