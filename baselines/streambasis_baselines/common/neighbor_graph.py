"""What Leiden and UMAP start from: the rows' directions in 50 dimensions, and their neighbours."""

from typing import Any, Self

import numpy as np
from sklearn.base import BaseEstimator, ClusterMixin
from sklearn.decomposition import TruncatedSVD
from sklearn.neighbors import NearestNeighbors
from sklearn.preprocessing import normalize
from sklearn.utils import check_random_state

from streambasis.core import checks

MAX_EXACT_SAMPLES = 20_000
MIN_ANGULAR_FEATURES = 4  # Below this, dropping the length loses too much: blobs become arcs.


class GraphClusterer(ClusterMixin, BaseEstimator):
    """Clusters by each row's nearest neighbours. As in UMAP, the first of them is the row."""

    def __init__(
        self,
        n_clusters: int | None = 8,
        *,
        n_neighbors: int = 15,
        n_dimensions: int = 50,
        metric: str = "auto",
        random_state: Any = None,
    ) -> None:
        self.n_clusters = n_clusters
        self.n_neighbors = n_neighbors
        self.n_dimensions = n_dimensions
        self.metric = metric
        self.random_state = random_state

    def _cluster(
        self, Z: np.ndarray, nearest: np.ndarray, distances: np.ndarray, seed: int
    ) -> np.ndarray:
        raise NotImplementedError

    def fit(self, X: Any, y: Any = None) -> Self:
        checks.check_counts(self, "n_neighbors", "n_dimensions")
        checks.check_choice(self, "metric", ("auto", "cosine", "euclidean"))
        X = checks.check_rows(self, X)
        if self.n_clusters is not None:
            checks.check_n_clusters(self, X.shape[0])
        seed = int(check_random_state(self.random_state).randint(2**31 - 1))
        by_angle = self.metric == "cosine" or (
            self.metric == "auto" and X.shape[1] >= MIN_ANGULAR_FEATURES
        )
        Z = normalize(X) if by_angle else X
        if min(Z.shape) > self.n_dimensions:
            Z = TruncatedSVD(self.n_dimensions, random_state=seed).fit_transform(Z)
        Z = checks.dense_rows(Z)
        Z = (checks.unit_rows(Z) if by_angle else Z - Z.mean(axis=0)).astype(np.float32)
        nearest, distances = _neighbors(Z, min(max(self.n_neighbors, 2), len(Z)), seed)
        # Between unit rows, half the squared distance is the cosine distance.
        self.labels_ = self._cluster(Z, nearest, distances**2 / 2 if by_angle else distances, seed)
        return self


def _neighbors(Z: np.ndarray, count: int, seed: int) -> tuple[np.ndarray, np.ndarray]:
    if len(Z) > MAX_EXACT_SAMPLES:
        from pynndescent import NNDescent

        return NNDescent(Z, n_neighbors=count, random_state=seed).neighbor_graph
    distances, nearest = NearestNeighbors(n_neighbors=count - 1).fit(Z).kneighbors()
    own = np.arange(len(Z))
    return np.column_stack([own, nearest]), np.pad(distances, [(0, 0), (1, 0)]).astype(np.float32)
