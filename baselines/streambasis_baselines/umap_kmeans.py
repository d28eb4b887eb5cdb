"""McInnes, Healy, Melville. UMAP: Uniform Manifold Approximation and Projection for Dimension
Reduction. 2018. By umap-learn, followed by k-means.
"""

import warnings

import numpy as np
from sklearn.cluster import KMeans

from streambasis_baselines.common.lazy_kernels import compiled_on_first_use
from streambasis_baselines.common.method import Method
from streambasis_baselines.common.neighbor_graph import GraphClusterer
from streambasis_baselines.common.packages import unless_installed

EMBEDDING_DIMENSIONS = 10


class UMAPKMeans(GraphClusterer):
    """k-means in an embedding made for clustering: of 10 dimensions, with ``min_dist=0``."""

    def _cluster(
        self, Z: np.ndarray, nearest: np.ndarray, distances: np.ndarray, seed: int
    ) -> np.ndarray:
        with compiled_on_first_use():
            from umap import UMAP

        reducer = UMAP(
            n_neighbors=nearest.shape[1],
            n_components=max(1, min(EMBEDDING_DIMENSIONS, len(Z) - 2)),
            min_dist=0.0,
            precomputed_knn=(nearest, distances, None),
            force_approximation_algorithm=True,  # Or small data would be searched again.
            random_state=seed,
            n_jobs=1,
        )
        with warnings.catch_warnings():
            warnings.filterwarnings("ignore", r"precomputed_knn\[2\]")  # No new rows will come.
            warnings.filterwarnings("ignore", "compatibility_layout")  # Each release's default.
            embedding = reducer.fit_transform(Z)
        return KMeans(self.n_clusters, n_init=10, random_state=seed).fit_predict(embedding)


METHOD = Method(
    "umap-kmeans",
    lambda task: UMAPKMeans(task.n_clusters, random_state=task.seed),
    ("benchmarks", "panel"),
    label="UMAP + k-means",
    skip=unless_installed(umap="umap-learn"),
    dtype="float32",
)
