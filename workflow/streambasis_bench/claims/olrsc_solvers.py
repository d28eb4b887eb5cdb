"""Our OLRSC against cvxpy: the per-sample kernel of the paper's columns, and the mini-batch one."""

import copy
from collections.abc import Callable

import numpy as np

from streambasis.subspace.basis import update_basis
from streambasis.subspace.state import State
from streambasis.subspace.step import OLRSCSettings, step, step_each
from streambasis_baselines import orpca
from streambasis_bench.claims import olrsc_objectives as olrsc
from streambasis_bench.claims import optima
from streambasis_bench.claims.olrsc_objectives import Step
from streambasis_bench.claims.problems import unit_subspaces
from streambasis_bench.claims.verdicts import Finding, agrees, relative_error, together

BATCH = 20  # more than one of the kernels' blocks of rows


def closed_form(per_sample: Step = step_each, mini_batch: Step = step) -> Finding:
    Z = unit_subspaces(40)
    settings = olrsc.paper_settings(Z)
    lambda3 = olrsc.lambda3(settings, len(Z))
    parts = []
    for name, kernel, size in ("per sample", per_sample, 1), ("in a mini-batch", mini_batch, BATCH):
        state = olrsc.random_start(Z)
        step_each(state, settings, Z[:-size])
        D, M = state.D.copy(), state.M.copy()
        U = kernel(state, settings, Z[-size:]).U
        # The last u answers to the D before its batch, and to the M of all the rows before it.
        _, true_u = optima.olrsc_coefficients(Z[-1:], D - M - U[:-1].T @ Z[-size:-1], lambda3)
        parts.append(agrees(f"u {name}", relative_error(U[-1:], true_u)))
    h, U = olrsc.best_coefficients(Z, state.D, lambda3)
    true_h, true_U = optima.olrsc_coefficients(Z, state.D, lambda3)
    return together(
        agrees("h", relative_error(h, true_h)), agrees("U*", relative_error(U, true_U)), *parts
    )


def coding(
    per_sample: Step = step_each, mini_batch: Step = step, of_orpca: Step = orpca.step_each
) -> Finding:
    seen, Z = np.split(unit_subspaces(240), [200])
    state, settings = olrsc.random_start(Z), olrsc.paper_settings(Z)
    step_each(state, settings, seen)
    D = state.D

    def gap(problem: OLRSCSettings, kernel: Step, start: State, given: tuple) -> float:
        V, E = kernel(copy.deepcopy(start), given, Z)[:2]
        optimum = optima.olrsc_coding(Z, D, problem.lambda1, problem.lambda2)
        return relative_error(olrsc.losses(D, problem, Z, V, E).sum(), optimum)

    tight = settings._replace(tol=1e-10, max_rounds=100_000)
    one_by_one = olrsc.each_from(state, per_sample)
    # ORPCA's problem, divided by its λ1, is OLRSC's with other weights.
    weight, without_M = Z.shape[1] ** -0.5, State.start(D, with_M=False)
    orpca_gap = gap(
        OLRSCSettings(1 / weight, 1.0, 0.0),
        olrsc.each_from(without_M, of_orpca),
        without_M,
        orpca.ORPCASettings(weight, weight, 1e-10, 100_000),
    )
    usual = max(gap(settings, kernel, state, settings) for kernel in (one_by_one, mini_batch))
    return together(
        agrees("gap per sample", gap(settings, one_by_one, state, tight)),
        agrees("in a mini-batch", gap(settings, mini_batch, state, tight)),
        agrees("for ORPCA", orpca_gap),
        note=f"{usual:.1e} at the usual tolerance of {settings.tol:.0e}",
    )


def basis_step(
    per_sample: Step = step_each, mini_batch: Step = step, sweep: Callable = update_basis
) -> Finding:
    """The optimum is that of the codes and errors, so each kernel's sums are checked too."""
    Z = unit_subspaces(100)
    settings, parts = olrsc.paper_settings(Z), []
    lambda1, lambda3 = settings.lambda1, olrsc.lambda3(settings, len(Z))
    for name, kernel in ("per sample", per_sample), ("in mini-batches", mini_batch):
        state = olrsc.random_start(Z)
        V, E, U, _ = olrsc.in_batches(kernel, state, settings, Z, BATCH)
        optimum = optima.olrsc_basis(Z - E, V, U.T @ Z, lambda1, lambda3)
        for _ in range(1000):
            sweep(state, lambda3 / lambda1)
        fit, coupling = np.sum((Z - E - V @ state.D) ** 2), np.sum((state.D - U.T @ Z) ** 2)
        value = lambda1 / 2 * fit + lambda3 / 2 * coupling
        parts.append(agrees(f"gap {name}", relative_error(value, optimum)))
    return together(*parts, note="after 1,000 sweeps")


def identity(mini_batch: Step = step) -> Finding:
    """⟨∇f(D), D⟩ = −mean ‖v‖², on which the verdicts on Prop. 7 and Thm. 17 rest."""
    seen, Z = np.split(unit_subspaces(220), [200])
    # A wrong power of λ1 would not show at the paper's λ1 = 1.
    state, settings = olrsc.random_start(Z), olrsc.paper_settings(Z, lambda1=2.0)
    start = state.D.copy()
    step_each(state, settings, seen)
    errors: dict[str, list[float]] = {"with our codes": [], "with cvxpy's": []}
    for D in (start, state.D):
        ours = olrsc.tight_codes(D, settings, Z, step=mini_batch)
        theirs = optima.olrsc_codes(Z, D, settings.lambda1, settings.lambda2)[1:]
        for found, (V, E) in zip(errors.values(), (ours, theirs), strict=True):
            along_D = settings.lambda1 * np.vdot(olrsc.printed_gradient(D, Z, V, E), D)
            found.append(relative_error(along_D, -np.sum(V**2) / len(Z)))
    parts = (agrees(name, found) for name, found in errors.items())
    return together(*parts, note="at a random and at a learned D")
