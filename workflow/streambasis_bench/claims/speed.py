"""OLRSC and LRR side by side on the data of OLRSC's Figure 2, both in float32 on one thread.

Usage: python -m streambasis_bench.claims.speed SCALE OUT.csv
"""

import sys
import time
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from streambasis.core.atomic import write_text
from streambasis_bench.claims.recovery import as_published
from streambasis_bench.datasets.generators import Samples, subspaces
from streambasis_bench.running.measures import recovery

SIZES: dict[str, dict[str, Any]] = {
    "quick": {"n_features": 60, "n_per_class": 200, "dimension": 2},
    "paper": {"n_features": 1000, "n_per_class": 5000, "dimension": 25},
}
SHARES = (0.01, 0.5)  # of corrupted entries: the figure's least and most
N_CHUNKS = 100  # OLRSC's basis is scored after each, with the clock stopped


def race(samples: Samples) -> dict[str, float]:
    """Processor seconds of LRR, of OLRSC's pass, and of OLRSC until it recovers as much as LRR."""
    X, models = samples.X.astype(np.float32), as_published(samples, seed=0)
    start = time.process_time()
    models["LRR"].fit(X)
    lrr_seconds, lrr_ev = time.process_time() - start, recovery(models["LRR"], samples)

    seconds, draws_level = 0.0, np.inf
    for chunk in np.array_split(X, N_CHUNKS):
        start = time.process_time()
        models["OLRSC"].partial_fit(chunk)
        seconds += time.process_time() - start
        ev = recovery(models["OLRSC"], samples)
        if ev >= lrr_ev:
            draws_level = min(draws_level, seconds)
    times = {"lrr_seconds": lrr_seconds, "olrsc_seconds": seconds, "level_seconds": draws_level}
    return times | {"lrr_ev": lrr_ev, "olrsc_ev": ev}


def measure(scale: str) -> pd.DataFrame:
    race(subspaces(0, form="figure", **SIZES["quick"]))  # This compiles the kernels.
    rows = [
        {"corruption": share} | race(subspaces(0, corruption=share, form="figure", **SIZES[scale]))
        for share in SHARES
    ]
    return pd.DataFrame(rows).assign(scale=scale)


if __name__ == "__main__":
    write_text(Path(sys.argv[2]), measure(sys.argv[1]).to_csv(index=False))
