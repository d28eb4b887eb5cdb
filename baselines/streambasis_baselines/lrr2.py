"""Liu, Li. Recovery of Coherent Data via Low-Rank Dictionary Pursuit. NIPS 2014."""

import warnings

import numpy as np

from streambasis.core.checks import unit_rows
from streambasis_baselines.common.low_rank import right_singular
from streambasis_baselines.common.method import Method
from streambasis_baselines.lrr import LRR
from streambasis_baselines.pcp import PCP


def pcp_atoms(X: np.ndarray) -> np.ndarray:
    """PCP's low-rank part of X, cut at 10⁻³ of its largest singular value, with unit rows."""
    L = PCP().fit(X).low_rank_
    if not L.any():
        warnings.warn(
            "PCP finds no low-rank part: at its optimum all of the data is sparse error, so every "
            "atom is zero.",
            stacklevel=2,
        )
    values, vectors = right_singular(L)
    kept = vectors[values > 1e-3 * values[0]].astype(L.dtype)
    return unit_rows(L @ kept.T @ kept)


class LRR2(LRR):
    """Low-rank representation by atoms that PCP has cleaned: Z = YX + E, with Y from `pcp_atoms`.

    The parameters and attributes are those of `LRR`. PCP runs with its own defaults.
    """

    def _atoms(self, Z: np.ndarray) -> np.ndarray:
        return pcp_atoms(Z)


METHOD = Method(
    "lrr2",
    lambda task: LRR2(task.n_clusters, random_state=task.seed),
    ("subspace_clustering", "recovery_convergence"),
    label="LRR2",
    batch=True,
    dtype="float32",
)
