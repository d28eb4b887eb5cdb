"""Wide rows as a few hundred coordinates, from which every view is made."""

from typing import Any, NamedTuple

import numpy as np
from scipy import sparse
from sklearn.preprocessing import normalize
from sklearn.utils.extmath import randomized_svd

from streambasis.neighbors.views import DIMENSIONS

NARROW = 256  # rows of up to this many features are used as they are
MAX_COLUMNS = 100_000  # of sparse data, the most often filled
HASHED_WIDTH = 1024


class Basis(NamedTuple):
    """Takes a row x to x[columns] @ axes. Either part may be None, and is then left out."""

    columns: np.ndarray | None = None
    axes: Any = None

    def apply(self, X: Any) -> Any:
        if self.columns is not None:
            X = X[:, self.columns]
        if self.axes is None:
            return X
        Z = X @ self.axes.astype(X.dtype, copy=False)
        return np.ascontiguousarray(Z.toarray() if sparse.issparse(Z) else Z)

    def then(self, other: "Basis") -> "Basis":
        """Both in turn. Only sparse rows lose columns, and a basis makes them dense."""
        if self.axes is None or other.axes is None:
            return other if self.axes is None else self
        return Basis(self.columns, self.axes @ other.axes)


def principal_basis(rows: Any, rank: int, seed: int) -> tuple[Basis, np.ndarray | None]:
    """The leading directions of the rows at unit length.

    If the features differ in units, also a matrix that takes rows in that basis to standardized
    ones, whose leading directions the basis then holds too.
    """
    if sparse.issparse(rows):
        filled = np.bincount(rows.indices, minlength=rows.shape[1])
        most = min(MAX_COLUMNS, max(np.count_nonzero(filled), 1))
        columns = np.sort(np.argsort(-filled, kind="stable")[:most])
        axes = _leading(normalize(rows[:, columns]), rank, seed)
        return Basis(columns, axes.astype(rows.dtype)), None
    if rows.shape[1] <= NARROW:
        return Basis(), np.diag(_scales(rows)) if _differ(np.ptp(rows, axis=0)) else None
    # Centred, and with the mean as an axis of its own, since an offset would swamp the rest.
    unit = normalize(rows)
    mean = unit.mean(axis=0, dtype=np.float64)
    unit -= mean
    directions, standardized = [mean, _leading(unit, rank, seed)], None
    # Of so many features some are nearly always blank, which says nothing of their units.
    middles = np.ptp(np.quantile(rows[:: len(rows) // 200 + 1], [0.25, 0.75], axis=0), axis=0)
    if _differ(middles):
        scales = _scales(rows)
        standardized = _leading((rows - rows.mean(axis=0)) * scales, DIMENSIONS, seed)
        directions.append(standardized := scales[:, None] * standardized)
    axes = np.linalg.qr(np.column_stack(directions)).Q
    standardizing = None if standardized is None else axes.T @ standardized
    return Basis(None, axes.astype(rows.dtype)), standardizing


def _differ(ranges: np.ndarray) -> bool:
    """Columns of like range, such as indicators, do not; scaling them would inflate rare values."""
    return bool(ranges.any() and ranges.max() > 2 * np.quantile(ranges[ranges > 0], 0.1))


def _scales(rows: np.ndarray) -> np.ndarray:
    spread = rows.std(axis=0, dtype=np.float64)
    return 1 / np.where(spread > 1e-12 * np.abs(rows[0]), spread, np.inf)


def _leading(rows: Any, rank: int, seed: int) -> np.ndarray:
    found = randomized_svd(
        rows.astype(np.float32), min(rank, *rows.shape), n_iter=3, random_state=seed
    )
    return found[2].T


def hashing_basis(n_features: int, seed: int) -> Basis:
    """Adds each feature, with a random sign, to a random coordinate (Charikar et al. 2002).

    It keeps distances to a few percent whatever rows come later, as no learnt basis would.
    """
    random = np.random.default_rng(seed)
    signs = random.choice(np.array([-1, 1], np.float32), n_features)
    places = random.permutation(n_features) % HASHED_WIDTH
    parts = signs, places, np.arange(n_features + 1)
    return Basis(None, sparse.csr_array(parts, shape=(n_features, HASHED_WIDTH)))
