"""The estimator around online cvxMF's step, or online MF's: checks, the loop and the labels."""

import warnings
from collections.abc import Callable
from time import perf_counter
from typing import Any, Self

import numpy as np
from sklearn import base
from sklearn.exceptions import ConvergenceWarning
from sklearn.utils import Tags, check_scalar
from sklearn.utils.random import sample_without_replacement
from sklearn.utils.validation import check_is_fitted

from streambasis.convex.coding import least_squares_encoder
from streambasis.convex.state import split
from streambasis.convex.strays import LabellingWithoutStrays
from streambasis.convex.survey import Survey, choose_members, find_groups, in_order_of
from streambasis.core import checks
from streambasis.core.encoding import Encoder, predict_rows, transform_rows
from streambasis.core.fading import checked_half_life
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
    adaptive: bool
    half_life: float | None
    cluster_on: str | None
    reservoir_size: int
    callback: Callable[[Any], Any] | None
    random_state: Any
    _labelling: Labelling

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
        checks.check_n_clusters(self, X.shape[0])
        self._open_stream(X)
        self.n_samples_seen_ = self._n_leading_zeros = 0
        if self.half_life is None:
            self._learn_from_draws(X)
        else:
            self._learn_in_order(X)
        started = perf_counter()
        if self.cluster_on:
            labelling, encoder = self._labelling, self._encoder()
            label = labelling.label_by_stream if self.half_life else labelling.label_rows
            self.labels_ = label(X, self.state_.surrogate.D, encoder, self._stream)
        self.label_seconds_ = perf_counter() - started
        return self

    def partial_fit(self, X: Any, y: None = None) -> Self:
        """Learn from the next rows of a stream, in order and once each.

        How the stream is cut into calls changes nothing but the clusters' numbers. Call `predict`
        for labels. y is ignored.
        """
        self._check_settings()
        is_new = not self.__sklearn_is_fitted__()
        X = checks.check_rows(self, X, reset=is_new)
        if is_new:
            self._open_stream(X)
            self.n_samples_seen_ = self._n_leading_zeros = 0
        self._check_unchanged()
        forget(self, "labels_", "label_seconds_")
        self._labelling = self._labelling.before_more_rows(
            self.cluster_on, self.n_clusters, self._encoder, self._stream
        )
        self._learn_in_order(X)
        return self

    def transform(self, X: Any) -> Any:
        """The rows' least-squares codes, of shape (n_samples, n_clusters); lazy for Dask's."""
        return transform_rows(self, X, self._encoder())

    def predict(self, X: Any) -> Any:
        """Each row's cluster; lazy for a Dask array. A cluster keeps its number while it lasts."""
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
        self._labelling = self._new_labelling()
        self._survey: Survey | None = None
        self.n_iter_ = 0
        forget(self, "state_", "alpha_")

    def _new_labelling(self) -> Labelling:
        kind = LabellingWithoutStrays if self.adaptive else Labelling
        return kind(self.cluster_on, self.n_clusters, self._stream.seed)

    def _learn_from_draws(self, X: Any) -> None:
        self.n_samples_seen_ = n = X.shape[0]
        self._stream.fill_from(X)
        random = self._stream.random
        if self.adaptive:
            self._review(n_rows_behind=None)
        else:
            first = sample_without_replacement(n, min(n, self._n_start), random_state=random)
            self._start(checks.dense_rows(X, first), first)
        visits = random.randint(n, size=self.max_iter or max(1200, round(20 * np.sqrt(n))))
        for part in checks.chunks(len(visits), X.shape[1]):
            self._learn(checks.dense_rows(X, visits[part]), visits[part])

    def _learn_in_order(self, X: Any) -> None:
        done = self._pass_leading_zeros(X) if self.adaptive else 0
        stream = self._stream
        while done < X.shape[0]:
            due = self._survey.due if self._survey else self._n_start
            end = done + due - stream.n_offered if self.adaptive else X.shape[0]
            for block in stream.offer(X[done:end], self.half_life):
                self._take(block)
            if self.adaptive and stream.n_offered == due:
                half_life = self.half_life or np.inf
                self._review(n_rows_behind=min(due, half_life / np.log(2)))
            done = end

    def _pass_leading_zeros(self, X: Any) -> int:
        """Begin again at the first row that is not all zero. Returns the rows of X to leave out."""
        if self._n_leading_zeros < self.n_samples_seen_:
            return 0
        for part in checks.chunks(*X.shape):
            if len(signal := np.flatnonzero(checks.dense_rows(X, part).any(axis=1))):
                self.n_samples_seen_ += (n_zeros := part.start + int(signal[0]))
                self._n_leading_zeros = self.n_samples_seen_
                if self._stream.n_offered:
                    self._open_stream(self._stream.reservoir)  # which has the first rows' type
                return n_zeros
        self._n_leading_zeros += X.shape[0]
        return 0

    def _take(self, block: np.ndarray) -> None:
        stream, origins = self._stream, self.n_samples_seen_ + np.arange(len(block))
        self.n_samples_seen_ += len(block)
        # The first k·r rows make the start, which is redone from those at hand until then.
        if self.n_iter_ == 0 and (wanted := self._n_start - len(stream.pending)) > 0:
            first = origins[0] - len(stream.pending)
            stream.pending = np.concatenate([stream.pending, block[:wanted]])
            block, origins = block[wanted:], origins[wanted:]
            if len(stream.pending) >= self.n_clusters:
                self._start(stream.pending, first + np.arange(len(stream.pending)))
        if len(block):
            stream.pending = stream.pending[:0].copy()
            self._learn(block, origins)

    def _review(self, n_rows_behind: float | None) -> None:
        """Start afresh from the stream's sample, unless the sets still suit it.

        In the new sums the sample stands for so many rows, or for itself.
        """
        stream, survey = self._stream, self._survey
        groups = find_groups(stream, self.n_clusters, self._n_start, n_init=1 if survey else 3)
        if survey is None or survey.is_outdated_by(groups):
            groups = in_order_of(groups, survey.centres) if survey else groups
            members, n_passed = choose_members(groups), self.n_samples_seen_ - stream.n_offered
            origins = n_passed + groups.origins[members]
            self._start(groups.rows[members], origins, groups.labels[members])
            n_rows = len(groups.rows)
            self.state_.recall(groups.rows, (n_rows_behind or n_rows) / n_rows)
            self._survey = survey = Survey(groups.centres, int(groups.sizes.min()))
        survey.schedule(groups, stream, self._n_start)

    def _start(self, rows: np.ndarray, origins: np.ndarray, sets: np.ndarray | None = None) -> None:
        rows = rows.astype(np.float64)
        sets = split(rows, self.n_clusters, self._stream.seed) if sets is None else sets
        self.state_ = self._state_type.start(rows, origins, sets, self.alpha)
        self.state_.surrogate.t, self.alpha_ = self.n_iter_, self.state_.surrogate.alpha

    @property
    def _kept(self) -> float:
        """The share of the sums that outlasts a step."""
        return 0.5 ** (1 / (checked_half_life(self.half_life) or np.inf))

    def _learn(self, block: np.ndarray, origins: np.ndarray) -> None:
        block, n_unsolved, g = block.astype(np.float64, copy=False), 0, self.state_.surrogate
        size = 1 if self.callback else len(block)
        for start in range(0, len(block), size):
            rows, places = block[start : start + size], origins[start : start + size]
            if self._survey:  # A row out of reach counts as a step, but teaches nothing.
                is_near = self._survey.distances(rows) <= self._survey.reach
                rows, places = rows[is_near], places[is_near]
                g.t += len(is_near) - len(rows)
            n_unsolved += self._step(rows, places)
            self.n_iter_ = g.t
            if self.callback:
                self.callback(self)
        if n_unsolved:
            warnings.warn(
                f"The active-set solver ran out of rounds in {n_unsolved} of {len(block)} steps; "
                f"the surrogate reached {g.total(g.D) / g.t:.6g}.",
                ConvergenceWarning,
                stacklevel=4,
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
        check_scalar(self.adaptive, "adaptive", (bool, np.bool_))
        checked_half_life(self.half_life)

    def _check_unchanged(self) -> None:
        if hasattr(self, "state_") and (k := len(self.state_.surrogate.D)) != self.n_clusters:
            refuse_change("n_clusters", f"{k} atoms")
        if self._n_start != self.n_clusters * self.n_representatives:
            refuse_change("n_clusters or n_representatives", f"{self._n_start} as their product")
        if self.n_iter_ and self.alpha not in (None, self.alpha_):
            refuse_change("alpha", f"{self.alpha_:g}")
        if self.adaptive != isinstance(self._labelling, LabellingWithoutStrays):
            refuse_change("adaptive", f"adaptive={not self.adaptive}")
        self._stream.check_size(self.reservoir_size, self.n_clusters)

    def _stored_state(self) -> dict[str, Any]:
        values = public_attributes(self)
        if self.__sklearn_is_fitted__():
            values |= self._stream.stored() | self._labelling.stored()
            values |= {"_n_leading_zeros": self._n_leading_zeros}
            values |= self._survey.stored() if self._survey else {}
        return values | (self.state_.stored() if hasattr(self, "state_") else {})

    @staticmethod
    def _from_version_1(values: dict[str, Any]) -> dict[str, Any]:
        return values | {"adaptive": False, "_n_leading_zeros": 0}

    def _restore_state(self, values: dict[str, Any]) -> None:
        self.__dict__.update((file := Stored(values)).public())
        if not self.__sklearn_is_fitted__():
            return
        self._stream = Stream.restored(file)
        self._labelling, self._survey = self._new_labelling(), None
        self._n_leading_zeros = file.count("_n_leading_zeros")
        self._n_start = file.count("n_clusters") * file.count("n_representatives")
        self.n_samples_seen_ = file.count("n_samples_seen_")
        if file.count("n_iter_") or file.has("_D") or len(self._stream.pending) >= self._n_start:
            self.state_ = self._state_type.restored(file)
            self._labelling.restore(file, len(self.state_.surrogate.D))
        if self.adaptive and (self.n_iter_ or self._stream.n_offered >= self._n_start):
            self._survey = Survey.restored(file, self.state_.surrogate.D.shape)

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
