"""What OLRSC and ORPCA carry from step to step, and what a step returns.

Samples and atoms are rows, so the papers' D, B and M are transposed here.
"""

from dataclasses import dataclass
from typing import Any, NamedTuple, Self

import numpy as np

from streambasis.core.stored import Stored


@dataclass
class State:
    """A step changes it in place. Its size does not depend on the number of samples."""

    D: np.ndarray  # d×p, the basis
    A: np.ndarray  # d×d, Σ vᵀv
    B: np.ndarray  # d×p, Σ vᵀ(z − e)
    M: np.ndarray  # d×p, Σ uᵀy over this epoch; it has no rows for ORPCA
    t: float = 0  # the samples of this epoch, which fade like the sums
    n_seen: int = 0  # and of all epochs

    @classmethod
    def start(cls, basis: np.ndarray, with_M: bool = True) -> Self:
        D = np.array(basis, order="C")
        d, p = D.shape
        return cls(
            D, np.zeros((d, d), D.dtype), np.zeros_like(D), np.zeros((d * with_M, p), D.dtype)
        )

    def new_epoch(self) -> None:
        """As in the authors' program, D, A and B carry over."""
        self.M[:], self.t = 0, 0

    def fade(self, kept: float) -> None:
        """M fades too, or it would hold on to the old basis."""
        self.A *= kept
        self.B *= kept
        self.M *= kept
        self.t *= kept

    def next_times(self, n_samples: int) -> np.ndarray:
        return self.t + np.arange(1.0, n_samples + 1)

    def advance(self, n_samples: int) -> None:
        self.t, self.n_seen = self.t + n_samples, self.n_seen + n_samples

    def stored(self) -> dict[str, Any]:
        sums = {"_A": self.A, "_B": self.B, "_M": self.M}
        return {"components_": self.D, **sums, "_t": self.t, "n_samples_seen_": self.n_seen}

    @classmethod
    def restored(cls, file: Stored, dtype: np.dtype, with_M: bool) -> Self:
        D = file.array("components_", (None, file.count("n_features_in_")), dtype)
        d, p = D.shape
        A, B = file.array("_A", (d, d), dtype), file.array("_B", (d, p), dtype)
        M = file.array("_M", (d * with_M, p), dtype)
        return cls(D, A, B, M, file.number("_t"), file.count("n_samples_seen_"))


class Computed(NamedTuple):
    """A row for each sample of a step."""

    V: np.ndarray  # the codes
    E: np.ndarray  # the sparse errors
    U: np.ndarray  # the atoms' coefficients; 0 for ORPCA
    excess: float  # above 1 if a sample's coding ran out of rounds: its last change over the tol
