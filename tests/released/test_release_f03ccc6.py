"""Models that release f03ccc6 stored, beside the answers that it gave with them."""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy import sparse

from streambasis import NeighborCut, load_model, load_pipeline, save_model
from streambasis.cli import main

FOLDER = Path(__file__).parent / "f03ccc6"
THEN = dict(np.load(FOLDER / "answers.npz"))
ROWS = {"dense": THEN["dense"], "sparse": sparse.csr_array(THEN["words"], dtype=np.float32)}


@pytest.mark.parametrize("name", ROWS)
def test_stored_clusters_answer_as_they_did_even_when_saved_again(name, tmp_path):
    save_model(load_model(FOLDER / f"{name}.npz"), tmp_path / "again.npz")
    for model in map(load_model, (FOLDER / f"{name}.npz", tmp_path / "again.npz")):
        assert_array_equal(model.labels_, THEN[f"{name}.predict"][:90])
        assert_array_equal(model.predict(ROWS[name]), THEN[f"{name}.predict"])
        assert_allclose(model.novelty(ROWS[name]), THEN[f"{name}.novelty"], atol=1e-4)
        # That release raised an outvoted kept row's share until it won.
        shares = model.predict_proba(ROWS[name])
        wins = (shares.argmax(axis=1) == THEN[f"{name}.predict"]) | (np.arange(len(shares)) >= 90)
        assert_allclose(shares[wins], THEN[f"{name}.predict_proba"][wins], atol=1e-4)
        assert model.recut(2).n_clusters_ == 2


def test_a_stored_stream_keeps_its_sample_and_resumes():
    stream = load_model(FOLDER / "stream.npz")
    assert_array_equal(stream.representative_indices_, THEN["stream.kept"])
    stream.partial_fit(THEN["dense"][120:])
    assert_array_equal(stream.representative_indices_, THEN["stream.kept_at_the_end"])
    unbroken = NeighborCut(3, max_samples=80, random_state=0).fit(THEN["dense"])
    assert_array_equal(stream.predict(THEN["dense"]), unbroken.labels_)


@pytest.mark.parametrize("name", ["table", "counts"])
def test_the_models_of_fit_predict_as_they_did(name, tmp_path):
    model, rows = FOLDER / f"{name}.npz", FOLDER / f"{name}.csv"
    then = pd.read_csv(FOLDER / f"{name}_predicted.csv")
    assert main(["predict", str(model), str(rows), "--out", str(tmp_path / "now.csv")]) == 0
    now = pd.read_csv(tmp_path / "now.csv").iloc[:, : then.shape[1]]
    pd.testing.assert_frame_equal(now, then, atol=1e-3)
    assert_array_equal(load_pipeline(model).predict(pd.read_csv(rows)), then["cluster"])
