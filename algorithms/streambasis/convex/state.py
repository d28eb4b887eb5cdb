"""What the online factorizations carry from step to step. Samples and atoms are rows.

All is in float64, whatever the input.
"""

import warnings
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
from sklearn.exceptions import ConvergenceWarning

from streambasis.convex.coding import lasso
from streambasis.convex.hulls import Hulls, equal_hulls
from streambasis.core.kmeans import fit_kmeans
from streambasis.core.stored import Stored

_RELATIVE_ALPHA = 0.1 / 200**2  # the paper's λ = 0.1, for its rows of length 200


def split(rows: np.ndarray, k: int, seed: int, n_init: int = 3) -> np.ndarray:
    """The start: each row's set, by k-means."""
    with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
        sets = fit_kmeans(rows, k, seed, n_init).labels_.astype(np.int64)
    for empty in np.setdiff1d(np.arange(k), sets):  # duplicated rows can leave a set empty
        sets[np.argmax(sets == np.bincount(sets).argmax())] = empty
    return sets


@dataclass
class Surrogate:
    """t·ĝ_t(D) = ½·tr(DᵀAD) − tr(DᵀB) + constant, and the atoms that it has led to."""

    D: np.ndarray  # k×m, the atoms
    A: np.ndarray  # k×k, Σ αᵀα
    B: np.ndarray  # k×m, Σ αᵀx
    alpha: float  # the lasso's λ
    constant: float = 0.0  # Σ ½‖x‖² + λ‖α‖₁
    t: int = 0  # the steps so far

    @classmethod
    def start(cls, rows: np.ndarray, sets: np.ndarray, alpha: float | None) -> Self:
        """Each atom is the mean of its set. By default λ is relative to the rows' scale."""
        D = np.stack([rows[sets == i].mean(axis=0) for i in range(sets.max() + 1)])
        relative = _RELATIVE_ALPHA * np.vdot(rows, rows) / len(rows)
        A = np.zeros((len(D), len(D)))
        return cls(D, A, np.zeros_like(D), float(relative if alpha is None else alpha))

    def recall(self, rows: np.ndarray, weight: float) -> None:
        """Let the sums be those of these rows under the present atoms, each with this weight."""
        codes = np.empty((len(rows), len(self.D)))
        for row, code in zip(rows, codes, strict=True):
            lasso(self.D, row, self.alpha, code)
        self.A, self.B = weight * (codes.T @ codes), weight * (codes.T @ rows)
        self.constant = weight * float(np.vdot(rows, rows) / 2 + self.alpha * np.abs(codes).sum())

    def total(self, D: np.ndarray) -> float:
        """t·ĝ_t at the given atoms."""
        return float(np.vdot(D, self.A @ D / 2 - self.B)) + self.constant

    def stored(self) -> dict[str, Any]:
        return {"_D": self.D, "_A": self.A, "_B": self.B, "_constant": self.constant}

    @classmethod
    def restored(cls, file: Stored) -> Self:
        D = file.array("_D", (None, file.count("n_features_in_")), np.float64)
        A, B = file.array("_A", (len(D), len(D)), np.float64), file.array("_B", D.shape, np.float64)
        return cls(D, A, B, file.number("alpha_"), file.number("_constant"), file.count("n_iter_"))


@dataclass
class State:
    """Online cvxMF's state. A step changes it in place."""

    surrogate: Surrogate
    hulls: Hulls

    @classmethod
    def start(
        cls, rows: np.ndarray, origins: np.ndarray, sets: np.ndarray, alpha: float | None
    ) -> Self:
        return cls(Surrogate.start(rows, sets, alpha), equal_hulls(rows, origins, sets))

    def recall(self, rows: np.ndarray, weight: float) -> None:
        self.surrogate.recall(rows, weight)
        own_sums = self.surrogate.B[self.hulls.sets]
        self.hulls.linear[:] = np.einsum("ij,ij->i", self.hulls.rows, own_sums)

    @property
    def weights(self) -> np.ndarray:
        """k×N: a row for each atom, with a column for each member of any set."""
        own = self.hulls.sets[:-1] == np.arange(len(self.surrogate.D))[:, None]
        return own * self.hulls.weights[:-1]

    def stored(self) -> dict[str, Any]:
        hulls = {f"_{name}": array for name, array in self.hulls._asdict().items()}
        return self.surrogate.stored() | hulls

    @classmethod
    def restored(cls, file: Stored) -> Self:
        surrogate = Surrogate.restored(file)
        k, m = surrogate.D.shape
        n = len(rows := file.array("_rows", (None, m), np.float64))
        linear, weights = (file.array(key, (n,), np.float64) for key in ("_linear", "_weights"))
        sets, origins = (file.array(key, (n,), np.int64) for key in ("_sets", "_origins"))
        if not set(sets) == set(sets[:-1]) == set(range(k)):
            raise ValueError(f"_sets must give each of the {k} atoms a member, and name no other")
        if weights.min() < 0 or not np.allclose(np.bincount(sets[:-1], weights[:-1]), 1):
            raise ValueError("_weights must not be negative, and must sum to 1 in each set")
        gram = file.array("_gram", (n, n), np.float64)
        return cls(surrogate, Hulls(rows, gram, linear, weights, sets, origins))
