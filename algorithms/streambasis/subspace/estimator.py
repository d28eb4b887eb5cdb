"""The estimator around OLRSC's step, or ORPCA's: checks, the loop and the labels."""

from collections.abc import Callable
from copy import copy
from functools import partial
from time import perf_counter
from typing import Any, Self

import numpy as np
from sklearn import base
from sklearn.utils import Tags, check_array
from sklearn.utils.validation import check_is_fitted

from streambasis.core import checks
from streambasis.core.encoding import Encoder, predict_rows, transform_rows
from streambasis.core.fading import checked_half_life
from streambasis.core.stored import Stored, public_attributes
from streambasis.core.streaming import Stream, forget, refuse_change
from streambasis.subspace.epochs import epochs
from streambasis.subspace.gaps import observed_rows
from streambasis.subspace.neighbor_labels import SubspaceLabelling, without_shrinkage
from streambasis.subspace.passes import Algorithm, Pass, code_blocks
from streambasis.subspace.scale import Scale
from streambasis.subspace.state import State

WAYS = ("neighbors", "quadratic", "kmeans", "spectral", None)
MAX_SPECTRAL_SAMPLES = 200_000


class SubspaceClusterer(
    base.ClassNamePrefixFeaturesOutMixin,
    base.TransformerMixin,
    base.ClusterMixin,
    base.BaseEstimator,
):
    """A subclass names its step."""

    n_clusters: int
    n_components: int | None
    n_epochs: int | None
    half_life: float | None
    lambda2: float | None
    batch_size: int
    shuffle: bool
    normalize: bool
    dict_init: Any
    assign_labels: str | None
    reservoir_size: int
    callback: Callable[[Any], Any] | None
    random_state: Any
    state_: State
    _stream: Stream
    _labelling: SubspaceLabelling
    _measured: Scale

    def _algorithm(self) -> Algorithm:
        raise NotImplementedError

    def _atoms_for(self, X: Any) -> np.ndarray | None:
        """The rows of Y, if they are not the samples."""
        return None

    def fit(self, X: Any, y: None = None) -> Self:
        """Learn from all of X, starting afresh, and label its rows.

        X may be an array, a DataFrame, a sparse matrix, a memory map or an AnnData, of shape
        (n_samples, n_features). It is read a few rows at a time. NaN is a missing entry. With a
        `half_life`, the rows are a stream: each is seen once, in order. y is ignored.
        """
        self._check_settings()
        forget(self)
        X = checks.check_rows(self, X, gaps=True)
        checks.check_n_clusters(self, n := X.shape[0])
        if len(observed := observed_rows(X)) < self.n_clusters:
            raise ValueError(
                f"Only {len(observed)} rows have an entry that is not NaN, "
                f"for n_clusters={self.n_clusters}."
            )
        if self.assign_labels == "spectral" and n > MAX_SPECTRAL_SAMPLES and not self.half_life:
            raise ValueError(
                f'assign_labels="spectral" compares all pairs and takes {MAX_SPECTRAL_SAMPLES:,} '
                f'samples at most, not {n:,}. Use "neighbors", which is linear.'
            )
        self._start(X)
        if self.half_life:
            self._learn_once(X, observed)
        else:
            self._learn_in_epochs(X, observed)
        if hasattr(self, "codes_"):
            return self.relabel()
        started = perf_counter()
        if self.assign_labels:
            labelling = self._labelling
            label = labelling.label_by_stream if self.half_life else labelling.label_rows
            self.labels_ = label(X, self._label_atoms(), self._encoder(), self._stream)
        self.label_seconds_ = perf_counter() - started
        return self

    def _learn_in_epochs(self, X: Any, observed: np.ndarray) -> None:
        state, way, Y = self.state_, self.assign_labels, self._atoms_for(X)
        order = self._stream.random.permutation(observed) if self.shuffle else observed
        # The paper's two labellings use V, or U and V, from each sample's last visit.
        n_kept = X.shape[0] if way in ("kmeans", "spectral") else 0
        V = np.zeros((n_kept, len(state.D)), state.D.dtype)
        U = np.zeros_like(V if way == "spectral" else V[:0])
        with self._pass() as learning:
            for _ in epochs(state, self.n_epochs, len(order)):
                while (left := len(order) - int(state.t)) > 0:
                    rows = order[-left:][: learning.next_size(left)]
                    Z, unit = learning.scaled(checks.dense_rows(X, rows)), self._scale.unit
                    computed = learning.step(Z) if Y is None else learning.step(Z, Y[rows] / unit)
                    if len(V):
                        V[rows] = computed.V * unit
                    if len(U):
                        U[rows] = computed.U
        if len(V):
            self.codes_ = V
        if len(U):
            self.representation_factors_ = self._algorithm().representation(state, U, V)
        self._stream.fill_from(X)

    def _learn_once(self, X: Any, observed: np.ndarray) -> None:
        stream = self._stream
        with self._pass() as learning:
            for part in checks.chunks(len(observed), X.shape[1]):
                for block in stream.offer(X[observed[part]], learning.half_life):
                    Z = np.concatenate([stream.pending, learning.scaled(block)])
                    while len(Z) and len(Z) >= (size := learning.next_size(len(Z))):
                        learning.step(Z[:size])
                        Z = Z[size:]
                    stream.pending = Z.copy()

    def relabel(self) -> Self:
        """Label the fitted rows anew, by the present `assign_labels` and `n_clusters`.

        A fit with "spectral" allows "spectral" and "kmeans", and one with "kmeans" only that.
        """
        check_is_fitted(self)
        way = self.assign_labels
        needed = {"kmeans": "codes_", "spectral": "representation_factors_"}
        if way not in needed or not hasattr(self, needed[way]):
            raise ValueError(f"The last fit kept too little to relabel by {way!r}. Call fit.")
        checks.check_n_clusters(self, len(V := self.codes_))
        started = perf_counter()
        self._labelling = SubspaceLabelling(way, self.n_clusters, self._stream.seed)
        if way == "kmeans":
            self.labels_ = self._labelling.label_codes(V, self.state_.D)
        else:
            self.labels_ = self._labelling.label_representation(self.representation_factors_, V)
        self.label_seconds_ = perf_counter() - started
        return self

    def partial_fit(self, X: Any, y: None = None) -> Self:
        """Learn from the next rows of a stream, in order and once each.

        How the stream is cut into calls changes nothing but the clusters' numbers. NaN is a
        missing entry. Call `predict` for labels. y is ignored.
        """
        self._check_settings()
        is_new = not self.__sklearn_is_fitted__()
        X = checks.check_rows(self, X, reset=is_new, gaps=True)
        if is_new:
            self._start(X)
        if self._rank() != (d := len(self.state_.D)):
            refuse_change("n_components, or n_clusters in its absence,", f"{d} atoms")
        stream = self._stream
        stream.check_size(self.reservoir_size, self.n_clusters)
        forget(self, "labels_", "label_seconds_", "codes_", "representation_factors_")
        self._labelling = self._labelling.before_more_rows(
            self.assign_labels, self.n_clusters, self._encoder, stream
        )
        self._learn_once(X, observed_rows(X))
        return self

    def transform(self, X: Any) -> Any:
        """The rows' codes, of shape (n_samples, n_components); lazy for a Dask array."""
        return transform_rows(self, X, self._encoder())

    def predict(self, X: Any) -> Any:
        """Each row's cluster; lazy for a Dask array. In a stream, clusters keep their numbers.

        With "spectral" or "kmeans" labels, it can differ from `labels_` on the fitted rows.
        """
        encoder = self._encoder()
        self._labelling = self._labelling.following(self.assign_labels, self.n_clusters)
        labeller = self._labelling.labeller(self._label_atoms(), encoder, self._stream)
        return predict_rows(self, X, encoder, labeller.assign)

    @property
    def components_(self) -> np.ndarray:
        return self.state_.D

    @components_.setter
    def components_(self, basis: np.ndarray) -> None:
        self.state_.D[:] = basis

    @property
    def n_samples_seen_(self) -> int:
        return self.state_.n_seen

    def _rank(self) -> int:
        by_default = 5 * self.n_clusters if self.dict_init is None else len(self.dict_init)
        return self.n_components or by_default

    def _start(self, X: Any) -> None:
        k, p, given = self.n_clusters, X.shape[1], self.dict_init
        basis = None if given is None else check_array(given, input_name="dict_init")
        d = self._rank()
        if basis is not None and basis.shape != (d, p):
            raise ValueError(f"dict_init has shape {basis.shape}, but {(d, p)} is needed.")
        needed = 8 * (8 * d * p + (k + 4) * d * d + 4 * self.batch_size * p)
        checks.require_memory(self, X.shape, needed, "fewer components or features")
        self._stream = stream = Stream.start(X, k, self.reservoir_size, self.random_state)
        self._labelling = SubspaceLabelling(self.assign_labels, k, stream.seed)
        self._measured = Scale()
        basis = stream.random.standard_normal((d, p)) if basis is None else basis
        self.state_ = State.start(basis.astype(stream.dtype), self._algorithm().with_M)

    def _pass(self) -> Pass:
        after_step = partial(self.callback, self) if self.callback else None
        scale, half_life = self._scale, checked_half_life(self.half_life)
        return Pass(self.state_, scale, self._algorithm, self.batch_size, half_life, after_step)

    def _label_atoms(self) -> np.ndarray:
        labelling, D = self._labelling, self.state_.D
        is_needed = labelling.way == "neighbors" and not (labelling.fitted or labelling.recent)
        return without_shrinkage(D, self._algorithm().settings.coding.ridge) if is_needed else D

    def _encoder(self) -> Encoder:
        check_is_fitted(self)
        rule = self._algorithm().settings.coding
        return partial(code_blocks, self.state_.D.copy(), rule, copy(self._scale))

    @property
    def _scale(self) -> Scale:
        """What has been measured so far, under the present settings."""
        scale = self._measured
        scale.follows_data, scale.normalize = self.lambda2 is None, self.normalize
        return scale

    def _check_settings(self) -> None:
        checks.check_n_clusters(self)
        checks.check_counts(
            self, "reservoir_size", "n_components", "n_epochs", "batch_size", "max_coding_iter"
        )
        checks.check_positive(self, "lambda1", "lambda2", "tol")
        checked_half_life(self.half_life)
        checks.check_choice(self, "assign_labels", WAYS)
        checks.check_choice(self, "basis_update", ("sweep", "exact"))

    def _stored_state(self) -> dict[str, Any]:
        values = public_attributes(self)
        if self.__sklearn_is_fitted__():
            values |= self._stream.stored() | self._labelling.stored() | self.state_.stored()
            values |= self._measured.stored()
        return values

    def _restore_state(self, values: dict[str, Any]) -> None:
        public = (file := Stored(values)).public()
        self.__dict__.update({key: public[key] for key in public if not hasattr(type(self), key)})
        if not any(map(file.has, ("components_", "n_samples_seen_"))):
            return
        self._stream = stream = Stream.restored(file, gaps=True)
        self._measured = Scale.restored(file)
        self.state_ = State.restored(file, stream.dtype, self._algorithm().with_M)
        self._labelling = SubspaceLabelling(self.assign_labels, self.n_clusters, stream.seed)
        self._labelling.restore(file, len(self.state_.D))
        if file.has("codes_"):
            file.array("codes_", (None, len(self.state_.D)), stream.dtype)
        if file.has("representation_factors_"):
            file.factors("representation_factors_", len(self.codes_))

    @staticmethod
    def _from_version_1(values: dict[str, Any]) -> dict[str, Any]:
        """There a fitted model's default threshold was the papers'."""
        if "components_" not in values:
            return values
        lambda2 = values.get("lambda2") or Stored(values).count("n_features_in_") ** -0.5
        return values | {"lambda2": lambda2} | Scale().stored()

    def __sklearn_is_fitted__(self) -> bool:
        return hasattr(self, "state_")

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.sparse = tags.input_tags.allow_nan = True
        tags.transformer_tags.preserves_dtype = ["float64", "float32"]
        return tags

    @property
    def _n_features_out(self) -> int:
        return len(self.components_)
