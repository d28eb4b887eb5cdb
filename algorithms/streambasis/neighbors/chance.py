"""Rows like the data but without clusters, against which each sign of clusters is measured.

Each category keeps its frequencies and is shuffled. The numbers keep their correlations, by a
Gaussian copula, and each keeps its skew and its tails but loses all peaks but one.
"""

from typing import NamedTuple

import numpy as np
from scipy.optimize import isotonic_regression
from scipy.special import ndtri

from streambasis.neighbors.cloud import trial_cloud
from streambasis.neighbors.copies import find_nodes
from streambasis.neighbors.partition import PULL
from streambasis.neighbors.search import objective, quick_cut
from streambasis.neighbors.variables import DISCRETE, find_variables, rounding_unit
from streambasis.neighbors.views import View


class Chance(NamedTuple):
    """Distinct rows, and how often each was drawn."""

    Z: np.ndarray
    copies: np.ndarray

    def gap(self, view: View, width: int) -> float:
        """The highest prominence in their tree."""
        return float(trial_cloud(view, self.Z, self.copies, width).tree.prominence[0])

    def signs(
        self, view: View, n: int, k: int, K: int, width: int, seed: int
    ) -> tuple[float, float]:
        """The cut of n rows into k clusters, and the highest prominence in their tree."""
        if len(self.Z) < 2:
            return 1.0, 0.0
        cloud = trial_cloud(view, self.Z[:n], self.copies, width)
        graph = cloud.graph(K)
        labels = quick_cut(graph, min(k, len(cloud.points)), PULL, seed).labels
        return objective(graph, labels), float(cloud.tree.prominence[0])


def chance_of(Z: np.ndarray, seed: int) -> Chance:
    rows = without_clusters(Z, seed)
    distinct, nodes = find_nodes(rows, np.arange(len(rows)))
    return Chance(rows[distinct], np.bincount(nodes))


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
