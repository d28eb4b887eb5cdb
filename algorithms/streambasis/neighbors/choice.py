"""Choose the view, on some thousands of the rows."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np

from streambasis.core.threads import Map
from streambasis.neighbors.chance import chance_cut
from streambasis.neighbors.count import counting_reach, find_count
from streambasis.neighbors.graph import graph_of, reach
from streambasis.neighbors.partition import CLEAN, PULL, cut_graph, n_pieces
from streambasis.neighbors.search import lowest_cut, objective
from streambasis.neighbors.views import View, make_views, sharpened

HEAT_ROWS, FINAL_ROWS = 3000, 10_000  # all views are tried on the first, the best two on these
FIRST_GUESS = 10
FLOOR = 0.003  # cuts below this differ by chance
HANDICAPS = {"leading": 1.3}  # it has just the directions in which any k groups look apart


class Search(NamedTuple):
    """The settings of a fit."""

    n_clusters: int | None
    resolution: float
    n_neighbors: int
    views: Sequence[str] | None
    seed: int


class Trial(NamedTuple):
    view: View
    labels: np.ndarray
    chance: float  # the cut of points with the same covariance and no clusters
    score: float  # lower is better
    is_clean: bool  # the k clusters are all but separate, and no further ones are


def choose_view(Z: np.ndarray, search: Search, plain: bool, run: Map) -> Trial:
    """The view in which the rows, which come in random order, cut best; sharpened by that cut."""
    k = search.n_clusters or min(FIRST_GUESS, max(len(Z) // 10, 2))
    trials = _heat(Z, k, search, plain, run)
    # The views depend on k and k on the view, so without k the two are found in turn.
    for _ in range(0 if search.n_clusters else 2):
        if (found := _count(trials[0], Z, search)) == k:
            break
        k, trials = found, _heat(Z, found, search, plain, run)
    if len(Z) > 1.5 * len(trials[0].labels):
        some, finalists = Z[: max(FINAL_ROWS, 40 * k)], trials[: 1 if trials[0].is_clean else 2]
        trials = _ranked(run(lambda old: _try(old.view, some, k, search, old.chance), finalists))
    best = trials[0]
    points = best.view.points(Z[: len(best.labels)])
    return best._replace(view=sharpened(best.view, points, best.labels))


def _heat(Z: np.ndarray, k: int, search: Search, plain: bool, run: Map) -> list[Trial]:
    views = make_views(Z[: max(FINAL_ROWS, 40 * k)], k, search.views, plain)
    return _ranked(run(lambda view: _try(view, Z[: max(HEAT_ROWS, 40 * k)], k, search), views))


def _ranked(trials: Iterable[Trial]) -> list[Trial]:
    """Among clean ones, the first, which is the plainest."""
    return sorted(trials, key=lambda trial: 0 if trial.is_clean else trial.score)


def _try(view: View, Z: np.ndarray, k: int, search: Search, chance: float | None = None) -> Trial:
    points, K = view.points(Z), reach(search.n_neighbors, len(Z), k)
    graph = graph_of(points, view.metric, K)
    labels = cut_graph(graph, k, search.seed, 2, weak=False)
    more = lowest_cut(graph, min(k + max(k // 2, 1), len(Z)), PULL, search.seed, 1).labels
    cut, next_cut = objective(graph, labels), objective(graph, more)
    if chance is None:
        chance = chance_cut(points, view.metric, k, K, search.seed)
    # With the pull, so that a few outliers as clusters of their own do not flatter a view.
    pulled = cut if cut < CLEAN else max(objective(graph, labels, PULL) - PULL / (1 + PULL), cut)
    # Few dimensions give low cuts by chance, and so does a graph that falls apart at any k.
    score = (pulled + FLOOR) / np.sqrt(chance + 1e-6) * (cut + FLOOR) / (next_cut + FLOOR)
    is_clean = cut < 1e-4 * chance and n_pieces(graph) <= k
    return Trial(view, labels, chance, score * HANDICAPS.get(view.name, 1), is_clean)


def _count(trial: Trial, Z: np.ndarray, search: Search) -> int:
    points = trial.view.points(Z[: len(trial.labels)])
    graph = graph_of(points, trial.view.metric, counting_reach(search.n_neighbors, len(points)))
    return find_count(graph, trial.chance, search.seed)
