"""What the methods share that express each sample by a few others, a block at a time."""

from collections.abc import Callable
from typing import Any

import numpy as np
from scipy import sparse

from streambasis.core.threads import blocks, threaded_map
from streambasis_baselines.common.batch import SelfExpressive, used_features, warn_if_unconverged

BLOCK_ENTRIES = 2**24


def sample_blocks(n_samples: int, n_atoms: int) -> list[slice]:
    """Equal blocks whose products with all atoms are small, in a number that threads can share."""
    size = max(1, min(1024, BLOCK_ENTRIES // n_atoms))
    if n_samples > size:
        size = -(-n_samples // (4 * -(-n_samples // (4 * size))))
    return blocks(n_samples, size)


def correlations(vectors: np.ndarray, atoms: np.ndarray, own: Any) -> np.ndarray:
    """|vectors @ atoms.T|, with 0 for each vector's own atom (a slice or indices)."""
    products = vectors @ atoms.T
    products[np.arange(len(vectors)), np.arange(len(atoms))[own]] = 0
    return np.abs(products, out=products)


def within_unit_ball(Z: np.ndarray) -> tuple[np.ndarray, float]:
    """Z without its zero columns, divided by the length of its longest row; and that length."""
    Z = used_features(Z)
    length = float(np.linalg.norm(Z, axis=1).max()) or 1.0
    Z /= length
    return Z, length


class SparseExpressive(SelfExpressive):
    callback: Callable[[Any], object] | None

    def _n_entries(self, n_samples: int, n_features: int) -> float:
        return 3 * n_samples * n_features + 4 * min(n_samples**2, BLOCK_ENTRIES)

    def _by_blocks(
        self,
        express: Callable[[slice], tuple[sparse.csr_array, int, float]],
        n_samples: int,
        n_atoms: int,
    ) -> sparse.csc_array:
        """Join what `express` gives: a block's coefficients as rows, its rounds and residual."""
        parts, self.n_iter_, worst = [], 0, 0.0
        with threaded_map() as run:
            for part, n_iter, residual in run(express, sample_blocks(n_samples, n_atoms)):
                parts.append(part)
                self.n_iter_, worst = max(self.n_iter_, n_iter), max(worst, residual)
                if self.callback:
                    self.callback(self)
        if worst:
            warn_if_unconverged(self, worst)
        self.representation_ = sparse.vstack(parts, format="csr").T
        return self.representation_
