"""Long runs of the two algorithms, measured at ten values of t in each decade."""

import sys
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from numpy.linalg import norm

from streambasis.convex.step import step
from streambasis.core.atomic import write_text
from streambasis.subspace.step import step_each
from streambasis_bench.claims import cvxmf_objectives as cvxmf
from streambasis_bench.claims import olrsc_objectives as olrsc
from streambasis_bench.claims.problems import RANK, overlapping_mixture, unit_subspaces

HELD_OUT = 5000
DRIFT_STEPS = 8  # D* moves by a random amount, so its step is a mean over this many


def checkpoints(steps: int) -> list[int]:
    """From t = 10 to the end, counted from the end so that decades begin at a checkpoint."""
    times = np.round(steps / 10 ** (np.arange(100) / 10)).astype(int)
    return sorted(set(times[times >= 10].tolist()))


def olrsc_trace(steps: int, seed: int) -> pd.DataFrame:
    """The norms of v, e and u are the largest, and `step` the mean, since the last checkpoint."""
    Z, fresh = np.split(unit_subspaces(steps + HELD_OUT, seed=seed), [steps])
    V, E, U = np.empty((steps, RANK)), np.empty_like(Z), np.empty((steps, RANK))
    state, settings = olrsc.random_start(Z, seed), olrsc.paper_settings(Z)
    D, moves, stops = state.D, np.empty(steps), set(checkpoints(steps))
    rows: list[dict[str, Any]] = []
    for t in range(1, steps + 1):
        before = D.copy()
        V[t - 1 : t], E[t - 1 : t], U[t - 1 : t], _ = step_each(state, settings, Z[t - 1 : t])
        moves[t - 1] = norm(D - before)
        if t not in stops:
            continue
        recent = slice(int(rows[-1]["t"]) if rows else 1, t)
        codes = olrsc.tight_codes(D, settings, fresh, 1e-6)
        held_out = olrsc.losses(D, settings, fresh, *codes)
        rows.append(
            {
                "t": t,
                "v": norm(V[recent], axis=1).max(),
                "e": norm(E[recent], axis=1).max(),
                "u": norm(U[recent], axis=1).max(),
                "A/t": norm(state.A) / t,
                "B/t": norm(state.B) / t,
                "M": norm(state.M),
                "D": norm(D),
                "step": moves[recent].mean(),
                "surrogate": olrsc.surrogate(D, settings, Z[:t], V[:t], E[:t], U[:t]),
                "empirical": olrsc.empirical_loss(D, settings, Z[:t]),
                "held_out": held_out.mean(),
                "held_out_se": held_out.std() * np.sqrt(1 / t + 1 / HELD_OUT),
                "gradient": settings.lambda1 * norm(olrsc.printed_gradient(D, fresh, *codes)),
            }
        )
    return pd.DataFrame(rows).assign(seed=seed)


def cvxmf_trace(steps: int, seed: int) -> pd.DataFrame:
    X, fresh = overlapping_mixture(seed)
    stops = set(checkpoints(steps))
    wanted = {t - back for t in stops for back in range(DRIFT_STEPS + 1)}
    state, visits = cvxmf.paper_start(X, steps, seed)
    g, D = state.surrogate, state.surrogate.D
    hull, best, rows = cvxmf.WholeHull(X, len(D)), [], []
    for t in sorted(wanted):
        step(state, X[visits[g.t : t]], visits[g.t : t])
        best.append(hull.minimiser(g.A, g.B))
        if t not in stops:
            continue
        cost, held_out = cvxmf.basis_cost(g, D), cvxmf.losses(g, fresh)
        rows.append(
            {
                "t": t,
                "n_features": X.shape[1],
                "gap": max(cost - cvxmf.basis_cost(g, best[-1]), 0) / t,
                "distance": norm(D - best[-1]),
                "drift": norm(np.diff(best[-DRIFT_STEPS - 1 :], axis=0), axis=(1, 2)).mean(),
                "surrogate": (cost + g.constant) / t,
                "held_out": held_out.mean(),
                "expected": cvxmf.losses(g, X).mean(),
                # The stream is t draws from X, itself a sample, as the held-out rows are.
                "held_out_se": held_out.std() * np.sqrt(1 / t + 1 / len(X) + 1 / len(fresh)),
            }
        )
    return pd.DataFrame(rows).assign(seed=seed)


def main(algorithm: str, steps: str, seeds: str, path: str) -> None:
    trace = {"olrsc": olrsc_trace, "cvxmf": cvxmf_trace}[algorithm]
    runs = pd.concat(trace(int(steps), seed) for seed in range(int(seeds)))
    write_text(Path(path), runs.to_csv(index=False))


if __name__ == "__main__":
    main(*sys.argv[1:])
