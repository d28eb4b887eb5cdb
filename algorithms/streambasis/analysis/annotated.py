"""An AnnData file with the clusters in it."""

import shutil
import warnings
from pathlib import Path
from typing import Any

import anndata
import h5py
import numpy as np
import pandas as pd
from scipy import sparse

from streambasis.analysis.explain.anndata_entries import as_categories, uns_entry
from streambasis.analysis.explain.findings import Findings
from streambasis.analysis.io import Data
from streambasis.analysis.io.h5ad import is_current
from streambasis.analysis.io.values import as_annotation
from streambasis.analysis.predicting import Prediction
from streambasis.analysis.prepare.batches import WIDEST
from streambasis.analysis.prepare.recipe import Recipe
from streambasis.core.atomic import replacing
from streambasis.core.blocks import dense, map_rows

KEY = "streambasis"
MEASURES = "confidence", "novelty", "main_class", "voted_class", "voted_share"


def write_annotated(
    source: Path, target: Path, found: Findings | Prediction, estimator: Any, recipe: Recipe
) -> None:
    """Cells that were left out stay in the copy of one file, with no cluster."""
    data, steps = found.data, ", ".join(recipe.preparation.steps())
    entry = uns_entry(estimator, matrix=data.matrix, preparation=steps, batch_key=data.batch)
    labels = found.labels.iloc[:, 1:]
    with (
        replacing(target) as partial,
        warnings.catch_warnings(action="ignore"),
        anndata.settings.override(allow_write_nullable_strings=True),
        # Else pandas 3 makes all text nullable, an encoding that older R readers refuse.
        pd.option_context("future.infer_string", False),
    ):
        if data.joined:
            _as_anndata(data).write_h5ad(partial)
        else:
            _copy(source, partial)
        with h5py.File(partial, "r+") as file:
            obs, places = file["obs"], np.arange(len(labels))
            if data.places is not None and not data.joined:
                cells = range(len(anndata.io.read_elem(obs[obs.attrs["_index"]])))
                places = pd.Index(data.places).get_indexer(cells)
            columns = _columns(labels.reindex(places))
            for name in KEY, *(f"{KEY}_{measure}" for measure in MEASURES):
                _put(file, "obs", name, columns.get(name))
            order = dict.fromkeys([*obs.attrs["column-order"], *columns])
            obs.attrs["column-order"] = [name for name in order if name in obs]
            _put(file, "obsm", f"X_{KEY}", _components(found.X, estimator, recipe, places))
            _put(file, "uns", KEY, entry)


def _put(file: h5py.File, group: str, name: str, value: Any) -> None:
    """All else in the group keeps its bytes. None only removes what an earlier run left."""
    if group not in file:
        anndata.io.write_elem(file, group, {})
    file[group].pop(name, None)
    if value is not None:
        anndata.io.write_elem(file[group], name, value)


def _columns(labels: pd.DataFrame) -> dict[str, Any]:
    columns = {KEY: as_categories(labels["cluster"].fillna(-1).to_numpy(int))}
    for name, column in labels.filter(MEASURES).items():
        is_text = column.dtype.kind == "O"
        values = pd.Categorical(as_annotation(column, name)) if is_text else column.to_numpy()
        columns[f"{KEY}_{name}"] = values
    return columns


def _components(X: Any, estimator: Any, recipe: Recipe, places: np.ndarray) -> np.ndarray | None:
    """The prepared rows or, if those are as wide as the genes, the model's own coordinates."""
    is_wide = X.shape[1] > WIDEST and recipe.preparation.axes is None
    if is_wide or isinstance(X, pd.DataFrame):
        if not hasattr(estimator, "coordinates"):
            return None
        X = map_rows(estimator.coordinates, X, "Placing rows")
    return np.where(places[:, None] < 0, np.nan, dense(X)[places])


def _as_anndata(data: Data) -> anndata.AnnData:
    obs = data.annotations.rename(columns=str)
    for name, column in obs.items():
        if column.dtype.kind == "O":  # The files may disagree on its type, or lack it.
            obs[name] = pd.Categorical(as_annotation(column, name))
    names = [pd.Index(list(map(str, axis)), object) for axis in (data.rows, data.columns)]
    X = sparse.csr_matrix(data.X) if sparse.issparse(data.X) else np.asarray(data.X)
    return anndata.AnnData(X, obs.set_axis(names[0]), pd.DataFrame(index=names[1]))


def _copy(source: Path, target: Path) -> None:
    """Byte for byte where possible, so that no matrix has to fit in memory."""
    if source.is_dir():
        anndata.read_zarr(source).write_h5ad(target)
        return
    with h5py.File(source) as file:
        current = is_current(file)
    if current:
        shutil.copyfile(source, target)
    else:
        anndata.read_h5ad(source).write_h5ad(target)
