"""Claims about online cvxMF's single steps, taken from real runs."""

from typing import Any

import numpy as np

from streambasis import OnlineConvexMF
from streambasis_bench.claims import optima
from streambasis_bench.claims.cvxmf_objectives import ALPHA, basis_cost, losses, paper_settings
from streambasis_bench.claims.olrsc_objectives import Solver
from streambasis_bench.claims.problems import overlapping_mixture
from streambasis_bench.claims.verdicts import Finding, agrees, relative_error, together


def coding(solver: Solver = OnlineConvexMF) -> Finding:
    X, fresh = overlapping_mixture()
    gaps = []
    # The paper's λ leaves the codes dense; the larger one makes the active set matter.
    for alpha in (ALPHA, 500.0):
        model = paper_settings(solver, 200, alpha=alpha).fit(X)
        optimum = optima.lasso(fresh[:50], model.components_, alpha)
        gaps.append(relative_error(losses(model, fresh[:50]).sum(), optimum))
    return agrees("gap", gaps)


def step(solver: Solver = OnlineConvexMF, steps: int = 30) -> Finding:
    X, _ = overlapping_mixture()
    gaps, history = [], []

    def compare(model: Any) -> None:
        history.append(model.representative_indices_.copy())
        if len(history) == 1:
            return
        sets = [X[history[-2][model.representative_sets_ == i]] for i in range(model.n_clusters)]
        best = optima.cvxmf_step(sets, model._last_set, model._last_sample, model._A, model._B)
        reached = basis_cost(model, model.components_)
        gaps.append(relative_error(reached + model._constant, best + model._constant))

    paper_settings(solver, steps + 1, n_representatives=4, callback=compare).fit(X)
    swaps = np.any(np.diff(history, axis=0), axis=1).sum()
    return together(
        agrees("largest gap in ĝ_t", gaps), note=f"{len(gaps)} steps, of which {swaps} swapped"
    )


def hull(solver: Solver = OnlineConvexMF) -> Finding:
    X, _ = overlapping_mixture()
    violations = []

    def inspect(model: Any) -> None:
        W = model.weights_
        own = model.representative_sets_ == np.arange(len(W))[:, None]
        off_simplex = [-W.min(), np.abs(W.sum(axis=1) - 1).max(), np.abs(W[~own]).max()]
        rebuilt = W @ X[model.representative_indices_]
        violations.append(np.max([*off_simplex, relative_error(model.components_, rebuilt)]))

    for regions in ("restricted", "unrestricted"):
        paper_settings(solver, 1200, regions=regions, callback=inspect).fit(X)
    note = f"{len(violations):,} steps of Rr and Ru"
    return together(agrees("largest violation", violations), note=note)
