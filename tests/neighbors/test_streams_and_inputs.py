"""NeighborCut on streams, threads, large inputs and model files."""

import io
import tracemalloc
import zipfile

import numpy as np
import pytest
from numpy.testing import assert_array_equal
from scipy import sparse
from sklearn.datasets import make_blobs
from sklearn.metrics import adjusted_rand_score
from threadpoolctl import threadpool_limits

from streambasis import NeighborCut, load_model, save_model

X, Y = make_blobs(3000, 12, centers=5, cluster_std=3, random_state=0, shuffle=False)  # sorted


def new(k=5, **settings):
    return NeighborCut(k, **{"max_samples": 600, "random_state": 0, **settings})


def streamed(model, rows, n_chunks):
    for chunk in np.array_split(rows, n_chunks):
        model.partial_fit(chunk)
    return model


@pytest.mark.parametrize("n_chunks", [1, 7, 1500])
def test_a_sorted_stream_in_any_chunks_equals_fit(n_chunks):
    whole, model = new().fit(X), streamed(new(), X, n_chunks)
    assert_array_equal(model.representative_indices_, whole.representative_indices_)
    assert_array_equal(model.predict(X), whole.labels_)
    assert len(model.representative_indices_) == 600
    assert adjusted_rand_score(Y, whole.labels_) > 0.95


def test_clusters_keep_their_numbers_as_others_arrive():
    rows, y = make_blobs([100, 150, 300, 600, 900], 8, random_state=0, shuffle=False)
    model, numbers = new(None).partial_fit(rows[y < 2]), []
    for arriving in (2, 3, 4):
        numbers.append(model.predict(rows[y < arriving]))
        model.partial_fit(rows[y == arriving])
    final = model.predict(rows)
    assert adjusted_rand_score(y, final) == 1
    for earlier in numbers:
        assert_array_equal(final[: len(earlier)], earlier)


def test_threads_do_not_change_the_labels():
    rows = make_blobs(21_000, 10, centers=6, cluster_std=4, random_state=0)[0]
    found = []
    for count in (1, 3):
        with threadpool_limits(count):
            found.append(new(6, max_samples=20_500).fit_predict(rows))
    assert_array_equal(*found)


def test_wide_sparse_rows_stay_sparse():
    random, y = np.random.default_rng(0), np.arange(600) % 3
    topics = random.integers(2_000_000, size=(3, 150))
    words = topics[y[:, None], random.integers(150, size=(600, 30))]
    rows = sparse.csr_array((np.ones(18_000), words.ravel(), 30 * np.arange(601)), (600, 2_000_000))
    new(3).fit(rows[:100])
    tracemalloc.start()
    labels = new(3, max_samples=400).fit_predict(rows)
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert peak < 2**27  # a single dense row takes 2²⁴
    assert adjusted_rand_score(y, labels) == 1


def test_a_memory_map_equals_an_array_and_is_checked(tmp_path):
    rows = X.astype(np.float32)
    np.save(tmp_path / "good.npy", rows)
    mapped = np.load(tmp_path / "good.npy", mmap_mode="r")
    assert_array_equal(new().fit_predict(mapped), new().fit_predict(rows))
    rows[2500, 3] = np.nan
    np.save(tmp_path / "bad.npy", rows)
    with pytest.raises(ValueError, match="NaN at row 2500, column 3"):
        new().fit(np.load(tmp_path / "bad.npy", mmap_mode="r"))


def test_float32_with_a_large_offset():
    assert adjusted_rand_score(Y, new().fit_predict((X + 1e5).astype(np.float32))) > 0.95


def test_progress_is_shown_and_an_interrupted_stream_goes_on(capsys):
    def interrupt(model):
        raise KeyboardInterrupt

    model = new(verbose=True, callback=interrupt).partial_fit(X)
    with pytest.raises(KeyboardInterrupt):
        model.predict(X)
    assert_array_equal(model.set_params(callback=None).predict(X), new().fit_predict(X))
    assert "Cutting the graph" in capsys.readouterr().err


@pytest.mark.parametrize("asked", [True, False])
@pytest.mark.parametrize("form", [np.asarray, lambda rows: sparse.csr_array(np.tile(rows, 25))])
def test_a_saved_stream_resumes(tmp_path, asked, form):
    rows = form(np.random.default_rng(0).permutation(X))
    model = new().partial_fit(rows[:1000])
    if asked:
        model.predict(rows[:1])
    save_model(model, tmp_path / "model.npz")
    loaded = load_model(tmp_path / "model.npz")
    for _ in range(2):
        assert_array_equal(loaded.predict_proba(rows), model.predict_proba(rows))
        loaded.partial_fit(rows[1000:]), model.partial_fit(rows[1000:])


@pytest.mark.parametrize("damage", [lambda a: a[None], lambda a: a + np.nan, lambda a: a[1:]])
def test_each_damaged_array_is_refused(tmp_path, damage):
    save_model(new().partial_fit(X).recut(3), tmp_path / "model.npz")
    with zipfile.ZipFile(tmp_path / "model.npz") as file:
        members = {name: file.read(name) for name in file.namelist()}
    arrays = {name: np.load(io.BytesIO(members[name])) for name in members if ".npy" in name}
    assert len(arrays) > 10
    for name, array in arrays.items():
        if array.size and array.ndim:
            np.save(buffer := io.BytesIO(), damage(array))
            with zipfile.ZipFile(tmp_path / "edited.npz", "w") as file:
                for each, content in (members | {name: buffer.getvalue()}).items():
                    file.writestr(each, content)
            with pytest.raises(ValueError, match=r"streambasis model: (sample|model)\."):
                load_model(tmp_path / "edited.npz")


def test_a_later_change_to_the_input_does_not_reach_the_model():
    rows = X[::10].copy()
    model = new().fit(rows)
    rows[:] = 0
    assert_array_equal(model.partial_fit(X[:1]).predict(X[::10]), new().fit_predict(X[::10]))
