"""AnnData files. Only the chosen matrix is read, and that in blocks."""

import warnings
from pathlib import Path
from typing import Any

import anndata
import h5py
import pandas as pd

from streambasis.io.blocks import as_floats, map_rows
from streambasis.io.data import Data, InputError, Options, check_shape, choose_matrix, position
from streambasis.io.hdf5 import check_size


def read_h5ad(path: Path, options: Options) -> Data:
    with h5py.File(path) as file, warnings.catch_warnings():
        warnings.simplefilter("ignore")  # About old encodings, and parts that are not used here.
        if "obs" not in file:
            raise InputError("it is an HDF5 file, but not AnnData")
        read = (
            _current
            if isinstance(file["obs"], h5py.Group) and "encoding-type" in file.attrs
            else _old
        )
        name, X, obs, columns = read(file, options)
        if isinstance(X, pd.DataFrame):
            X, columns = X.to_numpy(dtype=float), X.columns
        check_shape(X.shape, options.transpose)
        if isinstance(X, h5py.Dataset | anndata.abc.CSRDataset):
            X = map_rows(as_floats, X, "Reading")
    data = Data(X, obs.index, columns, named=columns is not None, matrix=name)
    data.notes.append(f"Matrix {name!r}.")
    if options.labels and (options.labels in obs or not Path(options.labels).is_file()):
        data.labels = obs.iloc[:, position(options.labels, obs.columns, "--labels")].to_numpy()
    return data


def _current(file: h5py.File, options: Options) -> tuple[str, Any, pd.DataFrame, Any]:
    """Element by element, since anndata's backed mode loads every layer."""
    names = [name for name, key in (("X", "X"), ("raw", "raw/X")) if key in file]
    names += [f"{group}/{key}" for group in ("layers", "obsm") for key in file.get(group, ())]
    name = choose_matrix(names, options)
    node, var = (file["raw/X"], file["raw/var"]) if name == "raw" else (file[name], file["var"])
    if isinstance(node, h5py.Dataset):
        X = node
    elif node.attrs["encoding-type"] == "csr_matrix":
        X = anndata.io.sparse_dataset(node)
    else:
        X = _element(node)
    return name, X, _element(file["obs"]), None if "obsm/" in name else _element(var).index


def _element(node: h5py.Group) -> Any:
    check_size(node)
    return anndata.io.read_elem(node)


def _old(file: h5py.File, options: Options) -> tuple[str, Any, pd.DataFrame, Any]:
    """Files from before anndata 0.8, which only its reader of whole files understands."""
    check_size(file)
    cells = anndata.read_h5ad(file.filename)
    matrices = {"X": (cells.X, cells.var_names)}
    if cells.raw is not None:
        matrices["raw"] = cells.raw.X, cells.raw.var_names
    matrices |= {f"layers/{key}": (X, cells.var_names) for key, X in cells.layers.items()}
    matrices |= {f"obsm/{key}": (X, None) for key, X in cells.obsm.items()}
    name = choose_matrix(list(matrices), options)
    return name, matrices[name][0], cells.obs, matrices[name][1]
