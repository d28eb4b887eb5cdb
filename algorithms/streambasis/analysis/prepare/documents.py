"""Raw text as rows of TF-IDF."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.preprocessing import normalize

from streambasis.analysis.io import Data
from streambasis.analysis.io.data import listing
from streambasis.core.notes import InputError
from streambasis.core.progress import busy

MAX_WORDS = 20_000
# Chinese and Japanese put no spaces between words, so each of their characters stands for one.
UNSPACED = "\u3040-\u30ff\u4e00-\u9fff"
WORD = rf"[{UNSPACED}]|[^\W\d_{UNSPACED}][^\W_{UNSPACED}]+"


def documents(data: Data) -> pd.Series:
    """Each row's text. Several columns, such as a title and a body, are read as one."""
    first, *others = (data.annotations[name].astype("string").fillna("") for name in data.text)
    return first.str.cat(others, sep=" ") if others else first


@dataclass
class Vocabulary:
    """The words in use, and each one's inverse document frequency."""

    words: list[str]
    idf: np.ndarray

    @classmethod
    def fit(cls, data: Data) -> tuple["Vocabulary", Any]:
        """Also returns the rows, so that the documents are split into words only once."""
        counter = CountVectorizer(
            token_pattern=WORD, stop_words="english", min_df=2, max_features=MAX_WORDS
        )
        try:
            with busy("Counting words"):
                counts = counter.fit_transform(documents(data))
        except ValueError:
            raise InputError(
                f"no two rows of {listing(data.text)} share a word, stop words and numbers apart"
            ) from None
        idf = 1 + np.log((1 + counts.shape[0]) / (1 + np.bincount(counts.indices)))
        self = cls(list(counter.get_feature_names_out()), idf)
        return self, self._weighted(counts)

    def rows(self, data: Data) -> Any:
        counter = CountVectorizer(token_pattern=WORD, vocabulary=self.words)
        return self._weighted(counter.transform(documents(data)))

    def _weighted(self, counts: Any) -> Any:
        rows = sparse.csr_array(counts, dtype=np.float32).sorted_indices()
        rows.data = (1 + np.log(rows.data)) * self.idf[rows.indices].astype(np.float32)
        return normalize(rows)
