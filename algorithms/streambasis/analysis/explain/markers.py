"""What sets each cluster apart: features, words, and categories that had no say in it."""

from dataclasses import dataclass
from functools import cached_property
from typing import Literal

import numpy as np
import pandas as pd

from streambasis.analysis.io import TABLES, Data
from streambasis.analysis.io.data import listing
from streambasis.analysis.io.values import has_few_values, is_prose
from streambasis.analysis.prepare.moments import Moments
from streambasis.core.notes import Note, Option

MARKERS = 25
SHARES = ["cluster", "column", "value", "share", "share_elsewhere"]


@dataclass
class Features:
    """What the clusters are described by, which need not be what they were made from."""

    names: pd.Index
    moments: Moments  # In each cluster.
    kind: Literal["values", "genes", "words"] = "values"

    @cached_property
    def effects(self) -> np.ndarray:
        """Clusters by features."""
        return effect_sizes(self.moments)


def effect_sizes(moments: Moments) -> np.ndarray:
    """Cohen's d of each cluster against all other rows, with the two variances averaged."""
    groups = np.arange(len(moments.sizes))
    overall = moments.pooled(groups).variances[0]
    effects = np.zeros(moments.means.shape)
    for cluster in groups[(moments.sizes[:, 0] > 0) & (moments.sizes[:, 0] < moments.sizes.sum())]:
        rest = moments.pooled(groups != cluster)
        # The floor keeps d finite for a feature that is constant on both sides.
        variance = np.maximum((moments.variances[cluster] + rest.variances[0]) / 2, 1e-4 * overall)
        varies = overall > (1e-12 * rest.means[0]) ** 2
        difference = moments.means[cluster] - rest.means[0]
        np.divide(difference, np.sqrt(variance), out=effects[cluster], where=varies)
    return effects


def marker_table(features: Features) -> pd.DataFrame:
    """Each cluster's strongest effects. Of genes and words only the raised ones, which name it."""
    moments, groups, tables = features.moments, np.arange(len(features.effects)), []
    for cluster, own in enumerate(features.effects):
        strengths = np.abs(own) if features.kind == "values" else own
        rest = moments.pooled(groups != cluster)
        if features.kind == "words":  # A language's small words are common in every cluster.
            here, elsewhere = moments.nonzero[cluster] * rest.sizes[0], rest.nonzero[0]
            strengths = strengths * (here >= 2 * elsewhere * moments.sizes[cluster])
        best = np.argsort(-strengths, kind="stable")[:MARKERS]
        best = best[strengths[best] > 0]
        columns = {
            "cluster": cluster,
            "rank": np.arange(1, len(best) + 1),
            "feature": features.names[best],
            "effect_size": own[best].round(3),
            "mean": moments.means[cluster, best],
            "mean_elsewhere": rest.means[0, best],
            "nonzero": (moments.nonzero[cluster, best] / moments.sizes[cluster]).round(4),
            "nonzero_elsewhere": (rest.nonzero[0, best] / rest.sizes[0]).round(4),
        }
        tables.append(pd.DataFrame(columns))
    return pd.concat(tables, ignore_index=True)


def category_table(data: Data, clusters: np.ndarray) -> pd.DataFrame:
    """The shares of each value, in the text columns of few values that did not shape the clusters.

    They are shares of the rows that have a value.
    """
    rows = []
    for name, column in _unused_text(data).items():
        if not has_few_values(column):
            continue
        counts = pd.crosstab(clusters, column.to_numpy())
        for cluster, own in counts.iterrows():
            if (rest := counts.sum() - own).any():
                shares = zip(counts.columns, own / own.sum(), rest / rest.sum(), strict=True)
                rows += [(cluster, name, *each) for each in shares]
    return pd.DataFrame(rows, columns=SHARES).sort_values("cluster", kind="stable").round(4)


def note_unused_text(data: Data) -> None:
    """A newcomer expects every column to count, so say how those of text can."""
    columns = _unused_text(data) if data.format in TABLES and not data.text else {}
    if names := [name for name in columns if has_few_values(columns[name])]:
        text = f"The values of {listing(names)} describe the clusters. To let them count too, pass "
        remedy = Option("categorical", names if len(names) < 4 or "all" in columns else "all")
        data.notes.append(Note("described", text, remedy, columns=names))
    if names := [name for name in columns if name not in names and is_prose(columns[name])]:
        text = f"To use the words in {listing(names)}, pass "
        data.notes.append(Note("described", text, Option("text", names), columns=names))


def _unused_text(data: Data) -> dict[str, pd.Series]:
    used = *data.categorical, *data.text, data.batch
    return {n: c for n, c in data.annotations.items() if n not in used and c.dtype.kind in "OSUb"}
