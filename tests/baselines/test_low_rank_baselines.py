import numpy as np
import pytest
from sklearn.datasets import load_digits

from streambasis_baselines import LRR, LRR2, PCP
from streambasis_baselines.lrr2 import pcp_atoms
from streambasis_bench.claims import optima


def lrr_objective(model, Z, Y, alpha, error_norm="l1"):
    X = np.matmul(*model.representation_factors_)
    E = Z - X.T @ Y
    errors = np.abs(E) if error_norm == "l1" else np.linalg.norm(E, axis=1)
    return np.linalg.norm(X, "nuc") + alpha * errors.sum()


def corrupted(n, p, rank):
    random = np.random.default_rng(0)
    clean = random.normal(size=(n, rank)) @ random.normal(size=(rank, p))
    return clean, clean + (random.random((n, p)) < 0.05) * random.uniform(-10, 10, (n, p))


@pytest.mark.parametrize("dtype", [np.float64, np.float32])
def test_lrr_reaches_the_stored_optimum(authors, dtype):
    Z = authors["X"]
    model = LRR(3).fit(Z.astype(dtype))
    assert lrr_objective(model, Z, Z, 90**-0.5) == pytest.approx(authors["lrr_optimum"], rel=1e-3)
    X = np.matmul(*model.representation_factors_)
    assert X.dtype == model.low_rank_.dtype == dtype
    np.testing.assert_allclose(model.low_rank_, X.T @ Z, atol=1e-5)


@pytest.mark.parametrize(("n", "error_norm", "alpha"), [(12, "l1", 0.3), (28, "l21", 0.6)])
def test_lrr_reaches_cvxpys_optimum(authors, n, error_norm, alpha):
    Z = authors["X"][:n]
    model = LRR(3, alpha=alpha, error_norm=error_norm).fit(Z)
    optimum = optima.lrr(Z, alpha, error_norm)
    assert lrr_objective(model, Z, Z, alpha, error_norm) == pytest.approx(optimum, rel=1e-3)


def test_lrr2_reaches_cvxpys_optimum(authors):
    Z = authors["X"][:26]
    Y, alpha = pcp_atoms(Z), 26**-0.5
    optimum = optima.lrr(Z, alpha, Y=Y)
    assert lrr_objective(LRR2(3).fit(Z), Z, Y, alpha) == pytest.approx(optimum, rel=1e-3)


@pytest.mark.parametrize("n", [12, 40])
@pytest.mark.parametrize("scale", [1e-6, 1e6])
def test_pcp_reaches_cvxpys_optimum_at_any_scale(authors, n, scale):
    Z, alpha = authors["X"][:n], max(n, 24) ** -0.5
    L = PCP().fit(Z * scale).low_rank_ / scale
    objective = np.linalg.norm(L, "nuc") + alpha * np.abs(Z - L).sum()
    assert objective == pytest.approx(optima.pcp(Z, alpha), rel=1e-3)


@pytest.mark.parametrize("dtype", [np.float64, np.float32])
def test_pcp_removes_gross_errors(dtype):
    clean, Z = corrupted(150, 80, 3)
    assert np.linalg.norm(PCP().fit(Z.astype(dtype)).low_rank_ - clean) < 0.2
    atoms = pcp_atoms(Z.astype(dtype))
    assert np.linalg.matrix_rank(atoms, tol=1e-4) == 3
    np.testing.assert_allclose(np.linalg.norm(atoms, axis=1), 1, rtol=1e-5)


@pytest.mark.filterwarnings("ignore:PCP stopped")
def test_empty_columns_never_fade_to_subnormal_numbers():
    def check(model):
        sizes = np.abs(model.low_rank_)
        assert sizes[sizes > 0].min(initial=1) >= np.finfo(np.float32).tiny

    images = np.pad(load_digits().images[:300], [(0, 0), (1, 1), (1, 1)]).reshape(300, -1)
    PCP(tol=0, max_iter=150, callback=check).fit(images.astype(np.float32))


def test_lrr2_says_when_pcp_leaves_no_atoms():
    with pytest.warns(UserWarning, match="no low-rank part"):
        model = LRR2(2).fit(np.eye(20))
    assert not model.low_rank_.any()


def test_lrr_says_when_everything_is_error(authors):
    with pytest.warns(UserWarning, match="representation is zero"):
        LRR(3, alpha=1e-4).fit(authors["X"])
