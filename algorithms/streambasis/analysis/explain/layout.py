"""Lay out some of the rows in a plane, for the eye alone."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse
from sklearn.decomposition import PCA
from sklearn.neighbors import NearestNeighbors

from streambasis.core.blocks import dense

MAX_POINTS = 2000
LEAST_POINTS = 20  # Of a cluster, so that small ones show among a million rows.
FEWEST_FOR_NEIGHBORS = 200
NEIGHBORS, STEPS, REPULSION = 10, 200, 8
LONGEST_MOVE = np.float32(0.5)  # In a step; neighbours come to lie about that far apart.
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
    X: Any, clusters: np.ndarray, most: int = MAX_POINTS, linear: bool = False, also: Any = ()
) -> Layout:
    """The clusters choose which rows are shown, and not where. `linear` asks for a projection.

    The rows at the places `also` are shown in any case.
    """
    order = np.random.default_rng(0).permutation(len(clusters))
    places = pd.Series(order).groupby(clusters[order]).cumcount().to_numpy()
    shown = order[(np.arange(len(order)) < most) | (places < LEAST_POINTS)][: 2 * most]
    shown = np.union1d(shown, np.array(also, int))
    return Layout(shown, clusters[shown], *_in_a_plane(X[shown].astype(float), linear))


def place_badges(
    points: np.ndarray, clusters: np.ndarray, middles: dict[int, int], radius: float, size: Any
) -> dict[int, np.ndarray]:
    """Near each cluster's middle, a place on a page of this size that hides little of any."""
    turns = np.exp(2j * np.pi * np.arange(12) / 12)
    steps = radius * np.append(0, np.outer([1.5, 2.5, 4], turns))
    spots, shares = points @ [1, 1j], 1 / np.bincount(clusters)[clusters]
    placed: dict[int, complex] = {}
    for cluster, middle in middles.items():
        tries = spots[middle] + steps
        x, y = (
            part.clip(radius, end - radius)
            for part, end in zip((tries.real, tries.imag), size, strict=True)
        )
        covers = np.abs(spots - (tries := x + 1j * y)[:, None]) < radius
        hidden = np.array([np.bincount(clusters, shares * each).max() for each in covers])
        clashes = (np.abs(np.array([*placed.values()]) - tries[:, None]) < 2 * radius).sum(axis=1)
        placed[cluster] = tries[np.argmin(hidden + clashes + 0.03 * np.abs(steps) / radius)]
    return {cluster: np.array([spot.real, spot.imag]) for cluster, spot in placed.items()}


def _in_a_plane(rows: Any, linear: bool) -> tuple[np.ndarray, str]:
    n_rows, width = rows.shape
    if width <= 2:
        return np.c_[dense(rows), np.zeros(n_rows)][:, :2], "The rows as the model sees them."
    if n_rows < 3 or not (rows[1:] - rows[:-1] != 0).sum():
        return np.zeros((n_rows, 2)), "Too few different rows to lay out."
    count = 2 if linear else min(50, n_rows - 1, width - sparse.issparse(rows))
    pca = PCA(count, svd_solver="arpack" if sparse.issparse(rows) else "auto", random_state=0)
    components = pca.fit_transform(rows)
    share = pca.explained_variance_ratio_[:2].sum()
    if linear or share >= FAITHFUL or n_rows < FEWEST_FOR_NEIGHBORS:
        caption = f"The first two principal components, which hold {share:.0%} of the variance."
        return components[:, :2], caption
    return _neighbor_map(components), (
        "Each row is drawn near its nearest neighbours. Rows that are close here are alike; the "
        "sizes of the islands and the distances between them mean little."
    )


def _neighbor_map(components: np.ndarray) -> np.ndarray:
    """Neighbours attract and random pairs repel, as in LargeVis and UMAP.

    A library's t-SNE would take longer than all the rest of a small job. Points are complex here.
    """
    n_rows, random = len(components), np.random.default_rng(0)
    near = NearestNeighbors(n_neighbors=NEIGHBORS).fit(components).kneighbors()[1].T
    points = (components[:, :2] @ [1, 1j] / components[:, 0].std()).astype(np.complex64)
    for step in np.linspace(0.3, 0, STEPS, dtype=np.float32):
        offsets = points[near] - points
        pull = offsets * (1 / (1 + np.abs(offsets) ** 2))  # Complex division would be slow.
        offsets = points - points[random.integers(n_rows, size=(2 * NEIGHBORS, n_rows))]
        squares = np.abs(offsets) ** 2
        push = offsets * (1 / ((0.05 + squares) * (1 + squares)))
        moves = pull.sum(axis=0) + REPULSION * push.sum(axis=0)
        np.subtract.at(moves, near.ravel(), pull.ravel())
        # A row that many others have as a neighbour would be thrown past them, and far out.
        moves *= step
        points += moves * (LONGEST_MOVE / np.maximum(np.abs(moves), LONGEST_MOVE))
    return np.c_[points.real, points.imag].astype(float)
