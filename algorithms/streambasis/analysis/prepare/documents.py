"""Raw text as rows of TF-IDF."""

import unicodedata
from dataclasses import dataclass
from functools import cache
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


@cache
def word_pattern(keeps_marks: bool) -> str:
    """Python's letters lack the combining marks, in which many scripts write their vowels."""
    codes = range(0x300, 0x1F000 if keeps_marks else 0)
    marks = "".join(chr(code) for code in codes if unicodedata.category(chr(code))[0] == "M")
    more = rf"(?:[^\W_{UNSPACED}]|[{marks}\u200c\u200d])" if marks else rf"[^\W_{UNSPACED}]"
    return rf"[{UNSPACED}]|[^\W\d_{UNSPACED}]{more}+"


def documents(data: Data) -> pd.Series:
    """Each row's text. Several columns, such as a title and a body, are read as one."""
    first, *others = (data.annotations[name].astype("string").fillna("") for name in data.text)
    return first.str.cat(others, sep=" ") if others else first


@dataclass
class Vocabulary:
    """The words in use, and each one's inverse document frequency."""

    words: list[str]
    idf: np.ndarray
    keeps_marks: bool = False  # Models of format version 1 split words at them.

    @classmethod
    def fit(cls, data: Data) -> tuple["Vocabulary", Any]:
        """Also returns the rows, so that the documents are split into words only once."""
        counter = CountVectorizer(
            token_pattern=word_pattern(True), min_df=2, max_features=MAX_WORDS
        )
        try:
            with busy("Counting words"):
                counts = counter.fit_transform(documents(data).str.normalize("NFC"))
        except ValueError:
            raise InputError(f"no two rows of {listing(data.text)} share a word") from None
        # The commonest words weigh next to nothing, in any language.
        idf = np.log((1 + counts.shape[0]) / np.bincount(counts.indices))
        self = cls(list(counter.get_feature_names_out()), idf, keeps_marks=True)
        return self, self._weighted(counts)

    def rows(self, data: Data) -> Any:
        counter = CountVectorizer(
            token_pattern=word_pattern(self.keeps_marks), vocabulary=self.words
        )
        texts = documents(data).str.normalize("NFC") if self.keeps_marks else documents(data)
        return self._weighted(counter.transform(texts))

    def _weighted(self, counts: Any) -> Any:
        rows = sparse.csr_array(counts, dtype=np.float32).sorted_indices()
        rows.data = (1 + np.log(rows.data)) * self.idf[rows.indices].astype(np.float32)
        return normalize(rows)
