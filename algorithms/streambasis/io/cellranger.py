"""Cell Ranger's folders and .h5 files, before and since version 3. Both store genes by cells."""

import csv
import tarfile
import tempfile
from dataclasses import replace
from pathlib import Path
from typing import Any

import h5py
import pandas as pd
from scipy import sparse

from streambasis.core.blocks import as_floats
from streambasis.io.data import (
    Data,
    InputError,
    Options,
    check_bytes,
    check_shape,
    choose_matrix,
    listing,
)
from streambasis.io.genes import GENE, keep_genes
from streambasis.io.hdf5 import check_size
from streambasis.io.matrix_market import read_mtx
from streambasis.io.text import read_lines


def read_folder(path: Path, options: Options) -> Data:
    if not path.is_dir():
        return _read_archive(path, options)
    # Old versions add a folder for each genome; archives such as GEO put a prefix on the names.
    found = {
        str(file.relative_to(path)).split("matrix.mtx")[0].rstrip("/_.") or ".": file
        for depth in ("", "*/", "*/*/", "*/*/*/")
        for ending in (".gz", "")
        for file in sorted(path.glob(f"{depth}*matrix.mtx{ending}"))
        if not file.name.startswith(".")
    }
    if not found:
        raise InputError("it holds no matrix.mtx or matrix.mtx.gz from Cell Ranger")
    matrix = found[choose_matrix(list(found), options)]
    files = [matrix, _beside(matrix, ["barcodes"]), _beside(matrix, ["features", "genes"], True)]
    counts = read_mtx(matrix, replace(options, transpose=True)).X
    barcodes, genes = (_fields(file, options) for file in files[1:])
    symbols = [gene[:2][-1] for gene in genes]
    kinds = [gene[2] if len(gene) > 2 else GENE for gene in genes]
    data = _cells(
        counts, [barcode[0] for barcode in barcodes], symbols, [gene[0] for gene in genes]
    )
    keep_genes(data, kinds, options)
    if not files[2].name.startswith(matrix.name.split("matrix.mtx")[0]):
        data.notes.append(f"Genes from {files[2].name}, the only such file.")
    data.files = files
    return data


def _read_archive(path: Path, options: Options) -> Data:
    """A folder as 10x and GEO publish it, in a tar file."""
    with tarfile.open(path) as archive, tempfile.TemporaryDirectory() as folder:
        size = 0
        for member in archive:
            size += member.size
            check_bytes(size)
            if member.isfile() and member.name.removesuffix(".gz").endswith((".mtx", ".tsv")):
                archive.extract(member, folder, filter="data")
        return replace(read_folder(Path(folder), options), files=[path])


def _beside(matrix: Path, stems: list[str], may_be_shared: bool = False) -> Path:
    prefix = matrix.name.split("matrix.mtx")[0]
    endings = [f"{stem}.tsv{ending}" for stem in stems for ending in ("", ".gz")]
    names = [prefix + ending for ending in endings]
    own = [file for file in map(matrix.with_name, names) if file.exists()]
    shared = [file for ending in endings for file in matrix.parent.glob(f"*{ending}")]
    shared = [file for file in shared if not file.name.startswith(".")]
    if own or (may_be_shared and len(shared) == 1):
        return (own or shared)[0]
    raise InputError(f"beside {matrix.name} there must be one of {listing(names)}")


def _fields(file: Path, options: Options) -> list[list[str]]:
    lines = (line for line in read_lines(file, options.encoding) if line.strip())
    return list(csv.reader(lines, delimiter="\t"))


def read_h5(path: Path, options: Options) -> Data:
    with h5py.File(path) as file:
        groups = [n for n in file if isinstance(file[n], h5py.Group) and "barcodes" in file[n]]
        if not groups:
            raise InputError("it is not from Cell Ranger; for AnnData pass --format h5ad")
        group = file[choose_matrix(groups, options)]
        check_size(group)
        shape = tuple(group["shape"][:])
        check_shape(shape, transpose=True, entries=len(group["data"]))
        parts = group["data"][:], group["indices"][:], group["indptr"][:]
        if "features" in group:
            symbols = group["features/name"].asstr("utf-8")[:]
            kinds = group["features/feature_type"].asstr()[:]
            ids = group.get("features/id")
        else:
            symbols = group["gene_names"].asstr("utf-8")[:]
            kinds, ids = [GENE] * len(symbols), group.get("genes")
        counts = sparse.csc_array(parts, shape=shape)
        ids = symbols if ids is None else ids.asstr("utf-8")[:]
        data = _cells(counts, group["barcodes"].asstr()[:], symbols, ids)
    keep_genes(data, kinds, options)
    return data


def _cells(counts: Any, barcodes: Any, symbols: Any, ids: Any) -> Data:
    rows = pd.Index(barcodes, name="barcode")
    return Data(as_floats(counts.T), rows, symbols, named=True, aliases=[pd.Index(ids)])
