"""The mixture as a candidate: the rows that it models, where it starts, and what it gains."""

from collections.abc import Iterable

import numpy as np

from streambasis.core.checks import unit_rows
from streambasis.core.kmeans import lloyd_from_one_start
from streambasis.neighbors.chance import without_clusters
from streambasis.neighbors.cloud import Cloud
from streambasis.neighbors.mixture import Rows, fit_mixture, make_rows
from streambasis.neighbors.variables import find_variables
from streambasis.neighbors.views import COLUMNS

DIMENSIONS = 30  # of a view, that the mixture models; a covariance in more needs too many rows
FIT_ROWS, GAIN_ROWS = 6000, 2000  # from which it learns, and on which numbers are compared
# A table has clusters if it gains this many times as much as chance, and beyond that so much for
# each row and for all together. They were set on generated tables of noise.
LEAD, LEAST_GAIN, LEAST_TOTAL_GAIN = 1.5, 0.02, 10


def mixture_labels(
    cloud: Cloud, k: int, start: np.ndarray, seed: int, n_starts: int
) -> np.ndarray | None:
    """The likeliest mixture's clusters; None if each start ends with fewer than k."""
    some = cloud.some_rows(max(FIT_ROWS, 10 * k), seed)
    rows, points = _rows(cloud.points, cloud.view.name == COLUMNS, some), cloud.points[some]
    starts = [cloud.valleys.labels(points, k)] if k in cloud.valleys.centres else []
    if cloud.n_apart != k:  # Else that one is right, and in few rows a wrong one can be likelier.
        starts += [start[some], *_k_means_starts(points, k, range(seed, seed + n_starts))]
    if rows.indicators.size and len(np.unique(rows.numbers[some], axis=0)) >= k:
        starts += _k_means_starts(rows.numbers[some], k, [seed])  # which no category leads astray
    fits = [fit_mixture(rows.some(some), start) for start in starts]
    for fit in sorted(fits, key=lambda fit: -fit.likelihood):
        labels = fit.mixture.log_densities(rows).argmax(axis=0).astype(np.int32)
        if len(np.unique(labels)) == k:
            return labels
    return None


class Gains:
    """How much better k clusters explain a table's rows than one does."""

    def __init__(self, points: np.ndarray, seed: int) -> None:
        self.points, self.seed = points, seed
        self.rows = _rows(points, True, np.arange(len(points)))
        self.single = fit_mixture(self.rows, np.zeros(len(points))).likelihood
        self.n_distinct = len(np.unique(points, axis=0))

    def of(self, k: int) -> float:
        starts = _k_means_starts(self.points, min(k, self.n_distinct), [self.seed])
        return max(fit_mixture(self.rows, each).likelihood for each in starts) - self.single


def beats_chance(points: np.ndarray, seed: int) -> bool:
    """Whether two or four clusters gain clearly more on a table than on one without clusters."""
    data, chance = Gains(points, seed), Gains(without_clusters(points, seed), seed)
    least = LEAST_GAIN + LEAST_TOTAL_GAIN / len(points)
    return any(data.of(k) > LEAD * chance.of(k) + least for k in (2, 4))


def _rows(points: np.ndarray, is_table: bool, some: np.ndarray) -> Rows:
    if is_table:
        variables = find_variables(points)
        return make_rows(points[:, variables.numbers], variables.indicators(points), some)
    return make_rows(leading(points, points[some]), [], some)


def leading(points: np.ndarray, some: np.ndarray) -> np.ndarray:
    """The points in the directions in which some of them spread most."""
    directions = np.linalg.eigh(np.atleast_2d(np.cov(some.T)))[1]
    return points @ directions[:, -DIMENSIONS:].astype(np.float32)


def _k_means_starts(points: np.ndarray, k: int, seeds: Iterable[int]) -> list[np.ndarray]:
    """By distance, and by the angle at the mean, which a few far rows do not sway."""
    forms = points, unit_rows(points - points.mean(axis=0))
    return [
        lloyd_from_one_start(form, k, seed)
        for seed in seeds
        for form in forms[: 1 + (points.shape[1] > 1)]
    ]
