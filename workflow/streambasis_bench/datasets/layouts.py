"""From the publishers' files to rows and classes. The library reads the common formats."""

import gzip
import sys
import tarfile
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import reduce
from pathlib import Path
from typing import Any, NamedTuple

import h5py
import numpy as np
import pandas as pd
import scipy.io
import scipy.sparse
import sklearn.datasets
from scipy.ndimage import gaussian_filter
from sklearn.feature_extraction.text import CountVectorizer, TfidfTransformer

from streambasis.analysis.io import InputError, Options, read
from streambasis.analysis.io.weka import arff_table
from streambasis.core.blocks import first_entry
from streambasis_bench.datasets.entries import Entry

NEWSGROUPS = ("alt.atheism", "comp.graphics", "sci.space", "talk.religion.misc")


class Labelled(NamedTuple):
    X: Any
    classes: np.ndarray
    files: Sequence[Path] = ()  # Those that the reader found by itself.
    batches: np.ndarray | None = None


def parse(paths: Sequence[Path], entry: Entry) -> dict[str, Labelled]:
    """Each problem by its name. Only a collection has more than one."""
    if entry.reader == "hopkins":
        return {path.stem.removesuffix("_truth"): hopkins_sequence(path) for path in paths}
    if entry.bundled:
        bunch = getattr(sklearn.datasets, f"load_{entry.bundled}")()
        return {"": Labelled(bunch.data, bunch.target_names[bunch.target])}
    return {"": (LAYOUTS[entry.reader] if entry.reader else any_format)(paths, entry)}


def any_format(paths: Sequence[Path], entry: Entry) -> Labelled:
    """One file that `streambasis cluster` can read."""
    if len(paths) > 1:
        raise ValueError("several files need a `reader`")
    options = Options(
        labels=entry.labels, matrix=entry.matrix, transpose=entry.transpose, drop=entry.drop
    )
    data = read(paths[0], replace(options, chooses_categories=False))
    if data.has_gaps and not entry.keeps_gaps:
        row, column, _ = first_entry(data.X, np.isnan) or (0, 0, 0)
        raise InputError(
            f"{data.place(row, column)} is empty; keeps_gaps lets a data set have gaps"
        )
    print(*data.notes, sep="\n", file=sys.stderr)
    if data.labels is None:
        raise ValueError("no true classes; name their column with `labels`")
    return Labelled(data.X[:], data.labels, data.files)


def libsvm(paths: Sequence[Path], entry: Entry) -> Labelled:
    """The parts of one matrix. A part may use neither its first nor its last column."""
    options = Options(format="libsvm", labels="label")
    parts = [read(path, options) for path in paths]
    if len({part.first_index for part in parts}) > 1:
        parts = [read(path, replace(options, first_index=0)) for path in paths]
    width = max(entry.shape[1] or 0, *(part.X.shape[1] for part in parts))
    for part in parts:
        part.X.resize(part.X.shape[0], width)
    classes = np.concatenate([np.asarray(part.labels) for part in parts])
    return Labelled(scipy.sparse.vstack([part.X for part in parts]), classes)


def usps(paths: Sequence[Path], entry: Entry) -> Labelled:
    """Blurred as LIBSVM's copy is, which is the one that the paper used."""
    table = np.vstack([np.loadtxt(path) for path in paths])
    images = table[:, 1:].reshape(-1, 16, 16)
    blurred = gaussian_filter(images, (0, 0.75, 0.75), radius=(0, 3, 3), mode="constant", cval=-1)
    return Labelled(blurred.reshape(-1, 256), table[:, 0].astype(int))


def idx(paths: Sequence[Path], entry: Entry) -> Labelled:
    """Files of images and of labels in turn."""

    def unpack(path: Path) -> np.ndarray:
        content = gzip.decompress(path.read_bytes())
        shape = np.frombuffer(content, ">u4", count=content[3], offset=4)
        return np.frombuffer(content, np.uint8, offset=4 + shape.nbytes).reshape(shape[0], -1)

    arrays = [unpack(path) for path in paths]
    return Labelled(np.vstack(arrays[::2]), np.vstack(arrays[1::2]).ravel())


def class_first(paths: Sequence[Path], entry: Entry) -> Labelled:
    return _comma_separated(paths, class_column=0)


def class_last(paths: Sequence[Path], entry: Entry) -> Labelled:
    return _comma_separated(paths, class_column=-1)


def _comma_separated(paths: Sequence[Path], class_column: int) -> Labelled:
    lines = [line for path in paths for line in path.read_text(encoding="utf-8").splitlines()]
    filled = [line for line in lines if line.strip()]
    table = np.loadtxt(filled, dtype=str, delimiter=",", comments=None, quotechar='"', ndmin=2)
    X = np.delete(table, class_column, axis=1).astype(float)
    return Labelled(X, np.char.strip(table[:, class_column]))


def newsgroups(paths: Sequence[Path], entry: Entry) -> Labelled:
    counts, groups, *_ = newsgroup_counts(paths, entry)
    return Labelled(TfidfTransformer().fit_transform(counts), groups)


def newsgroup_counts(paths: Sequence[Path], entry: Entry) -> Labelled:
    """The training part of four groups, in an order that repacking does not change."""
    documents = {}
    with tarfile.open(paths[0]) as archive:
        for member in archive:
            part, group, name = ("", "", *Path(member.name).parts)[-3:]
            if part == "20news-bydate-train" and group in NEWSGROUPS and member.isfile():
                file = archive.extractfile(member)
                assert file
                documents[group, name] = file.read().decode("latin-1")
    keys = sorted(documents)
    vectorizer = CountVectorizer(stop_words="english", max_df=0.5, min_df=2, dtype=np.float64)
    return Labelled(vectorizer.fit_transform(map(documents.get, keys)), np.array(keys)[:, 0])


def populations(paths: Sequence[Path], entry: Entry) -> Labelled:
    """One Cell Ranger archive for each sorted population. The counts stay sparse."""
    blocks, genes = [], set()
    for path in paths:
        cells = read(path, Options(format="cellranger"))
        genes.add(tuple(cells.columns))
        blocks.append(scipy.sparse.csr_array(cells.X, dtype=np.float32))
    if len(genes) > 1:
        raise ValueError("the archives list different genes")
    names = [path.name.removesuffix("_filtered_gene_bc_matrices.tar.gz") for path in paths]
    sizes = [block.shape[0] for block in blocks]
    return Labelled(scipy.sparse.vstack(blocks), np.repeat(names, sizes))


def cellbench(paths: Sequence[Path], entry: Entry) -> Labelled:
    """Each plate's counts (genes by cells) and metadata in turn, joined on the genes they share."""
    plates = [pd.read_csv(path).T for path in paths[::2]]
    genes = reduce(pd.Index.intersection, [plate.columns for plate in plates])
    lines = [
        pd.read_csv(path).loc[plate.index, "cell_line_demuxlet"]
        for path, plate in zip(paths[1::2], plates, strict=True)
    ]
    return Labelled(np.vstack([plate[genes] for plate in plates]), np.concatenate(lines))


def cellbench_batch(counts: Path, metadata: Path) -> tuple[pd.DataFrame, pd.DataFrame]:
    """Cells by genes, and each cell's `kind`, a line or a mixture, and whether it `is_single`."""
    cells = pd.read_csv(counts).T
    facts = pd.read_csv(metadata).loc[cells.index]
    shares = facts.filter(like="_prop").astype(str)
    kinds = shares.agg("/".join, axis=1) if shares.size else facts["cell_line_demuxlet"]
    is_single = facts.get("demuxlet_cls", "SNG") == "SNG"
    return cells, pd.DataFrame({"kind": kinds, "is_single": is_single})


def single_cells_in_batches(paths: Sequence[Path], entry: Entry) -> Labelled:
    """As `cellbench`, but without the doublets, and with each cell's batch."""
    counts, facts = zip(*map(cellbench_batch, paths[::2], paths[1::2]), strict=True)
    cells = pd.concat(facts, keys=range(len(facts)), names=["batch", "cell"]).reset_index()
    X = pd.concat(counts, join="inner").to_numpy()[cells["is_single"]]
    cells = cells[cells["is_single"]]
    return Labelled(X, cells["kind"].to_numpy(str), batches=cells["batch"].to_numpy())


def gas_batches(paths: Sequence[Path], entry: Entry) -> Labelled:
    """A line is the gas, its concentration and the readings. The first batch sets their scale."""
    batches = [pd.read_csv(path, header=None) for path in paths]
    table, first = pd.concat(batches), batches[0].iloc[:, 2:]
    X = ((table.iloc[:, 2:] - first.mean()) / first.std()).to_numpy()
    numbers = np.repeat(range(len(batches)), list(map(len, batches)))
    return Labelled(X, table[0].to_numpy(str), batches=numbers)


def typed_table(paths: Sequence[Path], entry: Entry) -> Labelled:
    """ARFF or CSV, as a frame of numbers and categories with gaps. The class is last by default."""
    table = arff_table(paths[0]) if paths[0].suffix == ".arff" else pd.read_csv(paths[0])
    classes = table.pop(entry.labels or table.columns[-1]).to_numpy(str)
    table = table.drop(columns=list(entry.drop))
    texts = table.select_dtypes(exclude="number").columns
    return Labelled(table.astype(dict.fromkeys(texts, "category")), classes)


def rows_and_classes(paths: Sequence[Path], entry: Entry) -> Labelled:
    """Two files of plain text, with a line for each row."""
    return Labelled(np.loadtxt(paths[0]), np.loadtxt(paths[1], dtype=int))


def cluto(paths: Sequence[Path], entry: Entry) -> Labelled:
    """The shape, and then for each document its number of terms and pairs of a term and a count.

    The second file has a line for each class, with a 1 for each of its documents.
    """
    shape, *lines = paths[0].read_text(encoding="utf-8").splitlines()
    documents = [np.array(line.split()[1:], float).reshape(-1, 2) for line in lines if line]
    terms, counts = np.vstack(documents).T
    entries = counts, terms.astype(int), np.cumsum([0, *map(len, documents)])
    X = scipy.sparse.csr_array(entries, tuple(map(int, shape.split())))
    return Labelled(X, np.loadtxt(paths[1]).argmax(axis=0))


def counts_h5(paths: Sequence[Path], entry: Entry) -> Labelled:
    """Dense counts in X, and the classes in Y. It is read in blocks, since most counts are 0."""
    with h5py.File(paths[0]) as file:
        blocks = (file["X"][start : start + 1000] for start in range(0, len(file["X"]), 1000))
        X = scipy.sparse.vstack([scipy.sparse.csr_array(block) for block in blocks])
        return Labelled(X, file["Y"][:].ravel())


def hopkins_sequence(path: Path) -> Labelled:
    """`x` is 3 × points × frames, with ones in its third row. A sample is x₁, y₁, x₂, y₂, …."""
    variables = scipy.io.loadmat(path, variable_names=("x", "s"))
    tracks = variables["x"][:2].transpose(1, 2, 0)
    return Labelled(tracks.reshape(len(tracks), -1), variables["s"].ravel())


LAYOUTS: dict[str, Callable[[Sequence[Path], Entry], Labelled]] = {
    layout.__name__: layout
    for layout in (
        *(libsvm, usps, idx, class_first, class_last, newsgroups, newsgroup_counts),
        *(populations, cellbench, typed_table, rows_and_classes, cluto, counts_h5),
        *(single_cells_in_batches, gas_batches),
    )
}
