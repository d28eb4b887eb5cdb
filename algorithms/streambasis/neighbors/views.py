"""The ways to measure distance that compete. None suits digits, faces, text and tables."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from streambasis.core.checks import unit_rows
from streambasis.neighbors.nearest import ABSOLUTE_COSINE, COSINE, DISTANCE

# Where two are level, the earlier one is taken.
VIEWS = (
    *("euclidean", "standardized", "cosine", "leading"),
    *("half-whitened", "centred-half-whitened", "whitened"),
)
DIMENSIONS = 50
FEWEST_FOR_ANGLES = 5  # angles throw a dimension away, and with few left they cut too easily
_FARTHEST = 1e12  # in units of the typical length; squares of this still fit float32


class View(NamedTuple):
    """Takes a row z, at unit length if `unit`, to (z − centre) @ axes."""

    name: str
    metric: str
    unit: bool
    centre: np.ndarray
    axes: np.ndarray

    def points(self, Z: np.ndarray) -> np.ndarray:
        Z = np.array(Z, np.float64)
        points = ((unit_rows(Z) if self.unit else Z) - self.centre) @ self.axes
        points = (
            points.clip(-_FARTHEST, _FARTHEST) if self.metric == DISTANCE else unit_rows(points)
        )
        return points.astype(np.float32)


def make_views(Z: np.ndarray, k: int, names: Sequence[str] | None, plain: bool) -> list[View]:
    """The named views of rows that hold about k clusters; by default, all that suit them.

    `plain` says whether the columns are the user's own features, which may differ in units.
    """
    Z = Z.astype(np.float64)
    views = {view.name: view for view in (*_by_distance(Z), *_by_angle(unit_rows(Z.copy()), k))}
    if names is None:
        narrow = views["euclidean"].axes.shape[1] < FEWEST_FOR_ANGLES
        mixed = plain and _differ_in_units(Z)
        names = [name for name in VIEWS[: 2 if narrow else None] if mixed or name != "standardized"]
    return [views[name] for name in names]


def _differ_in_units(Z: np.ndarray) -> bool:
    """Columns of like range, such as indicators, do not; scaling them would inflate rare values."""
    ranges = np.ptp(Z, axis=0)
    return bool(ranges.any() and ranges.max() > 2 * np.quantile(ranges[ranges > 0], 0.1))


def _by_distance(Z: np.ndarray) -> Iterator[View]:
    centre, spread = np.median(Z[:1001], axis=0), Z.std(axis=0)  # outliers do not move a median
    varies = spread > 1e-12 * np.abs(centre)
    scales = {
        "euclidean": varies / (spread.max() or 1),
        "standardized": 1 / np.where(varies, spread, np.inf),
    }
    for name, scale in scales.items():
        scaled = (Z - centre) * scale
        axes, _ = _directions(scaled - scaled.mean(axis=0), 1e-20)
        length = np.median(np.linalg.norm(scaled, axis=1)) or 1
        yield View(name, DISTANCE, False, centre, scale[:, None] * axes[:, :DIMENSIONS] / length)


def _by_angle(unit: np.ndarray, k: int) -> Iterator[View]:
    mean, origin, wide = unit.mean(axis=0), np.zeros(unit.shape[1]), max(DIMENSIONS, 5 * k)
    axes, s = _directions(unit, 1e-7)
    yield View("cosine", COSINE, True, origin, axes[:, :DIMENSIONS])
    yield View("half-whitened", COSINE, True, origin, (axes / np.sqrt(s))[:, :wide])
    # Products in this view are the coefficients of ridge self-expression, which suit subspaces.
    softened = np.hypot(s, s[min(5 * k, len(s) - 1)])
    most = max(DIMENSIONS, 10 * k)
    yield View("whitened", ABSOLUTE_COSINE, True, origin, (axes / softened)[:, :most])
    axes, s = _directions(unit - mean, 1e-7)
    yield View("centred-half-whitened", COSINE, True, mean, (axes / np.sqrt(s))[:, :wide])
    # k means span k − 1 directions, and where clusters overlap the others only add noise.
    yield View("leading", COSINE, True, mean, axes[:, : max(10, k + 2)])


def _directions(rows: np.ndarray, least: float) -> tuple[np.ndarray, np.ndarray]:
    """The right singular vectors and values, as far as their squares reach `least` of the first."""
    squares, vectors = np.linalg.eigh(rows.T @ rows)
    count = max(np.count_nonzero(squares > least * squares[-1]), 1)
    return vectors[:, ::-1][:, :count], np.sqrt(squares[::-1][:count].clip(1e-300))


def sharpened(view: View, points: np.ndarray, labels: np.ndarray) -> View:
    """The view with the directions shrunk in which the clusters themselves spread (Fisher 1936).

    Half of the covariance is taken as round, as the clusters are only a first guess.
    """
    if view.metric == ABSOLUTE_COSINE:  # a subspace has no mean to spread about
        return view
    points = points.astype(np.float64)
    residuals = points - cluster_means(points, labels)[labels]
    squares, vectors = np.linalg.eigh(residuals.T @ residuals)
    if not squares.mean() > 0:
        return view
    return view._replace(axes=view.axes @ vectors / np.sqrt(1 + squares / squares.mean()))


def cluster_means(points: np.ndarray, labels: np.ndarray) -> np.ndarray:
    sums = np.column_stack([np.bincount(labels, column) for column in points.T])
    return sums / np.maximum(np.bincount(labels), 1)[:, None]
