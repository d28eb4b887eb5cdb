"""The files of a fit hold no row and no private name, and a changed one is the user's."""

import re
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from made_up import KINDS, cells, counts, measurements

from streambasis import load_model


def stored_numbers(path="o/model.npz"):
    with np.load(path) as model:
        arrays = [np.asarray(model[key]) for key in model.files]
    return np.concatenate([each.ravel() for each in arrays if each.dtype.kind == "f"]).astype("f4")


def people():
    random = np.random.default_rng(0)
    table = measurements().reset_index(drop=True) + random.random((90, 4))
    return table.assign(name=[f"Person {i}x" for i in range(90)], kind=KINDS, town="Ayr")


@pytest.mark.parametrize("gaps", [False, True])
@pytest.mark.parametrize(
    "flags", ["", "--categorical kind", "--labels kind", "--batch half", "--method olrsc"]
)
def test_the_model_holds_no_row_and_repeats_the_labels(run, flags, gaps):
    table = people().assign(half=["a", "b"] * 45)
    table.iloc[::20, 1] = np.nan if gaps else 30.0
    table.to_csv("a.csv", index=False)
    run(f"fit a.csv -k 3 --out o {flags}")
    assert not np.isin(table["height"].to_numpy("f4"), stored_numbers()).any()
    run("predict o a.csv --out p.csv")
    fitted, predicted = pd.read_csv("o/labels.csv"), pd.read_csv("p.csv")
    shared = fitted.columns.intersection(["cluster", "confidence"])
    pd.testing.assert_frame_equal(predicted[shared], fitted[shared], atol=1e-3)


def test_a_model_of_cells_holds_far_fewer_points_than_cells(run):
    cells(counts()).write_h5ad("a.h5ad")
    run("fit a.h5ad -k 3 --out o")
    with np.load("o/model.npz") as model:
        shapes = [np.shape(model[key]) for key in model.files]
    assert [shape for shape in shapes if shape[:1] == (90,)] == [(90,)]  # the labels


@pytest.mark.parametrize("method", ["neighbor-cut", "olrsc"])
def test_only_a_model_that_keeps_its_rows_goes_on_learning(run, method):
    np.save("a.npy", X := measurements().to_numpy())
    run(f"fit a.npy -k 3 --method {method} --out o")
    with pytest.raises(ValueError, match="keep_rows"):
        load_model("o/model.npz").partial_fit(X)
    run(f"fit a.npy -k 3 --method {method} --out o --keep-rows")
    assert len(set(load_model("o/model.npz").partial_fit(X).predict(X))) == 3
    assert method == "olrsc" or np.isin(X.astype("f4"), stored_numbers()).all()


def test_the_page_names_people_only_on_request_and_shows_only_clustered_columns(run):
    table = people().assign(remark=[f"secret {i % 60}" for i in range(90)])
    table.loc[4, "age"] = -9999
    table.to_csv("a.csv", index=False)
    run("fit a.csv -k 3 --out o")
    page = Path("o/report.html").read_text("utf-8")
    assert "Person " not in page and "secret" not in page
    assert 3 <= sum(f"{height:.7g}" in page for height in table["height"]) <= 9
    assert "Person 0x" in Path("o/labels.csv").read_text()
    run("fit a.csv -k 3 --index name --out o")
    assert len(set(re.findall(r"Person \d+x", Path("o/report.html").read_text("utf-8")))) == 90


@pytest.mark.parametrize(
    ("name", "edit"),
    [("markers.csv", {"note": "keep"}), ("labels.csv", {"cluster": "keep"})],
)
def test_a_result_that_the_user_has_changed_survives_a_rerun(run, name, edit):
    measurements().to_csv("a.csv")
    run("fit a.csv -k 3 --out o")
    pd.read_csv(path := Path("o", name)).assign(**edit).to_csv(path, index=False)
    assert name in run("fit a.csv -k 2 --out o", 1).err and "keep" in path.read_text()
    run("fit a.csv -k 2 --out o --overwrite")
    assert "keep" not in path.read_text()
