"""The known classes near a row, which may be finer than the clusters."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from streambasis.analysis.io.labels import has_class
from streambasis.core.blocks import map_rows
from streambasis.neighbors.means import means_within
from streambasis.neighbors.nearest import ABSOLUTE_COSINE, DISTANCE, make_index
from streambasis.neighbors.voting import ballot_of_means, tally


@dataclass
class KnownClasses:
    """The means of small groups of each class, in the model's coordinates."""

    class_means: np.ndarray
    class_codes: np.ndarray
    class_names: list[str]

    @classmethod
    def fit(cls, model: Any, X: Any, labels: np.ndarray) -> "KnownClasses | None":
        if not (known := has_class(labels)).any():
            return None
        codes, names = pd.factorize(labels[known])
        index, own, _ = means_within(_points(model, X)[known], codes, _metric(model))
        return cls(index.points, own[index.rows], list(map(str, names)))

    def vote(self, model: Any, X: Any) -> tuple[np.ndarray, np.ndarray]:
        """Each row's class, and its share of the vote."""
        index = make_index(self.class_means, _metric(model))
        votes = ballot_of_means(index, self.class_codes, _points(model, X))
        codes, shares = tally(votes, self.class_codes)
        return np.array(self.class_names, object)[codes], shares


def _points(model: Any, X: Any) -> np.ndarray:
    return np.asarray(map_rows(model.coordinates, X, "Placing rows"))


def _metric(model: Any) -> str:
    return ABSOLUTE_COSINE if model.view_ == "whitened" else DISTANCE
