"""The nodes in one view with their neighbours: all that a candidate is given."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from streambasis.neighbors.copies import capped, drawn, lone_weights
from streambasis.neighbors.graph import Neighbours, make_graph, trial_neighbours
from streambasis.neighbors.graph_kernels import Graph
from streambasis.neighbors.nearest import ABSOLUTE_COSINE
from streambasis.neighbors.tree import Tree, grow_tree
from streambasis.neighbors.variables import is_discrete
from streambasis.neighbors.views import COLUMNS, View

GAP = 1.0  # the least prominence of a gap
SMALL_PART = 0.1  # of all rows


@dataclass(frozen=True)
class Cloud:
    view: View
    points: np.ndarray
    neighbours: Neighbours
    copies: np.ndarray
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
        return int(np.count_nonzero(self.tree.prominence > max(GAP, 2 * self.chance_gap)))

    def graph(self, K: int) -> Graph:
        """A small group beyond a gap is given weight, or the pull to equal sizes would hide it."""
        weights = self.weights
        if self.n_gaps:
            parts = self.tree.labels(self.n_gaps + 1)
            least = weights.sum() * min(SMALL_PART, 1 / (self.n_gaps + 1))
            weights = weights * np.maximum(least / np.bincount(parts, weights), 1)[parts]
        return make_graph(self.neighbours, K, weights)

    def some_rows(self, most: int, seed: int) -> np.ndarray:
        """The nodes of random rows."""
        counts = capped(self.copies, self.copies.max() > 1 and is_discrete(self.points))
        return drawn(np.maximum(counts, self.weights.astype(int)), most, seed)


def trial_cloud(
    view: View, Z: np.ndarray, copies: np.ndarray, K: int, chance_gap: float = 0.0
) -> Cloud:
    points = view.points(Z)
    neighbours = trial_neighbours(points, view.metric, K)
    return Cloud(view, points, neighbours, copies[: len(Z)], chance_gap)
