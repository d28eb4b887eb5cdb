"""Gaussian groups that a classic method tells apart, in every size and with everyday flaws."""

from typing import NamedTuple

import numpy as np
from scipy.spatial.distance import pdist

LEAST_SIZE = 10  # of a group


class Case(NamedTuple):
    n_rows: int
    n_columns: int
    k: int
    inequality: int  # the largest group's size over the smallest's
    distance: int  # between the two nearest centres, in standard deviations
    outliers: float  # their share of the rows
    n_irrelevant: int  # further columns of noise
    stretch: float  # each group's spreads differ from 1 by up to this factor
    seed: int

    def rows(self) -> tuple[np.ndarray, np.ndarray]:
        """With each row's group, which is −1 for an outlier."""
        random = np.random.default_rng([1, self.seed])
        y = np.repeat(range(self.k), self.sizes())
        # Of some draws the most even, or the nearest pair would put all others very far apart.
        draws = random.normal(size=(20, self.k, self.n_columns))
        centres = max(draws, key=lambda each: pdist(each).min() / pdist(each).mean())
        centres *= self.distance / pdist(centres).min()
        spreads = self.stretch ** random.uniform(-1, 1, centres.shape)
        X = centres[y] + spreads[y] * random.normal(size=(len(y), self.n_columns))
        X = np.hstack([X, random.normal(size=(len(y), self.n_irrelevant))])
        low, high, n_outliers = X.min(axis=0), X.max(axis=0), round(self.outliers * len(y))
        outliers = low + (high - low) * random.uniform(-0.5, 1.5, (n_outliers, X.shape[1]))
        order = random.permutation(len(y) + n_outliers)
        return np.vstack([X, outliers])[order], np.append(y, [-1] * n_outliers).astype(int)[order]

    def sizes(self) -> np.ndarray:
        shares = np.geomspace(1, self.inequality, self.k)
        return np.round(self.n_rows * shares / shares.sum()).astype(int)


def easy_case(seed: int) -> Case:
    random = np.random.default_rng([0, seed])
    choices: tuple[list, ...] = (
        *([60, 150, 400, 1500], [2, 3, 5, 10, 30, 100], [2, 3, 4, 6, 10, 20], [1, 3, 10]),
        *([5, 6, 8, 12], [0, 0, 0.02], [0, 0, 5, 20], [1, 1, 1.5]),
    )
    while True:
        case = Case._make([*(each[random.integers(len(each))] for each in choices), seed])
        if case.sizes().min() >= LEAST_SIZE:
            return case
