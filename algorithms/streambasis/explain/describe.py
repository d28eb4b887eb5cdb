"""What each cluster is: the features that set it apart, and its most typical rows."""

from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse

from streambasis.core.blocks import row_blocks
from streambasis.explain.labels import row_names
from streambasis.io import Data
from streambasis.prepare.moments import Moments, column_moments

MARKERS = 25
REPRESENTATIVES = 5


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


def marker_table(data: Data, moments: Moments, effects: np.ndarray, counts: bool) -> pd.DataFrame:
    """Each cluster's strongest effects. Of genes only the raised ones, by which cells are named."""
    groups, tables = np.arange(len(effects)), []
    for cluster, own in enumerate(effects):
        strengths = own if counts else np.abs(own)
        best = np.argsort(-strengths, kind="stable")[:MARKERS]
        best = best[strengths[best] > 0]
        rest = moments.pooled(groups != cluster)
        columns = {
            "cluster": cluster,
            "rank": np.arange(1, len(best) + 1),
            "feature": data.columns[best],
            "effect_size": own[best].round(3),
            "mean": moments.means[cluster, best],
            "mean_elsewhere": rest.means[0, best],
            "nonzero": (moments.nonzero[cluster, best] / moments.sizes[cluster]).round(4),
            "nonzero_elsewhere": (rest.nonzero[0, best] / rest.sizes[0]).round(4),
        }
        tables.append(pd.DataFrame(columns))
    return pd.concat(tables, ignore_index=True)


def representative_table(
    data: Data, X: Any, clusters: np.ndarray, confidence: np.ndarray | None
) -> pd.DataFrame:
    """The rows nearest to their cluster's mean, those of low confidence last."""
    table = pd.DataFrame({"cluster": clusters, "distance": _from_centres(X, clusters)})
    table["unsure"] = False if confidence is None else confidence < 0.9
    table = table.sort_values(["cluster", "unsure", "distance"])
    table = table.groupby("cluster").head(REPRESENTATIVES).drop(columns="unsure")
    names = row_names(data, ("cluster", "rank", "distance", "confidence", "class"))
    table.insert(1, "rank", table.groupby("cluster").cumcount() + 1)
    table.insert(2, names.name, names[table.index])
    if confidence is not None:
        table["confidence"] = confidence[table.index].astype(float).round(4)
    if data.labels is not None:
        table["class"] = data.labels[table.index]
    return table


def _from_centres(X: Any, clusters: np.ndarray) -> np.ndarray:
    centres, squares = column_moments(X, groups=clusters).means, []
    for part, rows in row_blocks(X, "Finding typical rows"):
        own = clusters[part]
        if sparse.issparse(rows):
            products = (rows @ centres.T)[np.arange(len(own)), own]
            squares.append((rows * rows).sum(axis=1) - 2 * products + (centres**2).sum(axis=1)[own])
        else:
            squares.append(((rows - centres[own]) ** 2).sum(axis=1))
    return np.sqrt(np.maximum(np.concatenate(squares), 0))
