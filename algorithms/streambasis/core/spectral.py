"""The spectral step: from an n×n representation to labels (Ng, Jordan, Weiss 2002)."""

import warnings
from collections.abc import Callable
from numbers import Integral
from typing import Any

import numpy as np
from scipy import sparse
from scipy.sparse.csgraph import connected_components
from sklearn.exceptions import ConvergenceWarning
from sklearn.preprocessing import normalize
from sklearn.utils import check_random_state, check_scalar

from streambasis.core.affinity import TiledAffinity, affinity_matrix, check_representation
from streambasis.core.kmeans import fit_kmeans
from streambasis.core.threads import threaded_map

MAX_PASSES = 500
MAX_ANGLE = 1e-2
ROUNDING = 2e-6  # of a float32 product with a matrix of norm 1


def spectral_labels(representation: Any, n_clusters: int, random_state: Any = None) -> np.ndarray:
    """Cluster samples by the coefficients with which they express each other.

    The affinity is A + Aᵀ, where A is the coefficients' absolute value with each column divided
    by its maximum. k-means clusters the unit rows of the top eigenvectors of the normalized
    affinity. Samples that are linked to no other take no part, and join the largest cluster.

    Parameters
    ----------
    representation : array or sparse matrix of shape (n_samples, n_samples), or pair of arrays
        Column j holds the coefficients that express sample j. A pair (U, Vt), of shapes
        (n_samples, rank) and (rank, n_samples), stands for its product, which is never formed.
    n_clusters : int
        The number of clusters.
    random_state : int or RandomState, optional
        Fixes the starts of the eigensolver and of k-means.

    Returns
    -------
    array of shape (n_samples,)
        Each sample's cluster, from 0.

    Examples
    --------
    >>> import numpy as np
    >>> from streambasis import spectral_labels
    >>> blocks = np.kron(np.eye(2), np.ones((3, 3))) + 0.01
    >>> np.bincount(spectral_labels(blocks, 2, random_state=0))
    array([3, 3])
    """
    representation = check_representation(representation)
    n = len(representation[0]) if isinstance(representation, tuple) else representation.shape[0]
    n_clusters = int(check_scalar(n_clusters, "n_clusters", Integral, min_val=1))
    if n < n_clusters:
        raise ValueError(f"n_samples={n} is fewer than n_clusters={n_clusters}.")
    random = check_random_state(random_state)
    if isinstance(representation, np.ndarray) and np.count_nonzero(representation) <= n * n / 4:
        representation = sparse.csc_array(representation)

    if isinstance(representation, tuple):
        U, Vt = representation
        with threaded_map() as run:
            linked, embedding = _embed(TiledAffinity(U, Vt, run), n, n_clusters, random)
    elif isinstance(representation, np.ndarray):
        linked, embedding = _embed(affinity_matrix(representation), n, n_clusters, random)
    else:
        affinity = affinity_matrix(representation)
        _, component = connected_components(affinity, directed=False)
        sizes = np.bincount(component)
        if np.count_nonzero(sizes > 1) >= n_clusters:
            # The top eigenvalue is tied, and any choice among components is a right answer.
            rank = np.argsort(np.argsort(-sizes, kind="stable"))
            return np.where(rank < n_clusters, rank, 0)[component]
        linked, embedding = _embed(affinity, n, n_clusters, random)

    labels = np.zeros(len(linked), np.int64)
    if embedding is None:
        labels[np.argsort(~linked, kind="stable")[:n_clusters]] = np.arange(n_clusters)
    else:
        found = fit_kmeans(embedding, n_clusters, random, n_init=20).labels_
        found = np.unique(found, return_inverse=True)[1]
        labels[linked], labels[~linked] = found, np.bincount(found).argmax()
    return labels


def _embed(
    affinity: Any, n: int, k: int, random: np.random.RandomState
) -> tuple[np.ndarray, np.ndarray | None]:
    """Which points are linked, and their unit rows of the top k eigenvectors if more than k are."""
    degrees = (affinity @ np.ones((n, 1)))[:, 0]
    linked = degrees > (1 + 1e-3) * affinity.diagonal()
    if np.count_nonzero(linked) <= k:
        return linked, None
    scale = degrees[linked, None] ** -0.5

    def apply(vectors: np.ndarray) -> np.ndarray:
        padded = np.zeros((n, vectors.shape[1]))
        padded[linked] = scale * vectors
        return scale * (affinity @ padded)[linked]

    # A pass is bound by memory, so vectors beyond k are nearly free, and they save passes.
    width = min(len(scale), 16 * ((k + 19) // 16))
    start = random.standard_normal((len(scale), width))
    start[:, :1] = 1 / scale  # the first eigenvector
    return linked, normalize(top_eigenvectors(apply, start, k))


def top_eigenvectors(
    apply: Callable[[np.ndarray], np.ndarray], start: np.ndarray, k: int
) -> np.ndarray:
    """Restarted block Lanczos, which finds repeated eigenvalues and needs few passes.

    SciPy's `lobpcg` needs at least twice the passes, and a tolerance that is known beforehand.
    """
    n, width = start.shape
    capacity = min(n, 8 * width)
    basis, images = np.empty((2, capacity, n))
    projected = np.empty((capacity, capacity))
    size, new = 0, start.T
    for _ in range(MAX_PASSES):
        new = _orthonormal(new, basis[:size])[: capacity - size]
        added, size = slice(size, size + len(new)), size + len(new)
        basis[added], images[added] = new, apply(new.T).T
        projected[added, :size] = images[added] @ basis[:size].T
        values, rotation = np.linalg.eigh(projected[:size, :size])  # reads the lower triangle
        values, rotation = values[::-1], rotation.T[::-1].copy()
        vectors = rotation[:width] @ basis[:size]
        new = rotation[:width] @ images[:size] - values[:width, None] * vectors
        # A residual over the gap to the unwanted eigenvalues bounds the angle (Davis and Kahan).
        wanted = np.maximum(MAX_ANGLE * (values[:k] - values[k]), ROUNDING)
        excess = np.max(np.linalg.norm(new[:k], axis=1) / wanted)
        if excess <= 1 or size == n:
            break
        if size == capacity or (capacity < n and size + width > capacity):
            kept = rotation[: 3 * width, :size]
            basis[: len(kept)], images[: len(kept)] = kept @ basis[:size], kept @ images[:size]
            size = len(kept)
            projected[:size, :size] = np.diag(values[:size])
    else:
        warnings.warn(
            f"The spectral step stopped after {MAX_PASSES} passes with a residual {excess:.3g} "
            "times the one wanted.",
            ConvergenceWarning,
            stacklevel=2,
        )
    return vectors[:k].T


def _orthonormal(rows: np.ndarray, basis: np.ndarray) -> np.ndarray:
    """Orthonormal rows for what `rows` add to the span of the orthonormal `basis`."""
    rows = normalize(rows)
    for _ in range(2):  # the second round removes the rounding errors of the first
        rows -= (rows @ basis.T) @ basis
        values, vectors = np.linalg.eigh(rows @ rows.T)
        independent = values > 1e-12
        rows = (vectors[:, independent] / np.sqrt(values[independent])).T @ rows
    return rows
