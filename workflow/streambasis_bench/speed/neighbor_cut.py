"""NeighborCut against the usual graph recipe, and as the rows and the clusters grow."""

import random
import tempfile
import time
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
from scipy import sparse
from sklearn.datasets import make_blobs
from sklearn.decomposition import PCA
from sklearn.preprocessing import normalize

from streambasis import NeighborCut
from streambasis.analysis.explain.scores import score_labels
from streambasis_baselines.leiden import fuzzy_graph
from streambasis_bench.running.family import peak_mb
from streambasis_bench.speed.measure import FLOAT32, Data, Row, alone, both, side_by_side

CHUNK = 100_000
N_FEATURES, N_BLOBS = 50, 20


def _ours(X: np.ndarray, k: int | None) -> np.ndarray:
    return NeighborCut(k, random_state=0).fit_predict(X)


def _recipe(X: np.ndarray, resolution: float) -> np.ndarray:
    return np.array(_leiden(_links(X), resolution).membership)


def _links(X: np.ndarray) -> sparse.coo_array:
    from pynndescent import NNDescent

    Z = normalize(PCA(50, random_state=0).fit_transform(X))
    nearest, distances = NNDescent(Z, n_neighbors=15, random_state=0, n_jobs=1).neighbor_graph
    return sparse.triu(fuzzy_graph(nearest, distances**2 / 2), 1, format="coo")


def _leiden(links: sparse.coo_array, resolution: float) -> Any:
    import igraph

    graph = igraph.Graph(links.shape[0], np.column_stack(links.coords))
    igraph.set_random_number_generator(random.Random(0))
    return graph.community_leiden("modularity", links.data.tolist(), resolution, n_iterations=2)


def _accuracy(y: np.ndarray, labels: np.ndarray) -> str:
    return f"accuracy {score_labels(y, labels)['accuracy']:.1%}"


def neighbor_cut(data: Data) -> Iterator[Row]:
    X, y = data("mnist")
    X = X.astype(np.float32)
    links = _links(X)
    resolution = min(np.geomspace(1, 0.1, 12), key=lambda each: abs(len(_leiden(links, each)) - 10))
    _ours(X[:13_000], None), _recipe(X[:5000], resolution)
    given, found = partial(_ours, X, 10), partial(_ours, X, None)
    with_k, without_k, recipe = side_by_side(given, found, partial(_recipe, X, resolution))
    row, accuracy = partial(Row, precision=FLOAT32), partial(_accuracy, y)
    for what, ours in ("given k", with_k), ("without k", without_k):
        yield row(
            f"NeighborCut, all of MNIST, {what}",
            "PCA, pynndescent and Leiden",
            *(ours.seconds, recipe.seconds, "s"),
            "Leiden's resolution for 10 clusters is found outside the clock",
            quality=both(accuracy, ours, recipe),
        )


def neighbor_cut_clusters(data: Data) -> Iterator[Row]:
    sets = {
        k: make_blobs(50_000, N_FEATURES, centers=k, cluster_std=6, random_state=0)
        for k in (200, 20)
    }
    sides = [partial(_ours, X.astype(np.float32), k) for k, (X, _) in sets.items()]
    _ours(sets[20][0][:13_000].astype(np.float32), 20)
    many, few = side_by_side(*sides)
    yield Row(
        "NeighborCut, 200 clusters in 50,000 × 50",
        "20 clusters",
        *(many.seconds, few.seconds),
        precision=FLOAT32,
        quality=(_accuracy(sets[200][1], many.result), _accuracy(sets[20][1], few.result)),
    )


def _fill_with_blobs(rows: Any) -> np.ndarray:
    """Returns the classes."""
    generator = np.random.default_rng(0)
    centres = generator.standard_normal((N_BLOBS, N_FEATURES), np.float32)
    y = generator.integers(N_BLOBS, size=rows.shape[0], dtype=np.int8)
    for start in range(0, len(y), CHUNK):
        noise = generator.standard_normal((CHUNK, N_FEATURES), np.float32)
        rows[start : start + CHUNK] = centres[y[start : start + CHUNK]] + noise
    return y


def _fit_mapped(path: Path, n: int) -> tuple[float, float, np.ndarray]:
    X = np.load(path, mmap_mode="r")[:n]
    _ours(X[:13_000], N_BLOBS)
    started = time.perf_counter()
    labels = _ours(X, N_BLOBS)
    return time.perf_counter() - started, peak_mb(), labels


def neighbor_cut_map(data: Data) -> Iterator[Row]:
    with tempfile.TemporaryDirectory() as folder:
        path, shape = Path(folder, "rows.npy"), (10**7, N_FEATURES)
        y = _fill_with_blobs(np.lib.format.open_memmap(path, "w+", np.float32, shape))
        long, short = (alone(_fit_mapped, path, n) for n in (10**7, 10**6))
    quality = _accuracy(y, long[2]), _accuracy(y[: 10**6], short[2])
    what = "NeighborCut, 10⁷ × 50 from a memory map"
    row = partial(Row, precision=FLOAT32, quality=quality)
    yield row(f"{what}, time", "10⁶ rows", long[0], short[0])
    yield row(f"{what}, peak memory", "10⁶ rows", long[1], short[1], "MB")


BENCHMARKS = (neighbor_cut, neighbor_cut_clusters, neighbor_cut_map)
