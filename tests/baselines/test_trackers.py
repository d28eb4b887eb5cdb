"""GROUSE, PETRELS and GRASTA, and the stream clusterers of other packages."""

import cvxpy as cp
import numpy as np
import pytest
from numpy.testing import assert_allclose
from sklearn.datasets import make_blobs
from sklearn.decomposition import IncrementalPCA
from sklearn.metrics import adjusted_rand_score

from streambasis import load_model, save_model
from streambasis_baselines import GRASTA, GROUSE, PETRELS, Task
from streambasis_baselines.grasta import least_deviations
from streambasis_baselines.incremental_pca import FadingPCA
from streambasis_bench.running.discovery import discover
from streambasis_bench.running.measures import expressed_variance

CLUSTERERS = [each for each in discover().methods.values() if "streams" in each.experiments]


def still(n, wrong=0.0):
    """Noise-free rows of one subspace, with half of their entries missing."""
    random = np.random.default_rng(0)
    basis = np.linalg.qr(random.normal(size=(100, 5))).Q.T
    X = random.normal(size=(n, 5)) @ basis / 5**0.5
    X += (random.random(X.shape) < wrong) * random.uniform(-1, 1, X.shape)
    return np.where(random.random(X.shape) < 0.5, np.nan, X), basis


@pytest.mark.parametrize(("kind", "wrong"), [(GROUSE, 0), (PETRELS, 0), (GRASTA, 0), (GRASTA, 0.1)])
def test_a_still_subspace_is_recovered_exactly(kind, wrong):
    X, basis = still(12_000, wrong)
    assert expressed_variance(kind(5, random_state=0).fit(X).components_, basis) > 1 - 1e-6


@pytest.mark.parametrize("kind", [GROUSE, PETRELS, GRASTA])
def test_chunks_and_a_model_file_change_nothing(kind, tmp_path):
    X = still(600)[0]
    save_model(kind(5, random_state=0).partial_fit(X[:7]).partial_fit(X[7:300]), tmp_path / "m")
    resumed = load_model(tmp_path / "m").partial_fit(X[300:])
    assert_allclose(resumed.components_, kind(5, random_state=0).fit(X).components_, atol=1e-12)


def test_grasta_s_code_has_the_least_absolute_residuals():
    X, basis = still(3, 0.2)
    for z in X + 0.01 * np.random.default_rng(1).normal(size=X.shape):
        seen, w = ~np.isnan(z), cp.Variable(5)
        best = cp.Problem(cp.Minimize(cp.norm1(z[seen] - w @ basis[:, seen]))).solve()
        code = least_deviations(basis.copy(), z, 1.8, 100_000, 1e-10)[0]
        assert np.nansum(abs(z - code @ basis)) == pytest.approx(best, rel=1e-6)


def test_without_a_half_life_the_fading_pca_is_scikit_learn_s():
    chunks = np.split(np.random.default_rng(0).normal(size=(90, 6)), 3)
    ours, theirs = FadingPCA(2), IncrementalPCA(2)
    for chunk in chunks:
        assert_allclose(ours.partial_fit(chunk).components_, theirs.partial_fit(chunk).components_)


@pytest.mark.parametrize("method", CLUSTERERS, ids=lambda method: method.name)
def test_every_stream_clusterer_finds_plain_blobs_far_from_the_origin(method):
    X, y = make_blobs(600, 8, centers=3, center_box=(20, 50), random_state=0)
    model = method.build(Task("streams", "blobs", 600, 8, 3, 0))
    for chunk in np.split(X, 6):
        model.partial_fit(chunk)
    assert adjusted_rand_score(y, model.predict(X)) > 0.95
