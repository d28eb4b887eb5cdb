"""From the kept rows to the model: a view, the neighbours in it, and the clusters."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cache, partial
from typing import Any

import numpy as np

from streambasis.core.threads import Map, blocks
from streambasis.neighbors import levels
from streambasis.neighbors.choice import VIEW_ROWS, Trials
from streambasis.neighbors.cloud import TRIAL_ROWS, Cloud
from streambasis.neighbors.copies import are_repeats, joined_copies
from streambasis.neighbors.cut import objective
from streambasis.neighbors.dividing import divide
from streambasis.neighbors.graph import Neighbours, find_neighbours
from streambasis.neighbors.nearest import Index, make_index
from streambasis.neighbors.reduction import Basis, principal_basis
from streambasis.neighbors.reference import Reference
from streambasis.neighbors.settings import CUT, MIXTURE, Search, Verdict
from streambasis.neighbors.tables import TableEncoding, make_encoding
from streambasis.neighbors.variables import are_lopsided, table_variables
from streambasis.neighbors.views import VIEWS, Units, View, make_views

STABLE = 0.5  # A listed level's halves agree more than they differ.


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
    levels: np.ndarray | None = None  # a number of clusters and its stability in each row
    are_means: bool = False  # whether the nodes are the means of small groups, and no rows

    def cloud(self, n_neighbors: int) -> Cloud:
        points, gap = self.index.points_of(), self.verdict.chance_gap
        return Cloud(self.view, points, self.neighbours, self.copies, n_neighbors, gap)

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
    table, basis, units, Z = _embedded(rows, is_category, order, plain, search, run)
    distinct, nodes = joined_copies(Z, order, search.n_clusters or 1)
    copies = np.bincount(nodes)
    report("Choosing the view")
    view, verdict = _chosen(Z[distinct], copies, units, plain and basis.axes is None, search, run)
    report(f"Linking {len(distinct):,} distinct rows in the {view.name} view")
    index, neighbours = _linked(Z, distinct, view, search, run)
    report("Cutting the graph")
    labels = np.zeros(len(distinct), np.int32)
    blank = Model(table, basis, view, index, neighbours, nodes, copies, verdict, labels)
    return clustered(blank, search, run), Z


def clustered(model: Model, search: Search, run: Map) -> Model:
    """The same model with other clusters, numbered from the largest."""
    cloud, verdict = model.cloud(search.n_neighbors), model.verdict
    if not verdict.clear and len(cloud.points) > 2 and cloud.n_gaps:  # too few for a trial to see
        verdict = verdict._replace(clear=True)
    k = min(search.n_clusters or _count(cloud, verdict, search), len(cloud.points))
    name, labels = divide(cloud, k, verdict, search, run)
    cut = objective(cloud.graph(k), labels) if 1 < k < len(labels) else 0.0
    ranks = np.argsort(np.argsort(-np.bincount(labels, model.copies), kind="stable"))
    labels = ranks[labels].astype(np.int32)
    return replace(model, verdict=verdict, labels=labels, cut=cut, candidate=name, levels=None)


def with_levels(model: Model, search: Search) -> Model:
    """With the stability of its own number of clusters, and of a few others that have support."""
    cloud, k, others = model.cloud(search.n_neighbors), len(np.unique(model.labels)), []
    if len(cloud.points) < 4 or are_repeats(cloud.points, model.copies):
        return replace(model, levels=np.array([[k, 1.0]]))
    if model.verdict.clear:
        others = levels.other_counts(levels.supports(cloud, search), k)
    counts = np.sort([k, *others])

    def divisions(half: Cloud) -> list[np.ndarray]:
        most = np.minimum(counts, len(half.points)).tolist()
        return [divide(half, each, model.verdict, search, is_trial=True)[1] for each in most]

    found = levels.stabilities(levels.trial_of(cloud, counts[-1]), divisions, search.seed)
    return replace(model, levels=np.column_stack([counts, found])[(found > STABLE) | (counts == k)])


def _embedded(
    rows: Any,
    is_category: np.ndarray | None,
    order: np.ndarray,
    plain: bool,
    search: Search,
    run: Map,
) -> tuple[TableEncoding | None, Basis, Units, np.ndarray]:
    table = None if is_category is None else make_encoding(rows[order[:VIEW_ROWS]], is_category)
    rows = table.apply(rows) if table else rows
    # The widest view has ten directions for each cluster.
    rank = int(np.clip(10 * (search.n_clusters or 25), 100, 400))
    some = rows[np.sort(order[:VIEW_ROWS])]
    basis, standardizing = principal_basis(some, rank, search.seed)
    units = (
        Units(standardizing, are_lopsided(some)) if plain and standardizing is not None else Units()
    )
    Z = np.vstack(list(run(lambda part: basis.apply(rows[part]), blocks(len(order), 4096))))
    return table, basis, units, Z


def _chosen(
    Z: np.ndarray, copies: np.ndarray, units: Units, has_columns: bool, search: Search, run: Map
) -> tuple[View, Verdict]:
    if (repeats := are_repeats(Z, copies)) or len(Z) <= max(search.n_clusters or 1, 2):
        view = make_views(Z, search.views, units)(1)[0]
        return view, Verdict(1.0, 0.0, repeats or bool(search.n_clusters), True)
    may_be_table = MIXTURE in search.candidates and "standardized" in (search.views or VIEWS)
    table = table_variables(Z[:VIEW_ROWS]) if has_columns and may_be_table else None
    if table and table.categories and not table.are_categorical:
        units = units._replace(ignored=np.concatenate(table.categories).tolist())
    return Trials(Z, copies, units, table, search, run).choose()


def _linked(
    Z: np.ndarray, distinct: np.ndarray, view: View, search: Search, run: Map
) -> tuple[Index, Neighbours]:
    parts = run(lambda part: view.points(Z[distinct[part]]), blocks(len(distinct), 4096))
    index = make_index(np.vstack(list(parts)), view.metric, run)
    return index, find_neighbours(index, search.n_neighbors, run)


def _count(cloud: Cloud, verdict: Verdict, search: Search) -> int:
    """The trials' number, as all rows correct it, times the resolution."""
    n = len(cloud.points)
    if n <= 2 or are_repeats(cloud.points, cloud.copies):
        return max(round(n * search.resolution), 1) if verdict.clear else 1
    support = cache(partial(levels.supports, cloud, search))
    if not verdict.clear:
        k = 1
    elif not verdict.n_clusters:
        k = levels.best_count(support(), max(cloud.n_parts, 2))
    elif verdict.n_clusters <= cloud.n_gaps + 1:
        k = cloud.n_gaps + 1
    elif verdict.deep and n > 2 * TRIAL_ROWS:
        k = levels.with_all_rows(cloud, verdict.n_clusters, search.seed)
    else:
        k = verdict.n_clusters
    return (
        k if search.resolution == 1 else levels.count_near(k * search.resolution, k, support(), n)
    )
