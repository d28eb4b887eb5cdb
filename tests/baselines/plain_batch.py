"""The batch methods written straight from their formulas, with samples as columns.

They are the tests' references.
"""

from collections.abc import Iterator

import numpy as np


def soft(x: np.ndarray, threshold: float) -> np.ndarray:
    return np.sign(x) * np.maximum(np.abs(x) - threshold, 0)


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
