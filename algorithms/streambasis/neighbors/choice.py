"""Trials on some thousands of the rows: the number of clusters, and the view that shows them."""

from dataclasses import replace
from functools import cached_property
from typing import NamedTuple

import numpy as np
from scipy.stats import entropy

from streambasis.core.threads import Map
from streambasis.neighbors import levels
from streambasis.neighbors.chance import Chance
from streambasis.neighbors.cloud import FLOOR, GAP, Cloud, trial_cloud
from streambasis.neighbors.cut import PULL, objective, trial_cut
from streambasis.neighbors.mixing import DIMENSIONS, GAIN_ROWS, beats_chance
from streambasis.neighbors.settings import Search, Verdict
from streambasis.neighbors.valleys import find_valleys
from streambasis.neighbors.variables import Variables
from streambasis.neighbors.views import Units, View, columns_view, make_views, sharpened

USUAL_COUNT = 10  # Some views depend on the number of clusters, and this is the first guess.
VIEW_ROWS = 6000  # from which directions are taken; more hardly change them
RANKING_ROWS = 1200  # of chance, which are enough to rank views
# Shares of chance's cut, from the design part. Images and handwriting stay under the first, and
# overlapping classes do not. Small images stay under the second, and tables seldom do. The
# third holds where the mixture is at home: on a table, and in a few leading directions.
DEEP, LIKE_IMAGES, VERY_DEEP = 0.25, 0.2, 0.1
NOISE = 1.15  # A view's score varies by about this factor with the rows drawn.


class Trial(NamedTuple):
    cloud: Cloud
    k: int
    labels: np.ndarray
    cut: float
    score: float


class Trials:
    """`Z` are distinct rows in random order, and `copies` how often each occurs.

    `table` has their variables, if the mixture may model them one by one.
    """

    def __init__(
        self,
        Z: np.ndarray,
        copies: np.ndarray,
        units: Units,
        table: Variables | None,
        search: Search,
        run: Map,
    ) -> None:
        self.Z, self.copies, self.units, self.table = Z, copies, units, table
        self.search, self.run, self.seed = search, run, search.seed
        self.chance = Chance(Z, copies, search.n_neighbors, search.seed)
        self.views = make_views(Z[:VIEW_ROWS], search.views, units)
        self._made: dict[tuple[str, int, int], Cloud] = {}
        self._tried: dict[int, list[Trial]] = {}

    def choose(self) -> tuple[View, Verdict]:
        if self.table and self.table.are_categorical:
            return self._as_table(is_clear=False)
        given = self.search.n_clusters if self.search.n_clusters != 1 else None
        guess = given or min(USUAL_COUNT, max(len(self.Z) // 10, 2))
        parted = max(self._clouds(guess), key=lambda each: self._n_parts(each) > 1)  # the plainest
        n_parts = self._n_parts(parted)
        parts = parted.parts(n_parts)
        # A few rows that lie apart leave it open how the others divide.
        n_large = round(np.exp(entropy(np.bincount(parts))))
        if n_large == 1 < n_parts and self._is_a_tail(parted, parts):
            n_parts = 1
        k = given or self._count(guess, max(n_large, 2))
        if k <= n_large or given == n_parts:
            return self._as_parts(parted, n_parts)
        best = self._best(k)
        may_be_all = n_parts > 1 and not given and not best.cloud.shows_outlines
        if may_be_all and not self.chance.is_beaten(best.cloud, k, best.cut, parts):
            return self._as_parts(parted, n_parts)
        return self._as_found(best, n_parts > 1)

    def _count(self, guess: int, least: int) -> int:
        """The best level, in the view that is best for the guess."""
        trials = self._trials(guess)
        best = self._best(guess).cloud
        if best.shows_outlines:
            found = (levels.supports(each.cloud, self.search) for each in trials)
            return levels.best_count(max(found, key=np.max), least)
        # The leading directions speak for the broad classes, which a wide view splits finely.
        heard = [t.cloud for t in trials if t.cloud is best or t.cloud.view.name == "leading"]
        support = levels.graph_supports(heard, self.seed, self.run)
        k = levels.best_count(support, least)
        # Many more clusters than were guessed need wider views, and perhaps more rows.
        return self._count(k, least) if k > max(levels.APART * guess, DIMENSIONS) else k

    def _best(self, k: int) -> Trial:
        """A narrow view that would hand the rows to the mixture must lead by more than noise.

        The cut gains much from the rows beyond a trial's, and the mixture little.
        """
        best = max(self._trials(k), key=_merit)
        if not _is_narrow(best.cloud.view) or best.cut < VERY_DEEP * self._chance_of(best):
            return best
        return max(self._trials(k), key=lambda each: _merit(each) / (NOISE if each is best else 1))

    def _is_a_tail(self, cloud: Cloud, parts: np.ndarray) -> bool:
        """A skewed column's last few rows can lie beyond a valley, which logarithms close."""
        if not self.table or cloud.n_gaps >= parts.max():
            return False
        warp = self._columns.warp
        is_skewed = warp is not None and len(warp.columns) > 0
        return is_skewed and find_valleys(self._table_rows, 0.0).n_apart == 1

    def _as_parts(self, cloud: Cloud, n_parts: int) -> tuple[View, Verdict]:
        """Gaps or valleys part the clusters, and nothing is to be found within them."""
        by_gaps = cloud.n_gaps >= n_parts - 1
        return cloud.view, self._verdict(cloud, 1.0, True, by_gaps, n_parts)

    def _as_table(self, is_clear: bool) -> tuple[View, Verdict]:
        is_clear = is_clear or beats_chance(self._table_rows, self.seed)
        return self._columns, Verdict(1.0, 1e9, is_clear, False)

    def _as_found(self, best: Trial, has_parts: bool) -> tuple[View, Verdict]:
        cloud, view, chance = best.cloud, best.cloud.view, self._chance_of(best)
        is_clear = has_parts or best.cut < DEEP * chance
        # By angle, a table's long tails look like clusters.
        witness = self._trials(best.k)[0] if self.table else best
        is_clear = is_clear or self.chance.is_beaten(witness.cloud, best.k, witness.cut)
        if self.table and self._suits_mixture(best, has_parts):
            return self._as_table(is_clear)
        is_clear = is_clear or (bool(self.table) and beats_chance(self._table_rows, self.seed))
        is_deep = best.cut < (VERY_DEEP if _is_narrow(view) else DEEP) * chance
        if not is_clear:  # Then no view's lead means anything.
            view = self._trials(best.k)[0].cloud.view
        elif is_deep and not view.is_low:
            view = sharpened(view, cloud.points, best.labels)
        return view, self._verdict(cloud, chance, is_clear, is_deep, best.k)

    def _suits_mixture(self, best: Trial, has_parts: bool) -> bool:
        """A table is the mixture's, unless it shows outlines, or curved classes as images do."""
        if best.cloud.view.is_low:
            return bool(self._columns.warp and len(self._columns.warp.columns)) and not has_parts
        if best.cut < VERY_DEEP * self._chance_of(best):
            return False
        plain = self._trials(best.k)[0]
        return self.units.are_lopsided or plain.cut >= LIKE_IMAGES * self._chance_of(plain)

    def _verdict(self, cloud: Cloud, chance: float, clear: bool, deep: bool, k: int) -> Verdict:
        # In few dimensions the tree of all rows counts, and chance's gaps grow with the rows.
        gap = self.chance.gap(cloud.view, len(self.Z if cloud.view.is_low else cloud.points))
        is_open = self.search.n_clusters or cloud.view.is_low or not clear
        return Verdict(chance, gap, clear, deep, 0 if is_open else k)

    def _trials(self, k: int) -> list[Trial]:
        if k not in self._tried:
            clouds = self._clouds(k)
            # Where a few large columns would decide, only gaps speak for the raw units.
            if self.units.are_lopsided and not self.search.views:
                clouds = clouds if clouds[0].shows_outlines and clouds[0].n_gaps else clouds[1:]
            self._tried[k] = list(self.run(lambda cloud: self._try(cloud, k), clouds))
        return self._tried[k]

    def _try(self, cloud: Cloud, k: int) -> Trial:
        graph, n = cloud.graph(k), len(cloud.points)
        cut = objective(graph, labels := trial_cut(graph, k, self.seed))
        n = n if cloud.view.is_low else min(n, max(RANKING_ROWS, levels.rows_for(k)))
        # With the pull, so that a few outliers as clusters of their own do not flatter a view.
        pulled = max(objective(graph, labels, PULL) - PULL / (1 + PULL), cut)
        # Few dimensions give low cuts by chance, and so does a graph that falls apart at any k.
        score = cloud.rise(labels) * np.sqrt(self.chance.cut(cloud.view, k, n)) / (pulled + FLOOR)
        return Trial(cloud, k, labels, cut, score)

    def _chance_of(self, trial: Trial) -> float:
        return self.chance.cut(trial.cloud.view, trial.k, len(trial.labels))

    def _n_parts(self, cloud: Cloud) -> int:
        """A table's long tails leave gaps that mean nothing."""
        return cloud.n_apart if self.table and not cloud.view.is_low else cloud.n_parts

    def _clouds(self, k: int) -> list[Cloud]:
        n = levels.trial_size(len(self.Z), k)
        return list(self.run(lambda view: self._cloud(view, n), self.views(k)))

    def _cloud(self, view: View, n: int) -> Cloud:
        made = self._made.get(key := (view.name, view.axes.shape[1], n))
        if made is None or not np.array_equal(made.view.axes, view.axes):
            made = trial_cloud(view, self.Z[:n], self.copies, self.search.n_neighbors)
            if view.is_low or made.tree.prominence[0] > GAP:  # Else chance's gaps do not matter.
                made = replace(made, chance_gap=self.chance.gap(view, n))
            self._made[key] = made
        return made

    @cached_property
    def _columns(self) -> View:
        assert self.table
        return columns_view(self.chance.like(VIEW_ROWS), self.table)

    @property
    def _table_rows(self) -> np.ndarray:
        return self._columns.points(self.chance.like(GAIN_ROWS))


def _is_narrow(view: View) -> bool:
    return view.name == "leading" and view.axes.shape[1] <= DIMENSIONS


def _merit(trial: Trial) -> float:
    """A view in which gaps alone part the clusters comes first; of those, the plainest."""
    return np.inf if trial.cloud.n_gaps >= trial.k - 1 else trial.score
