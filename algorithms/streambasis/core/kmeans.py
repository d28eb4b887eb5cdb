"""k-means on the codes of a factorization."""

from typing import Any

import numpy as np
from sklearn.cluster import KMeans

CLUSTER_ON = ("reconstruction", "codes", None)


def fit_kmeans(points: np.ndarray, n_clusters: int, random_state: Any, n_init: int = 10) -> KMeans:
    # scikit-learn's seeding is several times slower in float32.
    points = points.astype(np.float64, copy=False)
    return KMeans(n_clusters, n_init=n_init, random_state=random_state).fit(points)


def code_metric(components: np.ndarray, cluster_on: str) -> np.ndarray:
    """The matrix that takes codes to the points to cluster.

    For "reconstruction" they lie as far apart as the rows of codes @ components.
    """
    if cluster_on == "codes":
        return np.eye(len(components), dtype=components.dtype)
    return np.transpose(np.linalg.qr(components.T, mode="r"))


def cluster_codes(
    codes: np.ndarray, components: np.ndarray, cluster_on: str, n_clusters: int, random_state: Any
) -> np.ndarray:
    return fit_kmeans(codes @ code_metric(components, cluster_on), n_clusters, random_state).labels_
