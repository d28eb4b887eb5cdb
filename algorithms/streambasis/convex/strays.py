"""Far outliers. Squared errors would give each an atom, and k-means a cluster."""

import numpy as np
from sklearn.neighbors import NearestNeighbors

from streambasis.core.kmeans import code_metric
from streambasis.core.label_rules import LabelRule
from streambasis.core.labelling import Labelling

_FAR = 3  # times the radius that holds nine rows in ten, so at most a tenth can be strays


def is_stray(rows: np.ndarray, n_clusters: int) -> np.ndarray:
    """Which rows are far from the middle and have hardly any company. A far class has company."""
    strays = np.zeros(n := len(rows), bool)
    # A few rows, or one in 200, but never so many that small data could lose a class.
    n_neighbors = min(max(5, n // 200), n // (10 * n_clusters))
    rows = rows - np.median(rows[:: 1 + n // 200], axis=0)
    distances = np.linalg.norm(rows, axis=1)
    if n_neighbors and distances.any():
        far = _FAR * np.quantile(distances[distances > 0], 0.9)
        if len(suspects := np.flatnonzero(distances > far)):
            search = NearestNeighbors(n_neighbors=n_neighbors + 1, algorithm="brute").fit(rows)
            strays[suspects] = search.kneighbors(rows[suspects])[0][:, -1] > far
    return strays


class LabellingWithoutStrays(Labelling):
    """Strays are labelled like any row, but do not shape the clusters."""

    def learn(self, codes: np.ndarray, atoms: np.ndarray) -> LabelRule:
        strays = is_stray(codes @ code_metric(atoms, "reconstruction"), self.n_clusters)
        return super().learn(codes[~strays], atoms)
