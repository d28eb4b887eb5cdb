"""The online loop that online cvxMF and online MF share: a k-means start, then single steps."""

import warnings
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

import numpy as np
from sklearn.exceptions import ConvergenceWarning, NotFittedError
from sklearn.utils.random import sample_without_replacement

from streambasis.convex.kernels import lasso
from streambasis.core.checks import (
    check_choice,
    check_counts,
    check_positive,
    chunks,
    dense_rows,
    require_memory,
)
from streambasis.core.kmeans import CLUSTER_ON, code_metric, fit_kmeans
from streambasis.core.labelling import Labeller, kmeans_labeller
from streambasis.core.streaming import StreamingClusterer

# The paper's λ = 0.1, for its rows of length 200.
_RELATIVE_ALPHA = 0.1 / 200**2


class OnlineFactorizer(StreamingClusterer):
    """Solves in float64 whatever the input. Subclasses supply `_steps`."""

    n_representatives: int
    alpha: float | None
    max_iter: int | None
    cluster_on: str | None
    callback: Callable[[Any], Any] | None

    @property
    def components_(self) -> np.ndarray:  # type: ignore[override]
        return self._in_input_type(self._D)

    def _in_input_type(self, values: np.ndarray) -> np.ndarray:
        return values.astype(self._reservoir.dtype)

    def _check_settings(self) -> None:
        super()._check_settings()
        check_counts(self, "n_representatives", "max_iter")
        check_positive(self, "alpha", allow_zero=True)
        check_choice(self, "cluster_on", CLUSTER_ON)

    def _reset(self, X: Any) -> None:
        n_start = self.n_clusters * self.n_representatives
        needed = 8 * 3 * n_start * (X.shape[1] + n_start)
        require_memory(self, X.shape, needed, "fewer representatives or features")
        super()._reset(X)
        self.__dict__.pop("_D", None)
        self.n_iter_, self.n_samples_seen_ = 0, 0

    def _learn_all(self, X: Any) -> None:
        n = X.shape[0]
        n_start = min(n, self.n_clusters * self.n_representatives)
        indices = sample_without_replacement(n, n_start, random_state=self._random)
        self._start(dense_rows(X, indices), indices)
        n_steps = self.max_iter or max(1200, round(20 * np.sqrt(n)))
        visits = self._random.randint(n, size=n_steps)
        for part in chunks(n_steps, X.shape[1]):
            self._learn_rows(dense_rows(X, visits[part]), visits[part])
        self.n_samples_seen_ = n

    def _learn_next(self, block: np.ndarray) -> None:
        """The first k·r rows wait for the start, which is redone from those at hand until then."""
        indices = self.n_samples_seen_ + np.arange(len(block))
        self.n_samples_seen_ += len(block)
        wanted = self.n_clusters * self.n_representatives - len(self._pending)
        if self.n_iter_ == 0 and wanted > 0:
            self._pending = np.concatenate([self._pending, block[:wanted]])
            block, indices = block[wanted:], indices[wanted:]
            if len(self._pending) >= self.n_clusters:
                self._start(self._pending, np.arange(len(self._pending)))
        if len(block):
            self._pending = self._pending[:0].copy()
            self._learn_rows(block, indices)

    def _start(self, rows: np.ndarray, indices: np.ndarray) -> np.ndarray:
        """Split the rows into k sets, whose means are the atoms. Returns each row's set."""
        rows, k = rows.astype(np.float64), self.n_clusters
        with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
            sets = fit_kmeans(rows, k, self._seed, n_init=3).labels_.astype(np.int64)
        for empty in np.setdiff1d(np.arange(k), sets):  # duplicated rows can leave a set empty
            sets[np.argmax(sets == np.bincount(sets).argmax())] = empty
        self._D = np.stack([rows[sets == i].mean(axis=0) for i in range(k)])
        self._A, self._B, self._constant = np.zeros((k, k)), np.zeros_like(self._D), 0.0
        relative = _RELATIVE_ALPHA * np.vdot(rows, rows) / len(rows)
        self.alpha_ = float(relative if self.alpha is None else self.alpha)
        return sets

    def _learn_rows(self, block: np.ndarray, indices: np.ndarray) -> None:
        block, n_unsolved = block.astype(np.float64, copy=False), 0
        size = 1 if self.callback else len(block)
        for start in range(0, len(block), size):
            n_unsolved += self._steps(block[start : start + size], indices[start : start + size])
            self.n_iter_ += size
            if self.callback:
                self._last_sample = block[start]
                self.callback(self)
                del self._last_sample
        if n_unsolved:
            D = self._D
            total = np.vdot(D, self._A @ D / 2 - self._B) + self._constant
            warnings.warn(
                f"The active-set solver ran out of rounds in {n_unsolved} of {len(block)} steps; "
                f"the surrogate reached {total / self.n_iter_:.6g}.",
                ConvergenceWarning,
                stacklevel=2,
            )

    def _lasso(self, x: np.ndarray) -> np.ndarray:
        code = np.empty(len(self._D))
        lasso(self._D, np.array(x, np.float64), self.alpha_, code)
        return code

    @contextmanager
    def _coding(self) -> Iterator[Callable[[np.ndarray], np.ndarray]]:
        if not hasattr(self, "_D"):
            raise NotFittedError(
                f"Only {self.n_samples_seen_} samples so far, for n_clusters={self.n_clusters}."
            )
        # Directions that the input's rounding error alone could make are left out.
        inverse = np.linalg.pinv(self._D, rtol=100 * np.finfo(self._reservoir.dtype).eps)
        yield lambda block: block @ inverse.astype(block.dtype, copy=False)

    def _labels_wanted(self) -> bool:
        return self.cluster_on is not None

    def _new_labeller(self, codes: np.ndarray) -> Labeller:
        metric = code_metric(self.components_, str(self.cluster_on))
        return kmeans_labeller(codes, metric, self.n_clusters, self._seed)

    def _steps(self, block: np.ndarray, indices: np.ndarray) -> int:
        """One step for each row. Returns the number of steps in which a solve did not end."""
        raise NotImplementedError
