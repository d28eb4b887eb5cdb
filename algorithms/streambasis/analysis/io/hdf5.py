"""A small HDF5 file can declare arrays of any size, so add them up before reading."""

import h5py

from streambasis.analysis.io.data import check_bytes


def check_size(node: h5py.Group | h5py.Dataset) -> None:
    nodes = [node]
    if isinstance(node, h5py.Group):
        node.visititems(lambda _, child: nodes.append(child))
    check_bytes(sum(node.nbytes for node in nodes if isinstance(node, h5py.Dataset)))
