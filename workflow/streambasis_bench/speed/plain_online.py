"""OLRSC and ORPCA in plain NumPy, to be read beside the papers: samples are columns.

The tests compare the compiled estimators with these, and the benchmark times them.
"""

import numpy as np
from numpy.linalg import norm


def soft(x: np.ndarray, threshold: float) -> np.ndarray:
    return np.sign(x) * np.maximum(np.abs(x) - threshold, 0)


def olrsc(Z: np.ndarray, D: np.ndarray, n_epochs: int = 2) -> tuple[np.ndarray, ...]:
    """Algorithm 1 of Shen, Li and Xu, with Y = Z. Returns D, U and V."""
    (p, n), d, D = Z.shape, D.shape[1], D.copy(order="F")
    lambda1, lambda2 = 1.0, 1 / np.sqrt(p)
    A, B, U, V = np.zeros((d, d)), np.zeros((p, d)), np.zeros((n, d)), np.zeros((n, d))
    for _ in range(n_epochs):
        M = np.zeros((p, d))
        for t, z in enumerate(Z.T, start=1):
            lambda3 = np.sqrt(t / p)
            inverse = np.linalg.inv(D.T @ D + np.eye(d) / lambda1)
            v, e = np.zeros(d), np.zeros(p)
            for _ in range(1000):
                v_old, e_old = v, e
                v = inverse @ (D.T @ (z - e))
                e = soft(z - D @ v, lambda2 / lambda1)
                if norm(v - v_old) <= 1e-3 * norm(v) and norm(e - e_old) <= 1e-3 * norm(e):
                    break
            u = (D - M).T @ z / (z @ z + 1 / lambda3)
            M += np.outer(z, u)
            A += np.outer(v, v)
            B += np.outer(z - e, v)
            A_hat, B_hat = lambda1 * A + lambda3 * np.eye(d), lambda1 * B + lambda3 * M
            for j in range(d):
                D[:, j] -= (D @ A_hat[:, j] - B_hat[:, j]) / A_hat[j, j]
            U[t - 1], V[t - 1] = u, v
    return D, U, V


def orpca(Z: np.ndarray, L: np.ndarray, n_epochs: int = 2) -> tuple[np.ndarray, ...]:
    """Algorithm 1 of Feng, Xu and Yan, with columns held in the unit ball. Returns L and R."""
    (p, n), d, L = Z.shape, L.shape[1], L.copy(order="F")
    lambda1 = lambda2 = 1 / np.sqrt(p)
    A, B, R = np.zeros((d, d)), np.zeros((p, d)), np.zeros((n, d))
    for _ in range(n_epochs):
        for t, z in enumerate(Z.T):
            inverse = np.linalg.inv(L.T @ L + lambda1 * np.eye(d))
            r, e = np.zeros(d), np.zeros(p)
            for _ in range(1000):
                r_old, e_old = r, e
                r = inverse @ (L.T @ (z - e))
                e = soft(z - L @ r, lambda2)
                if max(norm(r - r_old), norm(e - e_old)) / p < 1e-6:
                    break
            A += np.outer(r, r)
            B += np.outer(z - e, r)
            A_hat = A + lambda1 * np.eye(d)
            for j in range(d):
                column = L[:, j] - (L @ A_hat[:, j] - B[:, j]) / A_hat[j, j]
                L[:, j] = column / max(1, norm(column))
            R[t] = r
    return L, R
