"""Recovery on each form of the generated subspaces, and why LRR equals PCA on them.

Usage: python workflow/scripts/recovery_forms.py
"""

from typing import Any

import numpy as np
from sklearn.decomposition import PCA

from streambasis import OLRSC
from streambasis_baselines import LRR, ORPCA, PCP
from streambasis_bench.datasets.generators import FORMS, subspaces
from streambasis_bench.running.measures import recovery


def certificate(X: np.ndarray) -> float:
    """The largest entry of X's pseudo-inverse over LRR's λ. Up to 1, LRR's optimum has E = 0."""
    return float(np.abs(np.linalg.solve(X.T @ X, X.T)).max() * np.sqrt(max(X.shape)))


def main() -> None:
    usual: dict[str, Any] = {"normalize": False, "assign_labels": None, "random_state": 0}
    online: dict[str, Any] = usual | {
        "n_components": 20,
        "n_epochs": 1,
        "batch_size": 1,
        "lambda2": 0.1,
    }
    for form in FORMS:
        samples = subspaces(0, dimension=5, corruption=0.5, form=form)
        models = [OLRSC(4, **online), ORPCA(4, **online), LRR(4, **usual), PCP(), PCA(20)]
        scores = (f"{type(m).__name__} {recovery(m.fit(samples.X), samples):.3f}" for m in models)
        print(f"{form}: {', '.join(scores)}; certificate {certificate(samples.X):.2f}")
    for share in (0.01, 0.3, 0.5):
        size = {"n_features": 1000, "n_per_class": 5000, "dimension": 25}
        samples = subspaces(0, corruption=share, form="figure", **size)
        score = recovery(PCA(100, svd_solver="covariance_eigh").fit(samples.X), samples)
        print(f"large, ρ = {share}: PCA {score:.3f}; certificate {certificate(samples.X):.2f}")


if __name__ == "__main__":
    main()
