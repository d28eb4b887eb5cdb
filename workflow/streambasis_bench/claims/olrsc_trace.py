"""Long runs of OLRSC. Usage: python -m streambasis_bench.claims.olrsc_trace SCALE OUT.csv"""

import sys
from pathlib import Path

import numpy as np
import pandas as pd
from numpy.linalg import eigvalsh, norm, slogdet
from scipy.linalg import subspace_angles

from streambasis.core.atomic import write_text
from streambasis.subspace.state import State
from streambasis.subspace.step import OLRSCSettings, step_each
from streambasis_bench.claims import olrsc_objectives as olrsc
from streambasis_bench.claims.problems import FIXED, GROWING, RANK, checkpoints, unit_subspaces

# The steps, and the seeds of each setting.
SIZES = {"quick": (10_000, {FIXED: 2}), "paper": (100_000, {FIXED: 5, GROWING: 3})}
HELD_OUT = 5000


def on_fresh_rows(D: np.ndarray, settings: OLRSCSettings, Z: np.ndarray) -> dict[str, float]:
    """What these rows say about the expected loss f at D."""
    V, E = olrsc.tight_codes(D, settings, Z, 1e-6)
    gradient = settings.lambda1 * olrsc.printed_gradient(D, Z, V, E)
    return {
        "held_out": olrsc.losses(D, settings, Z, V, E).mean(),
        "zero_basis": olrsc.fit_with_best_errors(settings, Z) / len(Z),
        "gradient": float(norm(gradient)),
        "identity_error": abs(np.vdot(gradient, D) / np.mean(np.sum(V**2, axis=1)) + 1),
    }


def assumptions(state: State, Z: np.ndarray) -> dict[str, float]:
    """The least eigenvalues that the proofs assume to stay above 0."""
    return {
        "data_floor": eigvalsh(Z.T @ Z)[0] / len(Z),
        "code_floor": eigvalsh(state.A)[0] / len(Z),
    }


def trace(setting: str, steps: int, seed: int) -> pd.DataFrame:
    """`step` is a mean since the last checkpoint, and the norms of v, e and u are the largest."""
    Z, fresh = np.split(unit_subspaces(steps + HELD_OUT, seed=seed), [steps])
    V, E, U = np.empty((steps, RANK)), np.empty_like(Z), np.empty((steps, RANK))
    state, settings = olrsc.random_start(Z, seed), olrsc.paper_settings(Z)
    D, moves, stops = state.D, np.empty(steps), set(checkpoints(steps))
    rows, last_stop, last_basis = [], 1, D.copy()
    for t in range(1, steps + 1):
        if setting == FIXED:
            settings = settings._replace(lambda3=t**-0.5)  # A step multiplies it by √t.
        before = D.copy()
        V[t - 1 : t], E[t - 1 : t], U[t - 1 : t], _ = step_each(state, settings, Z[t - 1 : t])
        moves[t - 1] = norm(D - before)
        if t not in stops:
            continue
        recent = slice(last_stop, t)
        Q = settings.lambda1 * state.A + olrsc.lambda3(settings, t) * np.eye(RANK)
        rows.append(
            {
                "t": t,
                "n_features": Z.shape[1],
                "v": norm(V[recent], axis=1).max(),
                "e": norm(E[recent], axis=1).max(),
                "u": norm(U[recent], axis=1).max(),
                "A/t": norm(state.A) / t,
                "B/t": norm(state.B) / t,
                "M": norm(state.M),
                "D": norm(D),
                "log_volume": 2 / settings.lambda1 * slogdet(Q).logabsdet,
                "step": moves[recent].mean(),
                "turn": subspace_angles(D.T, last_basis.T).max(),
                "surrogate": olrsc.surrogate(D, settings, Z[:t], V[:t], E[:t], U[:t]),
                "empirical": olrsc.empirical_loss(D, settings, Z[:t]),
                **on_fresh_rows(D, settings, fresh),
                **assumptions(state, Z[:t]),
                **olrsc.in_the_convex_problem(settings, Z[:t], V[:t], U[:t]),
            }
        )
        last_stop, last_basis = t, D.copy()
    return pd.DataFrame(rows).assign(setting=setting, seed=seed)


def main(scale: str, path: str) -> None:
    steps, seeds = SIZES[scale]
    runs = [trace(setting, steps, seed) for setting in seeds for seed in range(seeds[setting])]
    write_text(Path(path), pd.concat(runs).to_csv(index=False))


if __name__ == "__main__":
    main(*sys.argv[1:])
