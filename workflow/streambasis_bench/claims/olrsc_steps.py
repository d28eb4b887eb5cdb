"""Claims about OLRSC's single steps, on problems small enough for cvxpy."""

import copy
import pickle

import numpy as np

from streambasis import OLRSC
from streambasis_bench.claims import olrsc_objectives as olrsc
from streambasis_bench.claims import optima
from streambasis_bench.claims.olrsc_objectives import Solver
from streambasis_bench.claims.problems import RANK, unit_subspaces
from streambasis_bench.claims.verdicts import Finding, agrees, judged, relative_error, together


def closed_form(solver: Solver = OLRSC) -> Finding:
    Z = unit_subspaces(40)
    # u of the last step was computed from the D and M of the step before it.
    before = olrsc.per_sample(solver, RANK).fit(Z[:-1])
    model = olrsc.per_sample(solver, RANK)
    u = olrsc.fit_recording(model, Z)[2][-1:]
    lambda3 = olrsc.lambdas(model, len(Z))[2]
    h, U = olrsc.best_coefficients(Z, model.components_, lambda3)
    true_h, true_U = optima.olrsc_coefficients(Z, model.components_, lambda3)
    _, true_u = optima.olrsc_coefficients(Z[-1:], before.components_ - before._M, lambda3)
    return together(
        agrees("h", relative_error(h, true_h)),
        agrees("U*", relative_error(U, true_U)),
        agrees("u", relative_error(u, true_u)),
    )


def coding(solver: Solver = OLRSC) -> Finding:
    seen, Z = np.split(unit_subspaces(240), [200])
    model = olrsc.per_sample(solver, RANK).fit(seen)
    optimum = optima.olrsc_coding(Z, model.components_, *olrsc.lambdas(model, 1)[:2])
    tight, usual = (
        relative_error(olrsc.losses(model, Z, *codes).sum(), optimum)
        for codes in (olrsc.tight_codes(model, Z), model._encode(Z))
    )
    note = f"{usual:.1e} at the usual tolerance of {model.tol:.0e}"
    return together(agrees("gap", tight), note=note)


def basis_step(solver: Solver = OLRSC) -> Finding:
    Z = unit_subspaces(100)
    model = olrsc.per_sample(solver, RANK)
    V, E, U = olrsc.fit_recording(model, Z)
    lambda1, _, lambda3 = olrsc.lambdas(model, len(Z))
    optimum = optima.olrsc_basis(Z - E, V, U.T @ Z, lambda1, lambda3)
    for _ in range(1000):
        model._update_basis()
    D = model.components_
    value = lambda1 / 2 * np.sum((Z - E - V @ D) ** 2) + lambda3 / 2 * np.sum((D - U.T @ Z) ** 2)
    return agrees("gap after 1,000 sweeps", relative_error(value, optimum))


def _rank(D: np.ndarray) -> int:
    return int(np.linalg.matrix_rank(D, rtol=1e-6))


def one_sweep(solver: Solver = OLRSC) -> Finding:
    Z = unit_subspaces(2000)
    swept = olrsc.per_sample(solver, RANK)
    steps = olrsc.fit_recording(swept, Z)
    ranks: list[int] = []
    exact = olrsc.per_sample(OLRSC, RANK, basis_update="exact")
    exact.set_params(callback=lambda model: ranks.append(_rank(model.components_))).fit(Z)
    finished = copy.deepcopy(swept).set_params(basis_update="exact")
    finished._update_basis()
    left = olrsc.surrogate(swept, Z, *steps) / olrsc.surrogate(finished, Z, *steps) - 1
    loss, exact_loss = olrsc.empirical_loss(swept, Z), olrsc.empirical_loss(exact, Z)
    return judged(
        f"the last sweep leaves g_t {left:.1e} above its minimum; f_t is {loss:.4f}, against "
        f"{exact_loss:.4f} with exact updates; D has rank {_rank(swept.components_)} of {RANK}, "
        f"while exact updates hold it at {min(ranks)} for {ranks.count(min(ranks)):,} of "
        f"{len(Z):,} steps and end at {ranks[-1]}",
        "g_t and f_t at most 1% above the exact update's",
        left <= 0.01 and loss <= 1.01 * exact_loss,
    )


def convex_gaps(solver: Solver = OLRSC) -> dict[int, tuple[float, float]]:
    """By epochs, the relative excess over the convex optimum with the streamed U and with U*."""
    Z = unit_subspaces(60, n_features=20)  # n > p, as in the paper; else U has little freedom
    values = {}
    for epochs in (1, 2, 10, 50):
        model = olrsc.per_sample(solver, RANK, n_epochs=epochs)
        V, _, U = olrsc.fit_recording(model, Z)
        lambda1, lambda2, lambda3 = olrsc.lambdas(model, len(Z))
        _, best_U = olrsc.best_coefficients(Z, model.components_, lambda3)
        values[epochs] = [olrsc.convex_objective(model, Z, V @ each.T) for each in (U, best_U)]
    optimum = optima.olrsc_convex(Z, Z, lambda1, lambda2)
    return {epochs: (a / optimum - 1, b / optimum - 1) for epochs, (a, b) in values.items()}


def convex_gap(gaps: dict[int, tuple[float, float]] | None = None) -> Finding:
    gaps = gaps or convex_gaps()
    streamed, best = zip(*gaps.values(), strict=True)
    return judged(
        f"after {', '.join(map(str, gaps))} epochs: {', '.join(f'{g:.1%}' for g in streamed)} "
        f"above the optimum; with U* from the final D: {', '.join(f'{g:.1%}' for g in best)}",
        "the streamed UVᵀ ends at most 5% above the optimum",
        streamed[-1] <= 0.05,
    )


def gradient(solver: Solver = OLRSC) -> Finding:
    seen, Z = np.split(unit_subspaces(120), [100])
    # The missing factor would not show at the paper's λ1 = 1.
    model = olrsc.per_sample(solver, RANK, lambda1=2.0).fit(seen)
    D, step = model.components_, 1e-5
    printed = olrsc.printed_gradient(model, Z, *olrsc.tight_codes(model, Z))

    def loss(basis: np.ndarray) -> float:
        moved = copy.deepcopy(model)
        moved.components_[:] = basis
        return olrsc.losses(moved, Z, *olrsc.tight_codes(moved, Z)).mean()

    directions = np.random.default_rng(0).standard_normal((20, *D.shape)) / np.sqrt(D.size)
    numeric = np.array([loss(D + step * W) - loss(D - step * W) for W in directions]) / (2 * step)
    formula = np.tensordot(directions, printed)
    return together(
        agrees("with the factor λ1", relative_error(model.lambda1 * formula, numeric)),
        note=f"as printed {relative_error(formula, numeric):.2f}, at λ1 = {model.lambda1:g}",
    )


def memory(solver: Solver = OLRSC) -> Finding:
    model = olrsc.per_sample(solver, RANK, assign_labels="quadratic", reservoir_size=256)
    first, rest = np.split(unit_subspaces(20_000), [1000])
    # A pickle's length counts whatever the model holds, under any name.
    small, large = (len(pickle.dumps(model.partial_fit(rows))) for rows in (first, rest))
    return judged(
        f"{small:,} bytes after 1,000 samples and {large:,} after 20,000",
        "growth ≤ 1%",
        large <= 1.01 * small,
    )
