"""What a method is given of a prepared data set, and how its labels are scored."""

from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse
from sklearn.decomposition import PCA
from sklearn.metrics import adjusted_rand_score
from sklearn.preprocessing import normalize

from streambasis_baselines import Method
from streambasis_bench.datasets import store
from streambasis_bench.datasets.generators import data_random

TABLE, TFIDF = "table.parquet", "tfidf.npz"


class Drawn:
    """A data set in the order of one seed. A class of −1 marks noise."""

    def __init__(self, folder: Path, seed: int, subsample: int | None = None) -> None:
        (stored,) = store.load(folder)
        self._folder = folder
        self._order = data_random(seed).permutation(len(stored.y))[:subsample]
        self._views = {"": np.asarray(stored.X[self._order], float)}
        self._classes, self.n_classes = stored.y[self._order], len(stored.class_names)

    def rows(self, method: Method, view: str = "") -> Any:
        if method.takes_tables and (self._folder / TABLE).exists():
            return pd.read_parquet(self._folder / TABLE).iloc[self._order].reset_index(drop=True)
        if method.takes_sparse and (self._folder / TFIDF).exists():
            return sparse.load_npz(self._folder / TFIDF)[self._order]
        if view not in self._views:
            self._views |= other_views(self._views[""])
        return self._views[view]

    def score(self, labels: np.ndarray) -> float:
        """The ARI of the rows that are not noise. A method's own noise is one more cluster."""
        scored = self._classes >= 0
        return adjusted_rand_score(self._classes[scored], labels[scored])


def other_views(X: np.ndarray) -> dict[str, np.ndarray]:
    """The 10 leading principal components, and the 50 at unit length, as they are or whitened."""
    components = PCA(min(50, *X.shape), random_state=0).fit_transform(X)
    spreads = components.std(axis=0)
    kept = spreads > 1e-6 * spreads[0]  # One-hot columns depend on each other.
    return {
        "ten": components[:, :10],
        "unit": normalize(components),
        "whitened": normalize(components[:, kept] / spreads[kept]),
    }
