"""The grid of OLRSC's Figure 1, thinned, on the data of its figures and on those of its text.

Usage: python -m streambasis_bench.claims.recovery SCALE OUT.csv
"""

import sys
from itertools import product
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from streambasis import OLRSC
from streambasis.core.atomic import write_text
from streambasis_baselines import LRR, ORPCA
from streambasis_bench.datasets.generators import Samples, subspaces
from streambasis_bench.running.measures import recovery

# The data's size, the subspaces' dimensions, the shares of corrupted entries, and the seeds.
SIZES: dict[str, tuple[dict[str, Any], tuple[int, ...], tuple[float, ...], int]] = {
    "quick": ({"n_features": 40, "n_per_class": 100}, (3,), (0.3,), 2),
    "paper": ({"n_features": 100, "n_per_class": 1000}, (2, 4, 6, 8, 10), (0.1, 0.3, 0.5), 3),
}


def as_published(samples: Samples, seed: int) -> dict[str, Any]:
    """The methods as in the recovery figures: unscaled rows, the true rank, one pass, no labels."""
    assert samples.bases is not None
    rank, n_features = samples.bases.shape
    shared: dict[str, Any] = {"normalize": False, "assign_labels": None, "random_state": seed}
    online: dict[str, Any] = shared | {"n_components": rank, "n_epochs": 1, "batch_size": 1}
    online["lambda2"] = n_features**-0.5
    return {"OLRSC": OLRSC(4, **online), "ORPCA": ORPCA(4, **online), "LRR": LRR(4, **shared)}


def measure(scale: str) -> pd.DataFrame:
    size, dimensions, shares, n_seeds = SIZES[scale]
    rows = []
    for form, dimension, share, seed in product(
        ("figure", "text"), dimensions, shares, range(n_seeds)
    ):
        cell: dict[str, Any] = {"form": form, "dimension": dimension, "corruption": share}
        samples = subspaces(seed, **cell, **size)
        for method, model in as_published(samples, seed).items():
            # LRR runs in float32 throughout the suite.
            model.fit(samples.X.astype(np.float32) if method == "LRR" else samples.X)
            rows.append(cell | {"seed": seed, "method": method, "ev": recovery(model, samples)})
    return pd.DataFrame(rows).assign(scale=scale)


if __name__ == "__main__":
    write_text(Path(sys.argv[2]), measure(sys.argv[1]).to_csv(index=False))
