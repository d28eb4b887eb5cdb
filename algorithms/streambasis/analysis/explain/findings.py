"""A finished fit, and the tables that are drawn from it when they are first asked for."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from streambasis.analysis.explain.labels import confidence, label_table
from streambasis.analysis.explain.markers import Features, category_table, marker_table
from streambasis.analysis.explain.typical import representative_table
from streambasis.analysis.io import Data
from streambasis.analysis.prepare.recipe import Recipe
from streambasis.analysis.prepare.settings import AnalysisSettings
from streambasis.core.blocks import map_rows, per_row


@dataclass
class Findings:
    data: Data
    settings: AnalysisSettings
    estimator: Any  # With its rows.
    model: Any  # As it is stored, which is without them unless the user has asked.
    recipe: Recipe
    X: Any  # The rows as the estimator takes them.
    clusters: np.ndarray
    features: Features
    empty: np.ndarray  # Marks the rows that hold nothing to go by.

    @cached_property
    def confidence(self) -> np.ndarray | None:
        if not hasattr(self.estimator, "novelty"):
            return None
        return np.where(self.empty, 0, confidence(self.model, self.X, self.clusters))

    @cached_property
    def points(self) -> Any:
        """The rows in the space in which the model compares them."""
        if not hasattr(self.estimator, "coordinates"):
            return self.X
        return map_rows(self.estimator.coordinates, self.X, "Placing rows")

    @cached_property
    def labels(self) -> pd.DataFrame:
        measures = {} if self.confidence is None else {"confidence": self.confidence}
        table = label_table(self.data, self.clusters, **measures)
        count = getattr(self.estimator, "n_clusters_", 0)
        coarser, finer = (
            [k for k in self.levels if k < count],
            [k for k in self.levels if k > count],
        )
        nearest = {"coarser": coarser[-1:], "finer": finer[:1]}
        return table.assign(**{name: self.levels[k] for name, ks in nearest.items() for k in ks})

    @cached_property
    def levels(self) -> dict[int, np.ndarray]:
        """The rows' clusters at each of NeighborCut's levels, from coarse to fine."""
        found = {}
        for k, _ in getattr(self.estimator, "levels_", ()):
            if k == self.estimator.n_clusters_:
                found[k] = self.clusters
            elif len(labels := vars(other := self.estimator.recut(k)).get("labels_", ())) == len(
                self.clusters
            ):
                found[k] = np.asarray(labels)
            else:
                found[k] = per_row(other.predict, self.X, "Labelling")
        return found

    @cached_property
    def markers(self) -> pd.DataFrame:
        return marker_table(self.features)

    @cached_property
    def categories(self) -> pd.DataFrame:
        return category_table(self.data, self.clusters).reset_index(drop=True)

    @cached_property
    def representatives(self) -> pd.DataFrame:
        return representative_table(
            self.data, self.points, self.clusters, self.confidence, self.markers
        )

    def telling_features(self, clusters: np.ndarray, most: int) -> pd.DataFrame:
        """Effects by feature and cluster. The clusters take turns, so that small ones show too."""
        turns = self.markers[self.markers["cluster"].isin(clusters)]
        turns = turns.sort_values("rank", kind="stable").drop_duplicates("feature").head(most)
        chosen = turns.sort_values(["cluster", "rank"])["feature"]
        effects = self.features.effects[np.ix_(clusters, self.features.names.get_indexer(chosen))]
        return pd.DataFrame(effects.T, chosen.map(str), clusters)

    def largest(self, most: int) -> np.ndarray:
        """The numbers of the largest clusters, in order."""
        sizes = np.bincount(self.clusters)
        return np.sort(np.argsort(-sizes, kind="stable")[: min(most, np.count_nonzero(sizes))])
