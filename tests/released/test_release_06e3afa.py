"""Models that release 06e3afa stored, beside the answers that it gave with them."""

import json
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.metrics import adjusted_rand_score

from streambasis import load_model, load_pipeline, save_model
from streambasis.cli import main

FOLDER = Path(__file__).parent / "06e3afa"
THEN = dict(np.load(FOLDER / "answers.npz"))
X = THEN["X"]
ONLINE = [key.removesuffix(".predict") for key in THEN if key.endswith(".predict")]
BATCH = sorted(path.stem for path in FOLDER.glob("batch_*.npz"))


@pytest.fixture(params=["as stored", "saved again"])
def opened(request, tmp_path):
    def load(name):
        model = load_model(FOLDER / f"{name}.npz")
        if request.param == "as stored":
            return model
        save_model(model, tmp_path / "again.npz")
        return load_model(tmp_path / "again.npz")

    return load


@pytest.mark.parametrize("name", ONLINE + BATCH)
def test_the_settings_and_fitted_attributes_are_all_there(opened, name):
    model = opened(name)
    with np.load(FOLDER / f"{name}.npz") as file:
        state = json.loads(file["model.json"])["state"]
        for key in (key for key in state if not key.startswith("_") and "." not in key):
            found = getattr(model, key)
            if f"state/{key}" in file:
                assert_array_equal(found, file[f"state/{key}"])
            elif isinstance(state[key], int | float | str):  # None may stand for an old default.
                assert found == state[key], key


@pytest.mark.parametrize("name", ONLINE)
def test_an_estimator_answers_as_it_did(opened, name):
    model = opened(name)
    assert_array_equal(model.predict(X), THEN[f"{name}.predict"])
    for question in "transform", "predict_proba", "novelty":
        if (key := f"{name}.{question}") in THEN:
            assert_allclose(getattr(model, question)(X[-20:]), THEN[key], atol=1e-4)


@pytest.mark.parametrize("name", ONLINE)
def test_an_estimator_goes_on_learning_as_it_did(opened, name):
    model = opened(name).partial_fit(X[123:])
    if (key := f"{name}.resumed_components") in THEN:
        assert_allclose(model.components_, THEN[key], atol=1e-6)
    # That release numbered most streams' clusters anew after each chunk.
    assert adjusted_rand_score(THEN[f"{name}.resumed"], model.predict(X)) == 1


@pytest.mark.parametrize("name", ["table", "documents", "cells", "cluster"])
def test_the_models_of_the_command_line_predict_as_they_did(name, tmp_path):
    model, rows = FOLDER / f"{name}.npz", FOLDER / f"{name}.csv"
    then = pd.read_csv(FOLDER / f"{name}_predicted.csv")
    assert main(["predict", str(model), str(rows), "--out", str(tmp_path / "now.csv")]) == 0
    pd.testing.assert_frame_equal(pd.read_csv(tmp_path / "now.csv")[then.columns], then, atol=1e-3)
    assert_array_equal(load_pipeline(model).predict(pd.read_csv(rows)), then["cluster"])
