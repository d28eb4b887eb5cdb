"""A control: k-means on the input. Lloyd. Least Squares Quantization in PCM. 1982."""

from sklearn.cluster import KMeans
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import Normalizer

from streambasis_baselines.common.method import Method

METHOD = Method(
    "kmeans",
    lambda task: KMeans(task.n_clusters, n_init=10, random_state=task.seed),
    ("controls", "panel"),
    label="k-means",
    dtype="float32",
)
ON_UNIT_ROWS = Method(
    "kmeans-unit",
    lambda task: make_pipeline(
        Normalizer(), KMeans(task.n_clusters, n_init=10, random_state=task.seed)
    ),
    ("benchmarks",),
    label="k-means (unit rows)",
    dtype="float32",
)
