"""Cell Ranger's folders and .h5 files, before and since version 3. Both store genes by cells."""

import re
import shutil
import tarfile
import tempfile
from dataclasses import replace
from pathlib import Path
from typing import IO, Any, cast

import h5py
import pandas as pd
from scipy import sparse

from streambasis.analysis.io.data import (
    Data,
    Options,
    check_bytes,
    check_shape,
    choose_matrix,
    listing,
)
from streambasis.analysis.io.genes import GENE, keep_genes
from streambasis.analysis.io.hdf5 import check_size
from streambasis.analysis.io.matrix_market import read_mtx
from streambasis.analysis.io.records import split_line
from streambasis.analysis.io.text import read_lines
from streambasis.core.blocks import as_floats
from streambasis.core.notes import InputError, Note, Option

WANTED = (".mtx", ".mtx.gz", ".tsv", ".tsv.gz", "bc_matrix.h5")
RAW = re.compile(r"(?<![a-z])(raw|unfiltered)(?![a-z])")


def read_folder(path: Path, options: Options) -> Data:
    if not path.is_dir():
        return _read_archive(path, options)
    found = _matrices(path)
    name = _choose(list(found), options)
    data = _read_matrix(found[name], options)
    if others := [other for other in found if other != name]:
        offer = Option("matrix"), f" also offers {listing(others)}."
        data.notes.insert(0, Note("matrix", f"Matrix {name!r}; ", *offer))
    return data


def _matrices(folder: Path) -> dict[str, Path]:
    """Genomes and samples add folders; archives such as GEO put a prefix on the names."""
    files = [
        file
        for depth in range(6)
        for file in sorted(folder.glob("*/" * depth + "*matri*"), reverse=True)
        if not file.name.startswith(".")
    ]
    found = {
        str(file.relative_to(folder)).split("matrix.mtx")[0].rstrip("/_.") or ".": file
        for file in files
        if file.name.endswith(("matrix.mtx", "matrix.mtx.gz"))
    }
    if all(RAW.search(name) for name in found):  # The cells may have been kept as .h5 alone.
        for file in (file for file in files if file.name.endswith("bc_matrix.h5")):
            found.setdefault(str(file.relative_to(folder).with_suffix("")), file)
    if not found:
        raise InputError("it holds no matrix.mtx or matrix.mtx.gz from Cell Ranger")
    return dict(sorted(found.items()))


def _choose(names: list[str], options: Options) -> str:
    """Filtered before raw. A sample's folder stands for its matrix."""
    if options.matrix in names:
        return str(options.matrix)
    within = [name for name in names if options.matrix in Path(name).parts]
    if within or options.matrix is None:
        names, options = within or names, replace(options, matrix=None)
        if any("filtered" in name and not RAW.search(name) for name in names):
            names = [name for name in names if not RAW.search(name)]
    return choose_matrix(names, options)


def _read_matrix(matrix: Path, options: Options) -> Data:
    if matrix.suffix == ".h5":
        return replace(read_h5(matrix, replace(options, matrix=None)), files=[matrix])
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
        data.notes.append(Note("genes", f"Genes from {files[2].name}, the only such file."))
    data.files = files
    return data


def _read_archive(path: Path, options: Options) -> Data:
    """A folder as 10x and GEO publish it, in a tar file."""
    with tarfile.open(path) as archive, tempfile.TemporaryDirectory() as folder:
        size = 0
        for member in archive:
            size += member.size
            check_bytes(size)
            if member.isfile() and member.name.endswith(WANTED):
                target = Path(folder, member.name.lstrip("/")).resolve()
                if not target.is_relative_to(Path(folder).resolve()):
                    raise InputError(f"its file {member.name!r} lies outside the archive's folder")
                target.parent.mkdir(parents=True, exist_ok=True)
                with target.open("wb") as file:
                    shutil.copyfileobj(cast(IO[bytes], archive.extractfile(member)), file)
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
    return [split_line(line, "\t") for line in read_lines(file, options.encoding) if line.strip()]


def read_h5(path: Path, options: Options) -> Data:
    with h5py.File(path) as file:
        groups = [n for n in file if isinstance(file[n], h5py.Group) and "barcodes" in file[n]]
        if not groups and {"umi", "gem_group"} <= file.keys():
            wanted = "sample_" * ("sample_molecule" in path.name) + "filtered_feature_bc_matrix.h5"
            raise InputError(
                f"it is Cell Ranger's list of molecules, not a matrix; use {wanted} of the same run"
            )
        if not groups:
            raise InputError(
                "it is not from Cell Ranger; for AnnData pass ", Option("format", "h5ad")
            )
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
