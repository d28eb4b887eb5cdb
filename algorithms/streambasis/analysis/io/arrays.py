"""NumPy files, and what all files of bare matrices share."""

import math
import zipfile
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np
from scipy import sparse

from streambasis.analysis.io.data import (
    Data,
    Options,
    check_bytes,
    check_shape,
    choose_matrix,
    listing,
)
from streambasis.core.blocks import as_floats
from streambasis.core.notes import InputError, Note


def read_array(X: Any, options: Options) -> Data:
    return from_matrix(X if sparse.issparse(X) else np.asanyarray(X), options)


def read_npy(path: Path, options: Options) -> Data:
    return from_matrix(np.lib.format.open_memmap(path, mode="r"), options)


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
            check_shape(arrays["shape"], options.transpose, math.prod(shapes["data"]))
            return from_matrix(sparse.load_npz(path), options)
        return from_variables(arrays, shapes, options)


def from_variables(arrays: Mapping[str, Any], shapes: dict[str, Any], options: Options) -> Data:
    """The matrix, and perhaps the classes, among a file's variables."""
    matrices = [name for name, shape in shapes.items() if sum(size > 1 for size in shape) > 1]
    matrices = matrices or [name for name, shape in shapes.items() if len(shape) > 1]
    name = choose_matrix(list(shapes) if options.matrix else matrices, options)
    data = from_matrix(arrays[name], options)
    data.matrix = name
    if options.labels in shapes:
        classes = arrays[options.labels]
        if classes.dtype == object:  # A MATLAB cell array.
            cells = (np.ravel(cell) for cell in classes.ravel())
            classes = np.array([cell[0] if cell.size else "" for cell in cells], object)
        data.labels = np.ravel(classes)
    if others := [other for other in shapes if other not in (name, options.labels)]:
        data.notes.append(Note("matrix", f"Matrix {name!r}. Left out: {listing(others)}."))
    return data


def from_matrix(X: Any, options: Options) -> Data:
    if X.ndim < 2:
        raise InputError(f"the array has shape {X.shape}, but rows and columns are needed")
    shape = X.shape[0], math.prod(X.shape[1:])
    check_shape(shape, options.transpose, X.nnz if sparse.issparse(X) else None)
    if X.ndim == 2:
        return Data(as_floats(X) if sparse.issparse(X) and X.dtype.kind in "biuf" else X)
    note = Note("flattened", f"Each sample of shape {X.shape[1:]} became one row.")
    return Data(X.reshape(shape), notes=[note])
