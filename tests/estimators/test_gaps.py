"""OLRSC and ORPCA take NaN as a missing entry."""

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy import sparse
from sklearn.metrics import adjusted_rand_score

from streambasis import OLRSC, load_model, save_model
from streambasis_baselines import ORPCA
from streambasis_bench.claims import optima
from streambasis_bench.datasets.generators import subspaces

DATA = subspaces(0, n_features=60, n_per_class=150, dimension=3, corruption=0.02, form="figure")
X = np.where(np.random.default_rng(0).random(DATA.X.shape) < 0.4, np.nan, DATA.X)


@pytest.fixture(params=[(OLRSC, 64), (OLRSC, 1), (ORPCA, 64)], ids=repr)
def build(request):
    kind, batch_size = request.param
    return lambda: kind(4, batch_size=batch_size, random_state=0)


def test_a_row_s_code_is_cvxpy_s_optimum_on_its_observed_entries():
    lambda1, lambda2 = 2.0, 0.2
    model = OLRSC(4, lambda1=lambda1, lambda2=lambda2, normalize=False, random_state=0).fit(X)
    for z, v in zip(X[:8], model.set_params(tol=1e-10).transform(X[:8]), strict=True):
        seen = ~np.isnan(z)
        D = model.components_[:, seen]
        kept = (residual := z[seen] - v @ D).clip(-lambda2 / lambda1, lambda2 / lambda1)
        value = lambda1 / 2 * kept @ kept + v @ v / 2 + lambda2 * abs(residual - kept).sum()
        best = optima.olrsc_coding(z[None, seen], D, lambda1, lambda2)
        assert value == pytest.approx(best, rel=1e-6)


def test_rows_with_gaps_are_clustered(build, tmp_path):
    model = build().fit(X)
    assert adjusted_rand_score(DATA.y, model.labels_) > 0.9
    save_model(model, tmp_path / "model.npz")
    assert_array_equal(load_model(tmp_path / "model.npz").predict(X), model.labels_)
    assert_allclose(model.transform(sparse.csr_array(X)), model.transform(X))
    assert adjusted_rand_score(DATA.y, build().partial_fit(X).partial_fit(X).predict(X)) > 0.9


def test_a_row_with_nothing_observed_teaches_nothing(build):
    padded = np.insert(X, [0, 0, 77, 600], np.nan, axis=0)
    model = build().partial_fit(padded)
    assert_allclose(model.components_, build().partial_fit(X).components_, atol=1e-12)
    assert not model.transform(padded[:1]).any()
    assert len(build().fit_predict(padded)) == 604
    with pytest.raises(ValueError, match="Only 1 rows have an entry"):
        build().fit(np.vstack([X[:1], np.full((9, 60), np.nan)]))
