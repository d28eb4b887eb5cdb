"""From the kept rows to the model: a view, the neighbours in it, and the clusters."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from streambasis.core.threads import Map, blocks
from streambasis.neighbors.candidates import best_candidate
from streambasis.neighbors.choice import FINAL_ROWS, Trials
from streambasis.neighbors.cloud import Cloud
from streambasis.neighbors.copies import are_repeats, find_nodes, with_clumps_joined
from streambasis.neighbors.count import find_count
from streambasis.neighbors.graph import Neighbours, find_neighbours, reach
from streambasis.neighbors.nearest import Index, make_index
from streambasis.neighbors.reduction import Basis, principal_basis
from streambasis.neighbors.reference import Reference
from streambasis.neighbors.search import objective
from streambasis.neighbors.settings import CUT, MIXTURE, TREE, Search, Verdict
from streambasis.neighbors.tables import TableEncoding, make_encoding
from streambasis.neighbors.variables import table_variables
from streambasis.neighbors.views import VIEWS, View, make_views

BASIS_ROWS = 6000


@dataclass(frozen=True)
class Model:
    """A node is a distinct kept row."""

    table: TableEncoding | None
    basis: Basis
    view: View
    index: Index
    neighbours: Neighbours
    nodes: np.ndarray  # each kept row's node
    copies: np.ndarray  # the rows for which each node stands
    verdict: Verdict
    labels: np.ndarray  # each node's cluster
    candidate: str = CUT
    cut: float = 0.0
    reference: Reference | None = None  # for novelty; it is made last, from the clusters
    other_counts: list[int] | None = None  # if the search for the number has left them

    def cloud(self) -> Cloud:
        points = self.index.points[np.argsort(self.index.rows)]
        return Cloud(self.view, points, self.neighbours, self.copies, self.verdict.chance_gap)

    def reduced(self, rows: Any) -> np.ndarray:
        """Rows in the form of the kept ones, as the view takes them."""
        return self.basis.apply(self.table.apply(rows) if self.table else rows)


def build(
    rows: Any,
    is_category: np.ndarray | None,
    order: np.ndarray,
    plain: bool,
    search: Search,
    run: Map,
    report: Callable[[str], None],
) -> tuple[Model, np.ndarray]:
    """The model, and the rows in its basis.

    `order` is a random order of the rows, and `plain` whether they still have the user's columns.
    """
    report(f"Reducing {len(order):,} rows")
    table = None if is_category is None else make_encoding(rows[order[:FINAL_ROWS]], is_category)
    rows = table.apply(rows) if table else rows
    rank = int(np.clip(10 * (search.n_clusters or 25), 100, 400))
    basis, standardizing = principal_basis(rows[np.sort(order[:BASIS_ROWS])], rank, search.seed)
    Z = np.vstack(list(run(lambda part: basis.apply(rows[part]), blocks(len(order), 4096))))
    distinct, nodes = find_nodes(Z, order)
    joined = with_clumps_joined(Z, distinct, nodes)
    distinct, nodes = joined if len(joined[0]) > (search.n_clusters or 1) else (distinct, nodes)
    copies, n = np.bincount(nodes), len(distinct)

    report("Choosing the view")
    standardizing = standardizing if plain else None
    if (repeats := are_repeats(Z[distinct], copies)) or n <= max(search.n_clusters or 1, 2):
        view = make_views(Z[distinct], 1, search.views, standardizing)[0]
        verdict = Verdict(1.0, 0.0, repeats or bool(search.n_clusters), True)
    else:
        by_column = plain and basis.axes is None and "standardized" in (search.views or VIEWS)
        variables = None
        if by_column and MIXTURE in search.candidates:
            variables = table_variables(Z[distinct[:FINAL_ROWS]])
        view, verdict = Trials(Z[distinct], copies, standardizing, search, run).choose(variables)

    report(f"Linking {n:,} distinct rows in the {view.name} view")
    points = np.vstack(list(run(lambda part: view.points(Z[distinct[part]]), blocks(n, 4096))))
    index = make_index(points, view.metric, run)
    neighbours = find_neighbours(index, search.n_neighbors, run)
    report("Cutting the graph")
    labels = np.zeros(n, np.int32)
    blank = Model(table, basis, view, index, neighbours, nodes, copies, verdict, labels)
    return clustered(blank, search, run), Z


def clustered(model: Model, search: Search, run: Map) -> Model:
    """The same model with other clusters, numbered from the largest."""
    cloud, n = model.cloud(), len(model.labels)
    if not model.verdict.clear and n > 2 and cloud.n_gaps:  # too few for the trials to see
        model = replace(model, verdict=model.verdict._replace(clear=True))
    others = None
    if search.n_clusters:
        k = min(search.n_clusters, n)
    elif are_repeats(cloud.points, model.copies) and model.verdict.clear:
        k = int(np.clip(round(n * search.resolution), 1, n))
    else:
        k, others = find_count(cloud, model.verdict, search) if n > 2 else (1, [])
    model = replace(model, other_counts=others)
    if k == 1:
        return replace(
            model, labels=np.zeros(n, np.int32), cut=0.0, candidate=search.candidates[-1]
        )
    if k == n:
        name, labels, cut = TREE, np.arange(n), 0.0
    else:
        graph = cloud.graph(reach(search.n_neighbors, n, k))
        name, labels = best_candidate(cloud, graph, k, model.verdict, search, run)
        cut = objective(graph, labels.astype(np.int32))
    ranks = np.argsort(np.argsort(-np.bincount(labels, model.copies), kind="stable"))
    return replace(model, labels=ranks[labels].astype(np.int32), cut=cut, candidate=name)
