"""A copy of an AnnData file with the clusters in it."""

import shutil
import warnings
from pathlib import Path

import anndata
import h5py
import numpy as np

from streambasis.core.atomic import replacing
from streambasis.explain.findings import Findings
from streambasis.io.h5ad import is_current
from streambasis.tl import obs_columns, uns_entry

KEY = "streambasis"


def write_annotated(source: Path, target: Path, found: Findings) -> None:
    """Cells that were left out stay in the copy, with no cluster."""
    data, clusters, confidence = found.data, found.clusters, found.confidence
    steps = ", ".join(found.recipe.preparation.steps())
    entry = uns_entry(found.estimator, matrix=data.matrix, preparation=steps)
    with (
        replacing(target) as partial,
        warnings.catch_warnings(action="ignore"),
        anndata.settings.override(allow_write_nullable_strings=True),
    ):
        _copy(source, partial)
        with h5py.File(partial, "r+") as file:
            obs = anndata.io.read_elem(file["obs"])
            places = slice(None) if data.places is None else data.places
            labels, sureness = np.full(len(obs), -1), np.full(len(obs), np.nan)
            labels[places], sureness[places] = clusters, confidence
            columns = obs_columns(KEY, labels, None if confidence is None else sureness)
            obs = obs.drop(columns=f"{KEY}_confidence", errors="ignore").assign(**columns)
            anndata.io.write_elem(file, "obs", obs)
            if "uns" not in file:
                anndata.io.write_elem(file, "uns", {})
            anndata.io.write_elem(file["uns"], KEY, entry)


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
