"""The table of labels that `fit`, `cluster` and `predict` all write, and its scores."""

from typing import Any

import numpy as np
import pandas as pd

from streambasis.analysis.explain.scores import score_labels
from streambasis.analysis.io import Data
from streambasis.analysis.io.data import FILE, listing
from streambasis.analysis.io.labels import has_class
from streambasis.core.blocks import row_blocks
from streambasis.core.notes import Note, Part

LAST_COLUMNS = "main_class", "voted_class", "voted_share", "coarser", "finer"


def confidence(estimator: Any, X: Any, clusters: np.ndarray) -> np.ndarray:
    """From 0 to 1: how much of each row's neighbourhood is in its own cluster."""
    shares = [
        estimator.predict_proba(rows)[np.arange(rows.shape[0]), clusters[part]]
        for part, rows in row_blocks(X, "Confidence")
    ]
    return np.concatenate(shares)


def row_names(data: Data, taken: tuple[str, ...]) -> pd.Index:
    """The input's row names, under a heading that no other column of the table has."""
    heading = data.rows.name
    return data.rows.rename("row" if heading is None or heading in taken else heading)


def label_table(data: Data, clusters: np.ndarray, **measures: np.ndarray) -> pd.DataFrame:
    names = row_names(data, ("cluster", "class", *LAST_COLUMNS, *measures, *[FILE] * data.joined))
    table = pd.DataFrame({"cluster": clusters}, names)
    for name, values in measures.items():
        table[name] = np.round(values.astype(float), 4)
    if data.labels is not None:
        table["class"] = data.labels
    if data.joined:
        table[FILE] = data.annotations[FILE].to_numpy()
    return table.reset_index()


def main_classes(labels: np.ndarray, clusters: np.ndarray) -> list[str]:
    """The commonest class in each cluster, or "" where no row has one."""
    known = has_class(labels)
    counts = pd.crosstab(clusters[known], labels[known])
    commonest = counts.idxmax(axis=1) if known.any() else {}
    return [commonest.get(cluster, "") for cluster in range(clusters.max() + 1)]


def note_empty_rows(data: Data, empty: np.ndarray, *lack: Part) -> None:
    if len(names := data.rows[empty]):
        text = f"The clusters of {len(names):,} row(s) mean nothing ({listing(names, 5)}): they "
        lack = lack or ("hold no known word, or nothing but zeros or gaps.",)
        data.notes.append(Note.warning("empty_rows", text, *lack, rows=names))


def note_agreement(data: Data, clusters: np.ndarray) -> None:
    """Say how the clusters agree with the true classes, if there are any."""
    if data.labels is None:
        return
    known = has_class(data.labels)
    text = "No row has a class, so the clusters are not scored."
    if known.any():
        scores = score_labels(pd.factorize(data.labels[known])[0], clusters[known])
        whose = "" if known.all() else f" of the {known.sum():,} rows that have one"
        text = (
            f"Against the classes{whose}: accuracy {scores['accuracy']:.1%}, purity "
            f"{scores['purity']:.1%}, NMI {scores['nmi']:.3f}, ARI {scores['ari']:.3f}."
        )
    data.notes.append(Note("scores", text))
