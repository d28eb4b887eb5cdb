"""Choose the view, on some thousands of the rows."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from streambasis.core.threads import Map
from streambasis.neighbors.count import find_count
from streambasis.neighbors.graph import graph_of, reach, without_clusters
from streambasis.neighbors.partition import CLEAN, PULL, cut_graph, n_large_pieces
from streambasis.neighbors.search import lowest_cut, objective
from streambasis.neighbors.views import View, make_views, sharpened

HEAT_ROWS, FINAL_ROWS = 3000, 10_000  # all views are tried on the first, the best two on these
FIRST_GUESS = 10
EPS, POWER, SHARPEN = 0.004, 0.5, True


class Trial(NamedTuple):
    view: View
    labels: np.ndarray
    cut: float
    chance: float  # the cut of points with the same covariance and no clusters
    score: float


class Search(NamedTuple):
    """The settings of a fit."""

    n_clusters: int | None
    resolution: float
    n_neighbors: int
    views: Sequence[str] | None
    seed: int


def chance_cut(points: np.ndarray, metric: str, k: int, K: int, seed: int, flat: bool) -> float:
    graph = graph_of(without_clusters(points, metric, seed, flat), metric, K)
    return objective(graph, lowest_cut(graph, k, PULL, seed, 1).labels)


def _try(view: View, Z: np.ndarray, k: int, search: Search, chance: float | None = None) -> Trial:
    points, K = view.points(Z), reach(search.n_neighbors, len(Z), k)
    graph = graph_of(points, view.metric, K)
    labels = cut_graph(graph, k, search.seed, 2)
    cut = objective(graph, labels)
    if chance is None:
        chance = chance_cut(points, view.metric, k, K, search.seed, flat=False)
    # A graph in more than k pieces has cuts of 0 that say nothing.
    judged = max(cut, CLEAN) if n_large_pieces(graph, k) > k else cut
    if cut > CLEAN:  # a few outliers as clusters of their own must not make a view look good
        judged = objective(graph, labels, PULL) - PULL / (1 + PULL)
    # Views of fewer dimensions have lower cuts by chance.
    return Trial(view, labels, cut, chance, judged / (chance + 1e-6) ** POWER + EPS)


def _best(trials: Sequence[Trial]) -> Trial:
    least = min(trial.score for trial in trials)
    return next(trial for trial in trials if trial.score <= 1.01 * least)


def _heat(Z: np.ndarray, k: int, search: Search, plain: bool, run: Map) -> list[Trial]:
    views = make_views(Z[: max(FINAL_ROWS, 40 * k)], k, search.views, plain)
    return list(run(lambda view: _try(view, Z[: max(HEAT_ROWS, 40 * k)], k, search), views))


def choose_view(Z: np.ndarray, search: Search, plain: bool, run: Map) -> tuple[Trial, int]:
    """The view in which the rows, which come in random order, cut best; and the k assumed."""
    k = search.n_clusters or min(FIRST_GUESS, max(len(Z) // 10, 2))
    trials = _heat(Z, k, search, plain, run)
    if search.n_clusters is None:
        # The views depend on k and k on the view, so the two are found in turn.
        def count(trial: Trial) -> tuple[int, float]:
            points = trial.view.points(Z[: len(trial.labels)])
            K = reach(search.n_neighbors, len(points), max(k, len(points) ** 0.5 * 2))
            return find_count(graph_of(points, trial.view.metric, K), trial.chance, search.seed)

        for _ in range(2):
            finalists = sorted(trials, key=lambda trial: trial.score)[:3]
            found = max(run(count, finalists), key=lambda pair: pair[1])[0]
            if found == k:
                break
            k, trials = found, _heat(Z, found, search, plain, run)
    if len(Z) > 1.5 * len(trials[0].labels):
        bar = sorted(trial.score for trial in trials)[:2][-1]
        finalists = [trial for trial in trials if trial.score <= bar][:2]
        some = Z[: max(FINAL_ROWS, 40 * k)]
        trials = list(run(lambda trial: _try(trial.view, some, k, search, trial.chance), finalists))
    best = _best(trials)
    if SHARPEN:
        best = best._replace(
            view=sharpened(best.view, best.view.points(Z[: len(best.labels)]), best.labels)
        )
    return best, k
