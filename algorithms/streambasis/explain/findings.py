"""A finished fit, and the tables that are drawn from it when they are first asked for."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from streambasis.explain.describe import effect_sizes, marker_table, representative_table
from streambasis.explain.labels import confidence, label_table
from streambasis.io import Data
from streambasis.prepare.moments import Moments
from streambasis.prepare.recipe import Recipe
from streambasis.prepare.settings import Settings


@dataclass
class Findings:
    data: Data
    settings: Settings
    estimator: Any
    recipe: Recipe
    X: Any  # The prepared rows.
    clusters: np.ndarray
    moments: Moments  # Of the input's features, in each cluster.

    @cached_property
    def confidence(self) -> np.ndarray | None:
        return confidence(self.estimator, self.X) if hasattr(self.estimator, "novelty") else None

    @cached_property
    def effects(self) -> np.ndarray:
        """Clusters by features."""
        return effect_sizes(self.moments)

    @cached_property
    def labels(self) -> pd.DataFrame:
        measures = {} if self.confidence is None else {"confidence": self.confidence}
        return label_table(self.data, self.clusters, **measures)

    @cached_property
    def markers(self) -> pd.DataFrame:
        return marker_table(self.data, self.moments, self.effects, self.recipe.preparation.counts)

    @cached_property
    def representatives(self) -> pd.DataFrame:
        return representative_table(self.data, self.X, self.clusters, self.confidence)

    def telling_features(self, clusters: np.ndarray, most: int) -> pd.DataFrame:
        """Effects by feature and cluster. The clusters take turns, so that small ones show too."""
        turns = self.markers[self.markers["cluster"].isin(clusters)]
        turns = turns.sort_values("rank", kind="stable").drop_duplicates("feature").head(most)
        chosen = turns.sort_values(["cluster", "rank"])["feature"]
        effects = self.effects[np.ix_(clusters, self.data.columns.get_indexer(chosen))]
        return pd.DataFrame(effects.T, chosen.map(str), clusters)

    def largest(self, most: int) -> np.ndarray:
        """The numbers of the largest clusters, in order."""
        sizes = np.bincount(self.clusters)
        return np.sort(np.argsort(-sizes, kind="stable")[: min(most, np.count_nonzero(sizes))])
