"""Rules that label any code: map it to a point, then take the nearest centre."""

from typing import Any, NamedTuple, Protocol, Self

import numpy as np
from scipy.cluster.vq import vq

from streambasis.core.checks import unit_rows
from streambasis.core.kmeans import fit_kmeans
from streambasis.core.spectral import top_eigenvectors


class LabelRule(Protocol):
    """What labels any code, once it has been learned from a sample."""

    @property
    def n_clusters(self) -> int: ...

    def assign(self, codes: np.ndarray) -> np.ndarray: ...

    def nearest(self, known: np.ndarray, codes: np.ndarray) -> np.ndarray:
        """For each code, the place of the nearest known code, as this rule sees them."""

    def renumbered(self, numbers: np.ndarray) -> Self:
        """The same rule, in which cluster i has the number numbers[i]."""

    def stored(self) -> dict[str, Any]: ...


class Labeller(NamedTuple):
    """`maps` is one matrix for a linear map, or a stack of k quadratic forms."""

    maps: np.ndarray
    centres: np.ndarray

    @property
    def n_clusters(self) -> int:
        return len(self.centres)

    def assign(self, codes: np.ndarray) -> np.ndarray:
        return _nearest(self.centres, _points(codes, self.maps))

    def nearest(self, known: np.ndarray, codes: np.ndarray) -> np.ndarray:
        return _nearest(_points(known, self.maps), _points(codes, self.maps))

    def renumbered(self, numbers: np.ndarray) -> Self:
        return self._replace(centres=self.centres[np.argsort(numbers)])

    def stored(self) -> dict[str, Any]:
        return {"_maps": self.maps, "_centres": self.centres}


def _nearest(known: np.ndarray, points: np.ndarray) -> np.ndarray:
    middle = known.mean(axis=0)  # far from the origin, rounding would hide the distances
    return vq(points - middle, known - middle)[0]


def _points(codes: np.ndarray, maps: np.ndarray) -> np.ndarray:
    if maps.ndim == 2:
        return codes @ maps
    return unit_rows(_evaluate(unit_rows(codes.copy()), maps))


def _forms(unit: np.ndarray, weights: np.ndarray) -> np.ndarray:
    return np.stack([(unit.T * column) @ unit for column in weights.T.astype(unit.dtype)])


def _evaluate(unit: np.ndarray, forms: np.ndarray) -> np.ndarray:
    return np.column_stack([np.einsum("ij,ij->i", unit @ form, unit) for form in forms])


def kmeans_labeller(codes: np.ndarray, maps: np.ndarray, n_clusters: int, seed: int) -> Labeller:
    return Labeller(maps, fit_kmeans(_points(codes, maps), n_clusters, seed).cluster_centers_)


def quadratic_labeller(codes: np.ndarray, n_clusters: int, seed: int) -> Labeller:
    """Spectral clustering with the codes' squared cosines as the affinity, which is never formed.

    Its product with a vector q is v̂ᵀ(V̂ᵀ·diag(q)·V̂)v̂ at each unit code v̂, so one d×d form extends
    each eigenvector to new codes. Their degrees cancel when the rows get unit length.
    """
    span = _span(codes)
    if 0 < span.shape[1] < 0.75 * len(span):  # the cosines are the same, and d² is the cost
        forms, centres = quadratic_labeller(codes @ span, n_clusters, seed)
        return Labeller(span @ forms @ span.T, centres)
    unit, n = unit_rows(codes.astype(np.float32)), len(codes)
    degrees = _evaluate(unit, _forms(unit, np.ones((n, 1)))).astype(np.float64)
    scale = np.where(degrees > 0, degrees, np.inf) ** -0.5

    def apply(vectors: np.ndarray) -> np.ndarray:
        return scale * _evaluate(unit, _forms(unit, scale * vectors))

    start = np.random.RandomState(seed).standard_normal((n, min(n, n_clusters + 2)))
    vectors = top_eigenvectors(apply, start, n_clusters) if n > n_clusters else np.eye(n)
    values = np.einsum("ij,ij->j", vectors, apply(vectors))
    forms = _forms(unit, scale * vectors / np.where(values > 1e-5, values, np.inf))
    return kmeans_labeller(codes, forms.astype(codes.dtype), n_clusters, seed)


def _span(codes: np.ndarray) -> np.ndarray:
    """Orthonormal columns for all the directions that change a float32 cosine."""
    unit = unit_rows(codes.astype(np.float64))
    energies, directions = np.linalg.eigh(unit.T @ unit)
    return directions[:, energies > 1e-8].astype(codes.dtype)


def mean_affinity_labeller(codes: np.ndarray, labels: np.ndarray, n_clusters: int) -> Labeller:
    """Extend given labels: a code joins the cluster with the largest mean squared cosine to it."""
    members = np.eye(n_clusters)[labels]
    forms = _forms(unit_rows(codes.copy()), members / np.maximum(members.sum(axis=0), 1))
    return Labeller(forms, np.eye(n_clusters, dtype=codes.dtype))
