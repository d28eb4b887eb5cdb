"""Ward. Hierarchical Grouping to Optimize an Objective Function. JASA, 1963. By scikit-learn."""

from sklearn.cluster import AgglomerativeClustering

from streambasis_baselines.common.method import Method
from streambasis_baselines.common.narrowing import narrowed

MOST_SAMPLES = 20_000  # Their distances take 1.6 GB.

METHOD = Method(
    "ward",
    lambda task: narrowed(AgglomerativeClustering(task.n_clusters), task),
    ("panel",),
    label="Ward",
    skip=lambda task: "it holds all pairwise distances" if task.n_samples > MOST_SAMPLES else None,
)
