"""The estimator around online cvxMF's step, or online MF's: checks, the loop and the labels."""

import warnings
from collections.abc import Callable
from time import perf_counter
from typing import Any, Self

import numpy as np
from sklearn import base
from sklearn.exceptions import ConvergenceWarning
from sklearn.utils import Tags
from sklearn.utils.random import sample_without_replacement
from sklearn.utils.validation import check_is_fitted

from streambasis.convex.coding import least_squares_encoder
from streambasis.convex.state import split
from streambasis.core import checks
from streambasis.core.encoding import Encoder, predict_rows, transform_rows
from streambasis.core.kmeans import CLUSTER_ON
from streambasis.core.labelling import Labelling, too_few
from streambasis.core.stored import Stored, public_attributes
from streambasis.core.streaming import Stream, forget, refuse_change


class OnlineFactorizer(
    base.ClassNamePrefixFeaturesOutMixin,
    base.TransformerMixin,
    base.ClusterMixin,
    base.BaseEstimator,
):
    """A subclass names its state's type, and calls its step."""

    _state_type: Any
    n_clusters: int
    n_representatives: int
    alpha: float | None
    max_iter: int | None
    cluster_on: str | None
    reservoir_size: int
    callback: Callable[[Any], Any] | None
    random_state: Any

    def _step(self, X: np.ndarray, origins: np.ndarray) -> int:
        """A step for each row. Returns the number in which a solve ran out of rounds."""
        raise NotImplementedError

    def fit(self, X: Any, y: None = None) -> Self:
        """Learn from all of X, starting afresh, and label its rows.

        X may be an array, a DataFrame, a sparse matrix, a memory map or an AnnData, of shape
        (n_samples, n_features). It is read a few rows at a time. y is ignored.
        """
        self._check_settings()
        forget(self)
        X = checks.check_rows(self, X)
        checks.check_n_clusters(self, n := X.shape[0])
        self._open_stream(X)
        random = self._stream.random
        first = sample_without_replacement(n, min(n, self._n_start), random_state=random)
        self._start(checks.dense_rows(X, first), first)
        visits = random.randint(n, size=self.max_iter or max(1200, round(20 * np.sqrt(n))))
        for part in checks.chunks(len(visits), X.shape[1]):
            self._learn(checks.dense_rows(X, visits[part]), visits[part])
        self.n_samples_seen_ = n
        self._stream.fill_from(X)
        started = perf_counter()
        if self.cluster_on:
            atoms = self.state_.surrogate.D
            self.labels_ = self._labelling.label_rows(X, atoms, self._encoder(), self._stream)
        self.label_seconds_ = perf_counter() - started
        return self

    def partial_fit(self, X: Any, y: None = None) -> Self:
        """Learn from the next rows of a stream, in order and once each.

        How the stream is cut into calls does not change the result. Its classes must be mixed.
        Call `predict` for labels. y is ignored.
        """
        self._check_settings()
        is_new = not self.__sklearn_is_fitted__()
        X = checks.check_rows(self, X, reset=is_new)
        if is_new:
            self._open_stream(X)
        self._check_unchanged()
        forget(self, "labels_", "label_seconds_")
        stream = self._stream
        self._labelling = Labelling(self.cluster_on, self.n_clusters, stream.seed)
        for block in stream.offer(X):
            origins = self.n_samples_seen_ + np.arange(len(block))
            self.n_samples_seen_ += len(block)
            # The first k·r rows make the start, which is redone from those at hand until then.
            if self.n_iter_ == 0 and (wanted := self._n_start - len(stream.pending)) > 0:
                stream.pending = np.concatenate([stream.pending, block[:wanted]])
                block, origins = block[wanted:], origins[wanted:]
                if len(stream.pending) >= self.n_clusters:
                    self._start(stream.pending, np.arange(len(stream.pending)))
            if len(block):
                stream.pending = stream.pending[:0].copy()
                self._learn(block, origins)
        return self

    def transform(self, X: Any) -> Any:
        """The rows' least-squares codes, of shape (n_samples, n_clusters); lazy for Dask's."""
        return transform_rows(self, X, self._encoder())

    def predict(self, X: Any) -> Any:
        """Each row's cluster; lazy for a Dask array. A stream's clusters may be renumbered."""
        encoder = self._encoder()
        self._labelling = self._labelling.following(self.cluster_on, self.n_clusters)
        labeller = self._labelling.labeller(self.state_.surrogate.D, encoder, self._stream)
        return predict_rows(self, X, encoder, labeller.assign)

    @property
    def components_(self) -> np.ndarray:
        return self.state_.surrogate.D.astype(self._stream.dtype)

    def _open_stream(self, X: Any) -> None:
        k = self.n_clusters
        self._n_start = k * self.n_representatives
        needed = 8 * 3 * self._n_start * (X.shape[1] + self._n_start)
        checks.require_memory(self, X.shape, needed, "fewer representatives or features")
        self._stream = Stream.start(X, k, self.reservoir_size, self.random_state)
        self._labelling = Labelling(self.cluster_on, k, self._stream.seed)
        self.n_iter_, self.n_samples_seen_ = 0, 0

    def _start(self, rows: np.ndarray, origins: np.ndarray) -> None:
        rows = rows.astype(np.float64)
        sets = split(rows, self.n_clusters, self._stream.seed)
        self.state_ = self._state_type.start(rows, origins, sets, self.alpha)
        self.alpha_ = self.state_.surrogate.alpha

    def _learn(self, block: np.ndarray, origins: np.ndarray) -> None:
        block, n_unsolved, g = block.astype(np.float64, copy=False), 0, self.state_.surrogate
        size = 1 if self.callback else len(block)
        for start in range(0, len(block), size):
            n_unsolved += self._step(block[start : start + size], origins[start : start + size])
            self.n_iter_ = g.t
            if self.callback:
                self.callback(self)
        if n_unsolved:
            warnings.warn(
                f"The active-set solver ran out of rounds in {n_unsolved} of {len(block)} steps; "
                f"the surrogate reached {g.total(g.D) / g.t:.6g}.",
                ConvergenceWarning,
                stacklevel=3,
            )

    def _encoder(self) -> Encoder:
        check_is_fitted(self)
        if not hasattr(self, "state_"):
            raise too_few(self.n_samples_seen_, self.n_clusters)
        return least_squares_encoder(self.state_.surrogate.D, self._stream.dtype)

    def _check_settings(self) -> None:
        checks.check_n_clusters(self)
        checks.check_counts(self, "reservoir_size", "n_representatives", "max_iter")
        checks.check_positive(self, "alpha", allow_zero=True)
        checks.check_choice(self, "cluster_on", CLUSTER_ON)

    def _check_unchanged(self) -> None:
        if hasattr(self, "state_") and (k := len(self.state_.surrogate.D)) != self.n_clusters:
            refuse_change("n_clusters", f"{k} atoms")
        if self._n_start != self.n_clusters * self.n_representatives:
            refuse_change("n_clusters or n_representatives", f"{self._n_start} as their product")
        if self.n_iter_ and self.alpha not in (None, self.alpha_):
            refuse_change("alpha", f"{self.alpha_:g}")
        self._stream.check_size(self.reservoir_size, self.n_clusters)

    def _stored_state(self) -> dict[str, Any]:
        values = public_attributes(self)
        if self.__sklearn_is_fitted__():
            values |= self._stream.stored() | self._labelling.stored()
        return values | (self.state_.stored() if hasattr(self, "state_") else {})

    def _restore_state(self, values: dict[str, Any]) -> None:
        self.__dict__.update((file := Stored(values)).public())
        if not self.__sklearn_is_fitted__():
            return
        self._stream = Stream.restored(file)
        self._labelling = Labelling(self.cluster_on, self.n_clusters, self._stream.seed)
        self._n_start = file.count("n_clusters") * file.count("n_representatives")
        self.n_samples_seen_ = file.count("n_samples_seen_")
        if file.count("n_iter_") or file.has("_D") or len(self._stream.pending) >= self._n_start:
            self.state_ = self._state_type.restored(file)
            self._labelling.restore(file, len(self.state_.surrogate.D))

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
