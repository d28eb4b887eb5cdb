"""Move batches of cells so that their mutual nearest neighbours meet (Haghverdi et al. 2018).

Each batch gets one shift, and then a smaller one in each region of the space, for an effect that
differs by type. A type that one batch lacks has no close partners, and only follows its batch.
"""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

import numpy as np
import pandas as pd
from scipy import sparse
from scipy.sparse.csgraph import connected_components
from scipy.special import softmax
from sklearn.preprocessing import normalize

from streambasis.core.blocks import row_blocks
from streambasis.core.groups import group_means, small_groups
from streambasis.core.kmeans import fit_kmeans

NEIGHBORS, ALL_NEIGHBORS = 20, 400  # In one other batch, and in all of them together.
SAMPLE, MOST_OF_A_BATCH, LEAST_OF_A_BATCH = 8000, 2500, 10
ROUNDS, LOCAL_ROUNDS = 3, 4
SMOOTHING = 10  # rows of a batch, whose mean shows a row's type with a third of the noise
# Types that are each in one batch alone pair up too. While batches are apart, such pairs are the
# longer ones, and a weight falls by e for this share of a batch's variance in squared length.
STEP = 0.1
# Once batches are close, such pairs have a smoothed cosine under this. The others weigh their
# cosine squared, and for a region's shift that squared again.
ALIKE = 0.3
REGIONS, SOFTNESS = 20, 0.2
LOCAL_RIDGE = 5  # In pairs. A region with fewer hardly moves.
# Shifts, in distances between two cells of a batch: one that types could explain as well, and one
# too short to be worth making unasked.
FAR, NEAR = 0.8, 0.2
SPLIT = 0.75  # Two means explain more of a spread only if it has a valley; a bell curve has 0.64.
Pairs = tuple[np.ndarray, np.ndarray, np.ndarray]  # two rows and a weight each


@dataclass
class Alignment:
    """The fitted batches' shifts, and means of aligned rows for new batches to be aligned to."""

    reference: np.ndarray
    origin: np.ndarray  # Angles are seen from here.
    regions: np.ndarray  # Their directions.
    shifts: np.ndarray  # Batches by (the whole, then each region) by columns.

    @classmethod
    def fit(cls, X: np.ndarray, batches: np.ndarray) -> tuple["Alignment", np.ndarray]:
        """`batches` numbers the rows from 0. Also numbers the sets of batches that were joined."""
        chosen = _sample(batches)
        origin = X[chosen].mean(axis=0, dtype=float)
        Z, own = X[chosen] - origin, batches[chosen]
        noise = _noise(Z, own)
        whole, links = _whole_shifts(Z, noise, own, anchored=False)
        Z = Z - whole[own]
        distinct = np.unique(normalize(Z).round(6), axis=0)
        regions = normalize(
            fit_kmeans(distinct, min(REGIONS, len(distinct)), 0, 1).cluster_centers_
        )
        pairs = partial(_like_pairs, noise=noise, batches=own, links=links)
        local = local_shifts(Z, pairs, own, links, regions, anchored=False)
        self = cls(X[:0], origin, regions, np.concatenate([whole[:, None], local], axis=1))
        moved = self.moved(X[chosen], own, self.shifts)
        self.reference = group_means(moved, small_groups(moved)).astype(np.float32)
        return self, connected_components(links)[1]

    def new_shifts(self, X: np.ndarray, batches: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """For further batches, with a mask of those that could be joined to the reference."""
        Z, noise, own = self._beside_reference(X, batches)
        whole, links = _whole_shifts(Z, noise, own, anchored=True)
        pairs = partial(_like_pairs, noise=noise, batches=own, links=links)
        local = local_shifts(Z - whole[own], pairs, own, links, self.regions, anchored=True)
        sets = connected_components(links)[1]
        return np.concatenate([whole[:, None], local], axis=1)[1:], sets[1:] == sets[0]

    def plain_shift(self, X: np.ndarray) -> np.ndarray | None:
        """That of one batch, if it plainly holds the reference's groups but somewhere else."""
        Z, noise, own = self._beside_reference(X, np.zeros(len(X), int))
        if not _split_alike(Z[own == 0], Z[own == 1]):
            return None
        shift = _whole_shifts(Z, noise, own, anchored=True)[0][1]
        return shift if shift @ shift > NEAR**2 * 2 * batch_spreads(Z, own)[1] else None

    def moved(self, X: np.ndarray, batches: np.ndarray, shifts: np.ndarray) -> np.ndarray:
        result = np.empty(X.shape, X.dtype)
        for part, rows in row_blocks(X, "Aligning"):
            for batch in np.unique(batches[part]):
                own = batches[part] == batch
                Z = rows[own] - shifts[batch, 0]
                shares = _memberships(Z - self.origin, self.regions)
                result[part][own] = Z - shares @ shifts[batch, 1:]
        return result

    def _beside_reference(self, X: np.ndarray, batches: np.ndarray) -> tuple[np.ndarray, ...]:
        chosen = _sample(batches)
        own = np.r_[np.zeros(len(self.reference), int), batches[chosen] + 1]
        Z = np.vstack([self.reference, X[chosen]]) - self.origin
        return Z, _noise(Z, own) * (own > 0)[:, None], own


def _sample(batches: np.ndarray) -> np.ndarray:
    random, count = np.random.default_rng(0), batches.max() + 1
    size = int(np.clip(SAMPLE // count, 5 * LEAST_OF_A_BATCH, MOST_OF_A_BATCH))
    members = (np.flatnonzero(batches == batch) for batch in range(count))
    return np.concatenate([random.permutation(rows)[:size] for rows in members])


def _memberships(Z: np.ndarray, regions: np.ndarray) -> np.ndarray:
    return softmax(normalize(Z) @ regions.T / SOFTNESS, axis=1)


def mutual_pairs(Z: np.ndarray, batches: np.ndarray, links: np.ndarray) -> tuple[np.ndarray, ...]:
    """The two rows of each pair of mutual neighbours, in both orders."""
    unit, parts = normalize(Z).astype(np.float32), []
    for batch, partners in enumerate(links):
        own, others = np.flatnonzero(batches == batch), np.flatnonzero(partners[batches])
        k = int(np.clip(min(len(own) // 3, ALL_NEIGHBORS // len(links)), 1, NEIGHBORS))
        cosines = unit[others] @ unit[own].T
        best = np.argpartition(cosines, -k, axis=1)[:, -k:]
        found = np.take_along_axis(cosines, best, axis=1)
        parts.append((found.ravel() + 2, np.repeat(others, k), own[best].ravel()))  # Never 0.
    values, i, j = map(np.concatenate, zip(*parts, strict=True))
    nearest = sparse.csr_array((values, (i, j)), (len(Z), len(Z)))
    return nearest.minimum(nearest.T).tocoo().coords


def _short_pairs(Z: np.ndarray, batches: np.ndarray, links: np.ndarray) -> Pairs:
    """The pairs, weighed by how little longer they are than their batches' shortest quarter."""
    i, j = mutual_pairs(Z, batches, links)
    squares, spreads = ((Z[i] - Z[j]) ** 2).sum(axis=1), batch_spreads(Z, batches)
    short = pd.Series(squares).groupby(batches[i]).quantile(0.25).reindex(range(len(links)))
    excess = squares - np.maximum(short.to_numpy()[batches[i]], short.to_numpy()[batches[j]])
    unit = STEP * (spreads[batches[i]] + spreads[batches[j]]) / 2 + 1e-300
    return i, j, np.exp(-excess.clip(0) / unit)


def _like_pairs(Z: np.ndarray, noise: np.ndarray, batches: np.ndarray, links: np.ndarray) -> Pairs:
    """The pairs, weighed by their cosine."""
    i, j = mutual_pairs(Z, batches, links)
    units = normalize(Z), normalize(Z - noise)
    raw, smooth = (np.einsum("ij,ij->i", unit[i], unit[j]) for unit in units)
    return i, j, (smooth > ALIKE) * raw.clip(0) ** 2


def _noise(Z: np.ndarray, batches: np.ndarray) -> np.ndarray:
    """What each row has beyond the mean of its nearest in its own batch."""
    noise = np.empty(Z.shape)
    for own in (batches == batch for batch in np.unique(batches)):
        rows, k = Z[own], int(np.clip(own.sum() // 6, 1, SMOOTHING))
        unit = normalize(rows - rows.mean(axis=0)).astype(np.float32)
        noise[own] = rows - rows[np.argpartition(unit @ unit.T, -k, axis=1)[:, -k:]].mean(axis=1)
    return noise


def batch_spreads(Z: np.ndarray, batches: np.ndarray) -> np.ndarray:
    return np.array([Z[batches == batch].var(axis=0).sum() for batch in range(batches.max() + 1)])


def least_squares_shifts(
    Z: np.ndarray,
    batches: np.ndarray,
    i: np.ndarray,
    j: np.ndarray,
    w: np.ndarray,
    ridge: np.ndarray,
) -> np.ndarray:
    """The s that minimises Σ w ‖(z_i − s_b(i)) − (z_j − s_b(j))‖² + Σ ridge_b ‖s_b‖²."""
    n, count = len(Z), len(ridge)
    to_batch = np.bincount(batches[j] * n + i, w, count * n).reshape(count, n)
    members = np.eye(count)[batches]
    pulls = members.T * to_batch.sum(axis=0) - to_batch
    return np.linalg.solve(pulls @ members + np.diag(ridge), pulls @ Z)


def _whole_shifts(
    Z: np.ndarray, noise: np.ndarray, batches: np.ndarray, anchored: bool
) -> tuple[np.ndarray, np.ndarray]:
    """Also the pairs of batches that were linked. If `anchored`, batch 0 stays where it is."""
    sizes = np.bincount(batches)
    large = sizes >= LEAST_OF_A_BATCH
    large[0] |= anchored  # Each of the reference's means stands for several rows.
    links = np.outer(large, large) & ~np.eye(len(sizes), dtype=bool)
    ridge = 1e-6 * sizes  # It keeps the mean of all rows in place.
    ridge[0] = 1e12 if anchored else ridge[0]
    spreads, smooth = batch_spreads(Z, batches), Z - noise
    while True:
        shifts, before = np.zeros((len(sizes), Z.shape[1])), links.copy()
        for _ in range(ROUNDS * links.any()):
            pairs = _short_pairs(smooth - shifts[batches], batches, links)
            shifts = least_squares_shifts(smooth, batches, *pairs, ridge)
        for _ in range(ROUNDS * links.any()):
            pairs = _like_pairs(Z - shifts[batches], noise, batches, links)
            shifts = least_squares_shifts(Z, batches, *pairs, ridge)
        # Any two batches have mutual neighbours, even if they have no type in common.
        for a, b in zip(*np.triu(links).nonzero(), strict=True):
            if ((shifts[a] - shifts[b]) ** 2).sum() > FAR**2 * (spreads[a] + spreads[b]):
                links[a, b] = links[b, a] = _split_alike(Z[batches == a], Z[batches == b])
        if (links == before).all():
            return shifts, links


def _split_alike(first: np.ndarray, second: np.ndarray) -> bool:
    """Whether both fall into groups along one of the axes on which either spreads most."""
    both = [rows - rows.mean(axis=0) for rows in (first, second)]
    axes = np.hstack([np.linalg.eigh(rows.T @ rows)[1][:, -2:] for rows in both])
    return bool(np.minimum(*(_split_shares(rows @ axes) for rows in both)).max() > SPLIT)


def _split_shares(centred: np.ndarray) -> np.ndarray:
    """For each column, the share of its variance that the best two means explain."""
    n, below = len(centred), np.arange(1, len(centred))[:, None]
    between = np.cumsum(np.sort(centred, axis=0), axis=0)[:-1] ** 2 * n / (below * (n - below))
    return between.max(axis=0, initial=0) / ((centred**2).sum(axis=0) + 1e-300)


def local_shifts(
    Z: np.ndarray,
    pairs: Callable[[np.ndarray], Pairs],
    batches: np.ndarray,
    links: np.ndarray,
    regions: np.ndarray,
    anchored: bool,
) -> np.ndarray:
    shares, ridge = _memberships(Z, regions), np.full(len(links), float(LOCAL_RIDGE))
    ridge[0] = 1e12 if anchored else ridge[0]
    shifts, Z = np.zeros((len(links), len(regions), Z.shape[1])), Z.copy()
    for _ in range(LOCAL_ROUNDS * links.any()):
        i, j, weights = pairs(Z)
        steps = [
            least_squares_shifts(Z, batches, i, j, weights**2 * (m[i] + m[j]) / 2, ridge)
            for m in shares.T
        ]
        for region, step in enumerate(steps):
            shifts[:, region] += step
            Z -= shares[:, [region]] * step[batches]
    return shifts
