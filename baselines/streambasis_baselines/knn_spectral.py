"""A control: spectral clustering of the graph that links each sample to its 10 nearest.

Ng, Jordan, Weiss. On Spectral Clustering: Analysis and an Algorithm. NIPS 2001.
"""

from typing import Any

import numpy as np
from scipy import sparse

from streambasis_baselines.common.batch import SelfExpressive, used_features
from streambasis_baselines.common.method import Method
from streambasis_baselines.common.sparse_coding import BLOCK_ENTRIES, sample_blocks


class _NeighborGraph(SelfExpressive):
    normalize, assign_labels = False, "spectral"

    def __init__(self, n_clusters: int = 8, *, n_neighbors: int = 10, random_state: Any = None):
        self.n_clusters = n_clusters
        self.n_neighbors = n_neighbors
        self.random_state = random_state

    def _n_entries(self, n_samples: int, n_features: int) -> float:
        return 2 * n_samples * n_features + 3 * min(n_samples**2, BLOCK_ENTRIES)

    def _represent(self, Z: np.ndarray) -> sparse.csc_array:
        # scikit-learn's search computes in float64, which takes twice as long.
        Z, n, k = used_features(Z - Z.mean(axis=0)), len(Z), min(self.n_neighbors, len(Z) - 1)
        half_squares = np.einsum("ij,ij->i", Z, Z) / 2
        nearest = np.empty((n, k), np.int64)
        for rows in sample_blocks(n, n):
            distances = Z[rows] @ Z.T
            np.subtract(half_squares, distances, out=distances)
            np.fill_diagonal(distances[:, rows], np.inf)
            nearest[rows] = np.argpartition(distances, k, axis=1)[:, :k]
        return sparse.csc_array((np.ones(n * k), nearest.ravel(), k * np.arange(n + 1)), (n, n))


METHOD = Method(
    "knn-spectral",
    lambda task: _NeighborGraph(task.n_clusters, random_state=task.seed),
    ("controls",),
    label="10-NN spectral",
    dtype="float32",
)
