"""The rounds of SSC's ADMM, for a block of samples at a time.

Atoms p_i and samples are rows. With ρ = μ2/μ1, K = (PᵀP + ρI)⁻¹ and Woodbury's identity, both
multipliers fold into one vector r of the data's dimension. From r = z and c = 0, a round is

    h = K·r,    c' = soft(c + P·h, 1/μ2),    r' = r + z + Pᵀ(c − 2c'),

with the sample's own coefficient held at 0. The noise form also takes ρ·h from r'.

Nearly all of P·h is too small to lift a zero of c. Since |p_i·(h − h0)| ≤ ‖p_i‖_K·‖h − h0‖_{K⁻¹},
one full product at h0 tells for each atom how far h may drift before it needs another look.
So the iterates are those of the plain rounds, for a fraction of their work.
"""

import numpy as np
from numba import njit
from scipy import sparse

# Costs in units of one stored entry of P in a sparse dot product. They affect only the speed.
_DENSE_ENTRY_COST, _ATOM_COST, _LISTING_COST = 0.04, 30, 4


class Rounds:
    """The problem for the atoms P, whose first rows are the samples."""

    def __init__(self, P: np.ndarray, rho: float, threshold: float, is_noisy: bool) -> None:
        self._P, self._threshold = P, P.dtype.type(threshold)
        self._damping = rho if is_noisy else 0.0
        rows = sparse.csr_array(P)
        self._rows = rows.indptr.astype(np.int64), rows.indices.astype(np.uint32), rows.data
        double = P.astype(np.float64, copy=False)
        self._K = np.linalg.inv(double.T @ double + rho * np.eye(P.shape[1])).astype(P.dtype)
        self._reach = np.sqrt(np.maximum(np.einsum("ij,ij->i", P @ self._K, P), 1e-12))
        # Atoms that are safe beyond this drift are not even listed.
        self._horizon = P.dtype.type(0.6 * threshold / np.median(self._reach))
        self._refresh_cost = len(P) * (_LISTING_COST + _DENSE_ENTRY_COST * P.shape[1])

    def run(self, samples: slice, max_iter: int, tol: float) -> tuple[sparse.csr_array, int, float]:
        """The samples' coefficients as rows, the rounds made and the largest residual."""
        P, Z = self._P, self._P[samples]
        R, fitted, H0, R0 = Z.copy(), np.zeros_like(Z), np.zeros_like(Z), np.zeros_like(Z)
        shape = len(Z), len(P)
        counts, atoms = np.zeros(len(Z), np.int64), np.empty(shape, np.uint32)
        values = np.empty(shape, P.dtype)
        lists = counts, atoms, values, np.empty(shape, P.dtype)
        work, spent, age = np.zeros((3, len(Z)))
        for n_iter in range(1, max_iter + 1):
            H = R @ self._K
            drift = np.sqrt(np.abs(np.einsum("ij,ij->i", H - H0, R - R0)))
            # A full product pays once a round costs more than the mean since the last one.
            stale = np.flatnonzero((drift > self._horizon) | (work * age >= spent))
            _list_atoms(
                H[stale] @ P.T, stale, samples.start, self._reach, self._threshold,
                self._horizon, *lists,
            )  # fmt: skip
            H0[stale], R0[stale], drift[stale] = H[stale], R[stale], 0
            spent[stale], age[stale] = self._refresh_cost, 0

            R += fitted
            change = _threshold(H, drift, self._threshold, *self._rows, *lists, fitted, work)
            misfit = Z - fitted - self._damping * H if self._damping else Z - fitted
            R += misfit
            R -= fitted
            spent += work
            age += 1
            if tol > 0 or n_iter == max_iter:
                residual = max(change, float(np.abs(misfit).max()))
                if residual < tol:
                    break

        used = [np.flatnonzero(row[:count]) for row, count in zip(values, counts, strict=True)]
        where = np.repeat(np.arange(len(Z)), [len(u) for u in used]), np.concatenate(used)
        return sparse.csr_array((values[where], (where[0], atoms[where])), shape), n_iter, residual


@njit(cache=True, nogil=True)
def _list_atoms(
    products: np.ndarray,
    stale: np.ndarray,
    first_sample: int,
    reach: np.ndarray,
    threshold: float,
    horizon: float,
    counts: np.ndarray,
    atoms: np.ndarray,
    values: np.ndarray,
    slack: np.ndarray,
) -> None:
    """List each stale sample's atoms, with the drift up to which their coefficient stays 0."""
    held, bar = np.zeros_like(reach), threshold - horizon * reach
    for row, j in enumerate(stale):
        product = products[row]
        for at in range(counts[j]):
            if values[j, at] != 0:
                held[atoms[j, at]], product[atoms[j, at]] = values[j, at], np.inf
        product[first_sample + j] = np.nan  # fails every comparison, so it is never listed
        count = 0
        for i in range(len(reach)):
            atoms[j, count] = i
            count += abs(product[i]) >= bar[i]
        for at in range(count):
            atom = atoms[j, at]
            slack[j, at] = (threshold - abs(product[atom])) / reach[atom]
            values[j, at], held[atom] = held[atom], 0
        counts[j] = count


@njit(cache=True, nogil=True, fastmath={"reassoc", "contract"})
def _threshold(
    H: np.ndarray,
    drift: np.ndarray,
    threshold: float,
    starts: np.ndarray,
    features: np.ndarray,
    entries: np.ndarray,
    counts: np.ndarray,
    atoms: np.ndarray,
    values: np.ndarray,
    slack: np.ndarray,
    fitted: np.ndarray,
    work: np.ndarray,
) -> float:
    """c = soft(c + P·h) on the atoms that are due, and fitted = Pᵀc. Returns the largest change."""
    change, due = 0.0, np.empty(atoms.shape[1], np.uint32)
    for j in range(len(H)):
        h, fit, n_due = H[j], fitted[j], 0
        fit[:] = 0
        work[j] = 0
        for at in range(counts[j]):
            due[n_due] = at
            n_due += slack[j, at] <= drift[j]
        for at in due[:n_due]:
            start, stop = starts[atoms[j, at]], starts[atoms[j, at] + 1]
            atom, where, total = entries[start:stop], features[start:stop], values[j, at]
            if len(atom) == len(h):
                for f in range(len(atom)):
                    total += atom[f] * h[f]
            else:
                for f in range(len(atom)):
                    total += atom[f] * h[where[f]]
            value = total - min(max(total, -threshold), threshold)
            change = max(change, abs(value - values[j, at]))
            values[j, at] = value
            work[j] += len(atom) + _ATOM_COST
            if value == 0:
                continue
            slack[j, at] = -1
            if len(atom) == len(h):
                for f in range(len(atom)):
                    fit[f] += value * atom[f]
            else:
                for f in range(len(atom)):
                    fit[where[f]] += value * atom[f]
    return change
