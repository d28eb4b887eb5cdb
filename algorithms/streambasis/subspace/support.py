"""The rounds of step 1, on the few entries at which a row's error is not 0. See `coding`."""

from typing import NamedTuple

import numpy as np

from streambasis.core.compiling import FAST_SUMS, NO_ALLOCATION, kernel
from streambasis.core.loops import add, copy, dot, list_true
from streambasis.subspace.rounds import Rule, in_tolerances, rounding

_FEW = 6  # to look at one entry in this many costs as much as a row of a matrix product
_SLOW = 0.3  # the squared ratio of two steps, from which on momentum pays


class Coder(NamedTuple):
    """A basis made ready for many rows."""

    columns: np.ndarray  # Qᵀ
    lengths: np.ndarray  # of its rows: entry i of wQ moves by at most lengths[i]·‖Δw‖
    inverse: np.ndarray  # L⁻¹


class Support(NamedTuple):
    """Room for the entries that take part in a row's rounds."""

    places: np.ndarray
    flags: np.ndarray
    z: np.ndarray
    e: np.ndarray
    columns: np.ndarray
    vectors: np.ndarray


class Batch(NamedTuple):
    """A row for each sample."""

    Z: np.ndarray
    plain: np.ndarray  # w if there were no error
    W: np.ndarray
    E: np.ndarray
    rounds_left: np.ndarray
    excess: np.ndarray


def empty_support(columns: np.ndarray) -> Support:
    (p, d), real = columns.shape, columns.dtype
    places, flags, (z, e) = np.empty(p, np.uint32), np.empty(p, bool), np.empty((2, p), real)
    return Support(places, flags, z, e, np.empty((p, d), real), np.zeros((5, d), real))


@kernel(fastmath=FAST_SUMS, **NO_ALLOCATION)
def settle_rows(
    batch: Batch, rows: np.ndarray, fits: np.ndarray, coder: Coder, rule: Rule, support: Support
) -> int:
    """Go on from these rows' w, whose fits are wQ.

    Those whose w moves so far that they need a new fit go to the front of `rows`, and are counted.
    """
    real, start, n_open = fits.dtype.type, support.vectors[4], 0
    for slot in range(len(rows)):
        row, n_past = rows[slot], 0
        z, w, room = batch.Z[row], batch.W[row], fits[slot]
        for i in range(len(z)):  # the least by which each residual is under the threshold
            room[i] = real(rule.threshold) - abs(z[i] - room[i])
            n_past += room[i] < 0
        if n_past == 0 and batch.rounds_left[row] == rule.max_rounds:
            continue
        size, moved, is_first = np.int64(0), np.float64(0), True
        while is_first or batch.excess[row] <= 1:
            before, size = size, _enlarge(z, w, room, moved, coder, rule, support, size)
            if size <= before and not is_first:
                break
            copy(w, start)
            _settle(batch, row, support, size, coder, rule)
            add(start, real(-1), w)
            moved, is_first = np.sqrt(np.float64(dot(start, start, len(w)))), False
        if size < 0:
            rows[n_open], n_open = row, n_open + 1
        for place in range(size):
            batch.E[row, support.places[place]] = support.e[place]
    return n_open


@kernel(fastmath=FAST_SUMS, **NO_ALLOCATION)
def _enlarge(
    z: np.ndarray,
    w: np.ndarray,
    room: np.ndarray,
    moved: float,
    coder: Coder,
    rule: Rule,
    support: Support,
    size: int,
) -> int:
    """Add the entries that pass the threshold, now that w has moved so far since the last look.

    Returns the new size, or −1 if a new fit is cheaper.
    """
    move, lengths, places, flags = z.dtype.type(moved), coder.lengths, support.places, support.flags
    for i in range(len(z)):
        room[i] -= move * lengths[i]
        flags[i] = room[i] < 0
    count = list_true(flags, places[size:])
    if moved > 0 and count > max(len(z) // _FEW, 32):
        return -1
    source, target = coder.columns, support.columns
    for i in places[size : size + count]:
        fit = z.dtype.type(0)
        if moved > 0:
            for j in range(len(w)):
                fit += source[i, j] * w[j]
            room[i] = rule.threshold - abs(z[i] - fit)
            if room[i] >= 0:
                continue
        places[size], support.z[size], room[i] = i, z[i], np.inf
        for j in range(len(w)):
            target[size, j] = source[i, j]
        size += 1
    return size


@kernel(fastmath=FAST_SUMS, **NO_ALLOCATION)
def _settle(batch: Batch, row: int, support: Support, size: int, coder: Coder, rule: Rule) -> None:
    """Rounds on the support alone.

    A round is a gradient step in w. Slow ones get Nesterov's momentum, with the restart of
    O'Donoghue and Candès (2015). The next round would change e by no more than this one did w.
    """
    plain, w, noise = batch.plain[row], batch.W[row], rounding(batch.Z[row])
    columns, z, e, real = support.columns[:size], support.z, support.e[:size], w.dtype.type
    vectors, d = support.vectors, len(w)
    ahead, new, step, in_v = vectors[0], vectors[1], vectors[2], vectors[3]
    threshold, last, run = real(rule.threshold), np.inf, 0
    copy(w, ahead)
    while True:
        for i in range(size):
            residual = z[i] - dot(columns[i], ahead, d)
            e[i] = residual - min(max(residual, -threshold), threshold)
        _combine(e, columns, new)
        change, downhill = real(0), real(0)
        for j in range(d):
            new[j] = plain[j] - new[j]
            step[j] = new[j] - ahead[j]
            change, downhill = change + step[j] * step[j], downhill + step[j] * (new[j] - w[j])
        run = run + 1 if downhill > 0 and (run or change > _SLOW * last) else 0
        momentum, last = real(run / (run + 3)), change
        for j in range(d):
            ahead[j], w[j] = new[j] + momentum * (new[j] - w[j]), new[j]
        size_of_e = dot(e, e, size) or dot(w, w, d)
        excess = in_tolerances(change, size_of_e, rule) if change > noise else 0.0
        if 0 < excess <= 1:
            _combine(step, coder.inverse, in_v)
            change = dot(in_v, in_v, d)
            _combine(w, coder.inverse, in_v)
            excess = in_tolerances(change, dot(in_v, in_v, d), rule)
        batch.excess[row], batch.rounds_left[row] = excess, batch.rounds_left[row] - 1
        if not excess > 1 or batch.rounds_left[row] <= 0:
            return


@kernel(fastmath=FAST_SUMS, **NO_ALLOCATION)
def _combine(weights: np.ndarray, rows: np.ndarray, total: np.ndarray) -> None:
    """total ← weights·rows, four rows at a time. For so little, a call of BLAS costs more."""
    for j in range(len(total)):
        total[j] = 0
    whole = len(weights) // 4 * 4
    for i in range(0, whole, 4):
        a, b, c, e = weights[i], weights[i + 1], weights[i + 2], weights[i + 3]
        for j in range(len(total)):
            total[j] += (
                a * rows[i, j] + b * rows[i + 1, j] + c * rows[i + 2, j] + e * rows[i + 3, j]
            )
    for i in range(whole, len(weights)):
        for j in range(len(total)):
            total[j] += weights[i] * rows[i, j]
