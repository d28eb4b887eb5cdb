"""AnnData, as .h5ad or Zarr. Only the chosen matrix is read, and that in blocks."""

import warnings
from pathlib import Path
from typing import Any

import anndata
import h5py
import pandas as pd
from scipy import sparse

from streambasis.core.blocks import as_floats, map_rows, rows_from_columns
from streambasis.io.data import (
    Data,
    InputError,
    Options,
    check_bytes,
    check_shape,
    choose_matrix,
    listing,
    position,
)
from streambasis.io.genes import describe_genes
from streambasis.io.hdf5 import check_size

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
        raise InputError("reading it needs the package zarr: pip install zarr") from None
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
        names, name, X, obs, var = (_current if is_current(file) else _old)(file, options)
    columns = None if var is None else var.index
    if isinstance(X, pd.DataFrame):
        X, columns = X.to_numpy(dtype=float), X.columns
    data = Data(X, obs.index, columns, named=columns is not None, matrix=name)
    others = [other for other in names if other != name]
    data.notes.append(
        f"Matrix {name!r}" + (f"; --matrix also offers {listing(others)}." if others else ".")
    )
    if var is not None:
        describe_genes(data, var, options)
    if options.labels and (options.labels in obs or not Path(options.labels).exists()):
        data.labels = obs.iloc[:, position(options.labels, obs.columns, "--labels")].to_numpy()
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
    matrices = {"X": (cells.X, cells.var)}
    if cells.raw is not None:
        matrices["raw"] = cells.raw.X, cells.raw.var
    matrices |= {f"layers/{key}": (X, cells.var) for key, X in cells.layers.items()}
    matrices |= {f"obsm/{key}": (X, None) for key, X in cells.obsm.items()}
    name = choose_matrix(list(matrices), options)
    X, var = matrices[name]
    return list(matrices), name, as_floats(X) if sparse.issparse(X) else X, cells.obs, var
