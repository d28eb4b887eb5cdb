"""How long the rows are and how well they fit: the scale that the default threshold follows.

The papers' threshold is 1/√p, the size of a unit row's typical entry. It finds the gross errors
only if they do not set the row's length themselves, and if they are larger than that entry.
"""

from dataclasses import dataclass
from typing import Any, Self

import numpy as np

from streambasis.core.compiling import FAST_SUMS, kernel
from streambasis.core.loops import dot
from streambasis.core.stored import Stored

OUTSIZED = 4  # times the entries' mean size, which for normal entries is 3.2 deviations
# Huber's threshold of 1.345 deviations, in units of the median size of normal residuals. With a
# wider one, many gross errors pull hard enough for spare atoms to learn them.
HUBER = 1.345 * 1.4826
# Exact data would take the threshold to 0. Coding would then be slow, and learning would stop.
NARROWEST = 0.1
PROBE_EVERY = 8  # rows; the threshold follows about as many of the last probes


@dataclass
class Scale:
    """With `follows_data` off, it does no more than the papers' scaling to unit length."""

    follows_data: bool = True
    normalize: bool = True
    narrowing: float = 1.0  # the threshold, as a share of the papers'
    log_length: float = (
        0.0  # the mean logarithm of the rows' lengths without their outsized entries
    )
    n_measured: float = 0.0

    @property
    def unit(self) -> float:
        """The one length by which all rows are divided, and their codes multiplied again."""
        return float(np.exp(self.log_length)) if self.follows_data else 1.0

    @property
    def share(self) -> float:
        return self.narrowing if self.follows_data else 1.0

    def apply(self, Z: np.ndarray) -> np.ndarray:
        """Scale the rows in place, and return them."""
        Z = self._normalized(Z)
        Z /= self.unit
        return Z

    def measure_and_apply(self, Z: np.ndarray, kept: float) -> np.ndarray:
        """As `apply`, for new rows. Each fades the earlier ones by the factor `kept`.

        No row is scaled by its own outsized entries alone, for they need not be errors: a face that
        is mostly in shadow has them too.
        """
        Z = self._normalized(Z)
        if self.follows_data:
            self.log_length, self.n_measured = _divide_by_running_length(
                Z, row_lengths(Z, OUTSIZED), self.log_length, self.n_measured, kept
            )
        return Z

    def _normalized(self, Z: np.ndarray) -> np.ndarray:
        if self.normalize:
            _to_unit_length(Z)
        return Z

    def follow_residuals(self, Z: np.ndarray, fits: np.ndarray, n_atoms: int) -> None:
        """From scaled rows, and their fits under a basis that had not yet learned from them."""
        self.narrowing = _narrowing(Z, fits, n_atoms, self.narrowing)

    def stored(self) -> dict[str, Any]:
        values = self.narrowing, self.log_length, self.n_measured
        return {"_scale": np.array(values)}

    @classmethod
    def restored(cls, file: Stored) -> Self:
        narrowing, log_length, count = file.array("_scale", (3,), np.float64).tolist()
        return cls(narrowing=narrowing, log_length=log_length, n_measured=count)


@kernel(fastmath=FAST_SUMS)
def row_lengths(Z: np.ndarray, outsized: float) -> np.ndarray:
    """Each row's length if its gaps, and its outsized entries, were like the other entries.

    Zeros have no say in what is outsized, or in a sparse row every other entry would be.
    """
    lengths, real, p = np.zeros(len(Z)), Z.dtype.type, Z.shape[1]
    for row in range(len(Z)):
        z, bound, count_before = Z[row], real(np.inf), -1
        while True:
            total, squares, count, n_zeros = real(0), real(0), 0, 0
            for i in range(p):
                size = abs(z[i]) if abs(z[i]) <= bound else real(0)  # a gap fails the test too
                total, squares = total + size, squares + size * size
                count, n_zeros = count + (size > 0), n_zeros + (z[i] == 0)
            if count in (0, count_before):
                break
            lengths[row] = np.sqrt(np.float64(squares) * p / (count + n_zeros))
            bound, count_before = min(bound, real(outsized * total / count)), count
    return lengths


@kernel(fastmath=FAST_SUMS)
def _to_unit_length(Z: np.ndarray) -> None:
    for row in range(len(Z)):
        length = np.sqrt(dot(Z[row], Z[row], Z.shape[1]))
        if np.isnan(length):
            length = Z.dtype.type(row_lengths(Z[row : row + 1], np.inf)[0])
        if length > 0:
            for i in range(Z.shape[1]):
                Z[row, i] /= length


@kernel()
def _divide_by_running_length(
    Z: np.ndarray, lengths: np.ndarray, log_length: float, count: float, kept: float
) -> tuple[float, float]:
    """Row by row, so that it does not matter how the stream is cut."""
    for row in range(len(Z)):
        if lengths[row] > 0:
            count = kept * count + 1
            log_length += (np.log(lengths[row]) - log_length) / count
            factor = Z.dtype.type(np.exp(-log_length))
            for i in range(Z.shape[1]):
                Z[row, i] *= factor
    return log_length, count


@kernel()
def _narrowing(Z: np.ndarray, fits: np.ndarray, n_atoms: int, narrowing: float) -> float:
    """Zeros are left out here too: in sparse rows they are most entries, and always fit.

    So are the least residuals, one for each atom, which a code can fit whatever the noise is.
    """
    sizes = np.empty(Z.shape[1])
    for row in range(len(Z)):
        count = 0
        for i in range(len(sizes)):
            sizes[count] = abs(Z[row, i] - fits[row, i])
            count += abs(Z[row, i]) > 0
        if count:
            middle = min((count + n_atoms) // 2, count - 1)
            wanted = HUBER * np.partition(sizes[:count], middle)[middle] * np.sqrt(len(sizes))
            narrowing += (min(max(wanted, NARROWEST), 1.0) - narrowing) / PROBE_EVERY
    return narrowing
