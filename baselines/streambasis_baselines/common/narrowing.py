"""For methods that estimate densities or compare all pairs, which wide rows slow and mislead."""

from typing import Any

from sklearn.decomposition import PCA
from sklearn.pipeline import Pipeline

from streambasis_baselines.common.method import Task

MOST_COLUMNS = 100
COMPONENTS = 50


def narrowed(clusterer: Any, task: Task) -> Pipeline:
    """The clusterer, as the step "cluster". Wide rows reach it as their principal components."""
    is_wide = task.n_features > MOST_COLUMNS
    components = PCA(min(COMPONENTS, task.n_samples), random_state=task.seed)
    return Pipeline([("narrow", components if is_wide else "passthrough"), ("cluster", clusterer)])
