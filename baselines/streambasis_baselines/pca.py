"""Controls from principal component analysis, which knows nothing of outliers or clusters.

Pearson. On Lines and Planes of Closest Fit to Systems of Points in Space. 1901.
"""

from sklearn.cluster import KMeans
from sklearn.decomposition import PCA
from sklearn.pipeline import Pipeline, make_pipeline

from streambasis_baselines.common.method import Method, Task


def _reduce_and_cluster(task: Task) -> Pipeline:
    rank = min(5 * task.n_clusters, task.n_features, task.n_samples)  # the rank of OLRSC's basis
    return make_pipeline(
        PCA(rank, random_state=task.seed),
        KMeans(task.n_clusters, n_init=10, random_state=task.seed),
    )


BASIS = Method("pca", lambda task: PCA(random_state=task.seed), ("recovery_map",), label="PCA")
CLUSTERS = Method(
    "pca-kmeans", _reduce_and_cluster, ("controls",), label="PCA + k-means", dtype="float32"
)
