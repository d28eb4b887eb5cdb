"""LRR, PCP and SSC, run to convergence, against cvxpy. The error is recomputed from the data."""

import numpy as np

from streambasis_baselines import LRR, PCP, SSC
from streambasis_bench.claims import optima
from streambasis_bench.claims.olrsc_objectives import Solver
from streambasis_bench.claims.problems import unit_subspaces
from streambasis_bench.claims.verdicts import ITERATIVE, Finding, agrees, relative_error


def lrr_optimum(solver: Solver = LRR) -> Finding:
    Z = unit_subspaces(40, n_features=20)
    alpha = 1 / np.sqrt(max(Z.shape))
    model = solver(4, alpha=alpha, tol=1e-8, max_iter=5000, assign_labels=None).fit(Z)
    X = np.matmul(*model.representation_factors_).T
    value = np.linalg.norm(X, "nuc") + alpha * np.abs(Z - X @ Z).sum()
    return agrees("gap", relative_error(value, optima.lrr(Z, alpha)), ITERATIVE)


def pcp_optimum(solver: Solver = PCP) -> Finding:
    Z = unit_subspaces(40, n_features=20)
    alpha = 1 / np.sqrt(max(Z.shape))
    L = solver(alpha=alpha, tol=1e-8, max_iter=5000).fit(Z).low_rank_
    value = np.linalg.norm(L, "nuc") + alpha * np.abs(Z - L).sum()
    return agrees("gap", relative_error(value, optima.pcp(Z, alpha)), ITERATIVE)


def ssc_optimum(solver: Solver = SSC) -> Finding:
    Z = unit_subspaces(40, n_features=20)
    gamma = 20 / np.abs(Z).sum(axis=1).max()
    model = solver(4, alpha=20, tol=1e-7, max_iter=100_000, assign_labels=None).fit(Z)
    C = model.representation_.toarray().T
    value = np.abs(C).sum() + gamma * np.abs(Z - C @ Z).sum()
    return agrees("gap", relative_error(value, optima.ssc(Z, gamma)), ITERATIVE)
