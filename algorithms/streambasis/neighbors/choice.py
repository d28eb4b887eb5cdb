"""Trials on some thousands of the rows: which view to take, and how it compares with chance."""

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np

from streambasis.core.threads import Map
from streambasis.neighbors.chance import Chance, chance_of
from streambasis.neighbors.cloud import Cloud, trial_cloud
from streambasis.neighbors.copies import capped, drawn
from streambasis.neighbors.count import USUAL_COUNT, drops, supports
from streambasis.neighbors.graph import reach
from streambasis.neighbors.mixing import GAIN_ROWS, beats_chance
from streambasis.neighbors.partition import PULL, n_large_pieces, trial_cut
from streambasis.neighbors.search import objective, quick_cut
from streambasis.neighbors.settings import Search, Verdict
from streambasis.neighbors.variables import Variables, is_discrete
from streambasis.neighbors.views import View, columns_view, make_views, sharpened

HEAT_ROWS, FINAL_ROWS = 3000, 10_000  # all views are tried on the first, the best two on these
CHANCE_ROWS = 1200
ROWS_PER_CLUSTER = 40  # at least, in any trial
FLOOR = 0.003  # cuts below this differ by chance
DEEP, VERY_DEEP = 0.25, 0.1  # of chance's cut


class Trial(NamedTuple):
    cloud: Cloud
    k: int
    labels: np.ndarray
    cut: float
    chance: float
    score: float  # lower is better
    n_pieces: int


class Trials:
    """`Z` are distinct rows in random order, and `copies` how often each occurs."""

    def __init__(
        self,
        Z: np.ndarray,
        copies: np.ndarray,
        standardizing: np.ndarray | None,
        search: Search,
        run: Map,
    ) -> None:
        self.Z, self.copies, self.standardizing = Z, copies, standardizing
        self.search, self.run = search, run
        self.counts = capped(copies, is_discrete(Z))
        self.chance = self._chance(self._rows(HEAT_ROWS, search.n_clusters or 1))

    def choose(self, table: Variables | None) -> tuple[View, Verdict]:
        """`table` has the rows' variables, if the mixture may model them one by one."""
        if table and table.are_categorical:
            return self._as_table(table, False)
        best, plainest, chances = self._winner()
        view, k = best.cloud.view, best.k
        chance, chance_gap = self._signs(view, min(len(best.labels), self._rows(HEAT_ROWS, k)), k)
        share = _deep_share(view, bool(table))
        deep = best.cut < share * chance and best.n_pieces <= k
        clear = best.cloud.n_gaps > 0 or best.cut < _margin(len(best.labels), chance) * chance
        if table:
            columns, verdict = self._as_table(table, clear)
            is_skewed = columns.warp and len(columns.warp.columns) and not best.cloud.n_gaps
            if is_skewed if view.is_low else not (clear and best.cut < share * chance):
                return columns, verdict
            clear = verdict.clear
        if not clear:  # then no view's lead means anything
            view, deep = plainest, False
        elif deep and not view.is_low and best.cloud.n_gaps < k - 1:
            view = sharpened(view, best.cloud.points, best.labels)
        if view.is_low and len(self.Z) > HEAT_ROWS:  # there, chance's gaps grow with the rows
            chance_gap = self._chance(len(self.Z)).gap(view, self.search.n_neighbors)
        return view, Verdict(chances.get(view.name, chance), chance_gap, clear, deep)

    def _winner(self) -> tuple[Trial, View, dict[str, float]]:
        """The best trial, the plainest view, and chance's cut in each view at the first k."""
        given = self.search.n_clusters if self.search.n_clusters != 1 else None
        k = given or min(USUAL_COUNT, max(len(self.Z) // 10, 2))
        trials = self._heat(k)
        views = {trial.cloud.view.name: trial.cloud.view for trial in trials}
        chances = {trial.cloud.view.name: trial.chance for trial in trials}
        trials = _ranked(trials)
        finalists = trials[:2]
        if not given:  # The views depend on k and k on the view, so the two are found in turn.
            first = _clearest(trials)
            deep = first.cut < _deep_share(first.cloud.view, False) * first.chance
            verdict = Verdict(first.chance, first.cloud.chance_gap, True, deep)
            k = int(supports(first.cloud, verdict, self.search).argmax()) + 1
            if first.cloud.shows_outlines:
                finalists = [first]
            elif not first.k / 2 <= k <= 2 * first.k:
                finalists = _ranked(self._heat(k))[:2]
            elif first is not trials[0]:
                finalists = [trials[0], first]
        trials = finalists = finalists[: 1 if finalists[0].cloud.n_gaps >= k - 1 else 2]
        if len(self.Z) > 1.5 * len(trials[0].labels):
            n = self._rows(FINAL_ROWS, k)
            trials = _ranked(self.run(lambda old: self._try(old.cloud.view, n, k), finalists))
        elif trials[0].k != k:
            trials = _ranked(self.run(lambda old: self._judge(old.cloud, k), finalists))
        return trials[0], views.get("standardized", next(iter(views.values()))), chances

    def _heat(self, k: int) -> list[Trial]:
        some = self.Z[: self._rows(FINAL_ROWS, k)]
        views = make_views(some, k, self.search.views, self.standardizing)
        return list(self.run(lambda view: self._try(view, self._rows(HEAT_ROWS, k), k), views))

    def _try(self, view: View, n: int, k: int) -> Trial:
        return self._judge(trial_cloud(view, self.Z[:n], self.copies, self.search.n_neighbors), k)

    def _judge(self, cloud: Cloud, k: int) -> Trial:
        n, seed = len(cloud.points), self.search.seed
        most = HEAT_ROWS if cloud.view.is_low else CHANCE_ROWS
        chance, chance_gap = self._signs(cloud.view, min(n, self._rows(most, k)), k)
        cloud = Cloud(cloud.view, cloud.points, cloud.neighbours, cloud.copies, chance_gap)
        graph = cloud.graph(reach(self.search.n_neighbors, n, k))
        labels = trial_cut(graph, k, seed)
        more = quick_cut(graph, min(k + max(k // 2, 1), n), PULL, seed).labels
        cut, next_cut = objective(graph, labels), objective(graph, more)
        # With the pull, so that a few outliers as clusters of their own do not flatter a view.
        pulled = max(objective(graph, labels, PULL) - PULL / (1 + PULL), cut)
        # Few dimensions give low cuts by chance, and so does a graph that falls apart at any k.
        score = (pulled + FLOOR) / np.sqrt(chance + 1e-6) * (cut + FLOOR) / (next_cut + FLOOR)
        return Trial(cloud, k, labels, cut, chance, score, n_large_pieces(graph, k))

    def _as_table(self, table: Variables, clear: bool) -> tuple[View, Verdict]:
        some = self.Z[drawn(self.counts, FINAL_ROWS, self.search.seed)]
        view = columns_view(some, table)
        clear = clear or beats_chance(view.points(some[:GAIN_ROWS]), self.search.seed)
        return view, Verdict(1.0, 1e9, clear, False)

    def _signs(self, view: View, n: int, k: int) -> tuple[float, float]:
        K = reach(self.search.n_neighbors, n, k)
        return self.chance.signs(view, n, k, K, self.search.n_neighbors, self.search.seed)

    def _chance(self, most: int) -> Chance:
        return chance_of(self.Z[drawn(self.counts, most, self.search.seed)], self.search.seed)

    def _rows(self, usual: int, k: int) -> int:
        return min(max(usual, ROWS_PER_CLUSTER * k), len(self.Z))


def _ranked(trials: Iterable[Trial]) -> list[Trial]:
    """A view in which gaps alone part the clusters comes first; of those, the plainest."""
    return sorted(trials, key=lambda t: 0 if t.cloud.n_gaps >= t.k - 1 else t.score)


def _clearest(ranked: list[Trial]) -> Trial:
    """The view to count in: the one whose tree, or else whose graph, falls apart most clearly."""
    if ranked[0].cloud.shows_outlines:
        return max(ranked, key=lambda trial: drops(trial.cloud).max())
    most = max(trial.n_pieces for trial in ranked)
    apart = [trial for trial in ranked if trial.n_pieces == most]
    return max(apart, key=lambda t: t.cloud.tree.prominence[most - 2]) if most > 1 else apart[0]


def _deep_share(view: View, is_table: bool) -> float:
    """Tables and leading directions suit the mixture, so there the cut must be deeper."""
    return VERY_DEEP if is_table or view.name == "leading" else DEEP


def _margin(n: int, chance: float) -> float:
    """The share of chance's cut that a clear one stays under. Small cuts of few rows vary most."""
    return 0.85 * np.exp(-1.25 / np.sqrt(n * chance + 1e-9)) * n / (n + 12)
