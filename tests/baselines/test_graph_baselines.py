"""Leiden and UMAP. UMAP and pynndescent compile for long, so only `quick` runs UMAP itself."""

import sys

import numba
import numpy as np
import pytest
from sklearn.datasets import load_digits, make_blobs
from sklearn.metrics import adjusted_rand_score

from streambasis_baselines import Task, kmeans, leiden, umap_kmeans
from streambasis_baselines.common.lazy_kernels import compiled_on_first_use
from streambasis_baselines.leiden import Leiden, fuzzy_graph


@pytest.mark.parametrize("k", [3, 10, 25])
def test_leiden_reaches_the_number_of_clusters_with_the_same_labels_for_a_seed(k):
    X = load_digits().data[:600]
    labels = Leiden(k, random_state=0).fit_predict(X)
    assert len(set(labels)) == k
    np.testing.assert_array_equal(labels, Leiden(k, random_state=0).fit_predict(X))


def test_leiden_measures_distances_in_the_plane_and_angles_above_it():
    X, y = make_blobs(200, centers=[[10, 10], [30, 30]], random_state=0)
    assert adjusted_rand_score(y, Leiden(2, random_state=0).fit_predict(X)) == 1
    X, y = make_blobs(200, 8, centers=2, random_state=0)
    X *= np.random.default_rng(0).lognormal(0, 3, (200, 1))
    assert adjusted_rand_score(y, Leiden(2, random_state=0).fit_predict(X)) == 1
    on_unit_rows = kmeans.ON_UNIT_ROWS.build(Task("benchmarks", "rays", 200, 8, 2, 0))
    assert adjusted_rand_score(y, on_unit_rows.fit_predict(X)) == 1


def test_leiden_takes_identical_rows():
    assert Leiden(2, random_state=0).fit_predict(np.ones((30, 5))).shape == (30,)


def test_a_rows_weights_fall_from_one_and_sum_to_the_logarithm_of_their_number():
    nearest, distances = np.full((8, 8), -1), np.tile(np.arange(8.0), (8, 1))
    nearest[0] = np.arange(8)
    weights = fuzzy_graph(nearest, distances).toarray()[0, 1:]
    assert weights.sum() == pytest.approx(3, rel=1e-3)
    np.testing.assert_allclose(weights, weights[1] ** np.arange(7))


@pytest.mark.parametrize(
    ("method", "n_samples", "module", "package"),
    [
        (leiden.METHOD, 100, "igraph", "igraph"),
        (leiden.METHOD, 70_000, "pynndescent", "pynndescent"),
        (umap_kmeans.METHOD, 100, "umap", "umap-learn"),
    ],
)
def test_a_missing_package_is_the_reason_to_skip(monkeypatch, method, n_samples, module, package):
    task = Task("benchmarks", "any", n_samples, 10, 2, 0)
    assert method.skip(task) is None
    monkeypatch.setitem(sys.modules, module, None)
    assert method.skip(task) == f"not installed: pip install {package}"


def test_a_deferred_kernel_keeps_its_declared_types_from_python_and_from_a_kernel():
    def half(x):
        return x / 2

    with compiled_on_first_use():
        direct, called = (numba.njit("i8(f8)")(half) for _ in range(2))
    assert not direct.signatures
    assert direct(5) == numba.njit(lambda: called(5))() == 2
    assert direct.signatures == called.signatures == [(numba.float64,)]
    assert numba.njit("i8(f8)")(half).signatures
