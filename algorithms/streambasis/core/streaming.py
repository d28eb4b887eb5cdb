"""What every online estimator does with a stream: learn, keep a reservoir, code and label."""

from collections.abc import Callable
from contextlib import AbstractContextManager
from time import perf_counter
from typing import Any, Self

import numpy as np
from sklearn.base import (
    BaseEstimator,
    ClassNamePrefixFeaturesOutMixin,
    ClusterMixin,
    TransformerMixin,
)
from sklearn.exceptions import NotFittedError
from sklearn.utils import Tags, check_random_state
from sklearn.utils.random import sample_without_replacement
from sklearn.utils.validation import check_is_fitted

from streambasis.core.checks import (
    check_counts,
    check_n_clusters,
    check_rows,
    chunks,
    dense_rows,
    float_type,
)
from streambasis.core.labelling import Labeller

LABELLING_ROWS = 10_000  # `fit` learns its labelling rule from at most this many rows
_RESERVOIR_ENTRIES = 2**24  # wide data get a shorter reservoir


class _Memo(dict):
    """Results that can be computed again, and so are no part of a copied or stored model."""

    def __reduce__(self) -> tuple[type, tuple]:
        return _Memo, ()


class StreamingClusterer(
    ClassNamePrefixFeaturesOutMixin, TransformerMixin, ClusterMixin, BaseEstimator
):
    """The state is flat and of a fixed size. Subclasses supply the five methods at the end."""

    n_clusters: int
    reservoir_size: int
    random_state: Any
    components_: np.ndarray

    def fit(self, X: Any, y: None = None) -> Self:
        """Learn from all of X, starting afresh, and label its rows.

        X may be an array, a DataFrame, a sparse matrix or a memory map, of shape
        (n_samples, n_features). It is read a few rows at a time. y is ignored.
        """
        self._check_settings()
        for name in [name for name in vars(self) if name.endswith("_")]:
            delattr(self, name)
        X = check_rows(self, X)
        n = X.shape[0]
        check_n_clusters(self, n)
        self._reset(X)
        self._learn_all(X)
        kept = dense_rows(X, self._some_rows(n, len(self._reservoir)))
        self._reservoir[: len(kept)], self._n_offered = kept, n
        started = perf_counter()
        self._label(X)
        self.label_seconds_ = perf_counter() - started
        return self

    def partial_fit(self, X: Any, y: None = None) -> Self:
        """Learn from the next rows of a stream, in order and once each.

        How the stream is cut into calls does not change the result. Its classes must be mixed.
        Call `predict` for labels. y is ignored.
        """
        self._check_settings()
        first = not self.__sklearn_is_fitted__()
        X = check_rows(self, X, reset=first)
        if first:
            self._reset(X)
        for stale in ("labels_", "label_seconds_", "codes_", "representation_factors_"):
            self.__dict__.pop(stale, None)
        self._maps: np.ndarray | None = None
        self._centres: np.ndarray | None = None
        self._memo = _Memo()
        for rows in chunks(*X.shape):
            block = dense_rows(X, rows, self._reservoir.dtype)
            self._offer(block)
            self._learn_next(block)
        return self

    def transform(self, X: Any) -> np.ndarray:
        """The codes of X's rows under the current atoms, of shape (n_samples, n_atoms)."""
        check_is_fitted(self)
        return self._map_codes(check_rows(self, X, reset=False))

    def predict(self, X: Any) -> np.ndarray:
        """The cluster of each row of X. In a stream, clusters are renamed as the model moves."""
        check_is_fitted(self)
        return self._map_codes(check_rows(self, X, reset=False), self._labeller().assign)

    def __sklearn_is_fitted__(self) -> bool:
        return hasattr(self, "n_samples_seen_")

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.sparse = True
        tags.transformer_tags.preserves_dtype = ["float64", "float32"]
        return tags

    @property
    def _n_features_out(self) -> int:
        return len(self.components_)

    def _check_settings(self) -> None:
        check_n_clusters(self)
        check_counts(self, "reservoir_size")

    def _reset(self, X: Any) -> None:
        # Separate generators keep the draws the same however the stream is cut.
        seeds = check_random_state(self.random_state).randint(2**31 - 1, size=3)
        self._random, self._reservoir_random = map(np.random.RandomState, seeds[:2])
        self._seed = int(seeds[2])
        p, k = X.shape[1], self.n_clusters
        capacity = max(min(self.reservoir_size, _RESERVOIR_ENTRIES // p), 2 * k)
        self._reservoir = np.zeros((capacity, p), float_type(X))
        self._pending = np.zeros((0, p), float_type(X))
        self._n_offered, self._maps, self._centres, self._memo = 0, None, None, _Memo()

    def _offer(self, block: np.ndarray) -> None:
        """Keep the reservoir a uniform sample of the stream (Vitter's algorithm R)."""
        counts = self._n_offered + np.arange(len(block))
        drawn = (self._reservoir_random.random_sample(len(block)) * (counts + 1)).astype(np.int64)
        slots = np.where(counts < len(self._reservoir), counts, drawn)
        for row in np.flatnonzero(slots < len(self._reservoir)):
            self._reservoir[slots[row]] = block[row]
        self._n_offered += len(block)

    def _some_rows(self, n: int, at_most: int) -> np.ndarray:
        size = min(n, at_most)
        return np.sort(sample_without_replacement(n, size, random_state=self._reservoir_random))

    def _map_codes(
        self, X: Any, function: Callable = np.asarray, rows: np.ndarray | None = None
    ) -> np.ndarray:
        n, result = X.shape[0] if rows is None else len(rows), None
        with self._coding() as code:
            for part in chunks(n, X.shape[1]):
                block = dense_rows(X, part if rows is None else rows[part], self._reservoir.dtype)
                values = function(code(block))
                if result is None:
                    result = np.empty((n, *values.shape[1:]), values.dtype)
                result[part] = values
        return np.asarray(result)

    def _label(self, X: Any) -> None:
        if not self._labels_wanted():
            return
        rows = self._some_rows(X.shape[0], max(LABELLING_ROWS, 10 * self.n_clusters))
        codes = self._map_codes(X, rows=rows)
        self._maps, self._centres = labeller = self._new_labeller(codes)
        whole = len(rows) == X.shape[0]
        self.labels_ = labeller.assign(codes) if whole else self._map_codes(X, labeller.assign)

    def _labeller(self) -> Labeller:
        """`fit`'s rule. In a stream old codes go stale, so it is learned from the reservoir."""
        if self._maps is not None and self._centres is not None:
            return Labeller(self._maps, self._centres)
        if not self._labels_wanted():
            raise ValueError("predict needs a labelling, but this estimator's is set to None.")
        if self._n_offered < self.n_clusters:
            raise NotFittedError(
                f"Only {self._n_offered} samples so far, for n_clusters={self.n_clusters}."
            )
        memo = self.__dict__.setdefault("_memo", _Memo())
        if "labeller" not in memo:
            codes = self._map_codes(self._reservoir[: self._n_offered])
            memo["labeller"] = self._new_labeller(codes)
        return memo["labeller"]

    def _learn_all(self, X: Any) -> None:
        raise NotImplementedError

    def _learn_next(self, block: np.ndarray) -> None:
        raise NotImplementedError

    def _coding(self) -> AbstractContextManager[Callable[[np.ndarray], np.ndarray]]:
        """A function from rows, which it may overwrite, to their codes under the current atoms."""
        raise NotImplementedError

    def _labels_wanted(self) -> bool:
        raise NotImplementedError

    def _new_labeller(self, codes: np.ndarray) -> Labeller:
        raise NotImplementedError
