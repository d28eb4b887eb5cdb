"""The nodes in one view with their neighbours: all that a candidate is given."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np
from scipy import ndimage

from streambasis.neighbors.copies import capped, drawn, lone_weights
from streambasis.neighbors.cut import objective, trial_cut
from streambasis.neighbors.graph import Neighbours, make_graph, reach, short_reach, trial_neighbours
from streambasis.neighbors.graph_kernels import Graph
from streambasis.neighbors.nearest import ABSOLUTE_COSINE, DISTANCE
from streambasis.neighbors.tree import Tree, grow_tree
from streambasis.neighbors.valleys import Valleys, find_valleys
from streambasis.neighbors.variables import is_discrete
from streambasis.neighbors.views import COLUMNS, View

TRIAL_ROWS = 3000  # on which views and levels are tried
FLOOR = 0.003  # Cuts below this differ by a few links.
STEEP = 2.0  # Generated round groups have a greater rise, and rings and digits a lesser one.
GAP = 1.0  # the least prominence of a gap: e times the spacing on both sides
SMALL_PART = 0.1  # of all rows: what a group beyond a gap is made to weigh
# An outlier is among the loneliest twentieth, and this many times as lonely as the median row.
LONELIEST, LONELY = 0.95, 1.5


@dataclass(frozen=True)
class Cloud:
    """The nodes are in random order, so the first ones are a sample."""

    view: View
    points: np.ndarray
    neighbours: Neighbours
    copies: np.ndarray
    n_neighbors: int
    chance_gap: float = 0.0  # the highest prominence in rows without clusters

    @property
    def has_means(self) -> bool:
        """A subspace, which the absolute cosine finds, has none."""
        return self.view.metric != ABSOLUTE_COSINE

    @property
    def shows_outlines(self) -> bool:
        """In few dimensions the tree follows the outlines of clusters, even where they touch."""
        return self.view.is_low and self.view.name != COLUMNS

    @cached_property
    def weights(self) -> np.ndarray:
        return lone_weights(self.copies, self.neighbours)

    @cached_property
    def tree(self) -> Tree:
        return grow_tree(self.points, self.neighbours, self.weights, self.view)

    @cached_property
    def n_gaps(self) -> int:
        """Edges twice as prominent as any of chance, whose own highest varies much."""
        if self.chance_gap == np.inf:  # This spares the tree.
            return 0
        return int(np.count_nonzero(self.tree.prominence > max(GAP, 2 * self.chance_gap)))

    @cached_property
    def between_gaps(self) -> np.ndarray:
        """Each node's part."""
        return self.tree.labels(self.n_gaps + 1) if self.n_gaps else np.zeros(len(self.points), int)

    @cached_property
    def is_outlier(self) -> np.ndarray:
        """Within its own part, since the rows of a small group all lie far from each other."""
        spacing, parts = np.sqrt(self.neighbours.squares[:, :3].mean(axis=1)), self.between_gaps
        usual = np.asarray(ndimage.median(spacing, parts, np.arange(self.n_gaps + 1)))[parts]
        limit = np.maximum(np.quantile(spacing, LONELIEST), LONELY * usual)
        return (spacing > limit) & (self.weights == 1)

    @cached_property
    def valleys(self) -> Valleys:
        """Not among categories, nor at unit length, where rows gather at a long axis's poles."""
        if self.view.metric != DISTANCE or self.view.name == COLUMNS:
            return Valleys({}, 1)
        return find_valleys(self.points[~self.is_outlier], self.view.grain)

    @cached_property
    def n_apart(self) -> int:
        """The groups that valleys part, if the graph agrees. A curve has valleys at its bends."""
        if (k := self.valleys.n_apart) == 1:
            return 1
        some = self.among(np.arange(min(len(self.points), TRIAL_ROWS)))
        labels = self.valleys.labels(some.points, k)
        return k if len(set(labels)) == k and some.rise(labels) > STEEP else 1

    def rise(self, labels: np.ndarray) -> float:
        """By what factor half as many clusters again would raise the cut."""
        k = int(labels.max()) + 1
        graph = self.graph(k)
        more = trial_cut(graph, min(k + max(k // 2, 1), len(labels)), 0, 1)
        return (objective(graph, more) + FLOOR) / (objective(graph, labels) + FLOOR)

    @property
    def n_parts(self) -> int:
        """The most groups that gaps or valleys part."""
        return max(self.n_gaps + 1, self.n_apart)

    def parts(self, k: int) -> np.ndarray:
        """The k groups that the valleys part, or else the gaps."""
        return self.valleys.labels(self.points, k) if k == self.n_apart > 1 else self.tree.labels(k)

    def graph(self, k: int = 1, n_neighbors: int | None = None) -> Graph:
        """A small group beyond a gap is given weight, or the pull to equal sizes would hide it."""
        K = reach(n_neighbors or self.n_neighbors, len(self.points), k)
        if K in self._graphs:
            return self._graphs[K]
        weights, strengths = self.weights, None
        if self.n_gaps:
            parts = self.between_gaps
            least = weights.sum() * min(SMALL_PART, 1 / (self.n_gaps + 1))
            factors = np.maximum(least / np.bincount(parts, weights), 1)[parts]
            weights = weights * factors
            # Its inner links grow too, or each of its heavy nodes would be a clean cluster.
            strengths = np.where(parts[self.neighbours.rows] == parts[:, None], factors[:, None], 1)
        return self._graphs.setdefault(K, make_graph(self.neighbours, K, weights, strengths))

    @cached_property
    def _graphs(self) -> dict[int, Graph]:
        return {}

    def short_graph(self, k: int = 1) -> Graph:
        """Among few rows, the usual reach would bridge the gaps."""
        return self.graph(k, short_reach(len(self.points), self.n_neighbors))

    def some_rows(self, most: int, seed: int) -> np.ndarray:
        """The nodes of random rows. Between round groups, outliers would take a cluster."""
        counts = capped(self.copies, self.copies.max() > 1 and is_discrete(self.points))
        counts = np.maximum(counts, self.weights.astype(int))
        nodes = np.flatnonzero(~self.is_outlier | (self.n_apart == 1))
        return nodes[drawn(counts[nodes], most, seed)]

    def among(self, nodes: np.ndarray) -> Self:
        """The cloud of these nodes alone."""
        if len(nodes) == len(self.points):
            return self
        points = self.points[nodes]
        neighbours = trial_neighbours(points, self.view.metric, self.n_neighbors)
        return replace(self, points=points, neighbours=neighbours, copies=self.copies[nodes])


def trial_cloud(view: View, Z: np.ndarray, copies: np.ndarray, n_neighbors: int) -> Cloud:
    """It sees no gaps until it is told those of chance."""
    points = view.points(Z)
    neighbours = trial_neighbours(points, view.metric, n_neighbors)
    return Cloud(view, points, neighbours, copies[: len(Z)], n_neighbors, np.inf)
