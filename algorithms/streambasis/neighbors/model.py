"""From the kept rows to the model: a view, a graph in it, and the graph's clusters."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from streambasis.core.threads import Map, blocks
from streambasis.neighbors.choice import HEAT_ROWS, Search, choose_view
from streambasis.neighbors.count import counting_graph, find_count, moved_count
from streambasis.neighbors.graph import Neighbours, find_neighbours, make_graph, reach
from streambasis.neighbors.nearest import ABSOLUTE_COSINE, Index, make_index
from streambasis.neighbors.partition import cut_graph, gaussian_if_close, k_means, place_pieces
from streambasis.neighbors.reduction import Basis, principal_basis
from streambasis.neighbors.search import objective
from streambasis.neighbors.views import View, make_views

BASIS_ROWS = 6000
FEW_DISTINCT = 20


@dataclass(frozen=True)
class Model:
    """A node of the graph is a distinct kept row."""

    basis: Basis
    view: View
    index: Index
    neighbours: Neighbours
    nodes: np.ndarray  # each kept row's node
    chance: float  # the cut that data without clusters have in this view
    labels: np.ndarray  # each node's cluster
    cut: float = 0.0
    clear: bool = True  # whether the data show clusters at all

    @property
    def points(self) -> np.ndarray:
        return self.index.points[np.argsort(self.index.rows)]


def build(
    rows: Any, order: np.ndarray, search: Search, plain: bool, run: Map, report: Callable
) -> tuple[Model, np.ndarray]:
    """The model, and the rows in its basis. `order` is a random order of the rows."""
    report(f"Reducing {len(order):,} rows")
    rank = int(np.clip(10 * (search.n_clusters or 25), 100, 400))
    basis = principal_basis(rows[np.sort(order[:BASIS_ROWS])], rank, search.seed)
    Z = np.vstack(list(run(lambda part: basis.apply(rows[part]), blocks(len(order), 4096))))
    distinct, nodes = _distinct(Z, order)
    plain, n = plain and basis.axes is None, len(distinct)

    report("Choosing the view")
    k = min(search.n_clusters or n, n)
    if n <= 2 or k == 1 or (search.n_clusters and k == n):
        view, chance = make_views(Z[distinct[:HEAT_ROWS]], 1, search.views, plain)[0], 1.0
        clear = bool(search.n_clusters)
    else:
        view, chance, clear = choose_view(Z[distinct], search, plain, run)

    report(f"Linking {n:,} distinct rows in the {view.name} view")
    points = np.vstack(list(run(lambda part: view.points(Z[distinct[part]]), blocks(n, 4096))))
    index = make_index(points, view.metric, run)
    neighbours = find_neighbours(index, search.n_neighbors, run)
    report("Cutting the graph")
    clear = clear or _are_repeats(nodes)
    blank = Model(basis, view, index, neighbours, nodes, chance, np.zeros(n, np.int32), 0.0, clear)
    return cut(blank, search, run), Z


def cut(model: Model, search: Search, run: Map) -> Model:
    """The same model with other clusters, numbered from the largest."""
    n, points = len(model.labels), model.points
    k = _count(model, search)
    if k == 1:
        return replace(model, labels=np.zeros(n, np.int32), cut=0.0)

    graph = make_graph(model.neighbours, reach(search.n_neighbors, n, k))
    has_means = model.view.metric != ABSOLUTE_COSINE
    if has_means and not model.clear:  # a cut would follow chance gaps
        labels = k_means(points, np.bincount(model.nodes), k, search.seed)
    else:
        labels = cut_graph(graph, k, search.seed, run)
        labels = place_pieces(graph, labels, points, model.view.metric, search.seed)
        labels = gaussian_if_close(graph, labels, points) if has_means else labels
    ranks = np.argsort(np.argsort(-np.bincount(labels[model.nodes]), kind="stable"))
    labels = ranks[labels].astype(np.int32)
    return replace(model, labels=labels, cut=objective(graph, labels))


def _count(model: Model, search: Search) -> int:
    n = len(model.labels)
    if search.n_clusters:
        return min(search.n_clusters, n)
    if _are_repeats(model.nodes):
        return int(np.clip(round(n * search.resolution), 1, n))
    if n <= 2:
        return 1
    graph = counting_graph(model.neighbours, search.n_neighbors)
    k = find_count(graph, model.chance, search.seed) if model.clear else 1
    if search.resolution == 1:
        return k
    return moved_count(graph, model.chance, search.seed, k, search.resolution)


def _are_repeats(nodes: np.ndarray) -> bool:
    """A few values, each often repeated, are their own clusters."""
    return bool(nodes.max() < FEW_DISTINCT and len(nodes) >= 5 * (nodes.max() + 1))


def _distinct(Z: np.ndarray, order: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """One row for each distinct one, in the given order; and each row's place among those.

    Copies would fill each other's lists of neighbours, and fall off the graph.
    """
    factors = np.random.default_rng(0).integers(2**63, size=2 * Z.shape[1], dtype=np.uint64)
    words = Z.shape[1] * Z.itemsize // 4
    hashes = np.concatenate(
        [(Z[part] + 0).view(np.uint32) @ factors[:words] for part in blocks(len(Z), 4096)]
    )
    _, first, same = np.unique(hashes[order], return_index=True, return_inverse=True)
    nodes = np.empty(len(Z), np.int32)
    nodes[order] = np.argsort(np.argsort(first))[same]
    return order[np.sort(first)], nodes
