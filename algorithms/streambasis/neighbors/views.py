"""The ways to measure distance that compete. None suits digits, faces, text and tables."""

from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

import numpy as np

from streambasis.core.checks import unit_rows
from streambasis.core.groups import group_means
from streambasis.neighbors.nearest import ABSOLUTE_COSINE, COSINE, DISTANCE
from streambasis.neighbors.variables import Variables, Warp, grain, straightening

# Where two are level, the earlier one is taken.
VIEWS = (
    *("euclidean", "standardized", "cosine", "leading"),
    *("half-whitened", "centred-half-whitened", "whitened"),
)
DIMENSIONS = 50  # of a view, as is usual before a search for neighbours
COLUMNS = "columns"  # the mixture's view of a table, which does not compete
# For rows within a learned basis, and not among VIEWS. It is "whitened", but for about 5k
# directions in all, of which the last would be noise.
SUBSPACES = "subspaces"
LOW = 4  # In more dimensions, some thousands of rows are too sparse to show outlines.
_FARTHEST = 1e12  # in units of the typical length; squares of this still fit float32
Spectrum = tuple[np.ndarray, np.ndarray]  # directions, and their singular values


class View(NamedTuple):
    """Takes a row z, warped or at unit length if so stated, to (z − centre) @ axes."""

    name: str
    metric: str
    unit: bool
    centre: np.ndarray
    axes: np.ndarray
    warp: Warp | None = None
    grain: float = 0.0  # the longest step of rounding

    @property
    def is_low(self) -> bool:
        """Whether it has so few dimensions that the rows show the outlines of their clusters."""
        return self.axes.shape[1] <= LOW

    def points(self, Z: np.ndarray) -> np.ndarray:
        Z = np.array(Z, np.float64)
        Z = self.warp.apply(Z) if self.warp else Z
        points = ((unit_rows(Z) if self.unit else Z) - self.centre) @ self.axes
        points = (
            points.clip(-_FARTHEST, _FARTHEST) if self.metric == DISTANCE else unit_rows(points)
        )
        return points.astype(np.float32)


class Units(NamedTuple):
    """What is known of the input's columns."""

    standardizing: np.ndarray | None = None  # takes rows to standardized ones, if ranges differ
    are_lopsided: bool = False  # whether a few large columns would decide every distance
    ignored: Sequence[int] = ()  # a few categories among many numbers, which only the mixture heeds


def make_views(
    Z: np.ndarray, names: Sequence[str] | None, units: Units
) -> Callable[[int], list[View]]:
    """From a number of clusters to the named views; by default, all that suit the rows."""
    Z = Z.astype(np.float64)
    plain, unit = list(_by_distance(Z, units)), unit_rows(Z.copy())
    if names is None:
        names = ["euclidean"] + ["standardized"] * (units.standardizing is not None)
        # Angles throw a dimension away, and with few left they cut too easily.
        if not plain[0].is_low:
            by_angle = ["cosine", "leading", "centred-half-whitened", "whitened"]
            names += ["leading"] if units.are_lopsided else by_angle
        if unit.var(axis=0).sum() < 1e-5:  # Far from the origin, all rows point the same way.
            names = [name for name in names if name not in ("cosine", "whitened")]
    mean = unit.mean(axis=0)
    unit -= mean
    scatter = unit.T @ unit
    spectra = [_directions(scatter + n * np.outer(mean, mean), 1e-7) for n in (len(Z), 0)]

    def for_count(k: int) -> list[View]:
        views = {view.name: view for view in (*plain, *_by_angle(mean, spectra[0], spectra[1], k))}
        if units.are_lopsided:  # The directions of the standardized columns lead.
            axes = plain[1].axes[:, : views["leading"].axes.shape[1]]
            views["leading"] = View("leading", COSINE, False, plain[1].centre, axes)
        return [views[name] for name in names]

    return for_count


def columns_view(Z: np.ndarray, variables: Variables) -> View:
    """Each column by itself: numbers straightened and standardized, and categories 1 apart."""
    warp = straightening(Z.astype(np.float64), variables.numbers)
    Z = warp.apply(Z.astype(np.float64))
    scale = np.ptp(Z, axis=0)
    scale[variables.numbers] = Z[:, variables.numbers].std(axis=0)
    axes = np.diag(1 / np.where(scale > 0, scale, np.inf))[:, scale > 0]
    return View(COLUMNS, DISTANCE, False, Z.mean(axis=0), axes, warp)


def _by_distance(Z: np.ndarray, units: Units) -> Iterator[View]:
    centre = np.median(Z[:1001], axis=0)  # Outliers do not move a median.
    centred = Z - Z.mean(axis=0)
    scatter = centred.T @ centred
    spread = np.sqrt(np.diag(scatter) / len(Z))
    varies = spread > 1e-12 * np.abs(centre)
    varies[list(units.ignored)] = False
    if (standardizing := units.standardizing) is None or len(units.ignored):
        standardizing = np.diag(1 / np.where(varies, spread, np.inf))
    scales = {"euclidean": np.diag(varies / (spread.max() or 1)), "standardized": standardizing}
    for name, scale in scales.items():
        axes, _ = _directions(scale.T @ scatter @ scale, 1e-20)
        length = np.median(np.linalg.norm((Z[:1001] - centre) @ scale, axis=1)) or 1
        view = View(name, DISTANCE, False, centre, scale @ axes[:, :DIMENSIONS] / length)
        yield view._replace(grain=grain(Z, view.axes))


def _by_angle(mean: np.ndarray, plain: Spectrum, centred: Spectrum, k: int) -> Iterator[View]:
    (axes, s), origin, wide = plain, np.zeros(len(mean)), max(DIMENSIONS, 5 * k)
    yield View("cosine", COSINE, True, origin, axes[:, :DIMENSIONS])
    yield View("half-whitened", COSINE, True, origin, (axes / np.sqrt(s))[:, :wide])
    # Products in this view are the coefficients of ridge self-expression, which suit subspaces.
    softened = np.hypot(s, s[min(5 * k, len(s) - 1)])
    most = max(DIMENSIONS, 10 * k)
    yield View("whitened", ABSOLUTE_COSINE, True, origin, (axes / softened)[:, :most])
    yield View(SUBSPACES, ABSOLUTE_COSINE, True, origin, axes / np.hypot(s, s[: 2 * k + 1][-1]))
    axes, s = centred
    yield View("centred-half-whitened", COSINE, True, mean, (axes / np.sqrt(s))[:, :wide])
    # k means span k − 1 directions, and where clusters overlap the others only add noise.
    yield View("leading", COSINE, True, mean, axes[:, : max(10, k + 2)])


def _directions(scatter: np.ndarray, least: float) -> Spectrum:
    """The rows' singular vectors and values, as far as their squares reach `least` of the first."""
    squares, vectors = np.linalg.eigh(scatter)
    count = max(np.count_nonzero(squares > least * squares[-1]), 1)
    return vectors[:, ::-1][:, :count], np.sqrt(squares[::-1][:count].clip(1e-300))


def sharpened(view: View, points: np.ndarray, labels: np.ndarray) -> View:
    """The view with the directions shrunk in which the clusters themselves spread (Fisher 1936).

    Half of the covariance is taken as round, as the clusters are only a first guess.
    """
    if view.metric == ABSOLUTE_COSINE:  # a subspace has no mean to spread about
        return view
    points = points.astype(np.float64)
    residuals = points - group_means(points, labels)[labels]
    squares, vectors = np.linalg.eigh(residuals.T @ residuals)
    if not squares.mean() > 0:
        return view
    return view._replace(axes=view.axes @ vectors / np.sqrt(1 + squares / squares.mean()))
