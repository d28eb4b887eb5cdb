"""The spectral step: from an n×n representation to labels (Ng, Jordan, Weiss 2002)."""

import warnings
from collections.abc import Callable
from typing import Any

import numpy as np
from scipy import sparse
from scipy.sparse.csgraph import connected_components
from sklearn.exceptions import ConvergenceWarning
from sklearn.preprocessing import normalize
from sklearn.utils import check_random_state

from streambasis.core.affinity import TiledAffinity, sparse_affinity
from streambasis.core.lloyd import best_of_restarts
from streambasis.core.threads import threaded_map

MAX_PASSES = 500
MAX_ANGLE = 1e-2
ROUNDING = 2e-6  # of a float32 product with a matrix of norm 1


def spectral_labels(representation: Any, n_clusters: int, random_state: Any) -> np.ndarray:
    """Cluster by a sparse n×n representation, or by a pair (U, Vt) whose product it is.

    Points that are linked to no other take no part, and join the largest cluster.
    """
    random = check_random_state(random_state)
    if sparse.issparse(representation):
        affinity = sparse_affinity(representation)
        _, component = connected_components(affinity, directed=False)
        sizes = np.bincount(component)
        if np.count_nonzero(sizes > 1) >= n_clusters:
            # The top eigenvalue is tied, and any choice among components is a right answer.
            rank = np.argsort(np.argsort(-sizes, kind="stable"))
            return np.where(rank < n_clusters, rank, 0)[component]
        linked, embedding = _embed(affinity, len(component), n_clusters, random)
    else:
        U, Vt = representation
        with threaded_map() as run:
            linked, embedding = _embed(TiledAffinity(U, Vt, run), len(U), n_clusters, random)

    labels = np.zeros(len(linked), np.int64)
    if embedding is None:
        labels[np.argsort(~linked, kind="stable")[:n_clusters]] = np.arange(n_clusters)
    else:
        found = best_of_restarts(embedding, n_clusters, 20, random)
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
    """Restarted block Lanczos, which finds repeated eigenvalues and needs few passes."""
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
