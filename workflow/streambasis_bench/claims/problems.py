"""The generated data on which claims are checked."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from sklearn.preprocessing import normalize

from streambasis_bench.datasets.generators import mixture, subspaces

RANK = 12  # four subspaces of dimension 3

# The settings of the long runs, as the claims name them. OLRSC's theorems are for a fixed λ3.
FIXED, GROWING = "with λ3 = 1", "with the experiments' growing λ3"
# Online cvxMF's are for fresh rows from a convex body.
BALL, CUBE = "in a ball", "in a cube"
MIXTURE, LARGE_SETS = "on the experiments' mixture", "on the mixture with sets twice as large"


def checkpoints(steps: int) -> list[int]:
    """Ten values of t a decade from t = 10, counted from the end so that decades begin at one."""
    times = np.round(steps / 10 ** (np.arange(100) / 10)).astype(int)
    return sorted(set(times[times >= 10].tolist()))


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


class Body(NamedTuple):
    """A convex body in three dimensions."""

    fill: Callable[[np.ndarray], np.ndarray]  # takes uniform rows of the unit cube to its own
    project: Callable[[np.ndarray], np.ndarray]  # its nearest point to the given one


def _fill_ball(uniform: np.ndarray) -> np.ndarray:
    radius, height = np.cbrt(uniform[:, :1]) / 2, 2 * uniform[:, 1] - 1
    width, angle = np.sqrt(1 - height**2), 2 * np.pi * uniform[:, 2]
    return 0.5 + radius * np.column_stack([width * np.cos(angle), width * np.sin(angle), height])


def _project_on_ball(point: np.ndarray) -> np.ndarray:
    return 0.5 + (point - 0.5) / max(1.0, 2 * float(np.linalg.norm(point - 0.5)))


# The unit cube, and the largest ball inside it.
BODIES = {
    BALL: Body(_fill_ball, _project_on_ball),
    CUBE: Body(lambda uniform: uniform, lambda point: point.clip(0, 1)),
}
