"""SSC's accuracy on 3,000 rows of USPS and MNIST, with one thing changed at a time.

Usage: python workflow/scripts/differences.py [MIRROR]
"""

import sys
from collections.abc import Iterator
from typing import Any

import numpy as np
from scipy.linalg import eigh
from sklearn.cluster import KMeans
from sklearn.preprocessing import normalize

from streambasis.analysis.explain.scores import score_labels
from streambasis.core.affinity import affinity_matrix
from streambasis.core.spectral import spectral_labels
from streambasis_baselines import SSC
from streambasis_baselines.ssc import largest_by_mass
from streambasis_bench.datasets.catalog import Catalog, default_entries
from streambasis_bench.datasets.prepare import prepare
from streambasis_bench.datasets.samples import Recipe, draw

K, ROWS = 10, 3000


def represent(X: np.ndarray, dtype: type = np.float32, **changes: Any) -> Any:
    return SSC(K, tol=0, assign_labels=None, **changes).fit(X.astype(dtype)).representation_


def spectral_steps(C: Any) -> Iterator[tuple[str, np.ndarray]]:
    def embed(W: Any, count: int = K) -> tuple[np.ndarray, np.ndarray]:
        W = W.toarray()
        scale = np.maximum(W.sum(axis=1, keepdims=True), 1e-12) ** -0.5
        top = len(W) - count, len(W) - 1
        return eigh(scale * W * scale.T, subset_by_index=top)[1], scale

    def cluster(rows: np.ndarray) -> np.ndarray:
        return KMeans(K, init="random", n_init=20, random_state=0).fit_predict(rows)

    vectors, scale = embed(affinity_matrix(C))
    yield "another seed of the spectral step", spectral_labels(C, K, 1)
    yield "exact eigenvectors, k-means from random rows", cluster(normalize(vectors))
    yield "the random walk's eigenvectors", cluster(scale * vectors)
    yield "columns not divided by their maxima", cluster(normalize(embed(abs(C) + abs(C).T)[0]))
    yield "70% of each column's mass", spectral_labels(largest_by_mass(C, 0.7), K, 0)


def variants(X: np.ndarray) -> Iterator[tuple[str, np.ndarray]]:
    C = represent(X)
    yield "the suite's protocol", spectral_labels(C, K, 0)
    yield from spectral_steps(C)
    changes: dict[str, dict[str, Any]] = {
        "unscaled rows": {"normalize": False},
        "the noise form": {"form": "noise"},
        "the noise form, unscaled": {"form": "noise", "normalize": False},
        "30 rounds": {"max_iter": 30},
        "600 rounds": {"max_iter": 600},
        "float64": {"dtype": np.float64},
    }
    for name, change in changes.items():
        yield name, spectral_labels(represent(X, **change), K, 0)


def accuracy(truth: np.ndarray, labels: np.ndarray) -> float:
    return score_labels(truth, labels)["accuracy"]


def main(mirror: str | None = None) -> None:
    catalog = Catalog.parse(default_entries())
    for dataset in ("usps", "mnist"):
        recipe = Recipe(prepare(catalog.request(dataset), mirror).datasets[dataset].folder, ROWS)
        samples = draw(recipe, 0)
        for name, labels in variants(samples.X):
            print(f"{dataset}, {name}: {100 * accuracy(samples.y, labels):.1f}", flush=True)
        for seed in (1, 2):
            samples = draw(recipe, seed)
            labels = spectral_labels(represent(samples.X), K, seed)
            print(f"{dataset}, seed {seed}: {100 * accuracy(samples.y, labels):.1f}", flush=True)


if __name__ == "__main__":
    main(*sys.argv[1:])
