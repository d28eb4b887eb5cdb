"""The rounds of SSC's ADMM, for a block of samples at a time.

Atoms p_i and samples are rows. With ρ = μ2/μ1, K = (PᵀP + ρI)⁻¹ and Woodbury's identity, both
multipliers fold into one vector r of the data's dimension. From r = z and c = 0, a round is

    h = K·r,    c' = soft(c + P·h, 1/μ2),    r' = r + z + Pᵀ(c − 2c'),

with the sample's own coefficient held at 0. The noise form also takes ρ·h from r'. The affine
form gives the samples one more, constant feature, which they must fit without error.

Nearly all of P·h is too small to lift a zero of c. Since |p_i·(h − h0)| ≤ ‖p_i‖_K·‖h − h0‖_{K⁻¹},
one full product at h0 tells for each atom how far h may drift before it needs another look,
and each such look tells how much further h may travel before the next.
So the iterates are those of the plain rounds, for a fraction of their work.
"""

from typing import NamedTuple

import numpy as np
from scipy import sparse

from streambasis.core.compiling import kernel

# Rough costs in nanoseconds, per atom and per feature of it. They affect only the speed.
_FULL_PRODUCT_COST, _SINGLE_PRODUCT_COST = (2.0, 0.025), (20.0, 0.3)
_HORIZON = 0.7  # as a share of a typical atom's slack when its product is 0


class _Lists(NamedTuple):
    """For each sample of a block, the first `counts` columns list the atoms worth watching."""

    counts: np.ndarray
    atoms: np.ndarray
    values: np.ndarray  # their coefficients
    # A coefficient stays 0 up to this drift of h or, if negative, this length of its path.
    slack: np.ndarray


class Rounds:
    """The problem whose atoms P are the n samples, followed by I/γ in the outlier form.

    If it is `affine`, the last feature is the constant one.
    """

    def __init__(
        self, P: np.ndarray, n: int, rho: float, threshold: float, affine: bool = False
    ) -> None:
        self._P, self._n, self._threshold = P, n, P.dtype.type(threshold)
        self._damping = np.full(P.shape[1], rho, P.dtype) if len(P) == n else None
        if affine and self._damping is not None:
            self._damping[-1] = 0
        double = P.astype(np.float64, copy=False)
        self._K = np.linalg.inv(double.T @ double + rho * np.eye(P.shape[1])).astype(P.dtype)
        self._reach = np.sqrt(np.maximum(np.einsum("ij,ij->i", P @ self._K, P), 1e-12))
        # Atoms that are safe beyond this drift are not even listed.
        self._horizon = P.dtype.type(_HORIZON * threshold / np.median(self._reach))
        full, single = np.array([_FULL_PRODUCT_COST, _SINGLE_PRODUCT_COST]) @ [1, P.shape[1]]
        self._full_cost = len(P) * full / single

    def run(self, samples: slice, max_iter: int, tol: float) -> tuple[sparse.csr_array, int, float]:
        """The samples' coefficients as rows, the rounds made and the largest residual."""
        P, n, Z, threshold = self._P, self._n, self._P[samples], self._threshold
        R, (fitted, H, H0, R0, R_last) = Z.copy(), np.zeros((5, *Z.shape), Z.dtype)
        shape = len(Z), len(P)
        products, values, slack = (np.empty(shape, P.dtype) for _ in range(3))
        lists = _Lists(np.zeros(len(Z), np.int64), np.empty(shape, np.uint32), values, slack)
        spent, age, path = np.zeros((3, len(Z)), Z.dtype)
        for n_iter in range(1, max_iter + 1):
            H_last, H = H, R @ self._K
            drift = _distance(H, H0, R, R0)
            path += _distance(H, H_last, R, R_last)
            R_last[:] = R
            # A full product pays once a round would cost more than the mean since the last one.
            cost = _count_due(lists, drift, path, n)
            stale = np.flatnonzero((drift > self._horizon) | (cost * age >= spent))
            np.matmul(H[stale], P.T, out=products[: len(stale)])
            _list_atoms(
                products, stale, samples.start, self._reach, threshold, self._horizon, lists
            )
            spent += cost
            age += 1
            H0[stale], R0[stale], drift[stale] = H[stale], R[stale], 0
            spent[stale], age[stale], path[stale] = self._full_cost, 1, 0

            R += fitted
            change = _update(
                P, n, self._reach, threshold, H, drift, path, products, stale, lists, fitted
            )
            misfit = Z - fitted if self._damping is None else Z - fitted - self._damping * H
            R += misfit
            R -= fitted
            if tol > 0 or n_iter == max_iter:
                residual = max(change, float(np.abs(misfit).max()))
                if residual < tol:
                    break

        used = [
            np.flatnonzero(row[:count]) for row, count in zip(values, lists.counts, strict=True)
        ]
        where = np.repeat(np.arange(len(Z)), [len(u) for u in used]), np.concatenate(used)
        coefficients = sparse.csr_array((values[where], (where[0], lists.atoms[where])), shape)
        return coefficients[:, :n], n_iter, residual


@kernel(fastmath=True)
def _distance(H: np.ndarray, H0: np.ndarray, R: np.ndarray, R0: np.ndarray) -> np.ndarray:
    """‖h − h0‖ in the metric K⁻¹."""
    distance = np.empty(len(H), H.dtype)
    for j in range(len(H)):
        square = H.dtype.type(0)
        for f in range(H.shape[1]):
            square += (H[j, f] - H0[j, f]) * (R[j, f] - R0[j, f])
        distance[j] = np.sqrt(abs(square))
    return distance


@kernel(inline="always")
def _is_due(slack: float, drift: float, path: float) -> bool:
    return (-path <= slack) & (slack <= drift)


@kernel()
def _count_due(lists: _Lists, drift: np.ndarray, path: np.ndarray, n: int) -> np.ndarray:
    counts, atoms, _, slack = lists
    due = np.empty_like(counts)
    for j in range(len(counts)):
        count = 0
        for at in range(counts[j]):
            count += _is_due(slack[j, at], drift[j], path[j]) & (atoms[j, at] < np.uint32(n))
        due[j] = count
    return due


@kernel()
def _list_atoms(
    products: np.ndarray,
    stale: np.ndarray,
    first_sample: int,
    reach: np.ndarray,
    threshold: float,
    horizon: float,
    lists: _Lists,
) -> None:
    """Renew the stale samples' lists from their full products, and keep their coefficients."""
    counts, atoms, values, slack = lists
    held, bar = np.zeros_like(reach), threshold - horizon * reach
    is_listed = np.empty(len(reach), np.bool_)
    for row, j in enumerate(stale):
        for at in range(counts[j]):
            held[atoms[j, at]] = values[j, at]
        for i in range(len(reach)):
            is_listed[i] = (abs(products[row, i]) >= bar[i]) | (held[i] != 0)
        is_listed[first_sample + j] = False
        count = np.uint64(0)
        for i in range(len(reach)):
            atoms[j, count] = i
            count += np.uint64(is_listed[i])
        for at in range(np.int64(count)):
            atom = atoms[j, at]
            margin = max(threshold - abs(products[row, atom]), 0) * (held[atom] == 0)
            slack[j, at] = margin / reach[atom]
            values[j, at], held[atom] = held[atom], 0
        counts[j] = count


@kernel(fastmath=True)
def _update(
    P: np.ndarray,
    n: int,
    reach: np.ndarray,
    threshold: float,
    H: np.ndarray,
    drift: np.ndarray,
    path: np.ndarray,
    products: np.ndarray,
    stale: np.ndarray,
    lists: _Lists,
    fitted: np.ndarray,
) -> float:
    """c = soft(c + P·h) on the atoms that are due, and fitted = Pᵀc. Returns the largest change."""
    counts, atoms, values, slack = lists
    change, due, row = 0.0, np.empty(len(P), np.uint32), 0
    for j in range(len(H)):
        has_products = row < len(stale) and stale[row] == j
        n_due = np.uint64(0)
        for at in range(counts[j]):
            due[n_due] = at
            n_due += np.uint64(_is_due(slack[j, at], drift[j], path[j]))
        fitted[j] = 0
        for index in range(np.int64(n_due)):
            at = due[index]
            i, total = np.int64(atoms[j, at]), values[j, at]
            if has_products:
                total += products[row, i]
            elif i >= n:
                total += P[n, 0] * H[j, i - n]
            else:
                for f in range(P.shape[1]):
                    total += P[i, f] * H[j, f]
            value = total - min(max(total, -threshold), threshold)
            change = max(change, abs(value - values[j, at]))
            margin = threshold - abs(total - values[j, at])
            is_safe = value == 0 and margin > 0
            values[j, at], slack[j, at] = value, -path[j] - margin / reach[i] if is_safe else 0
            if value == 0:
                continue
            if i >= n:
                fitted[j, i - n] += value * P[n, 0]
            else:
                for f in range(P.shape[1]):
                    fitted[j, f] += value * P[i, f]
        row += has_products
    return change
