"""`fit`, and `predict` with its models."""

from pathlib import Path

import anndata
import numpy as np
import pandas as pd
import pytest
from made_up import GROUPS, KINDS, ari, cells, counts, measurements, warned, write_10x, write_lines

from streambasis import load_model
from streambasis.analysis.saving import FIT_FILES


def test_with_no_flag_at_all(run):
    table = measurements().rename(columns={"girth": "<b>girth"}, index={"t0": "=1+1"})
    table.to_csv("trees.csv.gz")
    assert not warned(run("fit trees.csv.gz"))
    out = Path("trees_clusters")
    assert {path.name for path in out.iterdir()} == {*FIT_FILES, ".checksums"}
    labels = pd.read_csv(out / "labels.csv")
    assert list(labels)[:3] == ["tree", "cluster", "confidence"] and labels["tree"][0] == "'=1+1"
    assert ari(out / "labels.csv") == 1 and labels["confidence"].between(0.9, 1).all()

    markers = pd.read_csv(out / "markers.csv").query("rank == 1").set_index("cluster")
    typical = pd.read_csv(out / "representatives.csv").query("rank == 1").set_index("cluster")
    for group, name in enumerate(table.columns[:3]):
        own, rest, cluster = (
            table[group == GROUPS],
            table[group != GROUPS],
            labels["cluster"][30 * group],
        )
        d = (own[name].mean() - rest[name].mean()) / np.sqrt(
            (own[name].var() + rest[name].var()) / 2
        )
        assert markers.loc[cluster, "feature"] == name
        assert markers.loc[cluster, "effect_size"] == pytest.approx(d, abs=1e-3)
        points = pd.DataFrame(load_model(out / "model.npz").coordinates(own.to_numpy()), own.index)
        nearest = ((points - points.mean()) ** 2).sum(axis=1).idxmin()
        assert typical.loc[cluster, "tree"].lstrip("'") == nearest
    page = (out / "report.html").read_text(encoding="utf-8")
    assert "&lt;b&gt;girth" in page and "<b>" not in page and "http" not in page
    assert page.count(": cluster ") == 90 and "Names of rows" in page


@pytest.mark.parametrize("draw", ["normal", "uniform"])
def test_noise_is_said_to_have_no_clear_clusters(run, draw):
    np.save("a.npy", getattr(np.random.default_rng(0), draw)(size=(190, 6)))
    assert "no clear clusters" in warned(run("fit a.npy --out o"))
    assert "no clear clusters" in Path("o/report.html").read_text(encoding="utf-8")


def test_the_resolution_moves_the_number_of_clusters(run):
    measurements().to_csv("a.csv")
    run("fit a.csv --resolution 4 --out o")
    assert pd.read_csv("o/labels.csv")["cluster"].nunique() > 3


def test_the_other_methods_need_k_and_give_no_confidence(run):
    measurements().to_csv("a.csv")
    assert "pass -k" in run("fit a.csv --method online-cvxmf", 1).err
    run("fit a.csv --method online-cvxmf -k 3 --standardize --out o")
    assert ari() == 1
    assert run("predict o a.csv").out == Path("o/labels.csv").read_text()
    assert list(pd.read_csv("o/labels.csv")) == ["tree", "cluster"]


def test_counts_with_few_telling_genes_fractions_and_some_classes(run):
    annotated = cells(counts(n_genes=600, raised=30) + np.eye(1, 600) / 2)
    annotated.obs.loc[["c1", "c50"], "kind"] = np.nan
    annotated.write_h5ad("a.h5ad")
    printed = run("fit a.h5ad -k 3 --counts --labels kind --out o")
    assert "the 88 rows that have one" in printed.err and "3 classes" in printed.err
    assert ari() == 1


def test_logarithms_are_not_taken_for_counts(run):
    table = counts()
    cells(np.log1p(table.div(table.sum(axis=1), axis=0) * 1e4)).write_h5ad("a.h5ad")
    assert "already normalised" in run("fit a.h5ad --counts", 1).err
    assert "Prepared" not in run("fit a.h5ad").err


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize("suffix", ["h5ad", "zarr"])
def test_a_copy_of_anndata_with_the_results(run, suffix):
    table = counts()
    table.iloc[3] = 0
    getattr(cells(table), f"write_{suffix}")(f"a.{suffix}")
    assert "Taken for counts" in run(f"fit a.{suffix} --out b.h5ad").err
    copy, labels = anndata.read_h5ad("b.h5ad"), pd.read_csv("b_clusters/labels.csv", index_col=0)
    assert np.array_equal(copy.X.toarray(), table) and list(copy.obs["kind"]) == list(KINDS)
    assert copy.obs["streambasis"].dropna().astype(int).to_dict() == labels["cluster"].to_dict()
    assert (copy.obs["streambasis_confidence"] == 0).tolist() == [i == 3 for i in range(90)]
    assert copy.uns["streambasis"]["params"]["method"] == "NeighborCut"
    assert "would be overwritten" in run("fit b.h5ad --out b.h5ad", 1).err


def test_missing_values(run):
    table = measurements()
    table.iloc[5, 3] = table.iloc[40, 1] = table.iloc[70, 2] = np.nan
    table.to_csv("a.csv", na_rep="NA")
    assert not warned(run("fit a.csv -k 3 --out o")) and ari() == 1
    assert "3 rows (with missing values)" in run("fit a.csv -k 3 --out o --missing skip").err
    assert list(pd.read_csv("o/labels.csv")["tree"]) == list(table.dropna().index)
    assert "Filled 3 missing" in run("fit a.csv -k 3 --out o --missing fill").err
    assert ari() == 1
    table.iloc[[40]].to_csv("one.csv")  # Only the model can know this column's mean.
    run("predict o one.csv --out p.csv")
    assert pd.read_csv("p.csv")["cluster"][0] == pd.read_csv("o/labels.csv")["cluster"][40]


def test_a_lacking_measurement_is_filled_only_on_request(run):
    measurements().to_csv("a.csv")
    measurements(1).drop(columns="age").to_csv("b.csv")
    run("fit a.csv --out o")
    assert "--missing fill" in run("predict o b.csv", 1).err
    run("predict o b.csv --missing fill --out p.csv")
    assert ari("p.csv") == 1 and pd.read_csv("p.csv")["novelty"].median() < 1


def test_categories(run):
    table = (measurements()[["age"]] / 10).assign(bark=KINDS)
    table.to_csv("a.csv")
    run("fit a.csv -k 3 --categorical bark --out o")
    assert ari() == 1 and "bark=elm" in set(pd.read_csv("o/markers.csv")["feature"])
    table.iloc[30:33].assign(bark=["ELM", "elm", "yew"]).to_csv("b.csv")
    assert "'bark=yew'" in warned(run("predict o b.csv --out p.csv"))
    assert set(pd.read_csv("p.csv")["cluster"][:2]) == {pd.read_csv("o/labels.csv")["cluster"][30]}


def test_a_batch_that_lacks_genes(run):
    cells(counts()).write_h5ad("a.h5ad")
    run("fit a.h5ad -k 3 --counts --out o")
    cells(counts(1).drop(columns="G7")).write_h5ad("b.h5ad")
    printed = run("predict o b.h5ad --out p.csv")
    assert "Filled in 1 of the 60 genes" in printed.err and not warned(printed)
    assert ari("p.csv") == 1
    cells(counts(1).iloc[:, :29]).write_h5ad("b.h5ad")
    assert "31 of the 60 genes" in run("predict o b.h5ad", 1).err


def test_numbered_genes_are_matched_by_their_symbols(run):
    for name, table in ("a", counts()), ("b", counts(1).iloc[:, ::-1]):
        numbered = cells(table.set_axis(list(map(str, range(60))), axis=1))
        numbered.write_h5ad(f"bare_{name}.h5ad")
        numbered.var["features"] = table.columns
        numbered.raw = numbered
        numbered.write_h5ad(f"{name}.h5ad")
    run("fit a.h5ad --matrix raw -k 3 --counts --out o")
    assert not warned(run("predict o b.h5ad --out p.csv"))
    assert pd.read_csv("p.csv")["cluster"].equals(pd.read_csv("o/labels.csv")["cluster"])
    run("fit bare_a.h5ad -k 3 --out o")
    assert "matched by position" in warned(run("predict o bare_b.h5ad"))


@pytest.mark.filterwarnings("ignore:Variable names")
def test_a_repeated_symbol_as_scanpy_numbers_it(run):
    table = counts().rename(columns={"G59": "G0"})
    write_10x("a", table)
    write_lines("kinds.csv", sorted(map(",".join, zip(table.index, KINDS, strict=True))))
    assert "ARI 1.000" in run("fit a -k 3 --counts --labels kinds.csv --out o").err
    saved = cells(table)
    saved.var_names_make_unique()
    saved.write_h5ad("b.h5ad")
    assert "Filled" not in run("predict o b.h5ad --out p.csv").err
    assert ari("p.csv") == 1


def test_cells_of_an_unseen_kind_and_an_empty_one_are_set_apart(run):
    cells(counts())[:60].copy().write_h5ad("a.h5ad")
    table = counts(1)
    table.iloc[0] = 0
    cells(table).write_h5ad("b.h5ad")
    run("fit a.h5ad -k 2 --counts --out o")
    assert "rows fit no cluster" in warned(run("predict o b.h5ad --out p.csv"))
    found = pd.read_csv("p.csv")
    assert list(found) == ["row", "cluster", "confidence", "novelty"]
    assert found["novelty"][[0, *range(60, 90)]].min() > max(1, found["novelty"][1:60].max())
