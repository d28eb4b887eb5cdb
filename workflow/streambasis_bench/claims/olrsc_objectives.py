"""OLRSC's objectives, computed here and not by the estimator. Samples and atoms are rows."""

import copy
from collections.abc import Callable
from typing import Any

import numpy as np

# An estimator's class, or in tests a deliberately wrong one.
Solver = Callable[..., Any]


def per_sample(solver: Solver, n_components: int, **settings: Any) -> Any:
    """The paper's algorithm, one epoch in the given order, without labelling."""
    paper = {"batch_size": 1, "n_epochs": 1, "shuffle": False, "assign_labels": None}
    return solver(4, n_components=n_components, **{"random_state": 0, **paper, **settings})


def lambdas(model: Any, t: int) -> tuple[float, float, float]:
    """λ1, and the paper's λ2 and λ3 at sample t."""
    p = model.components_.shape[1]
    return model.lambda1, 1 / np.sqrt(p), np.sqrt(t / p)


def fit_recording(model: Any, Z: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Fit, and return the V, E and U of the last epoch."""
    steps = []
    model.callback = lambda m: steps.append([part.copy() for part in m._last_batch[1:]])
    model.fit(Z)
    V, E, U = map(np.vstack, zip(*steps[-len(Z) :], strict=True))
    return V, E, U


def tight_codes(model: Any, Z: np.ndarray, tol: float = 1e-10) -> tuple[np.ndarray, np.ndarray]:
    """V and E from the model's step 1, run to convergence."""
    tight = copy.copy(model)
    tight.tol, tight.max_coding_iter = tol, 100_000
    return tight._encode(Z)


def losses(model: Any, Z: np.ndarray, V: np.ndarray, E: np.ndarray) -> np.ndarray:
    """ℓ̃ = λ1/2·‖z − vD − e‖² + ½‖v‖² + λ2‖e‖₁ of each sample."""
    lambda1, lambda2, _ = lambdas(model, 1)
    fit = lambda1 / 2 * np.sum((Z - V @ model.components_ - E) ** 2, axis=1)
    return fit + np.sum(V**2, axis=1) / 2 + lambda2 * np.abs(E).sum(axis=1)


def printed_gradient(model: Any, Z: np.ndarray, V: np.ndarray, E: np.ndarray) -> np.ndarray:
    """The mean over samples of Proposition 9's vᵀ(vD + e − z), which lacks a factor λ1."""
    return V.T @ (V @ model.components_ + E - Z) / len(Z)


def best_coefficients(Y: np.ndarray, D: np.ndarray, lambda3: float) -> tuple[float, np.ndarray]:
    """Appendix B: h(Y, D) = ½·tr(D(I/λ3 + YᵀY)⁻¹Dᵀ), and the U* that attains it."""
    solved = np.linalg.solve(np.eye(Y.shape[1]) / lambda3 + Y.T @ Y, D.T)
    return float(np.sum(D.T * solved)) / 2, Y @ solved


def surrogate(model: Any, Z: np.ndarray, V: np.ndarray, E: np.ndarray, U: np.ndarray) -> float:
    """g_t at the model's basis, from what the t steps so far computed."""
    coupling = lambdas(model, len(Z))[2] / 2 * np.sum((model.components_ - U.T @ Z) ** 2)
    return float(losses(model, Z, V, E).sum() + np.sum(U**2) / 2 + coupling) / len(Z)


def empirical_loss(model: Any, Z: np.ndarray) -> float:
    """f_t at the model's basis, every sample coded again."""
    h, _ = best_coefficients(Z, model.components_, lambdas(model, len(Z))[2])
    return float(losses(model, Z, *tight_codes(model, Z, 1e-6)).sum() + h) / len(Z)


def convex_objective(model: Any, Z: np.ndarray, X: np.ndarray) -> float:
    """λ1/2·‖Z − XZ − E‖² + ‖X‖_* + λ2‖E‖₁ with the best E."""
    lambda1, lambda2, _ = lambdas(model, 1)
    residual = Z - X @ Z
    kept = np.clip(residual, -lambda2 / lambda1, lambda2 / lambda1)
    error = lambda1 / 2 * np.sum(kept**2) + lambda2 * np.abs(residual - kept).sum()
    return float(error + np.linalg.norm(X, "nuc"))
