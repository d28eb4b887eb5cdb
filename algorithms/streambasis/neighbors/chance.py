"""Rows like the data but without clusters, against which each sign of clusters is measured.

Each category keeps its frequencies and is shuffled. The numbers keep their correlations, by a
Gaussian copula, and each keeps its skew and its tails but loses all peaks but one.
"""

import numpy as np
from scipy.optimize import isotonic_regression
from scipy.special import ndtri

from streambasis.neighbors.cloud import TRIAL_ROWS, Cloud, trial_cloud
from streambasis.neighbors.copies import capped, drawn, find_nodes
from streambasis.neighbors.cut import objective, trial_cut
from streambasis.neighbors.variables import DISCRETE, find_variables, is_discrete, rounding_unit
from streambasis.neighbors.views import View

# A clear cut is under this share of each draw's. The data had the pick of the views and numbers,
# and chance has not.
CLEAR = 0.8
MOST_DRAWS = 9  # Few rows vary most, and get most draws: together, twice the rows of a trial.


class Chance:
    """`Z` are distinct rows in random order, and `copies` how often each occurs."""

    def __init__(self, Z: np.ndarray, copies: np.ndarray, n_neighbors: int, seed: int) -> None:
        self.Z, self.n_neighbors, self.seed = Z, n_neighbors, seed
        self.counts = capped(copies, is_discrete(Z))
        self._rows: dict[int, np.ndarray] = {}
        self._clouds: dict[tuple[int, int], tuple[View, Cloud | None]] = {}

    def like(self, most: int) -> np.ndarray:
        """The real rows that it imitates, with their copies."""
        return self.Z[drawn(self.counts, most, self.seed)]

    def gap(self, view: View, n: int) -> float:
        """The highest prominence in the tree of n rows."""
        return float(cloud.tree.prominence[0]) if (cloud := self._first_draw(view, n)) else 0.0

    def cut(self, view: View, k: int, n: int) -> float:
        return self._cut(self._first_draw(view, n), k)

    def is_beaten(self, cloud: Cloud, k: int, cut: float, parts: np.ndarray | None = None) -> bool:
        """Whether a cut is clearly lower than without clusters, or with none within the parts."""
        n = len(cloud.points)
        for draw in range(int(np.clip(2 * TRIAL_ROWS // n, 1, MOST_DRAWS))):
            if parts is None and not draw:
                drawn_cloud = self._first_draw(cloud.view, n)
            else:
                pieces = (
                    [self.like(max(n, TRIAL_ROWS))] if parts is None else _pieces(self.Z, parts)
                )
                rows = np.vstack([without_clusters(each, self.seed + draw) for each in pieces])
                drawn_cloud = self._cloud(cloud.view, rows, n)
            if cut + 1 / n >= CLEAR * self._cut(drawn_cloud, k):  # One row's links prove nothing.
                return False
        return True

    def _first_draw(self, view: View, n: int) -> Cloud | None:
        if (key := (id(view.axes), n)) not in self._clouds:
            if (most := max(n, TRIAL_ROWS)) not in self._rows:
                self._rows[most] = without_clusters(self.like(most), self.seed)
            # The view is kept, so that no other gets its id.
            self._clouds[key] = view, self._cloud(view, self._rows[most], n)
        return self._clouds[key][1]

    def _cloud(self, view: View, rows: np.ndarray, n: int) -> Cloud | None:
        """Of n distinct rows, like the data's: n rows of counts have too few. None if all alike."""
        distinct, nodes = find_nodes(rows, np.arange(len(rows)))
        if len(distinct) < 2:
            return None
        return trial_cloud(view, rows[distinct[:n]], np.bincount(nodes), self.n_neighbors)

    def _cut(self, cloud: Cloud | None, k: int) -> float:
        if cloud is None:
            return 1.0
        graph = cloud.graph(k)
        return objective(graph, trial_cut(graph, min(k, len(cloud.points)), self.seed, 1))


def _pieces(Z: np.ndarray, parts: np.ndarray) -> list[np.ndarray]:
    return [Z[np.flatnonzero(parts == each)] for each in np.unique(parts)]


def without_clusters(Z: np.ndarray, seed: int) -> np.ndarray:
    random, variables, rows = np.random.default_rng(seed), find_variables(Z), Z.astype(np.float64)
    for columns in variables.categories:
        rows[:, columns] = random.permutation(rows[:, columns])
    if len(variables.numbers):
        rows[:, variables.numbers] = _copula(rows[:, variables.numbers].T.copy(), random).T
    return rows


def _copula(columns: np.ndarray, random: np.random.Generator) -> np.ndarray:
    (p, n), values = columns.shape, np.sort(columns)
    scores = np.empty((p, n))
    for own, column, ordered in zip(scores, columns, values, strict=True):
        places = np.argsort(column)
        ranks = np.searchsorted(ordered, ordered) + np.searchsorted(ordered, ordered, "right")
        own[places] = ndtri(ranks / (2 * n))
    # Orthonormal draws have just the data's correlations, with no chance ones on top.
    draws = np.linalg.qr(random.standard_normal((n, min(n, p)))).Q
    squares, vectors = np.linalg.eigh(scores @ scores.T)
    draws = (vectors * np.sqrt(np.abs(squares)))[:, -draws.shape[1] :] @ draws.T
    for own, ordered in zip(draws, values, strict=True):
        own[np.argsort(own)] = _one_peak(ordered, random)
    return draws


def _one_peak(ordered: np.ndarray, random: np.random.Generator) -> np.ndarray:
    """Sorted values with one peak: the steps between them shrink up to it, and grow after it."""
    steps, n = np.diff(ordered), len(ordered)
    if np.count_nonzero(steps) < DISCRETE:
        return ordered
    window = int(np.sqrt(n)) * 2
    peak = np.argmin(ordered[window:] - ordered[:-window]) + window // 2
    before, after = isotonic_regression(steps[:peak], increasing=False), steps[peak:]
    even = np.cumsum(np.concatenate([[0], before.x, isotonic_regression(after).x]))
    values = np.interp(np.sort(random.uniform(0, n - 1, n)), np.arange(n), even)
    if unit := rounding_unit(ordered):  # Rounded numbers lie in stripes, and so must these.
        values = np.round(values / unit) * unit
    return ordered[0] + values
