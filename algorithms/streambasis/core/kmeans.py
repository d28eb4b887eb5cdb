"""k-means on the codes of a factorization."""

from functools import cache
from typing import Any

import numpy as np
from sklearn.cluster import KMeans
from threadpoolctl import ThreadpoolController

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


def lloyd_from_one_start(points: np.ndarray, k: int, seed: int) -> np.ndarray:
    """Rough clusters to start from, which do not depend on the number of threads."""
    with _threads().limit(limits=1, user_api="openmp"):
        return KMeans(k, n_init=1, max_iter=30, random_state=seed).fit_predict(points)


@cache
def _threads() -> ThreadpoolController:
    return ThreadpoolController()
