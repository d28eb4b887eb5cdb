"""What the subspace trackers share: the estimator around a compiled loop over the rows."""

from typing import Any, Self

import numpy as np
from sklearn.base import BaseEstimator
from sklearn.utils import Tags, check_random_state

from streambasis.core import checks
from streambasis.core.stored import Stored
from streambasis.core.streaming import forget, refuse_change


class Tracker(BaseEstimator):
    """Follows one subspace through a stream of rows, in which NaN is a missing entry.

    Attributes
    ----------
    components_ : array of shape (n_components, n_features)
        Its rows span the subspace. It is in float64, whatever the input.
    n_samples_seen_ : int
    """

    n_components: int
    random_state: Any
    components_: np.ndarray

    def _check_settings(self) -> None:
        """Refuse bad values of the settings that a subclass adds."""

    def _start(self) -> None:
        """Set up what a subclass keeps beside the basis."""

    def _learn(self, Z: np.ndarray) -> None:
        raise NotImplementedError

    def fit(self, X: Any, y: None = None) -> Self:
        """Start afresh, and make one pass over the rows of X in their order. y is ignored."""
        forget(self)
        return self.partial_fit(X)

    def partial_fit(self, X: Any, y: None = None) -> Self:
        """Learn from the next rows. How the stream is cut does not matter. y is ignored."""
        checks.check_counts(self, "n_components")
        self._check_settings()
        is_new = not hasattr(self, "components_")
        X = checks.check_rows(self, X, reset=is_new, gaps=True)
        if self.n_components > (p := X.shape[1]):
            raise ValueError(f"n_components={self.n_components} is more than n_features={p}.")
        if not is_new and self.n_components != len(self.components_):
            refuse_change("n_components", f"{len(self.components_)} atoms")
        if is_new:
            random = check_random_state(self.random_state)
            start = random.standard_normal((p, self.n_components))
            self.components_ = np.linalg.qr(start).Q.T.copy()
            self.n_samples_seen_ = 0
            self._start()
        for rows in checks.chunks(*X.shape):
            self._learn(Z := checks.dense_rows(X, rows, np.dtype(np.float64)))
            self.n_samples_seen_ += len(Z)
        return self

    def _restore_state(self, values: dict[str, Any]) -> None:
        """The kernels do not check their indices, so the arrays' shapes are checked here."""
        if (file := Stored(values)).has("components_"):
            file.lengths |= {"d": file.count("n_components"), "p": file.count("n_features_in_")}
            file.array("components_", ("d", "p"), np.float64)
            self._check_stored(file)
        self.__dict__.update(file.public())

    def _check_stored(self, file: Stored) -> None:
        """Refuse bad shapes of the arrays that a subclass adds."""

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.sparse = tags.input_tags.allow_nan = True
        return tags
