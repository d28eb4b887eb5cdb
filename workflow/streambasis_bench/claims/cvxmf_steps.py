"""Our online cvxMF against cvxpy, on the steps of real runs with both kinds of region."""

from collections.abc import Callable

import numpy as np

from streambasis.convex import step as cvxmf
from streambasis_baselines import online_mf
from streambasis_bench.claims import optima
from streambasis_bench.claims.cvxmf_objectives import ALPHA, N_ATOMS, basis_cost, paper_start
from streambasis_bench.claims.problems import overlapping_mixture
from streambasis_bench.claims.verdicts import Finding, agrees, relative_error, together

# A step function, or in tests a deliberately wrong one.
Step = Callable[..., cvxmf.Computed]


def _choices(n_steps: int) -> dict[str, list[np.ndarray | None]]:
    drawn = np.random.default_rng(0).integers(N_ATOMS, size=(n_steps, 1))
    return {"Rr": [None] * n_steps, "Ru": list(drawn)}


def coding(step: Step = cvxmf.step, of_online_mf: Callable = online_mf.step) -> Finding:
    """Each code is the one that a step used, under the atoms of the step before."""
    X, fresh = overlapping_mixture()
    gaps: dict[str, list[float]] = {"gap": [], "for online MF": []}
    # The paper's λ leaves the codes dense; the larger one makes the active set matter.
    for alpha in (ALPHA, 500.0):
        state, visits = paper_start(X, 200, alpha=alpha)
        cvxmf.step(state, X[visits], visits)
        D, rows = state.surrogate.D.copy(), fresh[:50]
        optimum, free = optima.lasso(rows, D, alpha), online_mf.State(state.surrogate, np.inf)
        for name, found in gaps.items():
            codes = []
            for x in rows[:, None]:
                state.surrogate.D[:] = D
                computed = step(state, x, visits[:1]) if name == "gap" else of_online_mf(free, x)
                codes.append(computed.codes[0])
            value = np.sum((rows - np.array(codes) @ D) ** 2) / 2 + alpha * np.abs(codes).sum()
            found.append(relative_error(value, optimum))
    return together(*(agrees(name, found) for name, found in gaps.items()))


def step_three(step: Step = cvxmf.step, steps: int = 20) -> Finding:
    X, _ = overlapping_mixture()
    parts, swaps = [], 0
    for regions, choices in _choices(steps).items():
        (state, visits), gaps = paper_start(X, steps, n_representatives=4), []
        g, hulls = state.surrogate, state.hulls
        for row, choice in zip(visits[:, None], choices, strict=True):
            before = hulls.origins[:-1].copy()
            sets = [X[before[hulls.sets[:-1] == i]] for i in range(N_ATOMS)]
            chosen = step(state, X[row], row, choice).chosen[0]
            best = optima.cvxmf_step(sets, chosen, X[row[0]], g.A, g.B)
            gaps.append(relative_error(basis_cost(g, g.D) + g.constant, best + g.constant))
            swaps += not np.array_equal(before, hulls.origins[:-1])
        parts.append(agrees(f"largest gap in ĝ_t for {regions}", gaps))
    return together(*parts, note=f"{2 * steps} steps, of which {swaps} swapped")


def hull(step: Step = cvxmf.step) -> Finding:
    X, _ = overlapping_mixture()
    violations = []
    for choices in _choices(1200).values():
        state, visits = paper_start(X, 1200)
        own = state.hulls.sets[:-1] == np.arange(N_ATOMS)[:, None]
        for row, choice in zip(visits[:, None], choices, strict=True):
            step(state, X[row], row, choice)
            W = state.weights
            off_simplex = [-W.min(), np.abs(W.sum(axis=1) - 1).max(), np.abs(W[~own]).max()]
            rebuilt = W @ X[state.hulls.origins[:-1]]
            violations.append(np.max([*off_simplex, relative_error(state.surrogate.D, rebuilt)]))
    note = f"{len(violations):,} steps of Rr and Ru"
    return together(agrees("largest violation", violations), note=note)
