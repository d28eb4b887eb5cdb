"""A control: spectral clustering of the graph that links each sample to its 10 nearest.

Ng, Jordan, Weiss. On Spectral Clustering: Analysis and an Algorithm. NIPS 2001.
"""

from typing import Any

import numpy as np
from scipy import sparse
from sklearn.neighbors import kneighbors_graph

from streambasis_baselines.common.batch import SelfExpressive, used_features
from streambasis_baselines.common.method import Method


class _NeighborGraph(SelfExpressive):
    normalize, assign_labels = False, "spectral"

    def __init__(self, n_clusters: int = 8, *, n_neighbors: int = 10, random_state: Any = None):
        self.n_clusters = n_clusters
        self.n_neighbors = n_neighbors
        self.random_state = random_state

    def _n_entries(self, n_samples: int, n_features: int) -> float:
        return 2 * n_samples * n_features + 4 * n_samples * self.n_neighbors

    def _represent(self, Z: np.ndarray) -> sparse.csc_array:
        if len(Z) == 1:
            return sparse.csc_array((1, 1))
        graph = kneighbors_graph(used_features(Z), min(self.n_neighbors, len(Z) - 1))
        return sparse.csc_array(graph.T)


METHOD = Method(
    "knn-spectral",
    lambda task: _NeighborGraph(task.n_clusters, random_state=task.seed),
    ("controls", "benchmarks"),
    label="10-NN spectral",
    dtype="float32",
)
