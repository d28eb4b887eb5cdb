"""scikit-learn's conventions and odd input, for every public estimator."""

import os
from unittest import mock

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from numpy.testing import assert_array_equal
from scipy import sparse
from sklearn.base import BaseEstimator, clone
from sklearn.datasets import make_blobs
from sklearn.metrics import adjusted_rand_score
from sklearn.utils import get_tags

import streambasis
import streambasis_baselines
from streambasis_baselines.common.tracker import Tracker

# scikit-learn 1.6 cannot import its checks beside anndata's array-api-compat without this.
with mock.patch.dict(os.environ, SCIPY_ARRAY_API="1"):
    from sklearn.utils.estimator_checks import check_estimator

PUBLIC = [getattr(p, name) for p in (streambasis, streambasis_baselines) for name in p.__all__]
KINDS = [each for each in PUBLIC if isinstance(each, type) and issubclass(each, BaseEstimator)]
CLUSTERERS = [kind for kind in KINDS if hasattr(kind, "fit_predict")]
TRACKERS = [kind for kind in KINDS if issubclass(kind, Tracker)]
BLOBS = {"check_clustering": "It wants three blobs found in the plane, which are no subspaces."}
EXEMPTIONS = {"LRR2": BLOBS, "SSCOMP": BLOBS}

pytestmark = pytest.mark.filterwarnings("ignore::sklearn.exceptions.ConvergenceWarning")
X = np.abs(make_blobs(45, 8, centers=3, random_state=0)[0]).round()


def build(kind, k=3, **settings):
    known = kind().get_params()
    wanted = {"n_clusters": k, "random_state": 0, "max_iter": 60, **settings}
    wanted = {"n_components": 1} | wanted if kind in TRACKERS else wanted
    return kind(**{name: value for name, value in wanted.items() if name in known})


def result(kind, data, k=3):
    model = build(kind, k).fit(data)
    if kind in TRACKERS:
        return model.components_
    return model.labels_ if kind in CLUSTERERS else model.low_rank_.round(6)


def changed(row, column, value):
    copy = X.copy()
    copy[row, column] = value
    return copy


@pytest.mark.parametrize("kind", KINDS)
def test_scikit_learn_conventions(kind):
    exempt = EXEMPTIONS.get(kind.__name__, {})
    checks = check_estimator(
        build(kind, 2), expected_failed_checks=exempt, on_fail=None, on_skip=None
    )
    assert [(c["check_name"], c["exception"]) for c in checks if c["status"] == "failed"] == []
    assert {c["check_name"] for c in checks if c["status"] == "xfail"} == set(exempt)


ODD = {
    "zero rows": (changed(slice(3), slice(None), 0), 3),
    "all zero": (0 * X, 3),
    "constant column": (changed(slice(None), 0, 7), 3),
    "duplicated rows": (np.repeat(X[:5], 6, axis=0), 3),
    "identical rows": (np.ones_like(X), 3),
    "one feature": (X[:, :1], 3),
    "one cluster": (X, 1),
    "a cluster a row": (X[:6], 6),
    "one row": (X[:1], 1),
    "booleans": (X > 5, 3),
    "float32": (X.astype(np.float32), 3),
}


@pytest.mark.filterwarnings("error::RuntimeWarning")
@pytest.mark.parametrize("case", ODD)
@pytest.mark.parametrize("kind", KINDS)
def test_odd_input_gives_a_finite_result(kind, case):
    data, k = ODD[case]
    model = build(kind, k).fit(data)
    for name in ("components_", "low_rank_"):
        if hasattr(model, name):
            assert np.isfinite(getattr(model, name)).all()
            is_single = case == "float32" and kind not in TRACKERS
            assert getattr(model, name).dtype == (np.float32 if is_single else np.float64)
    if kind in CLUSTERERS:
        assert model.labels_.shape == (len(data),)
        assert set(model.labels_) <= set(range(k))


def read_only(data):
    data = data.copy()
    data.flags.writeable = False
    return data


@pytest.mark.parametrize("kind", KINDS)
def test_the_container_changes_nothing_and_is_not_changed(kind):
    expected, original = result(kind, X), X.copy()
    for data in (
        X.astype(int),
        read_only(X),
        np.asfortranarray(X),
        np.repeat(X, 2, axis=1)[:, ::2],
        pd.DataFrame(X, columns=list("abcdefgh")),
        sparse.csc_matrix(X),
        sparse.coo_array(X),
    ):
        assert_array_equal(result(kind, data), expected)
    assert_array_equal(X, original)


@pytest.mark.parametrize("kind", CLUSTERERS)
@settings(max_examples=4, deadline=None, derandomize=True, database=None)
@given(seed=st.integers(0, 10**6), density=st.floats(0.05, 0.9))
def test_sparse_equals_dense(kind, seed, density):
    data = sparse.random_array((25, 9), density=density, format="csr", rng=seed)
    dense = data.toarray()
    assert_array_equal(result(kind, data), result(kind, dense))
    assert_array_equal(data.toarray(), dense)


@pytest.mark.parametrize("scale", [1e-6, 1e6])
@pytest.mark.parametrize("kind", CLUSTERERS)
def test_scale_does_not_change_the_default_clusters(kind, scale):
    data = make_blobs(60, 8, centers=3, cluster_std=3, random_state=1)[0]
    first, second = (kind(3, random_state=0).fit_predict(data * factor) for factor in (1, scale))
    assert adjusted_rand_score(first, second) == 1


@pytest.mark.parametrize("value, word", [(np.nan, "NaN"), (-np.inf, "infinity"), (1e200, "1e.200")])
@pytest.mark.parametrize("container", [np.asarray, sparse.csr_array])
@pytest.mark.parametrize("kind", KINDS)
def test_the_first_bad_value_is_named(kind, container, value, word):
    if word == "NaN" and get_tags(kind()).input_tags.allow_nan:
        pytest.skip("it takes NaN as a missing entry")
    with pytest.raises(ValueError, match=f"{word} at row 4, column 2"):
        build(kind).fit(container(changed([4, 9], [2, 1], value)))


@pytest.mark.parametrize("kind", CLUSTERERS)
def test_more_clusters_than_rows_is_refused(kind):
    with pytest.raises(ValueError, match="n_samples=3 is fewer than n_clusters=4"):
        build(kind, 4).fit(X[:3])


@pytest.mark.parametrize("kind", KINDS)
def test_absurd_width_is_refused(kind):
    with pytest.raises(ValueError, match="1,000,000,000,000 features; the limit"):
        build(kind).fit(sparse.csr_array((5, 10**12)))


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize("value", [-1, "many", None])
def test_a_bad_setting_is_named(kind, value):
    for name, default in kind().get_params().items():
        if isinstance(default, int | float) and not isinstance(default, bool):
            with pytest.raises((ValueError, TypeError), match=name):
                build(kind, **{name: value}).fit(X)


@pytest.mark.filterwarnings("error::RuntimeWarning")
@pytest.mark.parametrize("kind", CLUSTERERS)
def test_small_integer_types_in_the_settings_do_not_overflow(kind):
    data = make_blobs(300, 8, centers=30, random_state=0)[0] + 20
    plain = build(kind, 30, max_iter=5)
    counts = {name: value for name, value in plain.get_params().items() if type(value) is int}
    small = {name: np.min_scalar_type(-value - 1).type(value) for name, value in counts.items()}
    assert_array_equal(clone(plain).set_params(**small).fit_predict(data), plain.fit_predict(data))
