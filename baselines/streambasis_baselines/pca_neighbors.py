"""A control: OLRSC's default labelling, on plain principal components in place of its basis."""

from typing import Any

import numpy as np
from sklearn.base import BaseEstimator
from sklearn.preprocessing import normalize
from sklearn.utils.extmath import randomized_svd

from streambasis.core.labelling import LABELLING_ROWS
from streambasis.subspace.neighbor_labels import neighbor_rule
from streambasis_baselines.common.method import Method


class PCANeighbors(BaseEstimator):
    """As for OLRSC, the rows get unit length and are not centred, and there are 5k directions."""

    def __init__(self, n_clusters: int = 8, *, random_state: int = 0) -> None:
        self.n_clusters = n_clusters
        self.random_state = random_state

    def fit_predict(self, X: Any) -> np.ndarray:
        X, seed = normalize(X), self.random_state
        _, values, directions = randomized_svd(X, 5 * self.n_clusters, random_state=seed)
        # Scaled as OLRSC's codes are, which share the singular values with the atoms.
        roots = np.sqrt(values.clip(1e-12 * values[0]))
        codes, atoms = X @ directions.T / roots, roots[:, None] * directions
        some = np.random.default_rng(seed).permutation(len(codes))[:LABELLING_ROWS]
        return neighbor_rule(codes[some], atoms, self.n_clusters, seed).assign(codes)


METHOD = Method(
    "pca-neighbors",
    lambda task: PCANeighbors(task.n_clusters, random_state=task.seed),
    ("benchmarks", "motion"),
    label="PCA + OLRSC's labelling",
    keeps_settings=True,
)
