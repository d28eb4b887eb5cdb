"""Step 1, which online cvxMF and online MF share, and the codes of finished models."""

from collections.abc import Iterable, Iterator
from functools import partial
from typing import Any

import numpy as np
from scipy import sparse

from streambasis.convex.active_set import minimise_with
from streambasis.convex.factor import empty_factor
from streambasis.core.compiling import FAST_SUMS, kernel
from streambasis.core.encoding import Encoder
from streambasis.core.loops import add, dot


@kernel(fastmath=FAST_SUMS)
def lasso(D: np.ndarray, x: np.ndarray, alpha: float, code: np.ndarray) -> bool:
    """code ← argmin ½‖x − code·D‖² + α‖code‖₁, as positive and negative parts of one set."""
    k, m = D.shape
    H, c, w = np.zeros((2 * k + 1, 2 * k + 1)), np.zeros(2 * k + 1), np.zeros(2 * k + 1)
    for i in range(k):
        product = dot(D[i], x, m)
        c[i], c[k + i] = product - alpha, -product - alpha
        for j in range(i + 1):
            product = dot(D[i], D[j], m)
            H[i, j] = H[j, i] = H[k + i, k + j] = H[k + j, k + i] = product
            H[i, k + j] = H[k + j, i] = H[j, k + i] = H[k + i, j] = -product
    w[2 * k] = 1e100  # an anchor that costs nothing and never runs out lifts the sum constraint
    sets, allowed = np.zeros(len(w), np.int64), np.ones(len(w), np.bool_)
    solved = minimise_with(empty_factor(len(w)), H, c, sets, w, allowed)
    for i in range(k):
        code[i] = w[i] - w[k + i]
    return solved


@kernel(fastmath=FAST_SUMS)
def accumulate(
    x: np.ndarray, code: np.ndarray, alpha: float, A: np.ndarray, B: np.ndarray
) -> float:
    """Add a coded sample to the surrogate. Returns its constant term."""
    constant = dot(x, x, len(x)) / 2
    for i in range(len(code)):
        add(A[i], code[i], code)
        add(B[i], code[i], x)
        constant += alpha * abs(code[i])
    return constant


@kernel(fastmath=FAST_SUMS)
def fade(A: np.ndarray, B: np.ndarray, kept: float) -> None:
    """Keep this share of the sums. An atom whose sums are nearly gone counts as unused again."""
    for i in range(len(A)):
        if A[i, i] * kept < 1e-30:  # The steps divide by it.
            A[i], A[:, i], B[i] = 0.0, 0.0, 0.0
        add(A[i], kept - 1, A[i])
        add(B[i], kept - 1, B[i])


def least_squares_encoder(D: np.ndarray, input_type: np.dtype) -> Encoder:
    """Codes in float64: far from the origin, the atoms are too nearly parallel for less."""
    # Directions that the input's rounding error alone could make are left out.
    noise = max(np.sqrt(len(D)) * np.finfo(input_type).eps, 100 * np.finfo(np.float64).eps)
    return partial(_project, np.linalg.pinv(D, rtol=noise), D.mean(axis=0))


def _project(
    inverse: np.ndarray, middle: np.ndarray, blocks: Iterable[Any]
) -> Iterator[np.ndarray]:
    for block in blocks:
        if sparse.issparse(block):
            yield block @ inverse
        else:  # the rounding error of a large offset is then the same for every row
            yield (block - middle) @ inverse + middle @ inverse
