"""A control for streams: k-means, fitted anew to the last rows whenever it is asked."""

from typing import Any, Self

import numpy as np
from sklearn.base import BaseEstimator
from sklearn.cluster import KMeans

from streambasis_baselines.common.method import Method


class WindowKMeans(BaseEstimator):
    def __init__(self, n_clusters: int = 8, *, window: int = 1000, random_state: Any = None):
        self.n_clusters = n_clusters
        self.window = window
        self.random_state = random_state

    def partial_fit(self, X: Any, y: None = None) -> Self:
        """Keep the last `window` rows. y is ignored."""
        earlier = getattr(self, "rows_", X[:0])
        self.rows_: np.ndarray = np.concatenate([earlier, X])[-self.window :]
        return self

    def predict(self, X: Any) -> np.ndarray:
        kmeans = KMeans(self.n_clusters, n_init=10, random_state=self.random_state)
        return kmeans.fit(self.rows_).predict(X)


METHOD = Method(
    "window-kmeans",
    lambda task: WindowKMeans(task.n_clusters, random_state=task.seed),
    ("streams",),
    label="k-means on a window",
)
