"""One row's rounds of step 1, on the few entries at which its error is not 0. See `coding`."""

from typing import NamedTuple

import numpy as np

from streambasis.core.compiling import FAST_SUMS, kernel
from streambasis.core.loops import aligned, copy, dot, list_true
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


@kernel(fastmath=FAST_SUMS)
def empty_support(columns: np.ndarray) -> Support:
    (p, d), real = columns.shape, columns.dtype
    places, flags = np.empty(p, np.uint32), np.empty(p, np.bool_)
    z, e = np.empty(p, real), np.empty(p, real)
    return Support(places, flags, z, e, aligned(columns), np.zeros((5, d), real))


@kernel(fastmath=FAST_SUMS)
def code_row(
    sample: tuple, fit: np.ndarray, coder: Coder, rule: Rule, support: Support, rounds_left: int
) -> tuple[bool, float, int]:
    """Go on from a sample's w, given that fit = wQ. Returns: is it done, excess, rounds left.

    It is not done if w has moved so far that many entries need a new look.
    """
    (z, plain, w, e), real, start = sample, fit.dtype.type, support.vectors[4]
    room, n_past = fit, 0  # from here on, the least by which each residual is under the threshold
    for i in range(len(z)):
        room[i] = real(rule.threshold) - abs(z[i] - fit[i])
        n_past += room[i] < 0
    if n_past == 0 and rounds_left == rule.max_rounds:
        return True, 0.0, rounds_left
    copy(w, start)
    noise, size = rounding(z), _enlarge(z, w, room, 0.0, coder, rule, support, 0)
    while True:
        excess, rounds_left = _settle(plain, w, support, size, coder, rule, noise, rounds_left)
        if excess > 1:
            break
        squares = 0.0
        for j in range(len(w)):
            squares, start[j] = squares + (w[j] - start[j]) ** 2, w[j]
        before, size = size, _enlarge(z, w, room, np.sqrt(squares), coder, rule, support, size)
        if size < 0:
            return False, excess, rounds_left
        if size == before:
            break
    for slot in range(size):
        e[support.places[slot]] = support.e[slot]
    return True, excess, rounds_left


@kernel(fastmath=FAST_SUMS)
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


@kernel(fastmath=FAST_SUMS)
def _settle(
    plain: np.ndarray,
    w: np.ndarray,
    support: Support,
    size: int,
    coder: Coder,
    rule: Rule,
    noise: float,
    rounds_left: int,
) -> tuple[float, int]:
    """Rounds on the support alone. Returns the last change's excess, and the rounds left.

    A round is a gradient step in w. Slow ones get Nesterov's momentum, with the restart of
    O'Donoghue and Candès (2015). The next round would change e by no more than this one did w.
    """
    columns, z, e, real = support.columns[:size], support.z, support.e[:size], w.dtype.type
    vectors, d = support.vectors, len(w)
    ahead, new, step, in_v = vectors[0], vectors[1], vectors[2], vectors[3]
    threshold, last, run = real(rule.threshold), np.inf, 0
    copy(w, ahead)
    while True:
        np.dot(columns, ahead, e)
        for i in range(size):
            residual = z[i] - e[i]
            e[i] = residual - min(max(residual, -threshold), threshold)
        np.dot(e, columns, new)
        change, downhill = real(0), real(0)
        for j in range(d):
            new[j] = plain[j] - new[j] if size else plain[j]
            step[j] = new[j] - ahead[j]
            change, downhill = change + step[j] * step[j], downhill + step[j] * (new[j] - w[j])
        run = run + 1 if downhill > 0 and (run or change > _SLOW * last) else 0
        momentum, last, rounds_left = real(run / (run + 3)), change, rounds_left - 1
        for j in range(d):
            ahead[j], w[j] = new[j] + momentum * (new[j] - w[j]), new[j]
        if not change > noise:
            return 0.0, rounds_left
        excess = in_tolerances(change, dot(e, e, size) or dot(w, w, d), rule)
        if excess <= 1:
            np.dot(step, coder.inverse, in_v)
            change = dot(in_v, in_v, d)
            np.dot(w, coder.inverse, in_v)
            excess = in_tolerances(change, dot(in_v, in_v, d), rule)
        if not excess > 1 or rounds_left <= 0:
            return excess, rounds_left
