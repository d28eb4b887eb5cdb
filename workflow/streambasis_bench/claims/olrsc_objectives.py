"""OLRSC's objectives, computed here and not by the method. Samples and atoms are rows."""

import copy
from collections.abc import Callable

import numpy as np

from streambasis.core.streaming import generators
from streambasis.subspace.state import Computed, State
from streambasis.subspace.step import OLRSCSettings, step
from streambasis_bench.claims.problems import RANK

# One of OLRSC's two step functions, or in tests a deliberately wrong one.
Step = Callable[..., Computed]


def paper_settings(Z: np.ndarray, lambda1: float = 1.0) -> OLRSCSettings:
    """λ2 = 1/√p, and λ3 = √(t/p)."""
    return OLRSCSettings(lambda1, Z.shape[1] ** -0.5, Z.shape[1] ** -0.5)


def lambda3(settings: OLRSCSettings, t: int) -> float:
    return settings.lambda3 * np.sqrt(t)


def random_start(Z: np.ndarray, seed: int = 0) -> State:
    """That of the estimator with this seed."""
    return State.start(generators(seed)[0].standard_normal((RANK, Z.shape[1])))


def in_batches(step: Step, state: State, settings: tuple, Z: np.ndarray, size: int) -> Computed:
    """Steps on `size` rows at a time, and all that they computed."""
    done = [step(state, settings, Z[start : start + size]) for start in range(0, len(Z), size)]
    V, E, U, excess = zip(*done, strict=True)
    return Computed(np.vstack(V), np.vstack(E), np.vstack(U), max(excess))


def tight_codes(
    D: np.ndarray, settings: OLRSCSettings, Z: np.ndarray, tol: float = 1e-10, step: Step = step
) -> tuple[np.ndarray, np.ndarray]:
    """V and E from step 1 under the basis D, run to convergence."""
    return step(State.start(D), settings._replace(tol=tol, max_rounds=100_000), Z)[:2]


def each_from(state: State, step: Step) -> Step:
    """A step that gives every row to a copy of `state` of its own, so that all meet one basis."""

    def on_a_copy(_: State, settings: tuple, row: np.ndarray) -> Computed:
        return step(copy.deepcopy(state), settings, row)

    return lambda _, settings, Z: in_batches(on_a_copy, state, settings, Z, 1)


def losses(
    D: np.ndarray, settings: OLRSCSettings, Z: np.ndarray, V: np.ndarray, E: np.ndarray
) -> np.ndarray:
    """ℓ̃ = λ1/2·‖z − vD − e‖² + ½‖v‖² + λ2‖e‖₁ of each sample."""
    fit = settings.lambda1 / 2 * np.sum((Z - V @ D - E) ** 2, axis=1)
    return fit + np.sum(V**2, axis=1) / 2 + settings.lambda2 * np.abs(E).sum(axis=1)


def printed_gradient(D: np.ndarray, Z: np.ndarray, V: np.ndarray, E: np.ndarray) -> np.ndarray:
    """The mean over samples of Proposition 9's vᵀ(vD + e − z), which lacks a factor λ1."""
    return V.T @ (V @ D + E - Z) / len(Z)


def best_coefficients(Y: np.ndarray, D: np.ndarray, lambda3: float) -> tuple[float, np.ndarray]:
    """Appendix B: h(Y, D) = ½·tr(D(I/λ3 + YᵀY)⁻¹Dᵀ), and the U* that attains it."""
    solved = np.linalg.solve(np.eye(Y.shape[1]) / lambda3 + Y.T @ Y, D.T)
    return float(np.sum(D.T * solved)) / 2, Y @ solved


def surrogate(
    D: np.ndarray,
    settings: OLRSCSettings,
    Z: np.ndarray,
    V: np.ndarray,
    E: np.ndarray,
    U: np.ndarray,
) -> float:
    """g_t(D), from what the t steps so far computed."""
    coupling = lambda3(settings, len(Z)) / 2 * np.sum((D - U.T @ Z) ** 2)
    return float(losses(D, settings, Z, V, E).sum() + np.sum(U**2) / 2 + coupling) / len(Z)


def empirical_loss(D: np.ndarray, settings: OLRSCSettings, Z: np.ndarray) -> float:
    """f_t(D), every sample coded again."""
    h, _ = best_coefficients(Z, D, lambda3(settings, len(Z)))
    return float(losses(D, settings, Z, *tight_codes(D, settings, Z, 1e-6)).sum() + h) / len(Z)


def fit_with_best_errors(settings: OLRSCSettings, misfit: np.ndarray) -> float:
    """min over E of λ1/2·‖misfit − E‖² + λ2‖E‖₁."""
    kept = misfit.clip(-settings.lambda2 / settings.lambda1, settings.lambda2 / settings.lambda1)
    errors = settings.lambda2 * np.abs(misfit - kept).sum()
    return float(settings.lambda1 / 2 * np.sum(kept**2) + errors)


def in_the_convex_problem(
    settings: OLRSCSettings, Z: np.ndarray, V: np.ndarray, U: np.ndarray
) -> dict[str, float]:
    """X = VUᵀ, with the best E, in min λ1/2·‖Z − XZ − E‖² + ‖X‖_* + λ2‖E‖₁. No n×n is formed.

    `first_order` is the spectral norm of G = λ1·(Z − XZ − E)·Zᵀ, which is at most 1 at an optimum.
    """
    misfit = Z - V @ (U.T @ Z)
    kept = misfit.clip(-settings.lambda2 / settings.lambda1, settings.lambda2 / settings.lambda1)
    nuclear = np.linalg.norm(np.linalg.qr(V).R @ np.linalg.qr(U).R.T, "nuc")
    squares = np.linalg.eigvals((kept.T @ kept) @ (Z.T @ Z)).real
    return {
        "convex_objective": fit_with_best_errors(settings, misfit) + float(nuclear),
        "first_order": settings.lambda1 * float(np.sqrt(squares.max())),
    }
