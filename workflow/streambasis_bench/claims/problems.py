"""The generated data on which claims are checked."""

import numpy as np
from sklearn.preprocessing import normalize

from streambasis_bench.datasets.generators import mixture, subspaces

RANK = 12  # four subspaces of dimension 3


def unit_subspaces(n_samples: int, n_features: int = 50, seed: int = 0) -> np.ndarray:
    """1% of the entries are corrupted. The theorems assume bounded data, hence the unit rows."""
    samples = subspaces(
        seed,
        n_features=n_features,
        n_per_class=n_samples // 4,
        dimension=RANK // 4,
        corruption=0.01,
    )
    return normalize(samples.X)


def overlapping_mixture(seed: int = 0) -> list[np.ndarray]:
    """2,500 rows scaled as for the factorization table, and as many more to hold out."""
    return np.split(200 * normalize(mixture(seed, n_samples=5000, sigma=6.0).X), 2)
