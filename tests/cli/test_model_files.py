"""Model files hold everything, hold no code, and open in every later release."""

import json
import zipfile
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from sklearn.cluster import KMeans
from sklearn.metrics import adjusted_rand_score

from streambasis import OLRSC, OnlineConvexMF, load_model, save_model
from streambasis.cli import main
from streambasis_baselines import LRR, ORPCA, SSC, OnlineMF

VERSION_1 = Path(__file__).parent / "version_1"
ONLINE = [OLRSC, ORPCA, OnlineConvexMF, OnlineMF]
RANDOM = np.random.default_rng(0)
X = RANDOM.normal(size=(300, 8)) + 4 * RANDOM.normal(size=(3, 8))[RANDOM.integers(3, size=300)]


@pytest.fixture
def path(tmp_path):
    return tmp_path / "model.npz"


@pytest.mark.parametrize("cut", [2, 137])
@pytest.mark.parametrize("kind", ONLINE)
def test_a_stream_continues_to_exactly_the_same_result(path, kind, cut):
    original = kind(3, random_state=0).partial_fit(X[:cut])
    save_model(original, path)
    loaded = load_model(path).partial_fit(X[cut:])
    original.partial_fit(X[cut:])
    np.testing.assert_array_equal(loaded.components_, original.components_)
    np.testing.assert_array_equal(loaded.predict(X), original.predict(X))


@pytest.mark.parametrize("kind", ONLINE)
def test_a_fitted_model_predicts_the_same(path, kind):
    frame = pd.DataFrame(X.astype(np.float32), columns=list("abcdefgh"))
    original = kind(3, random_state=0, callback=lambda _: None).fit(frame)
    save_model(original, path)
    loaded = load_model(path)
    assert loaded.get_params() == original.get_params() | {"callback": None}
    assert loaded.components_.dtype == np.float32
    assert list(loaded.feature_names_in_) == list(frame.columns)
    np.testing.assert_array_equal(loaded.predict(frame), original.predict(frame))


def test_sparse_and_factored_results_of_batch_methods(path):
    save_model(ssc := SSC(3, random_state=0, max_iter=20, tol=0).fit(X[:40]), path)
    assert (load_model(path).representation_ != ssc.representation_).nnz == 0
    save_model(lrr := LRR(3, random_state=0).fit(X[:40]), path)
    np.testing.assert_equal(load_model(path).representation_factors_, lrr.representation_factors_)


def test_a_failed_save_leaves_the_old_file(path, monkeypatch):
    save_model(OLRSC(3), path)
    with pytest.raises(ValueError, match="atoms is a function"):
        save_model(OLRSC(4, atoms=lambda rows: rows), path)
    with pytest.raises(ValueError, match="KMeans"):
        save_model(KMeans(), path)

    def full_disk(*_, **__):
        raise OSError("No space left on device")

    monkeypatch.setattr(np.lib.format, "write_array", full_disk)
    with pytest.raises(OSError, match="space"):
        save_model(OLRSC(5, dict_init=X), path)
    assert load_model(path).n_clusters == 3
    assert list(path.parent.iterdir()) == [path]


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"version": 3}, "version 3.*upgrade"),
        ({"class": "sklearn.KMeans"}, "not an estimator"),
        ({"class": "streambasis.save_model"}, "not an estimator"),
        ({"state": {"labels_": {"array": "pickled"}}}, "allow_pickle"),
    ],
)
def test_only_this_format_is_loaded(path, change, message):
    document = {"format": "streambasis-model", "version": 1, "class": "streambasis.OLRSC"}
    with zipfile.ZipFile(path, "w") as archive:
        archive.writestr("model.json", json.dumps(document | {"state": {}, "extras": {}} | change))
        with archive.open("pickled.npy", "w") as member:
            np.save(member, np.array([{}]))
    with pytest.raises(ValueError, match=message):
        load_model(path)


def test_damage_is_noticed(path):
    save_model(OLRSC(3, dict_init=X), path)
    content = path.read_bytes()
    for damaged in content[:-100], content[:9000] + b"changed" + content[9007:]:
        path.write_bytes(damaged)
        with pytest.raises(ValueError, match="cannot be read as a streambasis model"):
            load_model(path)


# These files were written by release 0.1.0. Never write them again: make the code read them.
@pytest.mark.parametrize(
    ("kind", "first_code"),
    [
        (OLRSC, [0.322688, 0.142871, 0.038212]),
        (ORPCA, [0.567406, 0.358815, 0.171852]),
        (OnlineConvexMF, [0.976795, -0.014715, 0.009449]),
        (OnlineMF, [0.976353, -0.037872, 0.001913]),
    ],
)
def test_streams_of_version_1_open_and_continue(kind, first_code):
    counts = pd.read_csv(VERSION_1 / "counts.csv").to_numpy()
    model = load_model(VERSION_1 / f"{kind.__name__}.npz")
    assert type(model) is kind
    np.testing.assert_allclose(model.transform(counts[:1])[0], first_code, atol=1e-3)
    labels = model.partial_fit(counts[61:]).predict(counts)
    assert adjusted_rand_score(np.arange(90) % 3, labels) == 1


def test_a_command_line_model_of_version_1_gives_its_labels(path):
    files = VERSION_1 / "cluster.npz", VERSION_1 / "counts.csv", "--out", path
    assert main(["predict", *map(str, files)]) == 0
    assert pd.read_csv(path)["cluster"].tolist() == [2, 1, 0] * 30
