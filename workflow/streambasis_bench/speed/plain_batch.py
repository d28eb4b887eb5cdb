"""The batch methods written straight from their formulas, with samples as columns.

They are the other side of the benchmark's ratios, and references for the tests.
"""

from collections.abc import Callable, Iterator

import numpy as np


def soft(x: np.ndarray, threshold: float) -> np.ndarray:
    return np.sign(x) * np.maximum(np.abs(x) - threshold, 0)


def _shrink_singular_values(A: np.ndarray, threshold: float) -> tuple[np.ndarray, float]:
    U, s, Vt = np.linalg.svd(A, full_matrices=False)
    s = soft(s, threshold)
    return (U * s) @ Vt, float(s.sum())


def pcp(Z: np.ndarray, alpha: float) -> Iterator[Callable[[], float]]:
    """PCP's augmented Lagrangian, with μ growing by 1.1 from 1/σ1.

    Each round yields a function for its objective, which can so be kept off the clock.
    """

    def objective() -> float:
        return nuclear + alpha * float(np.abs(Z - L).sum())

    E, multiplier, mu = np.zeros_like(Z), np.zeros_like(Z), 1 / float(np.linalg.norm(Z, 2))
    while True:
        L, nuclear = _shrink_singular_values(Z - E + multiplier / mu, 1 / mu)
        E = soft(Z - L + multiplier / mu, alpha / mu)
        multiplier += mu * (Z - L - E)
        mu *= 1.1
        yield objective


def lrr(Z: np.ndarray, alpha: float) -> Iterator[Callable[[], float]]:
    """The same for LRR, with X = Q·W for an orthonormal basis Q of Z's row space."""

    def objective() -> float:
        return nuclear + alpha * float(np.abs(Z - A @ J).sum())

    P, s, _ = np.linalg.svd(Z, full_matrices=False)
    A = (P * s)[:, s > 1e-6 * s[0]]
    inverse, mu = np.linalg.inv(A.T @ A + np.eye(A.shape[1])), 1 / s[0]
    E, fit_multiplier = np.zeros((2, *Z.shape))
    W, copy_multiplier = np.zeros((2, A.shape[1], Z.shape[1]))
    while True:
        J, nuclear = _shrink_singular_values(W + copy_multiplier / mu, 1 / mu)
        W = inverse @ (A.T @ (Z - E + fit_multiplier / mu) + J - copy_multiplier / mu)
        misfit = Z - A @ W
        E = soft(misfit + fit_multiplier / mu, alpha / mu)
        fit_multiplier += mu * (misfit - E)
        copy_multiplier += mu * (W - J)
        mu *= 1.1
        yield objective


def ssc(Z: np.ndarray, alpha: float, rounds: int) -> np.ndarray:
    """C after some rounds of the outlier form, with every matrix dense."""
    p, n = Z.shape
    P = np.hstack([Z, np.eye(p) * np.abs(Z).sum(axis=0).max() / alpha])
    coherence = np.abs(P.T @ Z)
    np.fill_diagonal(coherence, 0)
    mu1, mu2 = alpha / coherence.max(axis=0).min(), alpha
    inverse = np.linalg.inv(mu1 * P.T @ P + mu2 * np.eye(n + p))
    (C, lambda2), lambda1 = np.zeros((2, n + p, n)), np.zeros((p, n))
    for _ in range(rounds):
        T = inverse @ (P.T @ (mu1 * Z + lambda1) + mu2 * C - lambda2)
        np.fill_diagonal(T, 0)
        C = soft(T + lambda2 / mu2, 1 / mu2)
        lambda1 += mu1 * (Z - P @ T)
        lambda2 += mu2 * (T - C)
    return C[:n]


def convex_mf(X: np.ndarray, labels: np.ndarray, k: int) -> Iterator[tuple[np.ndarray, np.ndarray]]:
    """W and G after each round of cvxMF from a clustering, with K = XᵀX formed."""
    K = X.T @ X
    plus, minus = np.maximum(K, 0), np.maximum(-K, 0)
    del K
    G = np.eye(k)[labels] + 0.2
    W = G / np.bincount(labels, minlength=k)
    while True:
        plus_W, minus_W = plus @ W, minus @ W
        G = G * np.sqrt((plus_W + G @ (W.T @ minus_W)) / (minus_W + G @ (W.T @ plus_W)))
        W = W * np.sqrt((plus @ G + minus_W @ (G.T @ G)) / (minus @ G + plus_W @ (G.T @ G)))
        yield W, G


def affinity(representation: np.ndarray) -> np.ndarray:
    """W of the spectral step."""
    half = np.abs(representation)
    half /= half.max(axis=0)
    return half + half.T
