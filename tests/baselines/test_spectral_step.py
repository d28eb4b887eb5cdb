import numpy as np
import plain_batch
import pytest
from scipy import sparse
from scipy.linalg import block_diag, subspace_angles
from sklearn.datasets import load_digits
from sklearn.exceptions import ConvergenceWarning
from sklearn.metrics import adjusted_rand_score
from threadpoolctl import threadpool_limits

from streambasis.core import affinity as affinity_module
from streambasis.core import spectral
from streambasis.core.spectral import spectral_labels, top_eigenvectors

FORMS = pytest.mark.parametrize(
    "form", [np.asarray, sparse.csr_array, lambda X: (X, np.eye(len(X)))]
)


def clean_blocks(sizes):
    random = np.random.default_rng(0)
    X = block_diag(*[random.uniform(0.1, 1, (size, size)) for size in sizes])
    order = random.permutation(len(X))
    return X[order][:, order], np.repeat(np.arange(len(sizes)), sizes)[order]


@pytest.mark.parametrize("stored_bytes", [0, 10_000, 10**9])
def test_tiles_give_the_authors_affinity(authors, monkeypatch, stored_bytes):
    monkeypatch.setattr(affinity_module, "TILE", 32)
    monkeypatch.setattr(affinity_module, "STORED_BYTES", stored_bytes)
    W = affinity_module.TiledAffinity(authors["olrsc_U"] * 1e-60, authors["olrsc_V"].T * 1e60)
    np.testing.assert_allclose(W @ np.eye(90), authors["olrsc_affinity"], atol=1e-6)
    np.testing.assert_allclose(W.diagonal(), authors["olrsc_affinity"].diagonal(), atol=1e-6)


@FORMS
def test_the_affinity_and_its_parts_follow_the_formula(authors, form):
    C, among = authors["ssc_representation"], np.flatnonzero(authors["y"] == 1)
    W = plain_batch.affinity(C)
    for rows, expected in (None, W), (among, W[np.ix_(among, among)]):
        found = sparse.csr_array(affinity_module.affinity_matrix(form(C), rows))
        np.testing.assert_allclose(found.toarray(), expected, atol=1e-12)


@pytest.mark.parametrize(
    ("representation", "k", "message"),
    [
        (np.ones((4, 3)), 2, r"n×n, but its shape is \(4, 3\)"),
        ((np.ones((4, 2)), np.ones((4, 2))), 2, "n×r and r×n"),
        (sparse.csr_array(np.diag([1, np.nan])), 2, "representation contains NaN"),
        ((np.full((4, 2), np.inf), np.ones((2, 4))), 2, "representation contains inf"),
        (np.eye(3), 4, "n_samples=3 is fewer than n_clusters=4"),
        (np.eye(3), 0, "n_clusters"),
    ],
)
def test_a_bad_representation_is_named(representation, k, message):
    with pytest.raises(ValueError, match=message):
        spectral_labels(representation, k)


def test_a_float32_representation_with_unsorted_indices_is_left_alone():
    C = sparse.csc_array((np.float32([1, 2, 3, 4]), [2, 1, 0, 1], [0, 2, 3, 4]))
    spectral_labels(C, 2, 0)
    np.testing.assert_array_equal(C.toarray(), [[0, 3, 0], [2, 0, 4], [1, 0, 0]])


@FORMS
@pytest.mark.parametrize("sizes", [(40, 3, 25), (2, 2), (7,) * 20, (30,)])
def test_k_components_are_recovered(form, sizes):
    X, truth = clean_blocks(sizes)
    assert adjusted_rand_score(truth, spectral_labels(form(X), len(sizes), 0)) == 1


@FORMS
@pytest.mark.parametrize("sizes", [(30, 20, 10, 5, 5), (3, 3, 3, 3), (4,) * 40])
def test_surplus_components_are_never_split(form, sizes):
    X, truth = clean_blocks(sizes)
    labels = spectral_labels(form(X), 3, 0)
    assert set(labels) == {0, 1, 2}
    assert len(set(zip(truth, labels, strict=True))) == len(sizes)


@FORMS
@pytest.mark.parametrize("self_link", [0.0, 1.0])
def test_isolated_points_take_no_cluster(form, self_link):
    X, truth = clean_blocks((30, 20, 10))
    X[np.flatnonzero(truth == 0)[0], np.flatnonzero(truth == 1)[0]] = 0.01
    labels = spectral_labels(form(block_diag(X, self_link * np.eye(4))), 3, 0)
    assert adjusted_rand_score(np.r_[truth, [0] * 4], labels) == 1


@FORMS
def test_an_empty_affinity_still_gives_k_labels(form):
    assert set(spectral_labels(form(np.zeros((5, 5))), 3, 0)) == {0, 1, 2}


@pytest.mark.parametrize("n", [17, 100, 400])
def test_eigenvectors_span_the_top_space_despite_ties_and_negative_values(n):
    random = np.random.default_rng(0)
    Q = np.linalg.qr(random.normal(size=(n, n)))[0]
    A = (Q * np.r_[1, 1, 1, 0.98, np.linspace(0.97, -1, n - 4)]) @ Q.T
    found = top_eigenvectors(lambda block: A @ block, random.normal(size=(n, 16)), 4)
    assert subspace_angles(found, Q[:, :4]).max() < 0.02


def test_too_few_passes_warn(monkeypatch):
    monkeypatch.setattr(spectral, "MAX_PASSES", 2)
    with pytest.warns(ConvergenceWarning, match=r"residual [\d.e+]+ times"):
        spectral_labels(sparse.eye_array(200, k=1), 3, 0)


def test_labels_do_not_depend_on_threads():
    U = load_digits().data - 5
    with threadpool_limits(1):
        one = spectral_labels((U, U.T), 10, 0)
    with threadpool_limits(2):
        np.testing.assert_array_equal(spectral_labels((U, U.T), 10, 0), one)
