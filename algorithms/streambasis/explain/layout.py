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


# Okabe and Ito's palette, then Tol's muted one. The numbers tell clusters apart where these repeat.
COLOURS = ("#0072b2", "#e69f00", "#009e73", "#cc79a7", "#56b4e9", "#d55e00", "#332288", "#999933",
           "#882255", "#44aa99", "#555555", "#aa4499", "#117733", "#cc6677")  # fmt: skip


def colour(cluster: int) -> str:
    return COLOURS[cluster % len(COLOURS)]


@dataclass(frozen=True)
class Layout:
    rows: np.ndarray  # The numbers of the rows that are shown.
    clusters: np.ndarray
    points: np.ndarray
    caption: str

    def middles(self, clusters: np.ndarray) -> dict[int, int]:
        """For each cluster the point that is to bear its number: a curve's own middle is empty."""
        places = {}
        for cluster in np.intersect1d(clusters, self.clusters):
            members = np.flatnonzero(self.clusters == cluster)
            offsets = self.points[members] - np.median(self.points[members], axis=0)
            places[int(cluster)] = members[np.linalg.norm(offsets, axis=1).argmin()]
        return places


def lay_out(
    X: Any,
    clusters: np.ndarray,
    by_direction: bool = False,
    names: Any = None,
    most: int = MAX_POINTS,
    linear: bool = False,
) -> Layout:
    """`names` are those of X's columns, if they have any. `linear` insists on a projection."""
    order = np.random.default_rng(0).permutation(len(clusters))
    places = pd.Series(order).groupby(clusters[order]).cumcount().to_numpy()
    shown = order[(np.arange(len(order)) < most) | (places < LEAST_POINTS)][: 2 * most]
    rows = X[np.sort(shown)][np.argsort(np.argsort(shown))].astype(float)
    if rows.shape[1] <= 2:
        points = np.c_[dense(rows), np.zeros(len(shown))][:, :2]
        axes = zip(("Across", "Upwards"), [] if names is None else names, strict=False)
        caption = " ".join(f"{axis}: {name}." for axis, name in axes)
        return Layout(shown, clusters[shown], points, caption or "The prepared columns.")

    count = min(50, min(rows.shape) - 1)
    if count < 2 or not (rows[1:] - rows[:-1] != 0).sum():
        return Layout(
            shown, clusters[shown], np.zeros((len(shown), 2)), "Too few different rows to lay out."
        )
    pca = PCA(count, svd_solver="arpack" if sparse.issparse(rows) else "auto", random_state=0)
    components = pca.fit_transform(rows)
    share = pca.explained_variance_ratio_[:2].sum()
    if linear or share >= FAITHFUL or len(shown) < FEWEST_FOR_TSNE:
        caption = f"The first two principal components, which hold {share:.0%} of the variance."
        return Layout(shown, clusters[shown], components[:, :2], caption)
    if by_direction:
        components = pca.fit_transform(normalize(rows))
    with busy("Laying out the map"):
        tsne = TSNE(perplexity=20, max_iter=400, angle=0.8, random_state=0)
        points = tsne.fit_transform(components)
    caption = (
        "t-SNE, made without the clusters. Rows that are close here are alike; the sizes of the "
        "islands and the distances between them mean little."
    )
    return Layout(shown, clusters[shown], points, caption)
