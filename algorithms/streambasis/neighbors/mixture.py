"""A mixture of Gaussians for the numbers, times a multinomial for each category.

A cluster that only follows one category explains nothing that one cluster would not, so it gains
no likelihood. A cut cannot tell such a cluster from a real one.
"""

from typing import NamedTuple

import numpy as np

PRIOR_ROWS = 10  # for each dimension: the weight of the pooled covariance in a cluster's own
BLUR = 0.05  # of the pooled variance, added to each cluster's
TIES = 0.5  # times the chance that two rows tie in a column, added to its variance
TOLERANCE, MAX_ROUNDS = 1e-3, 30


class Rows(NamedTuple):
    numbers: np.ndarray
    indicators: np.ndarray  # a 0/1 column for each value of each category
    category: np.ndarray  # of each such column
    floor: np.ndarray  # under each number's variance

    def some(self, rows: slice | np.ndarray) -> "Rows":
        return self._replace(numbers=self.numbers[rows], indicators=self.indicators[rows])


def make_rows(numbers: np.ndarray, categories: list[np.ndarray], some: np.ndarray) -> Rows:
    """`some` are the rows from which the mixture will learn."""
    numbers = numbers[:, np.ptp(numbers, axis=0) > 0].astype(np.float64)
    category = np.repeat(np.arange(len(categories)), [each.shape[1] for each in categories] or 0)
    floor = (TIES * _chance_of_a_tie(numbers[some]) + 1e-9) * numbers.var(axis=0)
    indicators = np.hstack([numbers[:, :0], *categories])
    return Rows(numbers - numbers.mean(axis=0), indicators, category, floor)


class Mixture(NamedTuple):
    log_weights: np.ndarray
    means: np.ndarray
    whiteners: np.ndarray  # the inverse of each covariance's Cholesky factor
    log_frequencies: np.ndarray

    def log_densities(self, rows: Rows) -> np.ndarray:
        """Of each cluster and row."""
        scales = np.log(np.diagonal(self.whiteners, axis1=1, axis2=2)).sum(axis=1)
        result = self.log_frequencies @ rows.indicators.T + (self.log_weights + scales)[:, None]
        for own, mean, whitener in zip(result, self.means, self.whiteners, strict=True):
            white = whitener @ rows.numbers.T - (whitener @ mean)[:, None]
            own -= np.einsum("ij,ij->j", white, white) / 2
        return result


class Fit(NamedTuple):
    likelihood: float  # the mean logarithm, for a row
    mixture: Mixture


def fit_mixture(rows: Rows, start: np.ndarray) -> Fit:
    """Expectation and maximization (Dempster, Laird, Rubin 1977), from the clusters `start`."""
    shares, last = (np.unique(start)[:, None] == start).astype(np.float64), -np.inf
    for _ in range(MAX_ROUNDS):
        mixture = _estimate(rows, shares)
        densities = mixture.log_densities(rows)
        highest = densities.max(axis=0)
        shares = np.exp(np.maximum(densities - highest, -100))  # tiny floats are slow
        total = shares.sum(axis=0)
        shares /= total
        likelihood = float(np.mean(highest + np.log(total)))
        if abs(likelihood - last) < TOLERANCE:
            break
        last = likelihood
    return Fit(likelihood, mixture)


def _chance_of_a_tie(numbers: np.ndarray) -> np.ndarray:
    """A cluster could sit on one repeated value, and have no variance."""
    counts = (np.unique(column, return_counts=True)[1] for column in numbers.T)
    return np.array([each @ (each - 1) for each in counts]) / len(numbers) ** 2


def _estimate(rows: Rows, shares: np.ndarray) -> Mixture:
    X, sizes = rows.numbers, shares.sum(axis=1)
    means = shares @ X / sizes[:, None]
    scatters = np.stack([(X.T * own) @ X for own in shares])
    scatters -= sizes[:, None, None] * means[:, :, None] * means[:, None]
    pooled, weight = scatters.sum(axis=0) / len(X), PRIOR_ROWS * X.shape[1]
    covariances = (scatters + weight * pooled) / (sizes + weight)[:, None, None]
    covariances += np.diag(rows.floor + BLUR * np.diag(pooled))
    counts = shares @ rows.indicators + rows.indicators.mean(axis=0)  # one row's worth of prior
    totals = counts @ (rows.category[:, None] == rows.category)
    whiteners = np.linalg.inv(np.linalg.cholesky(covariances))
    return Mixture(
        np.log(sizes / len(X)), means, whiteners, np.log((counts + 1e-12) / (totals + 1e-12))
    )
