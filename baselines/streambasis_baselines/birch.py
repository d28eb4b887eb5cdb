"""Zhang, Ramakrishnan, Livny. BIRCH: An Efficient Data Clustering Method for Very Large Databases.
SIGMOD 1996. By scikit-learn. It forgets nothing.
"""

from typing import Any, Self

import numpy as np
from sklearn.base import BaseEstimator
from sklearn.cluster import Birch, KMeans

from streambasis_baselines.common.method import Method
from streambasis_baselines.common.micro_clusters import pair_distance


class BIRCH(BaseEstimator):
    """In a subcluster, two rows are typically no farther apart than the quantile `reach` of the
    first rows' distances. The subclusters are grouped only when `predict` asks.

    scikit-learn groups them by Ward's method whatever their sizes, so a few outliers can take
    all the clusters. With `weighted`, k-means groups them by their sizes.
    """

    def __init__(
        self,
        n_clusters: int = 8,
        *,
        reach: float = 0.03,
        weighted: bool = False,
        random_state: Any = None,
    ) -> None:
        self.n_clusters = n_clusters
        self.reach = reach
        self.weighted = weighted
        self.random_state = random_state

    def partial_fit(self, X: Any, y: None = None) -> Self:
        """Learn from the next rows. y is ignored."""
        if not hasattr(self, "model_"):
            # Two rows of a cloud are √2 times as far from each other as from its center.
            radius = pair_distance(X, self.reach) / 2**0.5
            self.model_ = Birch(threshold=radius, compute_labels=False)
        self.model_.set_params(n_clusters=None).partial_fit(X)
        return self

    def predict(self, X: Any) -> np.ndarray:
        """Each row's cluster."""
        centers = self.model_.subcluster_centers_
        if len(centers) <= self.n_clusters:
            return self.model_.predict(X)
        if not self.weighted:
            return self.model_.set_params(n_clusters=self.n_clusters).partial_fit().predict(X)
        sizes, leaf = [], self.model_.dummy_leaf_
        while leaf := leaf.next_leaf_:
            sizes += [each.n_samples_ for each in leaf.subclusters_]
        kmeans = KMeans(self.n_clusters, n_init=10, random_state=self.random_state)
        return kmeans.fit(centers, sample_weight=sizes).predict(X)


METHOD = Method(
    "birch",
    lambda task: BIRCH(task.n_clusters, random_state=task.seed),
    ("streams",),
    label="BIRCH",
)
