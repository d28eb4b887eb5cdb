"""Long runs of online cvxMF. Usage: python -m streambasis_bench.claims.cvxmf_trace SCALE OUT.csv"""

import sys
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pandas as pd
from numpy.linalg import eigvalsh, norm
from scipy.stats import qmc

from streambasis.convex.state import State, split
from streambasis.convex.step import step
from streambasis.core.atomic import write_text
from streambasis_bench.claims import cvxmf_objectives as cvxmf
from streambasis_bench.claims.problems import (
    BALL,
    BODIES,
    CUBE,
    LARGE_SETS,
    MIXTURE,
    checkpoints,
    overlapping_mixture,
)

# The steps, and the seeds of each setting.
SIZES = {
    "quick": (10_000, {BALL: 2}),
    "paper": (100_000, {BALL: 40, CUBE: 40, MIXTURE: 10, LARGE_SETS: 10}),
}
DRIFT_STEPS = 8  # D* moves by a random amount, so its step is a mean over this many


class Stream(NamedTuple):
    state: State
    rows: np.ndarray  # one for each step
    origins: np.ndarray  # a number that only equal rows share
    chosen: np.ndarray  # the set that each is offered to; -1 leaves it to the row's code (Rr)
    population: np.ndarray  # the mean loss of these rows is the expected loss
    best_basis: Callable[[np.ndarray, np.ndarray], np.ndarray]  # D*, from A and B


def from_a_body(setting: str, steps: int, seed: int) -> Stream:
    """As the theorems assume: fresh uniform rows, each offered to a set that is drawn (Ru)."""
    body, random = BODIES[setting], np.random.default_rng(seed)
    n_atoms = n_features = 3
    n_first = n_atoms * cvxmf.N_REPRESENTATIVES
    first, rows = np.split(body.fill(random.random((n_first + steps, n_features))), [n_first])
    state = State.start(first, np.arange(n_first), split(first, n_atoms, seed), cvxmf.ALPHA)
    # These evenly spread points give the mean more exactly than all the steps' random rows do.
    population = body.fill(qmc.Sobol(n_features, rng=random).random(4096))
    chosen = random.integers(n_atoms, size=steps)
    best_basis = partial(cvxmf.best_in_body, body.project, state.surrogate.D)
    return Stream(state, rows, n_first + np.arange(steps), chosen, population, best_basis)


def from_the_mixture(setting: str, steps: int, seed: int) -> Stream:
    """As in the experiments: draws from 2,500 rows, each offered to its own set (Rr)."""
    X, _ = overlapping_mixture(seed)
    size = cvxmf.N_REPRESENTATIVES * (2 if setting == LARGE_SETS else 1)
    state, visits = cvxmf.paper_start(X, steps, seed, n_representatives=size)
    hull = cvxmf.WholeHull(X, cvxmf.N_ATOMS)
    return Stream(state, X[visits], visits, np.full(steps, -1), X, hull.minimiser)


def trace(setting: str, steps: int, seed: int) -> pd.DataFrame:
    stream = (from_a_body if setting in BODIES else from_the_mixture)(setting, steps, seed)
    stops = set(checkpoints(steps))
    wanted = {t - back for t in stops for back in range(DRIFT_STEPS + 1)}
    g, D, best, rows = stream.state.surrogate, stream.state.surrogate.D, [], []
    for t in sorted(wanted):
        due = slice(g.t, t)
        step(stream.state, stream.rows[due], stream.origins[due], stream.chosen[due])
        best.append(stream.best_basis(g.A, g.B))
        if t not in stops:
            continue
        cost = cvxmf.basis_cost(g, D)
        rows.append(
            {
                "t": t,
                "n_features": D.shape[1],
                "gap": max(cost - cvxmf.basis_cost(g, best[-1]), 0) / t,
                "distance": norm(D - best[-1]),
                "drift": norm(np.diff(best[-DRIFT_STEPS - 1 :], axis=0), axis=(1, 2)).mean(),
                "surrogate": (cost + g.constant) / t,
                "expected": cvxmf.losses(g, stream.population).mean(),
                "code_floor": eigvalsh(g.A)[0] / t,
                "atom_floor": eigvalsh(D @ D.T)[0],
                "smallest_set": np.bincount(stream.state.hulls.sets[:-1]).min(),
                # In the cube, only an atom in a corner has a slope along every axis.
                "corner_slope": np.abs(g.A @ best[-1] - g.B).min(axis=1).max() / t,
            }
        )
    return pd.DataFrame(rows).assign(setting=setting, seed=seed)


def main(scale: str, path: str) -> None:
    steps, seeds = SIZES[scale]
    runs = [trace(setting, steps, seed) for setting in seeds for seed in range(seeds[setting])]
    write_text(Path(path), pd.concat(runs).to_csv(index=False))


if __name__ == "__main__":
    main(*sys.argv[1:])
