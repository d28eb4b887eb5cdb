"""How well a representation C keeps to the true classes. Column j expresses sample j.

You, Robinson, Vidal. Scalable Sparse Subspace Clustering by Orthogonal Matching Pursuit. 2016.
"""

from typing import Any

import numpy as np
from scipy import sparse
from scipy.sparse.csgraph import connected_components
from scipy.sparse.linalg import ArpackNoConvergence, LinearOperator, eigsh
from sklearn.preprocessing import normalize

from streambasis.core.threads import blocks

BLOCK_ENTRIES = 2**21
DIRECT_SAMPLES = 300
MAX_DENSE_CLASS = 20_000  # Its part of the affinity then takes 1.6 GB.


def score_representation(C: Any, truth: np.ndarray) -> dict[str, float]:
    """The subspace-preserving error and the connectivity. A column of zeros is wholly wrong."""
    classes = [np.flatnonzero(truth == each) for each in np.unique(truth)]
    if not sparse.issparse(C) and max(map(len, classes)) > MAX_DENSE_CLASS:
        return {}
    inside, gaps = 0.0, []
    for members in classes:
        shares, half = (_sparse_part if sparse.issparse(C) else _dense_part)(C, members)
        inside += shares.sum(dtype=float)
        gaps += [_second_eigenvalue(half)] if len(members) > 1 else []
    return {
        "subspace_error": float(max(1 - inside / len(truth), 0)),
        "connectivity": float(np.min(gaps)) if gaps else np.nan,
    }


def _sparse_part(C: Any, members: np.ndarray) -> tuple[np.ndarray, Any]:
    """For one class: each column's share of weight within it, and its part of |C|.

    As in the spectral step, each column is scaled so that its largest entry is 1.
    """
    columns = normalize(abs(sparse.csc_array(C, dtype=float)[:, members]), "max", axis=0)
    half = sparse.csr_array(columns[members])
    half.eliminate_zeros()
    return _ratio(half.sum(axis=0), columns.sum(axis=0)), half


def _dense_part(C: Any, members: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    shares, half = np.empty(len(members)), np.empty((len(members),) * 2, np.float32)
    for part in blocks(len(members), max(1, BLOCK_ENTRIES // len(C[0]))):
        chosen = members[part]
        columns = np.abs(C[0] @ C[1][:, chosen] if isinstance(C, tuple) else C[:, chosen])
        within = columns[members]
        shares[part] = _ratio(within.sum(axis=0, dtype=float), columns.sum(axis=0, dtype=float))
        half[:, part] = _ratio(within, columns.max(axis=0))
    return shares, half


def _ratio(above: np.ndarray, below: np.ndarray) -> np.ndarray:
    return above / np.where(below > 0, below, 1)


def _second_eigenvalue(half: Any) -> float:
    """Of the normalized Laplacian of half + halfᵀ; 0 if that graph is in pieces."""
    n = half.shape[0]
    degrees = half.sum(axis=0, dtype=float) + half.sum(axis=1, dtype=float)
    if not degrees.all() or (sparse.issparse(half) and connected_components(half, False)[0] > 1):
        return 0.0
    scale, first = degrees**-0.5, np.sqrt(degrees / degrees.sum())
    if n <= DIRECT_SAMPLES:
        W = (half.toarray() if sparse.issparse(half) else half).astype(float)
        return max(1 - np.linalg.eigvalsh(scale[:, None] * (W + W.T) * scale)[-2], 0)

    def shifted(vector: np.ndarray) -> np.ndarray:
        """2I − L, with the known first eigenvector moved from 2 to 0."""
        scaled = (scale * vector).astype(half.dtype)
        return vector + scale * (half @ scaled + half.T @ scaled) - 2 * first * (first @ vector)

    start = np.random.default_rng(0).standard_normal(n)
    operator = LinearOperator((n, n), shifted, dtype=float)
    try:
        (top,) = eigsh(operator, 1, which="LA", v0=start, tol=1e-5, return_eigenvectors=False)
    except ArpackNoConvergence:
        return np.nan
    return max(2 - top, 0)
