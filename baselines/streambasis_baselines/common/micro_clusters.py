"""What the stream clusterers of other packages share: they keep many small clusters as the rows
pass, and group those only when they are asked.
"""

from typing import Any, Self

import numpy as np
from scipy.spatial.distance import pdist
from sklearn.base import BaseEstimator
from sklearn.cluster import KMeans
from sklearn.metrics import pairwise_distances_argmin
from sklearn.utils.validation import validate_data

# river loops over dictionaries in Python, and takes milliseconds for a row of MNIST's 784 pixels.
RIVER_FEATURES = 50


def pair_distance(X: np.ndarray, quantile: float) -> float:
    """That quantile of the distances between unequal rows, among the first hundred.

    The packages take radii in the data's own units. One that is measured in this way can be chosen
    on one data set and used on another.
    """
    distances = pdist(X[:100])
    if not distances.any():
        raise ValueError("The first chunk sets the radius, so it needs two rows that differ.")
    return float(np.quantile(distances[distances > 0], quantile))


class RiverClusterer(BaseEstimator):
    """One of river's clusterers as `model_`, fed a chunk at a time."""

    n_clusters: int
    random_state: Any

    def _new_model(self, X: np.ndarray) -> Any:
        raise NotImplementedError

    def _centers(self) -> np.ndarray:
        raise NotImplementedError

    def partial_fit(self, X: Any, y: None = None) -> Self:
        """Learn from the next rows. y is ignored."""
        is_new = not hasattr(self, "model_")
        X = validate_data(self, X, reset=is_new, dtype=np.float64)
        if is_new:
            self.model_ = self._new_model(X)
        for row in X.tolist():
            self.model_.learn_one(dict(enumerate(row)))
        return self

    def predict(self, X: Any) -> np.ndarray:
        """The nearest center of each row, as in river; 0 while there is none."""
        X, centers = validate_data(self, X, reset=False), self._centers()
        return pairwise_distances_argmin(X, centers) if len(centers) else np.zeros(len(X), int)

    def _grouped(self, centers: list[dict[int, float]], weights: list[float]) -> np.ndarray:
        """The centers of weighted k-means on the small clusters, which is CluStream's last step."""
        if len(centers) <= self.n_clusters:
            return as_rows(centers)
        kmeans = KMeans(self.n_clusters, n_init=10, random_state=self.random_state)
        return kmeans.fit(as_rows(centers), sample_weight=weights).cluster_centers_


def as_rows(centers: Any) -> np.ndarray:
    return np.array([[center[column] for column in range(len(center))] for center in centers])
