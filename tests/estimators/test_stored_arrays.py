"""Kernels do not check their indices, so loading checks every array."""

import io
import zipfile

import numpy as np
import pandas as pd
import pytest
from sklearn.datasets import make_blobs

from streambasis import OLRSC, OnlineConvexMF, load_model, save_model
from streambasis_baselines import ORPCA, OnlineMF

X = pd.DataFrame(make_blobs(120, 7, centers=3, random_state=0)[0], columns=list("abcdefg"))
DAMAGE = {
    "an axis more": lambda array: array[None],
    "a column fewer": lambda array: array[..., :-1],
    "half precision": lambda array: np.zeros_like(array, np.float16),
    "NaN": lambda array: array + np.nan,
}


@pytest.fixture(
    params=[OLRSC(3), ORPCA(3, assign_labels="spectral"), OnlineConvexMF(3), OnlineMF(3)], ids=repr
)
def saved(request, tmp_path):
    save_model(request.param.fit(X), tmp_path / "model.npz")
    return tmp_path / "model.npz"


def edited(path, key, change):
    with zipfile.ZipFile(path) as old, zipfile.ZipFile(path.with_name("edited"), "w") as new:
        for name in old.namelist():
            content = old.read(name)
            if name == f"state/{key}.npy":
                np.save(buffer := io.BytesIO(), change(np.load(io.BytesIO(content))))
                content = buffer.getvalue()
            new.writestr(name, content)
    return path.with_name("edited")


@pytest.mark.parametrize("damage", DAMAGE)
def test_each_damaged_array_is_named(saved, damage):
    with np.load(saved) as file:
        keys = [key[6:] for key in file if key.startswith("state/") and "_random" not in key]
        empty = [key for key in keys if file[f"state/{key}"].size == 0]
    rule = {"_vote.maps", "_vote.labels"} if "_vote.maps" in keys else {"_maps", "_centres"}
    assert {"_A", "_B", "_reservoir", "labels_", *rule} < set(keys)
    has_gaps = ["_reservoir"] * ("_M" in keys)
    # Nothing else in the file says how many rows were labelled.
    harmless = {"NaN": [*empty, *has_gaps], "a column fewer": ["labels_"]}.get(damage, [])
    for key in set(keys) - set(harmless):
        named = "_centres" if key == "_maps" else key.split(".")[0]  # each must fit the other
        with pytest.raises(ValueError, match=f"streambasis model: ({named}|{key})"):
            load_model(edited(saved, key, DAMAGE[damage]))


@pytest.mark.parametrize("key", ["_A", "_B"])
@pytest.mark.parametrize("change", [np.asfortranarray, lambda array: array.astype(">f8")])
def test_the_layout_of_an_array_does_not_matter(saved, key, change):
    models = load_model(saved), load_model(edited(saved, key, change))
    np.testing.assert_array_equal(*(model.partial_fit(X).components_ for model in models))


@pytest.mark.parametrize(
    ("key", "change"),
    [("_sets", lambda sets: sets + 1), ("_sets", np.zeros_like), ("_weights", lambda w: 2 * w)],
)
def test_sets_and_weights_must_make_hulls(tmp_path, key, change):
    save_model(OnlineConvexMF(3).fit(X), tmp_path / "model.npz")
    with pytest.raises(ValueError, match=f"{key} must"):
        load_model(edited(tmp_path / "model.npz", key, change))
