"""The online loop that OLRSC and ORPCA share: code, add to the sums, update the basis."""

import warnings
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from typing import Any

import numpy as np
from scipy.linalg import solve
from sklearn.exceptions import ConvergenceWarning
from sklearn.utils import check_array

from streambasis.core.checks import (
    check_choice,
    check_counts,
    check_positive,
    chunks,
    dense_rows,
    require_memory,
    unit_rows,
)
from streambasis.core.labelling import (
    Labeller,
    kmeans_labeller,
    mean_affinity_labeller,
    quadratic_labeller,
)
from streambasis.core.spectral import spectral_labels
from streambasis.core.streaming import StreamingClusterer
from streambasis.core.threads import Map, blocks, threaded_map
from streambasis.subspace.kernels import (
    ROWS,
    Coder,
    Rule,
    code_rows,
    learn_rows,
    make_coder,
    pursue_rows,
    sweep,
)

MAX_SPECTRAL_SAMPLES = 200_000


class SubspaceClusterer(StreamingClusterer):
    """Subclasses supply the three methods at the end, and say how their steps differ."""

    _pursues_atoms: bool  # whether there is a step 2, and an M
    _clips: bool  # whether atoms stay in the unit ball

    n_components: int | None
    n_epochs: int
    batch_size: int
    shuffle: bool
    normalize: bool
    dict_init: Any
    assign_labels: str | None
    basis_update: str
    max_coding_iter: int
    callback: Callable[[Any], Any] | None

    def _check_settings(self) -> None:
        super()._check_settings()
        check_counts(self, "n_components", "n_epochs", "batch_size", "max_coding_iter")
        check_positive(self, "lambda1", "lambda2", "tol")
        check_choice(self, "assign_labels", ("quadratic", "kmeans", "spectral", None))
        check_choice(self, "basis_update", ("sweep", "exact"))

    def _reset(self, X: Any) -> None:
        d, p = self.n_components or 5 * self.n_clusters, X.shape[1]
        if self.dict_init is not None:
            start = check_array(self.dict_init, input_name="dict_init")
            d = self.n_components or len(start)
            if start.shape != (d, p):
                raise ValueError(f"dict_init has shape {start.shape}, but {(d, p)} is needed.")
        needed = 8 * (8 * d * p + (self.n_clusters + 4) * d * d + 4 * self.batch_size * p)
        require_memory(self, X.shape, needed, "fewer components or features")
        super()._reset(X)
        if self.dict_init is None:
            start = self._random.standard_normal((d, p))
        self.components_ = D = np.array(start, self._reservoir.dtype, order="C")
        self._A, self._B = np.zeros((d, d), D.dtype), np.zeros_like(D)
        self._M = np.zeros((d if self._pursues_atoms else 0, p), D.dtype)
        self._t, self.n_samples_seen_ = 0, 0

    def _prepared(self, block: np.ndarray) -> np.ndarray:
        return unit_rows(block) if self.normalize else block

    def _atoms_for(self, X: Any) -> np.ndarray | None:
        """The rows of Y, or None for the samples themselves."""
        return None

    def _learn_all(self, X: Any) -> None:
        n, D, Y = X.shape[0], self.components_, self._atoms_for(X)
        if self.assign_labels == "spectral" and n > MAX_SPECTRAL_SAMPLES:
            raise ValueError(
                f'assign_labels="spectral" compares all pairs and takes {MAX_SPECTRAL_SAMPLES:,} '
                f'samples at most, not {n:,}. Use "quadratic", which is linear.'
            )
        order = self._random.permutation(n) if self.shuffle else np.arange(n)
        V, U = (
            np.empty((n if self.assign_labels in users else 0, len(D)), D.dtype)
            for users in (["kmeans", "spectral"], ["spectral"])
        )
        with self._solving() as run:
            for _ in range(self.n_epochs):
                self._M[:], self._t = 0, 0
                while self._t < n:
                    rows = order[self._t : self._t + self._step_size(n - self._t)]
                    Z = self._prepared(dense_rows(X, rows))
                    codes, coefficients = self._step(Z, Z if Y is None else Y[rows], run)
                    if len(V):
                        V[rows] = codes
                    if len(U):
                        U[rows] = coefficients
        if len(V):
            self.codes_ = V
        if len(U):
            self.representation_factors_ = self._factors(U, V)

    def _learn_next(self, block: np.ndarray) -> None:
        rows = np.concatenate([self._pending, self._prepared(block)])
        with self._solving() as run:
            while len(rows) and len(rows) >= (size := self._step_size(len(rows))):
                self._step(rows[:size], rows[:size], run)
                rows = rows[size:]
        self._pending = rows.copy()

    @contextmanager
    def _solving(self) -> Iterator[Map]:
        """Lend threads to a run of steps, and report once how its solves went."""
        self._worst_excess = 0.0
        try:
            with threaded_map() as run:
                yield run
        except np.linalg.LinAlgError as error:
            raise ValueError(
                "The basis became singular: the data's scale is too large for the lambdas. "
                "Use normalize=True, or rescale the data."
            ) from error
        finally:
            excess = self.__dict__.pop("_worst_excess")
            self.__dict__.pop("_last_batch", None)
        self._warn_if_unsettled(excess)

    def _warn_if_unsettled(self, excess: float) -> None:
        if excess > 1:
            warnings.warn(
                f"Coding stopped at max_coding_iter={self.max_coding_iter} with a last change of "
                f"up to {excess:.3g} times the tolerance.",
                ConvergenceWarning,
                stacklevel=2,
            )

    def _is_per_sample(self) -> bool:
        return self.batch_size == 1 and self.basis_update == "sweep"

    def _step_size(self, available: int) -> int:
        if self._is_per_sample():
            return 1 if self.callback else next(chunks(available, self._B.shape[1])).stop
        if self.basis_update == "exact":
            return self.batch_size
        # The sweep needs many early steps to turn the random start into a basis.
        return min(self.batch_size, max(self.n_samples_seen_ // 8, 1))

    def _step(self, Z: np.ndarray, Y: np.ndarray, run: Map) -> tuple[np.ndarray, np.ndarray]:
        """Learn from one mini-batch, or from many single samples in turn. Returns V and U."""
        D, rule = self.components_, self._rule()
        (V, U), E = np.zeros((2, len(Z), len(D)), D.dtype), np.zeros_like(Z)
        lambda3, rho = self._weights(self._t + np.arange(1.0, len(Z) + 1))
        self._t, self.n_samples_seen_ = self._t + len(Z), self.n_samples_seen_ + len(Z)
        if self._is_per_sample():
            state = D, self._A, self._B, self._M
            excess = learn_rows(Z, Y, state, rule, lambda3, rho, self._clips, (V, E, U))
        else:
            coder = self._basis_coder()
            jobs = [partial(pursue_rows, Y, D, self._M, lambda3, U)] * self._pursues_atoms + [
                partial(code_rows, Z[rows], coder, rule, V[rows], E[rows])
                for rows in blocks(len(Z), ROWS)
            ]
            excess = max(run(lambda job: job() or 0.0, jobs))
            self._A += V.T @ V
            self._B += V.T @ (Z - E)
            self._update_basis()
        self._worst_excess = max(self._worst_excess, excess)
        if self.callback:
            self._last_batch = Z, V, E, U
            self.callback(self)
        return V, U

    def _update_basis(self) -> None:
        D, rho = self.components_, float(self._weights(np.array([self._t]))[1][0])
        if self.basis_update == "sweep":
            sweep(D, self._A, self._B, self._M, rho, self._clips)
            return
        targets = self._B + rho * self._M if self._pursues_atoms else self._B
        D[:] = solve(self._A + rho * np.eye(len(D)), targets, assume_a="pos")
        if self._clips:
            D /= np.maximum(np.linalg.norm(D, axis=1, keepdims=True), 1)

    def _basis_coder(self) -> Coder:
        return make_coder(np.require(self.components_, requirements="W"), self._rule().ridge)

    def _encode(self, Z: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Step 1 for prepared rows: their codes V and errors E."""
        V, E, excess = self._solve_rows(Z, self._basis_coder())
        self._warn_if_unsettled(excess)
        return V, E

    def _solve_rows(self, Z: np.ndarray, coder: Coder) -> tuple[np.ndarray, np.ndarray, float]:
        Z, rule = np.ascontiguousarray(Z), self._rule()
        V, E = np.zeros((len(Z), len(coder.D)), coder.D.dtype), np.zeros_like(Z)
        parts = blocks(len(Z), ROWS)
        with threaded_map() as run:
            excess = max(run(lambda rows: code_rows(Z[rows], coder, rule, V[rows], E[rows]), parts))
        return V, E, excess

    @contextmanager
    def _coding(self) -> Iterator[Callable[[np.ndarray], np.ndarray]]:
        coder, worst = self._basis_coder(), 0.0

        def code(block: np.ndarray) -> np.ndarray:
            nonlocal worst
            V, _, excess = self._solve_rows(self._prepared(block), coder)
            worst = max(worst, excess)
            return V

        yield code
        self._warn_if_unsettled(worst)

    def _labels_wanted(self) -> bool:
        return self.assign_labels is not None

    def _new_labeller(self, codes: np.ndarray) -> Labeller:
        if self.assign_labels == "kmeans":
            identity = np.eye(codes.shape[1], dtype=codes.dtype)
            return kmeans_labeller(codes, identity, self.n_clusters, self._seed)
        return quadratic_labeller(codes, self.n_clusters, self._seed)

    def _label(self, X: Any) -> None:
        """The paper's two labellings use the codes from each sample's last visit."""
        if self.assign_labels == "kmeans":
            labeller = self._new_labeller(self.codes_)
            self.labels_ = labeller.assign(self.codes_)
        elif self.assign_labels == "spectral":
            k = self.n_clusters
            self.labels_ = spectral_labels(self.representation_factors_, k, self._seed)
            labeller = mean_affinity_labeller(self.codes_, self.labels_, k)
        else:
            return super()._label(X)
        self._maps, self._centres = labeller

    def _rule(self) -> Rule:
        raise NotImplementedError

    def _weights(self, t: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """λ3 and ρ at the given steps of an epoch."""
        raise NotImplementedError

    def _factors(self, U: np.ndarray, V: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """A pair whose product is the n×n representation."""
        raise NotImplementedError
