"""Lu, Min, Zhao, Zhu, Huang, Yan. Robust and Efficient Subspace Segmentation via Least Squares
Regression. ECCV 2012. The threshold is that of Fan, Tu, Zhang, Zhao, Zhang. A Simple Approach to
Automated Spectral Clustering. NeurIPS 2022.
"""

from typing import Any

import numpy as np
from scipy import linalg, sparse

from streambasis.core import checks
from streambasis_baselines.common.batch import SelfExpressive, used_features
from streambasis_baselines.common.method import Method
from streambasis_baselines.common.sparse_coding import BLOCK_ENTRIES, sample_blocks


class LSR(SelfExpressive):
    """Thresholded least squares regression: min ‖Z − ZC‖² + λ‖C‖² (samples as columns).

    Parameters
    ----------
    n_clusters : int
    alpha : float
        λ.
    n_nonzero : int
        How many of its largest coefficients each sample keeps, apart from its own.
    normalize : bool
        Scale the samples to unit length first.
    assign_labels : {"spectral", None}
        None leaves out the labels.
    random_state : int, RandomState or None
        Seeds the spectral step.

    Attributes
    ----------
    representation_ : sparse array of shape (n_samples, n_samples)
        What is kept of C, whose column j expresses sample j.
    labels_ : ndarray of shape (n_samples,)
    """

    def __init__(
        self,
        n_clusters: int = 8,
        *,
        alpha: float = 0.1,
        n_nonzero: int = 10,
        normalize: bool = True,
        assign_labels: str | None = "spectral",
        random_state: Any = None,
    ) -> None:
        self.n_clusters = n_clusters
        self.alpha = alpha
        self.n_nonzero = n_nonzero
        self.normalize = normalize
        self.assign_labels = assign_labels
        self.random_state = random_state

    def _check_settings(self) -> None:
        checks.check_positive(self, "alpha")
        checks.check_counts(self, "n_nonzero")

    def _n_entries(self, n_samples: int, n_features: int) -> float:
        kept = n_samples * min(self.n_nonzero, n_samples)
        return 10 * n_samples * n_features + 4 * min(n_samples**2, BLOCK_ENTRIES) + 4 * kept

    def _represent(self, Z: np.ndarray) -> sparse.csc_array:
        n, count = len(Z), min(self.n_nonzero, len(Z))
        U, Vt = (each.astype(Z.dtype) for each in ridge_factors(used_features(Z), self.alpha))
        atoms, values = np.empty((n, count), np.int64), np.empty((n, count), Z.dtype)
        for rows in sample_blocks(n, n):
            C = U[rows] @ Vt  # C is symmetric, so these are its columns too.
            np.fill_diagonal(C[:, rows], 0)
            atoms[rows] = np.argpartition(np.abs(C), -count, axis=1)[:, -count:]
            values[rows] = np.take_along_axis(C, atoms[rows], axis=1)
        entries = values.ravel(), atoms.ravel(), count * np.arange(n + 1)
        self.representation_ = sparse.csc_array(entries, (n, n))
        self.representation_.eliminate_zeros()
        return self.representation_


def ridge_factors(X: np.ndarray, alpha: float) -> tuple[np.ndarray, np.ndarray]:
    """Factors of C = (G + λI)⁻¹G, where G = XXᵀ, by the smaller of the two Gram matrices."""
    X = np.asarray(X, np.float64)
    is_tall = len(X) > X.shape[1]
    squares, vectors = linalg.eigh(X.T @ X if is_tall else X @ X.T)
    squares = np.maximum(squares, 0)
    half = (X @ vectors if is_tall else vectors * np.sqrt(squares)) / np.sqrt(squares + alpha)
    return half, half.T


METHOD = Method(
    "lsr",
    lambda task: LSR(task.n_clusters, random_state=task.seed),
    ("benchmarks", "motion", "panel"),
    label="LSR",
    batch=True,
)
