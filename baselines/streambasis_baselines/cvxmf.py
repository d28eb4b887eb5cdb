"""Ding, Li, Jordan. Convex and Semi-Nonnegative Matrix Factorizations.
IEEE Transactions on Pattern Analysis and Machine Intelligence, 2010.
"""

from collections.abc import Callable, Iterator
from itertools import islice
from typing import Any

import numpy as np
from scipy import sparse

from streambasis.core.kmeans import fit_kmeans
from streambasis.core.threads import blocks
from streambasis_baselines.common.batch import (
    FACTORIZATION_EXPERIMENTS,
    Factorization,
    used_features,
)
from streambasis_baselines.common.method import MEMORY, Method

MAX_GRAM_SAMPLES = 5000


class ConvexMF(Factorization):
    """Convex factorization X ≈ G·Wᵀ·X with W, G ≥ 0, by multiplicative updates.

    Parameters
    ----------
    n_clusters : int
        The number of atoms, and of clusters.
    max_iter : int
        The most rounds.
    tol : float
        Stop when a round lowers the squared error by less than this share of ‖X‖²; 0 makes all
        rounds.
    cluster_on : {"reconstruction", "codes", None}
        What k-means labels; "codes" is G before its scaling. None leaves out the labels.
    callback : callable, optional
        Called with the estimator after every round.
    report_start : bool
        Call it before the first round too, with ``n_iter_`` 0.
    random_state : int, RandomState or None

    Attributes
    ----------
    components_ : ndarray of shape (n_clusters, n_features)
        The atoms, each a convex combination of the samples.
    codes_ : ndarray of shape (n_samples, n_clusters)
        X ≈ codes_ @ components_.
    labels_ : ndarray of shape (n_samples,)
    n_iter_ : int
    """

    def __init__(
        self,
        n_clusters: int = 8,
        *,
        max_iter: int = 1200,
        tol: float = 1e-6,
        cluster_on: str | None = "reconstruction",
        callback: Callable[[Any], object] | None = None,
        report_start: bool = False,
        random_state: Any = None,
    ) -> None:
        self.n_clusters = n_clusters
        self.max_iter = max_iter
        self.tol = tol
        self.cluster_on = cluster_on
        self.callback = callback
        self.report_start = report_start
        self.random_state = random_state

    def _n_entries(self, n_samples: int, n_features: int) -> float:
        gram = n_samples**2 if n_samples <= MAX_GRAM_SAMPLES else 0
        return n_samples * (4 * n_features + 10 * self.n_clusters) + 2 * gram

    def _factorize(self, X: np.ndarray) -> tuple[np.ndarray, np.ndarray, float]:
        Z = used_features(X)
        Z /= np.abs(Z).max() or 1
        start = fit_kmeans(Z, self.n_clusters, self.random_state, n_init=3).labels_
        if self.callback and self.report_start:
            self._keep(X, *_start(start, self.n_clusters, X.dtype), 0)
            self.callback(self)
        rounds = islice(multiplicative_updates(Z, start, self.n_clusters), self.max_iter)
        previous = np.inf
        for n_iter, (W, G, error) in enumerate(rounds, start=1):
            fall, previous = abs(previous - error), error
            is_last = fall < self.tol or n_iter == self.max_iter
            if is_last or self.callback:
                atoms = self._keep(X, W, G, n_iter)
            if self.callback:
                self.callback(self)
            if is_last:
                break
        return G, atoms, fall

    def _keep(self, X: np.ndarray, W: np.ndarray, G: np.ndarray, n_iter: int) -> np.ndarray:
        """Set the fitted attributes, and return the atoms before their scaling."""
        atoms, sums = W.T @ X, W.sum(axis=0)
        self.components_, self.codes_, self.n_iter_ = atoms / sums[:, None], G * sums, n_iter
        return atoms


def _start(labels: np.ndarray, k: int, dtype: np.dtype) -> tuple[np.ndarray, np.ndarray]:
    """W and G from a clustering."""
    G = (np.eye(k)[labels] + 0.2).astype(dtype)
    return G / np.maximum(np.bincount(labels, minlength=k), 1).astype(dtype), G


def multiplicative_updates(
    X: np.ndarray, labels: np.ndarray, k: int
) -> Iterator[tuple[np.ndarray, np.ndarray, float]]:
    """W, G and the squared error as a share of ‖X‖², after each round from a clustering."""
    W, G = _start(labels, k, X.dtype)
    total = float(np.einsum("ij,ij->", X, X, dtype=np.float64)) or 1.0
    rounds = _nonnegative_rounds if X.min() >= 0 else _signed_rounds
    for gain in rounds(X, W, G):
        yield W, G, 1 - gain / total


def _nonnegative_rounds(X: np.ndarray, W: np.ndarray, G: np.ndarray) -> Iterator[float]:
    """Update W and G in place, and yield ‖X‖² less the squared error.

    K = XXᵀ is never formed. Each piece of X serves two products while it is in the cache.
    """
    pieces, KW, XW = _pieces(X, W), np.empty_like(W), X.T @ W
    while True:
        WKW, GX = XW.T @ XW, np.zeros(XW.shape[::-1], X.dtype)
        for rows in pieces:
            KW[rows] = above = X[rows] @ XW
            _update(G[rows], above, G[rows] @ WKW)
            GX += G[rows].T @ X[rows]
        GG, XG, WX = G.T @ G, GX.T.copy(), np.zeros_like(GX)
        for rows in reversed(pieces):
            _update(W[rows], X[rows] @ XG, KW[rows] @ GG)
            WX += W[rows].T @ X[rows]
        XW = WX.T.copy()
        yield float(2 * np.vdot(GX, WX) - np.vdot(GG, WX @ XW))


def _signed_rounds(X: np.ndarray, W: np.ndarray, G: np.ndarray) -> Iterator[float]:
    """The same where K has a negative part."""
    gram_times = _gram_parts(X, _pieces(X, W))
    plus_W, minus_W = gram_times(W)
    while True:
        _update(G, plus_W + G @ (W.T @ minus_W), minus_W + G @ (W.T @ plus_W))
        (plus_G, minus_G), GG = gram_times(G), G.T @ G
        _update(W, plus_G + minus_W @ GG, minus_G + plus_W @ GG)
        plus_W, minus_W = gram_times(W)
        KW = plus_W - minus_W
        yield float(2 * np.vdot(G, KW) - np.vdot(GG, W.T @ KW))


def _update(M: np.ndarray, above: np.ndarray, below: np.ndarray) -> None:
    floor = np.finfo(M.dtype).tiny ** 0.4  # entries decay for ever, and denormal ones are slow
    above /= np.maximum(below, floor, out=below)
    M *= np.sqrt(above, out=above)
    np.maximum(M, floor, out=M)


def _pieces(X: np.ndarray, W: np.ndarray) -> list[slice]:
    # BLAS multiplies small matrices without copying them first, which halves a thin product.
    return blocks(len(X), max(64, 900_000 // (W.shape[1] * X.shape[1])))


def _gram_parts(
    X: np.ndarray, pieces: list[slice]
) -> Callable[[np.ndarray], tuple[np.ndarray, np.ndarray]]:
    """M ↦ (K⁺M, K⁻M) for K = XXᵀ = K⁺ − K⁻. K⁺ is never formed."""

    def through(left: np.ndarray, right: np.ndarray, M: np.ndarray) -> np.ndarray:
        inner = (M.T @ right).T.copy()
        product = np.empty_like(M)
        for rows in reversed(pieces):  # the last rows are still in the cache
            np.matmul(left[rows], inner, out=product[rows])
        return product

    if len(X) <= MAX_GRAM_SAMPLES:
        negative: Any = np.maximum(-X @ X.T, 0)
        if np.count_nonzero(negative) < negative.size / 10:
            negative = sparse.csr_array(negative)
    else:  # another split of K: other iterates, the same objective
        negative, above, below = None, np.maximum(X, 0), np.maximum(-X, 0)

    def both(M: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        if negative is None:
            minus = through(above, below, M) + through(below, above, M)
        else:
            minus = negative @ M
        return np.maximum(through(X, X, M) + minus, 0), minus

    return both


METHOD = Method(
    "cvxmf",
    lambda task: ConvexMF(
        task.n_clusters, tol=0, cluster_on="codes", report_start=True, random_state=task.seed
    ),
    (*FACTORIZATION_EXPERIMENTS, *MEMORY),
    label="cvxMF",
    batch=True,
)
