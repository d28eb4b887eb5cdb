"""Parse the publishers' files into rows and class names. Archives are read, never unpacked."""

import bz2
import gzip
import io
import tarfile
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np
import scipy.io
import scipy.sparse
from scipy.ndimage import gaussian_filter
from sklearn.datasets import load_svmlight_file
from sklearn.feature_extraction.text import TfidfVectorizer

Entry = Mapping[str, Any]
Labelled = tuple[Any, np.ndarray]
NEWSGROUPS = ("alt.atheism", "comp.graphics", "sci.space", "talk.religion.misc")


def libsvm(paths: Sequence[Path], entry: Entry) -> Labelled:
    texts = [
        bz2.decompress(path.read_bytes()) if path.suffix == ".bz2" else path.read_bytes()
        for path in paths
    ]
    text = b"\n".join(texts).replace(b": .", b":0.")  # Protein writes "179: .45".
    width = entry.get("shape", (None, None))[1]
    X, y = load_svmlight_file(io.BytesIO(text), n_features=width)
    return X, np.char.mod("%g", y)


def usps(paths: Sequence[Path], entry: Entry) -> Labelled:
    """Blurred as LIBSVM's copy is, which is the one that the paper used."""
    table = np.vstack([np.loadtxt(path) for path in paths])
    images = table[:, 1:].reshape(-1, 16, 16)
    blurred = gaussian_filter(images, (0, 0.75, 0.75), radius=(0, 3, 3), mode="constant", cval=-1)
    return blurred.reshape(-1, 256), table[:, 0].astype(int)


def idx(paths: Sequence[Path], entry: Entry) -> Labelled:
    """Files of images and of labels in turn."""

    def read(path: Path) -> np.ndarray:
        content = gzip.decompress(path.read_bytes())
        shape = np.frombuffer(content, ">u4", count=content[3], offset=4)
        return np.frombuffer(content, np.uint8, offset=4 + shape.nbytes).reshape(shape[0], -1)

    arrays = [read(path) for path in paths]
    return np.vstack(arrays[::2]), np.vstack(arrays[1::2]).ravel()


def class_first(paths: Sequence[Path], entry: Entry) -> Labelled:
    return _comma_separated(paths, class_column=0)


def class_last(paths: Sequence[Path], entry: Entry) -> Labelled:
    return _comma_separated(paths, class_column=-1)


def _comma_separated(paths: Sequence[Path], class_column: int) -> Labelled:
    lines = [line for path in paths for line in path.read_text(encoding="utf-8").splitlines()]
    table = np.loadtxt([line for line in lines if line.strip()], dtype=str, delimiter=",")
    return np.delete(table, class_column, axis=1).astype(float), table[:, class_column]


def newsgroups(paths: Sequence[Path], entry: Entry) -> Labelled:
    """TF-IDF of the training part of four groups, in an order that repacking does not change."""
    documents = {}
    with tarfile.open(paths[0]) as archive:
        for member in archive:
            part, group, name = ("", "", *Path(member.name).parts)[-3:]
            if part == "20news-bydate-train" and group in NEWSGROUPS and member.isfile():
                documents[group, name] = _content(archive, member).decode("latin-1")
    keys = sorted(documents)
    vectorizer = TfidfVectorizer(stop_words="english", max_df=0.5, min_df=2)
    return vectorizer.fit_transform(map(documents.get, keys)), np.array(keys)[:, 0]


def populations(paths: Sequence[Path], entry: Entry) -> Labelled:
    """One Cell Ranger archive for each sorted population. The counts stay sparse."""
    blocks, genes = [], set()
    for path in paths:
        with tarfile.open(path) as archive:
            files = {
                Path(member.name).name: _content(archive, member)
                for member in archive
                if member.isfile() and Path(member.name).name in ("matrix.mtx", "genes.tsv")
            }
        genes.add(files["genes.tsv"])
        counts = scipy.io.mmread(io.BytesIO(files["matrix.mtx"]))
        blocks.append(scipy.sparse.csr_array(counts.T, dtype=np.float32))
    if len(genes) > 1:
        raise ValueError("the archives list different genes")
    names = [path.name.removesuffix("_filtered_gene_bc_matrices.tar.gz") for path in paths]
    return scipy.sparse.vstack(blocks), np.repeat(names, [block.shape[0] for block in blocks])


def _content(archive: tarfile.TarFile, member: tarfile.TarInfo) -> bytes:
    file = archive.extractfile(member)
    assert file
    return file.read()


LAYOUTS: dict[str, Callable[[Sequence[Path], Entry], Labelled]] = {
    parse.__name__: parse
    for parse in (libsvm, usps, idx, class_first, class_last, newsgroups, populations)
}
