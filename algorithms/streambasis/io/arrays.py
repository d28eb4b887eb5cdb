"""Bare matrices: NumPy, MATLAB and Matrix Market files."""

import faulthandler
import math
import zipfile
from collections.abc import Callable, Mapping
from concurrent.futures import ProcessPoolExecutor
from concurrent.futures.process import BrokenProcessPool
from functools import partial
from pathlib import Path
from typing import Any

import h5py
import numpy as np
import scipy.io
from scipy import sparse

from streambasis.io.data import (
    Data,
    InputError,
    Options,
    check_bytes,
    check_shape,
    choose_matrix,
    listing,
)
from streambasis.io.hdf5 import check_size


def read_npy(path: Path, options: Options) -> Data:
    return _matrix(np.lib.format.open_memmap(path, mode="r"), options)


def read_npz(path: Path, options: Options) -> Data:
    with zipfile.ZipFile(path) as archive:
        check_bytes(sum(member.file_size for member in archive.infolist()))
        shapes = {}
        for name in archive.namelist():
            with archive.open(name) as member:
                if np.lib.format.read_magic(member) == (1, 0):
                    shape, _, _ = np.lib.format.read_array_header_1_0(member)
                else:
                    shape, _, _ = np.lib.format.read_array_header_2_0(member)
            check_bytes(math.prod(shape))
            shapes[name.removesuffix(".npy")] = shape
    with np.load(path) as arrays:
        if {"format", "shape", "data"} <= shapes.keys():
            check_shape(arrays["shape"], options.transpose)
            return _matrix(sparse.load_npz(path), options)
        return _among(arrays, shapes, options)


def read_mat(path: Path, options: Options) -> Data:
    if h5py.is_hdf5(path):
        with h5py.File(path) as file:
            check_size(file)
            arrays = {name: _hdf5_variable(file[name]) for name in file if name[0] != "#"}
    else:
        variables = _in_child(scipy.io.whosmat, path)
        check_bytes(8 * sum(math.prod(shape) for _, shape, kind in variables if kind != "sparse"))
        arrays = _in_child(scipy.io.loadmat, path)
    return _among(arrays, {name: a.shape for name, a in arrays.items() if name[0] != "_"}, options)


def _hdf5_variable(node: Any) -> Any:
    """A variable of a version 7.3 file, which stores columns first."""
    if isinstance(node, h5py.Dataset):
        return np.asarray(node).T
    if "MATLAB_sparse" not in node.attrs:
        return np.empty(0)
    shape = int(node.attrs["MATLAB_sparse"]), len(node["jc"]) - 1
    return sparse.csc_array((node["data"][:], node["ir"][:], node["jc"][:]), shape=shape)


def read_mtx(path: Path, options: Options) -> Data:
    n_rows, n_columns, entries, *_ = _in_child(scipy.io.mminfo, path)
    check_shape((n_rows, n_columns), options.transpose)
    check_bytes(16 * entries)
    data = _matrix(_in_child(partial(scipy.io.mmread, spmatrix=False), path), options)
    if any(path.parent.glob("*barcodes.tsv*")):
        data.notes.append(
            "Read without the barcodes beside it: for cells in rows, give its folder."
        )
    return data


def _in_child(parse: Callable[[str], Any], path: Path) -> Any:
    """SciPy's compiled parsers crash on some damaged files, so they get a process of their own."""
    try:
        with ProcessPoolExecutor(1, initializer=faulthandler.disable) as process:
            return process.submit(parse, str(path)).result()
    except BrokenProcessPool:
        raise InputError("it is damaged, or too large for the memory") from None


def _among(arrays: Mapping[str, Any], shapes: dict[str, Any], options: Options) -> Data:
    """The matrix, and perhaps the classes, among a file's variables."""
    matrices = [name for name, shape in shapes.items() if sum(size > 1 for size in shape) > 1]
    matrices = matrices or [name for name, shape in shapes.items() if len(shape) > 1]
    name = choose_matrix(list(shapes) if options.matrix else matrices, options)
    data = _matrix(arrays[name], options)
    data.matrix = name
    if options.labels in shapes:
        classes = arrays[options.labels]
        if classes.dtype == object:  # A MATLAB cell array.
            classes = np.array([np.squeeze(cell) for cell in classes.ravel()])
        data.labels = np.ravel(classes)
    if others := [other for other in shapes if other not in (name, options.labels)]:
        data.notes.append(f"Matrix {name!r}. Left out: {listing(others)}.")
    return data


def _matrix(X: Any, options: Options) -> Data:
    if X.ndim < 2:
        raise InputError(f"the array has shape {X.shape}, but rows and columns are needed")
    shape = X.shape[0], math.prod(X.shape[1:])
    check_shape(shape, options.transpose)
    if X.ndim == 2:
        return Data(X)
    return Data(X.reshape(shape), notes=[f"Each sample of shape {X.shape[1:]} became one row."])
