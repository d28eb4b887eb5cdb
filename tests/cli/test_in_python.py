"""The preparation, the pipeline and the AnnData tool, as Python calls them."""

from pathlib import Path

import anndata
import numpy as np
import pandas as pd
import pytest
from made_up import GROUPS, KINDS, cells, counts, measurements
from scipy import sparse
from sklearn.metrics import adjusted_rand_score

from streambasis import tl
from streambasis.analysis.io import Data, InputError
from streambasis.analysis.pipeline import load_pipeline
from streambasis.analysis.prepare.counts import depths, empty_droplets
from streambasis.analysis.prepare.preparation import Preparation

VERSION_1 = Path(__file__).parent / "version_1"


@pytest.mark.filterwarnings("ignore")
def test_the_steps_for_counts_are_scanpys():
    scanpy = pytest.importorskip("scanpy")
    random = np.random.default_rng(0)
    profiles = random.lognormal(-2, 1.5, 900) * random.lognormal(0, 0.7, (6, 900))
    X = random.poisson(profiles[np.arange(300) % 6] * random.uniform(0.5, 2, (300, 1))).astype(
        float
    )
    theirs = anndata.AnnData(X.copy())
    scanpy.pp.normalize_total(theirs, target_sum=1e4)
    scanpy.pp.log1p(theirs)
    scanpy.pp.filter_genes(theirs, min_cells=3)
    scanpy.pp.highly_variable_genes(theirs, n_top_genes=200, subset=True)
    scanpy.pp.scale(theirs, max_value=10)
    assert theirs.X.max() == 10
    expected = scanpy.pp.pca(theirs.X, 50, svd_solver="arpack", dtype="float64")
    for matrix in X, sparse.csr_array(X):
        ours = Preparation.fit(Data(matrix), True, False, None, genes=200)
        assert ours.genes.tolist() == theirs.var_names.astype(int).tolist()
        np.testing.assert_allclose(np.abs(ours.apply(matrix)), np.abs(expected), atol=1e-5)


def test_small_cells_are_not_taken_for_empty_droplets():
    random = np.random.default_rng(0)

    def draw(depth, n):
        return random.poisson(depth / 3000, (n, 3000))

    filtered = np.vstack([draw(20_000, 60), draw(600, 60), draw(20, 3)])
    assert np.flatnonzero(empty_droplets(*depths(filtered))).tolist() == [120, 121, 122]
    raw = np.vstack([draw(8000, 60), draw(300, 600)])
    assert np.flatnonzero(~empty_droplets(*depths(raw))).tolist() == list(range(60))


@pytest.mark.filterwarnings("ignore:Filled in")
def test_a_pipeline_for_counts_agrees_with_predict(run):
    cells(counts()).write_h5ad("a.h5ad")
    run("fit a.h5ad -k 5 --counts --genes 40 --pca 10 --out o")
    pipeline, new = load_pipeline("o"), counts(1)
    for table in new, new.iloc[:, :4:-1]:
        cells(table).write_h5ad("b.h5ad")
        run("predict o b.h5ad --out p.csv")
        expected = pd.read_csv("p.csv")
        for X in [table, cells(table)] + [sparse.csr_array(new), new.to_numpy()] * (table is new):
            assert pipeline.predict(X).tolist() == expected["cluster"].tolist()
            novelty = pipeline.novelty(X)
            np.testing.assert_allclose(novelty, expected["novelty"], atol=1e-3)


def test_a_pipeline_for_a_table_agrees_with_predict(run):
    table = measurements().assign(bark=KINDS, note="text")
    table.iloc[3, 1] = np.nan
    table.to_csv("a.csv")
    run("fit a.csv -k 4 --standardize --missing fill --categorical bark --out o")
    run("predict o a.csv --out p.csv")
    pipeline = load_pipeline("o/model.npz")
    assert (
        pipeline.predict(table.iloc[:, ::-1]).tolist() == pd.read_csv("p.csv")["cluster"].tolist()
    )
    with pytest.raises(InputError, match="'crown'"):
        pipeline.predict(table.drop(columns="crown"))


def test_models_of_version_1_load_as_pipelines():
    table = pd.read_csv(VERSION_1 / "counts.csv")
    assert load_pipeline(VERSION_1 / "cluster.npz").predict(table).tolist() == [2, 1, 0] * 30
    labels = load_pipeline(VERSION_1 / "OnlineConvexMF.npz").predict(table.to_numpy())
    assert adjusted_rand_score(np.arange(90) % 3, labels) == 1


def test_the_anndata_tool(tmp_path):
    adata = cells(counts())
    with pytest.warns(UserWarning, match="raw counts"):
        assert "streambasis" in tl.cluster(adata, copy=True).obs
    assert "streambasis" not in adata.obs
    adata.obsm["X_pca"] = measurements().to_numpy()
    adata.obsm["X_other"] = measurements().to_numpy()[np.argsort(np.arange(90) % 30, kind="stable")]
    assert tl.cluster(adata) is None
    tl.cluster(adata, 3, use_rep="X_other", key_added="other")
    adata.write_h5ad(tmp_path / "a.h5ad")
    saved = anndata.read_h5ad(tmp_path / "a.h5ad")
    assert list(saved.obs["streambasis"].cat.categories) == ["0", "1", "2"]
    assert adjusted_rand_score(GROUPS, saved.obs["streambasis"]) == 1
    assert adjusted_rand_score(np.arange(90) % 3, saved.obs["other"]) == 1
    assert saved.obs["other_confidence"].min() > 0.9
    assert saved.uns["streambasis"]["params"]["use_rep"] == "X_pca"
    with pytest.raises(ValueError, match="X_other"):
        tl.cluster(adata, use_rep="X_umap")
