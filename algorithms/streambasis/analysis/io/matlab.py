"""MATLAB files, up to version 7.3."""

import math
from pathlib import Path
from typing import Any

import h5py
import numpy as np
import scipy.io
from scipy import sparse

from streambasis.analysis.io.arrays import from_variables
from streambasis.analysis.io.child import in_child
from streambasis.analysis.io.damage import blaming_the_file
from streambasis.analysis.io.data import Data, InputError, Options, check_bytes
from streambasis.analysis.io.hdf5 import check_size


def read_mat(path: Path, options: Options) -> Data:
    if h5py.is_hdf5(path):
        with h5py.File(path) as file:
            check_size(file)
            arrays = {name: _variable(file[name]) for name in file if name[0] != "#"}
    else:
        arrays = in_child(_before_hdf5, str(path))
    shapes = {name: array.shape for name, array in arrays.items() if name[0] != "_"}
    if options.labels and shapes.get(options.labels) == (0,):
        raise InputError(
            f"{options.labels!r} is empty or an object that only MATLAB reads, such as a string or "
            f"categorical array; save cellstr({options.labels}) instead"
        )
    return from_variables(arrays, shapes, options)


@blaming_the_file("mat")
def _before_hdf5(path: str) -> dict[str, Any]:
    variables = scipy.io.whosmat(path)
    check_bytes(8 * sum(math.prod(shape) for _, shape, kind in variables if kind != "sparse"))
    return scipy.io.loadmat(path)


def _variable(node: Any, in_cell: bool = False) -> Any:
    """A variable of a version 7.3 file, which stores columns first; empty if it is unreadable."""
    if "MATLAB_sparse" in node.attrs:
        shape = int(node.attrs["MATLAB_sparse"]), len(node["jc"]) - 1
        return sparse.csc_array((node["data"][:], node["ir"][:], node["jc"][:]), shape=shape)
    is_opaque = {"MATLAB_object_decode", "MATLAB_empty"} & set(node.attrs)
    if is_opaque or not isinstance(node, h5py.Dataset):
        return np.empty(0)
    values = np.asarray(node).T
    if h5py.check_ref_dtype(node.dtype):  # A cell array holds references to its cells.
        cells = np.empty(0 if in_cell else values.size, object)
        for i in range(len(cells)):
            cells[i] = _variable(node.file[values.flat[i]], in_cell=True)
        return cells
    if node.attrs.get("MATLAB_class") in (b"char", "char"):
        rows = np.atleast_2d(values).astype("<u2")
        return np.array([row.tobytes().decode("utf-16-le") for row in rows])
    return values
