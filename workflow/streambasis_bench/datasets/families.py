"""How each family of the panel becomes the one matrix that every method gets."""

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

LSA_DIRECTIONS = 100
VARIABLE_GENES = 2000


def as_matrix(X: Any, family: str) -> tuple[np.ndarray, dict[str, Any]]:
    """With the rows' own form, for methods that take it: a typed table, or sparse TF-IDF."""
    if family == "tables":
        table = pd.DataFrame(X).rename(columns=str)
        return encoded(table), {"table": table}
    if family == "text":
        tfidf = sparse.csr_array(TfidfTransformer(sublinear_tf=True).fit_transform(X))
        directions = TruncatedSVD(LSA_DIRECTIONS, random_state=0).fit_transform(tfidf)
        return normalize(directions), {"sparse": tfidf}
    if family == "cells":
        counts = sparse.csr_array(X, dtype=np.float32)
        X = Preparation.fit(Data(counts), True, False, None, VARIABLE_GENES).apply(counts)
    return X.toarray() if sparse.issparse(X) else np.asarray(X), {}


def encoded(table: pd.DataFrame) -> np.ndarray:
    """Numbers standardized and categories one-hot. A gap gets the mean or the commonest value."""
    numbers = table.select_dtypes("number")
    blocks = [np.nan_to_num(StandardScaler().fit_transform(numbers))] if numbers.size else []
    for _, column in table.drop(columns=numbers.columns).items():
        blocks.append(pd.get_dummies(column.fillna(column.mode()[0]), dtype=float).to_numpy())
    return np.hstack(blocks)


def made_up(family: str, seed: int) -> tuple[Any, np.ndarray]:
    """A small data set of the family's kind, and its classes."""
    if family == "shapes":
        return make_moons(150, noise=0.06, random_state=seed)
    X, y = make_blobs(150, 120, centers=3, center_box=(-0.5, 0.5), random_state=seed)
    if family == "tables":
        table = pd.DataFrame(X[:, :20]).mask(X[:, 20:40] > 2.5)
        return table.assign(kind=pd.cut(y + X[:, -1], 3, labels=[*"abc"])), y
    counts = np.random.default_rng(seed).poisson(np.exp(X))
    return X if family == "features" else counts, y
