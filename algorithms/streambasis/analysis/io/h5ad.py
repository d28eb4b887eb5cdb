"""AnnData, as .h5ad or Zarr. Only the chosen matrix is read, and that in blocks."""

import warnings
from importlib.metadata import version
from pathlib import Path
from typing import Any

import anndata
import h5py
import numpy as np
import pandas as pd
from scipy import sparse

from streambasis.analysis.io.data import (
    Data,
    InputError,
    Options,
    check_bytes,
    check_shape,
    choose_matrix,
    listing,
    position,
)
from streambasis.analysis.io.genes import describe_genes
from streambasis.analysis.io.hdf5 import check_size
from streambasis.core.blocks import as_floats, map_rows, rows_from_columns
from streambasis.core.lazy import is_dask_array
from streambasis.core.notes import Note, Option

# The names of all matrices; the chosen one's name and values; obs; and var, if it applies.
Parts = tuple[list[str], str, Any, pd.DataFrame, pd.DataFrame | None]


def read_h5ad(path: Path, options: Options) -> Data:
    with h5py.File(path) as file:
        if "obs" not in file:
            raise InputError("it is an HDF5 file, but not AnnData")
        return _read(file, options)


def read_zarr(path: Path, options: Options) -> Data:
    try:
        import zarr
    except ImportError:
        wanted = "zarr" if version("anndata").split(".")[:2] != ["0", "11"] else '"zarr<3"'
        raise InputError(f"reading it needs the package zarr: pip install {wanted}") from None
    store = zarr.open(str(path), mode="r")
    if not isinstance(store, zarr.Group) or "obs" not in store:
        raise InputError("it is a Zarr store, but not AnnData")
    data = _read(store, options)
    data.files = sorted(file for file in path.rglob("*") if file.is_file())
    return data


def is_current(file: Any) -> bool:
    """Whether anndata 0.8 or later wrote it, so that its elements can be used one by one."""
    return "encoding-type" in file.attrs and not isinstance(file["obs"], h5py.Dataset)


def _read(file: Any, options: Options) -> Data:
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")  # About old encodings, and parts that are not used here.
        return _as_data((_current if is_current(file) else _old)(file, options), options)


def read_anndata(cells: Any, options: Options) -> Data:
    return _as_data(_in_memory(cells, options), options)


def _as_data(parts: Parts, options: Options) -> Data:
    names, name, X, obs, var = parts
    columns = None if var is None else var.index
    if isinstance(X, pd.DataFrame):
        X, columns = X.to_numpy(dtype=float), X.columns
    data = Data(X, obs.index, columns, named=columns is not None, matrix=name)
    data.annotations = obs.reset_index(drop=True)
    others = [other for other in names if other != name]
    offer = ("; ", Option("matrix"), f" also offers {listing(others)}") if others else ()
    data.notes.append(Note("matrix", f"Matrix {name!r}", *offer, "."))
    if var is not None:
        describe_genes(data, var, options)
    if options.labels and (options.labels in obs or not Path(options.labels).exists()):
        data.labels = obs.iloc[
            :, position(options.labels, obs.columns, Option("labels"))
        ].to_numpy()
    return data


def _current(file: Any, options: Options) -> Parts:
    """Element by element, since anndata's backed mode loads every layer."""
    names = [name for name, key in (("X", "X"), ("raw", "raw/X")) if key in file]
    names += [f"{group}/{key}" for group in ("layers", "obsm") for key in file.get(group, ())]
    name = choose_matrix(names, options)
    node, var = (file["raw/X"], file["raw/var"]) if name == "raw" else (file[name], file["var"])
    X = _matrix(node, options)
    return names, name, X, _element(file["obs"]), None if "obsm/" in name else _element(var)


def _matrix(node: Any, options: Options) -> Any:
    if hasattr(node, "shape"):
        check_shape(node.shape, options.transpose)
        return map_rows(as_floats, node, "Reading")
    if node.attrs["encoding-type"] not in ("csr_matrix", "csc_matrix"):
        return _element(node)
    X = anndata.io.sparse_dataset(node)
    check_shape(X.shape, options.transpose, node["data"].shape[0])
    if isinstance(X, anndata.abc.CSRDataset):
        return map_rows(as_floats, X, "Reading", node["data"].shape[0])
    return rows_from_columns(X, node["indptr"][:])


def _element(node: Any) -> Any:
    _check_size(node)
    return anndata.io.read_elem(node)


def _check_size(node: Any) -> None:
    if isinstance(node, h5py.Group):
        check_size(node)
    else:
        check_bytes(8 * sum(array.size for _, array in node.arrays()))


def _old(file: Any, options: Options) -> Parts:
    """Files from before anndata 0.8, which only its reader of whole files understands."""
    _check_size(file)
    is_hdf5 = isinstance(file, h5py.File)
    cells = anndata.read_h5ad(file.filename) if is_hdf5 else anndata.read_zarr(file)
    return _in_memory(cells, options)


def _in_memory(cells: Any, options: Options) -> Parts:
    matrices = {} if cells.X is None else {"X": (cells.X, cells.var)}
    if cells.raw is not None:
        matrices["raw"] = cells.raw.X, cells.raw.var
    matrices |= {f"layers/{key}": (X, cells.var) for key, X in cells.layers.items() if key}
    matrices |= {f"obsm/{key}": (X, None) for key, X in cells.obsm.items()}
    name = choose_matrix(list(matrices), options)
    X, var = matrices[name]
    if sparse.issparse(X):
        X = as_floats(X)
    elif not isinstance(X, np.ndarray | pd.DataFrame):  # It is backed by a file, or lazy.
        X = map_rows(lambda b: as_floats(b.compute() if is_dask_array(b) else b), X, "Reading")
    # Those of anndata's `read_lazy` are no DataFrames.
    obs, var = (t.to_memory() if hasattr(t, "to_memory") else t for t in (cells.obs, var))
    return list(matrices), name, X, obs, var
