"""Ji, Salzmann, Li. Shape Interaction Matrix Revisited and Robustified. ICCV 2015.
The cut is that of Yu, Shi. Multiclass Spectral Clustering. ICCV 2003.
"""

from typing import Any, Self

import numpy as np
from scipy import linalg
from sklearn.base import ClusterMixin
from sklearn.utils import check_random_state

from streambasis.core import checks
from streambasis_baselines.common.batch import BatchEstimator
from streambasis_baselines.common.method import Method

MAX_SAMPLES = 10_000  # Each rank costs two dense eigenproblems.


class RSIM(ClusterMixin, BatchEstimator):
    """The robust shape interaction matrix, for the tracks of points on moving bodies.

    For each rank r from `n_clusters` to `subspace_dimension` times that, the affinity is the
    positive part of the cosines between the rows of the first r left singular vectors, to the
    `power`. The rank wins whose clusters have the least weight between them, over the eigengap.

    Parameters
    ----------
    n_clusters : int
    power : float
    subspace_dimension : int
        The most that one cluster adds to the rank: 4 for a rigid motion.
    homogeneous : bool
        Add a 1 to every pair of features, which makes image coordinates homogeneous.
    offset : float
        Regularizes the cut: a self-loop of this weight, and twice it on every degree. With 0, a
        few stray points make a cheap cluster at the higher ranks.
    random_state : int, RandomState or None
        Seeds the discretization.

    Attributes
    ----------
    rank_ : int
    labels_ : ndarray of shape (n_samples,)
    """

    def __init__(
        self,
        n_clusters: int = 8,
        *,
        power: float = 3.8,
        subspace_dimension: int = 4,
        homogeneous: bool = True,
        offset: float = 0.5,
        random_state: Any = None,
    ) -> None:
        self.n_clusters = n_clusters
        self.power = power
        self.subspace_dimension = subspace_dimension
        self.homogeneous = homogeneous
        self.offset = offset
        self.random_state = random_state

    def _n_entries(self, n_samples: int, n_features: int) -> float:
        return 8 * n_samples * (n_samples + n_features)

    def fit(self, X: Any, y: Any = None) -> Self:
        """Cluster the rows of X, of shape (n_samples, n_features); y is ignored."""
        checks.check_positive(self, "power")
        checks.check_positive(self, "offset", allow_zero=True)
        checks.check_counts(self, "subspace_dimension")
        X = self._begin_fit(X)
        checks.check_n_clusters(self, X.shape[0])
        if X.shape[0] > MAX_SAMPLES:
            raise ValueError(
                f"RSIM keeps all pairs of samples in memory, and takes at most {MAX_SAMPLES:,}, "
                f"not {X.shape[0]:,}. Use {self._online_method} instead."
            )
        Z, k = self._dense_copy(X).astype(np.float64), self.n_clusters
        if self.homogeneous:  # One column with the weight of all the ones gives the same vectors.
            Z = np.column_stack([Z, np.full(len(Z), np.sqrt(Z.shape[1] / 2))])
        vectors, values, _ = linalg.svd(Z, full_matrices=False)
        highest = max(1, min(self.subspace_dimension * k, int(np.sum(values > 1e-12 * values[0]))))
        random = check_random_state(self.random_state)
        tries = {}
        for rank in range(min(k, highest), highest + 1):
            rows = checks.unit_rows(vectors[:, :rank].copy())
            W = np.maximum(rows @ rows.T, 0) ** self.power
            np.fill_diagonal(W, 1)  # A zero row too.
            labels = discretize(_spectrum(W, k, self.offset)[1], random)
            top = _spectrum(W, min(k + 1, len(W)), 0)[0]
            gap = top[k - 1] - top[-1]
            between = W.sum(where=labels[:, None] != labels)
            tries[rank] = between / gap if gap > 1e-12 else np.inf, labels
        self.rank_ = min(tries, key=lambda rank: tries[rank][0])
        self.labels_ = np.unique(tries[self.rank_][1], return_inverse=True)[1]
        return self


def _spectrum(W: np.ndarray, count: int, offset: float) -> tuple[np.ndarray, np.ndarray]:
    """The largest eigenvalues of the random walk on W, falling, and their vectors as columns."""
    n, scale = len(W), (W.sum(axis=1, keepdims=True) + 2 * offset) ** -0.5
    walk = scale * (W + offset * np.eye(n)) * scale.T
    values, vectors = linalg.eigh(walk, subset_by_index=(n - count, n - 1), overwrite_a=True)
    return values[::-1], scale * vectors[:, ::-1]


def discretize(vectors: np.ndarray, random: np.random.RandomState) -> np.ndarray:
    """The partition nearest to a rotation of the eigenvectors: Yu and Shi's steps 3 to 8."""
    rows, k = checks.unit_rows(vectors / np.linalg.norm(vectors, axis=0)), vectors.shape[1]
    axes = rows[[random.randint(len(rows))]]
    while len(axes) < k:  # Start from rows as near to orthogonal as can be found.
        axes = np.vstack([axes, rows[np.abs(rows @ axes.T).sum(axis=1).argmin()]])
    fit = -np.inf
    while True:
        labels = (rows @ axes.T).argmax(axis=1)
        U, values, Vt = linalg.svd(np.eye(k)[labels].T @ rows)
        if values.sum() <= fit + 1e-9:
            return labels
        fit, axes = values.sum(), U @ Vt


METHOD = Method(
    "rsim",
    lambda task: RSIM(task.n_clusters, random_state=task.seed),
    ("motion",),
    label="RSIM",
    batch=True,
)
