"""Zhang, Ramakrishnan, Livny. BIRCH: An Efficient Data Clustering Method for Very Large Databases.
SIGMOD 1996. By scikit-learn. It forgets nothing.
"""

from typing import Any, Self

import numpy as np
from sklearn.base import BaseEstimator
from sklearn.cluster import Birch

from streambasis_baselines.common.method import Method
from streambasis_baselines.common.micro_clusters import pair_distance


class BIRCH(BaseEstimator):
    """In a subcluster, two rows are typically no farther apart than the quantile `reach` of the
    first rows' distances. Ward's method groups the subclusters, but only when `predict` asks.
    """

    def __init__(self, n_clusters: int = 8, *, reach: float = 0.03) -> None:
        self.n_clusters = n_clusters
        self.reach = reach

    def partial_fit(self, X: Any, y: None = None) -> Self:
        """Learn from the next rows. y is ignored."""
        if not hasattr(self, "model_"):
            # Two rows of a cloud are √2 times as far from each other as from its center.
            radius = pair_distance(X, self.reach) / 2**0.5
            self.model_ = Birch(threshold=radius, compute_labels=False)
        self.model_.set_params(n_clusters=None).partial_fit(X)
        return self

    def predict(self, X: Any) -> np.ndarray:
        """The cluster of each row's nearest subcluster."""
        if len(self.model_.subcluster_centers_) > self.n_clusters:
            self.model_.set_params(n_clusters=self.n_clusters).partial_fit()
        return self.model_.predict(X)


METHOD = Method(
    "birch",
    lambda task: BIRCH(task.n_clusters),
    ("streams",),
    label="BIRCH",
)
