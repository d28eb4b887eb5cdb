"""Fetch the panel's data sets, and store each as the one matrix that every method gets.

Usage: python -m streambasis_bench.panel.prepare SCALE REQUEST.json STATUS.json [MIRROR]

Beside the matrix, a table is also stored as it is, and a text as sparse TF-IDF.
"""

import json
import sys
from collections import Counter
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse
from sklearn.datasets import make_blobs, make_moons
from sklearn.decomposition import TruncatedSVD
from sklearn.feature_extraction.text import TfidfTransformer
from sklearn.preprocessing import StandardScaler, normalize

from streambasis.analysis.io import Data
from streambasis.analysis.prepare.preparation import Preparation
from streambasis_bench.datasets import store
from streambasis_bench.datasets.download import Unavailable
from streambasis_bench.datasets.entries import Shape
from streambasis_bench.datasets.generators import Samples
from streambasis_bench.datasets.layouts import Labelled
from streambasis_bench.datasets.panel_sets import PARTS, PanelSet, panel_sets
from streambasis_bench.datasets.prepare import obtain, remedy
from streambasis_bench.datasets.status import Status, Stored
from streambasis_bench.fingerprint import file_digest
from streambasis_bench.panel.inputs import TABLE, TFIDF

LSA_DIRECTIONS = 100
VARIABLE_GENES = 2000


def prepare(sets: list[PanelSet], mirror: str | None) -> Status:
    status, seen = Status(), dict[int, str]()
    checks_overlap = {each.part for each in sets} == set(PARTS)
    for each in sets:  # The design part comes first.
        if each.entry is None:
            data = _made_up(each)
        else:
            try:
                problems, inputs = obtain(each.entry, mirror)
            except Unavailable as error:
                status.missing.append(each.name)
                status.notes.append(f"{each.name} could not be had: {error}.{remedy(each.entry)}")
                continue
            data = problems[""]
            status.files.update(inputs)
        stored = status.datasets[each.name] = _store(each, data)
        status.files.update({str(f): file_digest(f) for f in Path(stored.folder).glob("[!.]*")})
        if checks_overlap and each.part == "design":
            seen |= dict.fromkeys(row_signatures(data.X), each.name)
        elif checks_overlap:
            shared = Counter(seen[row] for row in row_signatures(data.X) if row in seen)
            status.notes.extend(
                f"{count} row(s) of {each.name} look like rows of {name}, of the design part."
                for name, count in shared.items()
            )
    return status


def _store(each: PanelSet, data: Labelled) -> Stored:
    X, table, tfidf = data.X, None, None
    if each.family == "tables":
        table = pd.DataFrame(X).rename(columns=str)
        X = encoded(table)
    elif each.family == "text":
        tfidf = sparse.csr_array(TfidfTransformer(sublinear_tf=True).fit_transform(X))
        X = normalize(TruncatedSVD(LSA_DIRECTIONS, random_state=0).fit_transform(tfidf))
    elif each.family == "cells":
        counts = sparse.csr_array(X, dtype=np.float32)
        X = Preparation.fit(Data(counts), True, False, None, VARIABLE_GENES).apply(counts)
    X = X.toarray() if sparse.issparse(X) else np.asarray(X)
    names, y = np.unique(data.classes, return_inverse=True)
    classes = [str(name) for name in names[int(each.has_noise) :]]
    folder = store.save(f"panel-{each.name}", [Samples(X, y - each.has_noise, classes)])
    if table is not None:
        table.to_parquet(folder / TABLE)
    if tfidf is not None:
        sparse.save_npz(folder / TFIDF, tfidf, compressed=False)
    return Stored(each.name, str(folder), Shape(X.shape[0], X.shape[1], len(classes)))


def encoded(table: pd.DataFrame) -> np.ndarray:
    """Numbers standardized and categories one-hot. A gap gets the mean or the commonest value."""
    numbers = table.select_dtypes("number")
    blocks = [np.nan_to_num(StandardScaler().fit_transform(numbers))] if numbers.size else []
    for _, column in table.drop(columns=numbers.columns).items():
        blocks.append(pd.get_dummies(column.fillna(column.mode()[0]), dtype=float).to_numpy())
    return np.hstack(blocks)


def row_signatures(X: Any) -> list[int]:
    """Equal for equal rows, and for varied rows also if their columns are in another order."""
    rows = sparse.csr_array(pd.get_dummies(X).to_numpy(float) if hasattr(X, "columns") else X)
    signatures = []
    for start, end in zip(rows.indptr, rows.indptr[1:], strict=False):
        values = rows.data[start:end].astype(np.float32)
        if len(np.unique(values)) > 10:  # Fewer, as in short texts, would agree by chance.
            signatures.append(hash(np.sort(values).tobytes()))
        else:
            signatures.append(hash((values.tobytes(), rows.indices[start:end].tobytes())))
    return signatures


def _made_up(each: PanelSet) -> Labelled:
    """A small data set of the family's kind, for `quick`."""
    seed = PARTS.index(each.part)
    if each.family == "shapes":
        return Labelled(*make_moons(150, noise=0.06, random_state=seed))
    X, y = make_blobs(150, 120, centers=3, center_box=(-0.5, 0.5), random_state=seed)
    if each.family == "tables":
        table = pd.DataFrame(X[:, :20]).mask(X[:, 20:40] > 2.5)
        return Labelled(table.assign(kind=pd.cut(y + X[:, -1], 3, labels=[*"abc"])), y)
    counts = np.random.default_rng(seed).poisson(np.exp(X))
    return Labelled(X if each.family == "features" else counts, y)


def main(scale: str, request: str, status: str, mirror: str = "") -> None:
    names = json.loads(Path(request).read_text(encoding="utf-8"))
    prepare([panel_sets(scale)[name] for name in names], mirror or None).write(Path(status))


if __name__ == "__main__":
    main(*sys.argv[1:])
