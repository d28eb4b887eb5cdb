import pickle

import anndata
import dask.array as da
import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy import sparse
from sklearn.base import clone
from sklearn.datasets import make_blobs
from sklearn.exceptions import NotFittedError
from sklearn.metrics import adjusted_rand_score
from threadpoolctl import threadpool_limits

from streambasis import OLRSC, OnlineConvexMF
from streambasis.core import labelling
from streambasis_baselines import ORPCA, OnlineMF

X, y = make_blobs(600, 12, centers=3, random_state=0)


@pytest.fixture(
    params=[
        OLRSC(),
        OLRSC(batch_size=1, assign_labels="kmeans"),
        ORPCA(),
        OnlineConvexMF(n_representatives=5),
        OnlineConvexMF(regions="unrestricted"),
        OnlineMF(),
    ],
    ids=repr,
)
def model(request):
    return clone(request.param).set_params(n_clusters=3, reservoir_size=60, random_state=0)


def test_chunks_equal_the_whole(model):
    whole = clone(model).partial_fit(X[:100])
    for chunk in np.split(X[:100], [1, 8]):
        model.partial_fit(chunk)
    assert_array_equal(model.components_, whole.components_)
    assert_array_equal(model.predict(X), whole.predict(X))


def test_a_stream_is_clustered_in_a_state_of_fixed_size(model):
    sizes = []
    for _ in range(10):
        model.partial_fit(X)
        pending = model._stream.pending
        sizes.append(len(pickle.dumps(model)) - pending.nbytes)
        assert len(pending) < 64
    assert np.ptp(sizes) < 20  # a counter takes a byte more
    assert adjusted_rand_score(y, model.predict(X)) == 1


def test_the_reservoir_is_uniform():
    rows = np.arange(20_000.0)[:, None]
    kept = OnlineMF(1, reservoir_size=1000, random_state=0).partial_fit(rows)._stream.reservoir
    assert_allclose(np.histogram(kept, 4, (0, 20_000))[0], 250, atol=50)


def test_predicting_too_early_names_the_cause(model):
    with pytest.raises(NotFittedError, match="Only 2 samples so far, for n_clusters=3"):
        model.partial_fit(X[:2]).predict(X)


@pytest.mark.parametrize("learn", ["fit", "partial_fit"])
def test_transform_and_predict_leave_the_model_unchanged(model, learn):
    before = pickle.dumps(getattr(model, learn)(X))
    model.transform(X)
    model.predict(X)
    model._labelling.anchors = None  # In a stream it notes the numbers that it has given out.
    assert pickle.dumps(model) == before


def test_fit_is_not_misled_by_rows_sorted_by_class(model):
    order = np.argsort(y)
    assert adjusted_rand_score(y[order], model.fit_predict(X[order])) == 1


def test_a_stream_goes_on_from_fit_and_drops_its_labels(model):
    before = model.fit(X).components_.copy()
    model.partial_fit(X[:200])
    assert not np.array_equal(model.components_, before)
    assert not hasattr(model, "labels_")
    assert adjusted_rand_score(y, model.predict(X)) == 1


def test_long_input_is_labelled_from_a_sample(model, monkeypatch):
    monkeypatch.setattr(labelling, "LABELLING_ROWS", 100)
    assert adjusted_rand_score(y, model.fit_predict(X)) == 1


def test_a_memory_map_of_integers_equals_the_array(model, tmp_path):
    np.save(tmp_path / "X.npy", X.astype(np.int16))
    mapped = clone(model).fit(np.load(tmp_path / "X.npy", mmap_mode="r"))
    assert_array_equal(mapped.components_, model.fit(X.astype(np.int16)).components_)


def test_sparse_input_is_made_dense_only_in_pieces(model, monkeypatch):
    wide = sparse.random_array((500, 8000), density=0.002, format="csr", rng=0)
    heights, toarray = [], sparse.csr_array.toarray
    monkeypatch.setattr(
        sparse.csr_array, "toarray", lambda part: heights.append(part.shape[0]) or toarray(part)
    )
    short = {"max_iter": 50} if hasattr(model, "max_iter") else {"n_components": 2}
    assert len(model.set_params(**short).fit_predict(wide)) == 500
    assert 0 < max(heights) < 150


@pytest.mark.parametrize("n_seen", [2, 10, 300])
@pytest.mark.parametrize(
    "name, value",
    [("n_clusters", 4), ("n_components", 7), ("n_representatives", 7), ("reservoir_size", 90)],
)
def test_a_setting_that_sized_the_state_cannot_change_in_mid_stream(model, n_seen, name, value):
    old = model.partial_fit(X[:n_seen]).get_params()
    if name not in old:
        pytest.skip("not a setting of this estimator")
    with pytest.raises(ValueError, match=f"{name}.* cannot change in mid-stream"):
        model.set_params(**{name: value}).partial_fit(X)
    whole = clone(model.set_params(**old)).partial_fit(np.vstack([X[:n_seen], X]))
    assert_array_equal(model.partial_fit(X).components_, whole.components_)


def test_the_lasso_s_weight_cannot_change_in_mid_stream():
    with pytest.raises(ValueError, match="alpha cannot change"):
        OnlineMF(3, alpha=0.1).partial_fit(X).set_params(alpha=0.2).partial_fit(X)


def test_the_labelling_follows_the_settings_in_mid_stream():
    model = OLRSC(2, n_components=9, assign_labels=None, random_state=0).partial_fit(X)
    assert len(set(model.set_params(assign_labels="kmeans").predict(X))) == 2
    assert adjusted_rand_score(y, model.set_params(n_clusters=3).partial_fit(X).predict(X)) == 1


def test_a_dask_array_is_coded_lazily_under_the_model_of_that_moment(model):
    seen = []
    rows = da.from_array(X, chunks=(250, 5)).map_blocks(
        lambda block: seen.append(block.size) or block, meta=X[:0, :0]
    )
    expected = model.partial_fit(X).predict(X), model.transform(X)
    lazy = model.predict(rows), model.transform(rows)
    assert not seen
    model.partial_fit(-X)
    for found, wanted in zip(lazy, expected, strict=True):
        assert (found.shape, found.dtype) == (wanted.shape, wanted.dtype)
        assert_allclose(found.compute(), wanted, atol=1e-10)
    with pytest.raises(ValueError, match="X has 5 features"):
        model.predict(rows[:, :5])
    with pytest.raises(ValueError, match="X contains infinity"):
        model.predict(rows * np.inf).compute()


def test_an_anndata_stands_for_its_matrix(model, tmp_path):
    adata = anndata.AnnData(sparse.csr_matrix(X))
    assert_array_equal(model.fit(adata).predict(adata[:50]), clone(model).fit(X).predict(X[:50]))
    adata.write_h5ad(tmp_path / "a.h5ad")
    with pytest.raises(ValueError, match="to_memory"):
        model.fit(anndata.read_h5ad(tmp_path / "a.h5ad", backed="r"))
    with pytest.raises(ValueError, match=r"has no \.X"):
        model.fit(anndata.AnnData(obs=adata.obs))


def test_the_number_of_threads_changes_nothing(model):
    results = []
    for threads in (1, 2):
        with threadpool_limits(threads):
            results.append(clone(model).fit(X))
    assert_array_equal(results[0].labels_, results[1].labels_)
    assert_allclose(results[0].components_, results[1].components_, atol=1e-12)
