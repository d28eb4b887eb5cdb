"""Choose the view, on some thousands of the rows."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np

from streambasis.core.threads import Map
from streambasis.neighbors.chance import beats_chance, chance_cut
from streambasis.neighbors.count import USUAL_COUNT, counting_graph, find_count
from streambasis.neighbors.graph import graph_of, reach, trial_neighbours
from streambasis.neighbors.partition import CLEAN, PULL, cut_graph, n_pieces
from streambasis.neighbors.search import objective, quick_cut
from streambasis.neighbors.views import View, make_views, sharpened

HEAT_ROWS, FINAL_ROWS = 3000, 10_000  # all views are tried on the first, the best two on these
CHANCE_ROWS = 1200
FLOOR = 0.003  # cuts below this differ by chance
LOOSE = 1e-3  # of the cut that chance gives
PLAINNESS = {"standardized": 0, "euclidean": 1}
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
    is_loose: bool  # more than k are, so the cut does not say which belong together
    is_evident: bool  # the cut is so far under chance's that it needs no closer test


class Choice(NamedTuple):
    view: View
    chance: float
    clear: bool  # whether the data show clusters, of any number


def choose_view(Z: np.ndarray, search: Search, plain: bool, run: Map) -> Choice:
    """The view in which the rows, which come in random order, cut best; sharpened by that cut."""
    k = search.n_clusters or min(USUAL_COUNT, max(len(Z) // 10, 2))
    trials = heat = _heat(Z, k, search, plain, run)
    chances = {trial.view.name: trial.chance for trial in trials}
    # The views depend on k and k on the view, so without k the two are found in turn.
    for _ in range(0 if search.n_clusters else 2):
        if (found := _count(trials[0], Z, search, chances)) == k:
            break
        k, trials = found, _heat(Z, found, search, plain, run)
    if len(Z) > 1.5 * len(trials[0].labels):
        some, finalists = Z[: max(FINAL_ROWS, 40 * k)], trials[: 1 if trials[0].is_clean else 2]
        trials = _ranked(run(lambda old: _try(old.view, some, k, search, old.chance), finalists))
    best = trials[0]
    points, view = best.view.points(Z[: len(best.labels)]), best.view

    def is_clear(k: int) -> bool:
        some = points[: max(HEAT_ROWS, 40 * k)]
        return beats_chance(
            some, view.metric, k, reach(search.n_neighbors, len(some), k), search.seed
        )

    # This comes before the sharpening, which can draw clusters out of noise.
    clear = best.is_evident or is_clear(k) or is_clear(_count(best, Z, search, chances))
    if not clear:  # then no view's lead means anything, and the plainest serves best
        view = min((trial.view for trial in heat), key=lambda each: PLAINNESS.get(each.name, 2))
    elif not best.is_loose:
        view = sharpened(view, points, best.labels)
    return Choice(view, chances[view.name], clear)


def _heat(Z: np.ndarray, k: int, search: Search, plain: bool, run: Map) -> list[Trial]:
    views = make_views(Z[: max(FINAL_ROWS, 40 * k)], k, search.views, plain)
    return _ranked(run(lambda view: _try(view, Z[: max(HEAT_ROWS, 40 * k)], k, search), views))


def _ranked(trials: Iterable[Trial]) -> list[Trial]:
    """Among clean ones, or loose ones, the first, which is the plainest."""
    trials = list(trials)
    loose = min((trial.score for trial in trials if trial.is_loose), default=0)
    return sorted(trials, key=lambda t: 0 if t.is_clean else loose if t.is_loose else t.score)


def _try(view: View, Z: np.ndarray, k: int, search: Search, chance: float | None = None) -> Trial:
    points, K = view.points(Z), reach(search.n_neighbors, len(Z), k)
    graph = graph_of(points, view.metric, K)
    labels = cut_graph(graph, k, search.seed, trial=True)
    more = quick_cut(graph, min(k + max(k // 2, 1), len(Z)), PULL, search.seed).labels
    cut, next_cut = objective(graph, labels), objective(graph, more)
    if chance is None:
        chance = chance_cut(points[: max(CHANCE_ROWS, 40 * k)], view.metric, k, K, search.seed)
    # With the pull, so that a few outliers as clusters of their own do not flatter a view.
    pulled = cut if cut < CLEAN else max(objective(graph, labels, PULL) - PULL / (1 + PULL), cut)
    # Few dimensions give low cuts by chance, and so does a graph that falls apart at any k.
    score = (pulled + FLOOR) / np.sqrt(chance + 1e-6) * (cut + FLOOR) / (next_cut + FLOOR)
    is_loose = next_cut < LOOSE * chance
    is_clean = cut < 1e-4 * chance and n_pieces(graph) <= k and not is_loose
    is_evident = chance > 0.1 and cut < chance / 4 and len(Z) > CHANCE_ROWS
    score *= HANDICAPS.get(view.name, 1)
    return Trial(view, labels, chance, score, is_clean, is_loose, is_evident)


def _count(trial: Trial, Z: np.ndarray, search: Search, chances: dict[str, float]) -> int:
    points = trial.view.points(Z[: len(trial.labels)])
    neighbours = trial_neighbours(points, trial.view.metric, search.n_neighbors)
    graph = counting_graph(neighbours, search.n_neighbors)
    return find_count(graph, chances[trial.view.name], search.seed)
