"""AnnData in the forms that scanpy and anndata give it."""

import sys
import warnings

import anndata
import h5py
import numpy as np
import pandas as pd
import pytest
from made_up import GROUPS, cells, counts, measurements
from scipy import sparse
from sklearn.metrics import adjusted_rand_score

from streambasis import analyze, load_pipeline, tl
from streambasis.analysis.io import InputWarning, h5ad


def logs():
    return cells(np.log1p(counts()))


def test_the_tool_says_which_matrix_it_passes_over():
    adata = cells(np.log1p(counts(n_genes=1200, raised=400)))
    with pytest.warns(InputWarning, match="all 1,200 genes"):
        tl.cluster(adata, 3)
    adata.obsm["pca"] = measurements().to_numpy()
    with pytest.warns(InputWarning, match="use_rep='pca'"):
        tl.cluster(adata, 3)
    assert adata.uns["streambasis"]["params"]["use_rep"] == "X"
    with warnings.catch_warnings(action="error", category=InputWarning):
        tl.cluster(adata, 3, use_rep="X")


def test_the_tool_takes_sparse_dask_and_backed_cells(tmp_path, monkeypatch):
    dask = pytest.importorskip("dask.array")
    lazy = logs()
    lazy.X = dask.from_array(lazy.X, chunks=(40, -1), asarray=False)
    logs().write_h5ad(tmp_path / "a.h5ad")
    backed = anndata.read_h5ad(tmp_path / "a.h5ad", backed="r")
    for adata, rows in (lazy, slice(None)), (backed, slice(None)), (backed[::2], slice(0, 90, 2)):
        copy = tl.cluster(adata, 3, copy=True)
        assert adjusted_rand_score(GROUPS[rows], copy.obs["streambasis"]) == 1
        assert "streambasis" not in adata.obs
    tl.cluster(backed, 3)
    assert "streambasis" in backed.obs and backed.X.shape == (90, 60)
    monkeypatch.delattr(tl, "cluster_rows")  # The refusal comes before the fit.
    with pytest.raises(ValueError, match="copy=True"):
        tl.cluster(backed[:60])


def test_one_cluster_is_split_as_in_scanpy(tmp_path):
    adata = logs()
    adata.obs["coarse"] = pd.Categorical(np.where(GROUPS < 2, "0", "1"))
    tl.cluster(adata, 2, restrict_to=("coarse", ["0"]))
    adata.write_h5ad(tmp_path / "a.h5ad")
    fine = adata.obs["streambasis_R"]
    assert list(fine.cat.categories) == ["0,0", "0,1", "1"] and set(fine[60:]) == {"1"}
    assert adjusted_rand_score(GROUPS, fine) == 1
    assert adata.obs["streambasis_R_confidence"].isna().tolist() == list(GROUPS == 2)
    with pytest.raises(ValueError, match="has '0', '1'"):
        tl.cluster(adata, restrict_to=("coarse", ["0", "7"]))


def test_components_get_genes_for_markers(run):
    adata = cells(counts())
    adata.obsm["X_pca"] = measurements().to_numpy()
    adata.write_h5ad("a.h5ad")
    run("fit a.h5ad -k 3 --matrix X_pca --drop-row c4 --out o")
    scaled = adata.copy()
    scaled.raw, scaled.X = adata, sparse.csr_matrix(adata.shape)
    found = analyze([adata, scaled], 3, matrix="X_pca")
    for markers in pd.read_csv("o/markers.csv"), found.markers:
        groups = markers.query("rank <= 15")["feature"].str[1:].astype(int) // 20
        assert sorted(groups.groupby(markers["cluster"]).agg(lambda g: [*set(g)])) == [
            [0],
            [1],
            [2],
        ]
    bare = anndata.AnnData(obs=adata.obs, obsm=dict(adata.obsm))
    assert set(analyze(bare, 3, matrix="X_pca").markers["feature"]) <= {1, 2, 3, 4}


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize("suffix", ["h5ad", "zarr"])
def test_a_copy_keeps_the_encoding_of_text_and_gets_the_components(run, suffix):
    with pd.option_context("future.infer_string", False):
        getattr(cells(counts()), f"write_{suffix}")(f"a.{suffix}")
    with pd.option_context("future.infer_string", True):  # As under pandas 3.
        run(f"fit a.{suffix} -k 3 --drop-row c4 --out b.h5ad")
    with h5py.File("b.h5ad") as file:
        for name in "obs/_index", "var/_index", "obs/kind/categories", "obs/streambasis/categories":
            assert file[name].attrs["encoding-type"] == "string-array"
    components = anndata.read_h5ad("b.h5ad").obsm["X_streambasis"]
    assert components.shape == (90, 50) and np.isnan(components[4]).all()
    prepared = load_pipeline("b_clusters")["prepare"].transform(counts().drop("c4"))
    np.testing.assert_allclose(np.delete(components, 4, axis=0), prepared, atol=1e-3)


@pytest.mark.parametrize(("version", "wanted"), [("0.11.2", '"zarr<3"'), ("0.12.0", "zarr")])
def test_the_advice_on_zarr_suits_the_version_of_anndata(run, monkeypatch, version, wanted):
    monkeypatch.setitem(sys.modules, "zarr", None)
    monkeypatch.setattr(h5ad, "version", lambda _: version)
    assert run("fit . --format zarr", 1).err.endswith(f"pip install {wanted}\n")
