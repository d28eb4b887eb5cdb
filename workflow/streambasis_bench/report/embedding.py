"""Lay out some of the rows in a plane, for the eye alone."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse
from sklearn.decomposition import PCA
from sklearn.manifold import TSNE
from sklearn.preprocessing import normalize

from streambasis.core.blocks import dense
from streambasis.core.progress import busy

MAX_POINTS = 2000
LEAST_POINTS = 20  # Of a cluster, so that small ones show among a million rows.
FEWEST_FOR_TSNE = 200
FAITHFUL = 0.7  # With this share of the variance, two principal components show enough.


@dataclass(frozen=True)
class Embedding:
    rows: np.ndarray  # The numbers of the rows that are shown.
    points: np.ndarray
    caption: str


def embed(X: Any, clusters: np.ndarray, by_direction: bool, names: Any = None) -> Embedding:
    """`names` are those of X's columns, if they have any."""
    order = np.random.default_rng(0).permutation(len(clusters))
    places = pd.Series(order).groupby(clusters[order]).cumcount().to_numpy()
    shown = order[(np.arange(len(order)) < MAX_POINTS) | (places < LEAST_POINTS)][: 2 * MAX_POINTS]
    rows = X[np.sort(shown)][np.argsort(np.argsort(shown))].astype(float)
    if rows.shape[1] <= 2:
        points = np.c_[dense(rows), np.zeros(len(shown))][:, :2]
        axes = zip(("Across", "Upwards"), [] if names is None else names, strict=False)
        caption = " ".join(f"{axis}: {name}." for axis, name in axes)
        return Embedding(shown, points, caption or "The prepared columns.")

    count = min(50, min(rows.shape) - 1)
    if count < 2 or not (rows[1:] - rows[:-1] != 0).sum():
        return Embedding(shown, np.zeros((len(shown), 2)), "Too few different rows to lay out.")
    pca = PCA(count, svd_solver="arpack" if sparse.issparse(rows) else "auto", random_state=0)
    components = pca.fit_transform(rows)
    share = pca.explained_variance_ratio_[:2].sum()
    if share >= FAITHFUL or len(shown) < FEWEST_FOR_TSNE:
        caption = f"The first two principal components, which hold {share:.0%} of the variance."
        return Embedding(shown, components[:, :2], caption)
    if by_direction:
        components = pca.fit_transform(normalize(rows))
    with busy("Laying out the map"):
        tsne = TSNE(perplexity=20, max_iter=400, angle=0.8, random_state=0)
        points = tsne.fit_transform(components)
    caption = (
        "t-SNE, made without the clusters. Rows that are close here are alike; the sizes of the "
        "islands and the distances between them mean little."
    )
    return Embedding(shown, points, caption)
