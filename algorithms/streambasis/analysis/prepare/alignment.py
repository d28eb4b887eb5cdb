"""Move batches of cells so that their mutual nearest neighbours meet (Haghverdi et al. 2018).

Each batch gets one shift, and then a smaller one in each region of the space, for an effect that
differs by type. A type that one batch lacks has no such neighbours, and only follows its batch.
"""

from dataclasses import dataclass

import numpy as np
from scipy import sparse
from scipy.sparse.csgraph import connected_components
from scipy.special import softmax
from sklearn.preprocessing import normalize

from streambasis.core.blocks import row_blocks
from streambasis.core.kmeans import fit_kmeans

NEIGHBORS, ALL_NEIGHBORS = 20, 400  # In one other batch, and in all of them together.
SAMPLE, MOST_OF_A_BATCH, LEAST_OF_A_BATCH = 8000, 2500, 10
# A pair weighs its cosine to a power. That rises, as unlike cells pair up while batches are apart.
POWERS, LOCAL_POWER, LOCAL_ROUNDS = (0, 1, 1, 2, 2, 2), 4, 4
ALIKE = 0.7  # A true pair's cosine is at least this share of that of neighbours within a batch.
REGIONS, SOFTNESS = 20, 0.2
LOCAL_RIDGE = 5  # In pairs. A region with fewer hardly moves.
FAR = 0.8  # A shift, in distances between two cells of a batch, that types could explain as well.
SAME_SPLIT = 0.95  # The correlation within pairs that shows two batches to hold the same groups.


@dataclass
class Alignment:
    """The fitted batches' shifts, and a sample of aligned rows for new batches to be aligned to."""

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
        whole, links = _whole_shifts(Z, own, anchored=False)
        Z = Z - whole[own]
        distinct = np.unique(normalize(Z).round(6), axis=0)
        regions = normalize(
            fit_kmeans(distinct, min(REGIONS, len(distinct)), 0, 1).cluster_centers_
        )
        local = _local_shifts(Z, own, links, regions, anchored=False)
        self = cls(X[:0], origin, regions, np.concatenate([whole[:, None], local], axis=1))
        kept = np.random.default_rng(0).permutation(chosen)[:MOST_OF_A_BATCH]
        self.reference = self.moved(X[kept], batches[kept], self.shifts).astype(np.float32)
        return self, connected_components(links)[1]

    def new_shifts(self, X: np.ndarray, batches: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """For further batches, with a mask of those that could be joined to the reference."""
        chosen = _sample(batches)
        Z = np.vstack([self.reference, X[chosen]]) - self.origin
        own = np.r_[np.zeros(len(self.reference), int), batches[chosen] + 1]
        whole, links = _whole_shifts(Z, own, anchored=True)
        local = _local_shifts(Z - whole[own], own, links, self.regions, anchored=True)
        sets = connected_components(links)[1]
        return np.concatenate([whole[:, None], local], axis=1)[1:], sets[1:] == sets[0]

    def moved(self, X: np.ndarray, batches: np.ndarray, shifts: np.ndarray) -> np.ndarray:
        result = np.empty(X.shape, X.dtype)
        for part, rows in row_blocks(X, "Aligning"):
            for batch in np.unique(batches[part]):
                own = batches[part] == batch
                Z = rows[own] - shifts[batch, 0]
                shares = _memberships(Z - self.origin, self.regions)
                result[part][own] = Z - shares @ shifts[batch, 1:]
        return result


def _sample(batches: np.ndarray) -> np.ndarray:
    random, count = np.random.default_rng(0), batches.max() + 1
    size = int(np.clip(SAMPLE // count, 5 * LEAST_OF_A_BATCH, MOST_OF_A_BATCH))
    members = (np.flatnonzero(batches == batch) for batch in range(count))
    return np.concatenate([random.permutation(rows)[:size] for rows in members])


def _memberships(Z: np.ndarray, regions: np.ndarray) -> np.ndarray:
    return softmax(normalize(Z) @ regions.T / SOFTNESS, axis=1)


def _pairs(Z: np.ndarray, batches: np.ndarray, links: np.ndarray) -> tuple[np.ndarray, ...]:
    """The two rows of each pair of mutual neighbours, in both orders, and their cosine or 0."""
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
    mutual = nearest.minimum(nearest.T).tocoo()
    return *mutual.coords, np.maximum(mutual.data - 2, 0).astype(float)


def _solve(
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
    Z: np.ndarray, batches: np.ndarray, anchored: bool
) -> tuple[np.ndarray, np.ndarray]:
    """Also the pairs of batches that were linked. If `anchored`, batch 0 stays where it is."""
    sizes = np.bincount(batches)
    large = sizes >= LEAST_OF_A_BATCH
    links = np.outer(large, large) & ~np.eye(len(sizes), dtype=bool)
    ridge = 1e-6 * sizes  # It keeps the mean of all rows in place.
    ridge[0] = 1e12 if anchored else ridge[0]
    spreads = np.array([Z[batches == batch].var(axis=0).sum() for batch in range(len(sizes))])
    while True:
        shifts, before = np.zeros((len(sizes), Z.shape[1])), links.copy()
        for power in POWERS:
            i, j, cosines = _pairs(Z - shifts[batches], batches, links)
            shifts = _solve(Z, batches, i, j, cosines**power, ridge)
        # Any two batches have mutual neighbours, even if they have no type in common.
        for a, b in zip(*np.triu(links).nonzero(), strict=True):
            if ((shifts[a] - shifts[b]) ** 2).sum() > FAR**2 * (spreads[a] + spreads[b]):
                own = (batches[i] == a) & (batches[j] == b)
                links[a, b] = links[b, a] = _split_alike(Z[i[own]], Z[j[own]])
        if (links == before).all():
            return shifts, links


def _split_alike(first: np.ndarray, second: np.ndarray) -> bool:
    """Whether paired rows go together closely along the axis on which they covary most."""
    first, second = first - first.mean(axis=0), second - second.mean(axis=0)
    axis = np.linalg.eigh(first.T @ second + second.T @ first)[1][:, -1]
    x, y = first @ axis, second @ axis
    return bool(x @ y > SAME_SPLIT * np.sqrt((x @ x) * (y @ y)))


def _nearness_within(Z: np.ndarray, batches: np.ndarray) -> np.ndarray:
    """Each row's mean cosine with its nearest neighbours in its own batch."""
    unit, nearness = normalize(Z).astype(np.float32), np.zeros(len(Z))
    for own in (batches == batch for batch in np.unique(batches)):
        cosines = np.sort(unit[own] @ unit[own].T, axis=1)[:, -NEIGHBORS - 1 : -1]
        nearness[own] = np.maximum(cosines, 0).sum(axis=1) / max(cosines.shape[1], 1)
    return nearness


def _local_shifts(
    Z: np.ndarray, batches: np.ndarray, links: np.ndarray, regions: np.ndarray, anchored: bool
) -> np.ndarray:
    shares, ridge = _memberships(Z, regions), np.full(len(links), float(LOCAL_RIDGE))
    ridge[0] = 1e12 if anchored else ridge[0]
    shifts, Z = np.zeros((len(links), len(regions), Z.shape[1])), Z.copy()
    if not links.any():
        return shifts
    usual = _nearness_within(Z, batches)
    for _ in range(LOCAL_ROUNDS):
        i, j, cosines = _pairs(Z, batches, links)
        # Types that are each in one batch alone pair up too, but less closely than their like do.
        weights = (cosines**2 > ALIKE**2 * usual[i] * usual[j]) * cosines**LOCAL_POWER / 2
        steps = [_solve(Z, batches, i, j, weights * (m[i] + m[j]), ridge) for m in shares.T]
        for region, step in enumerate(steps):
            shifts[:, region] += step
            Z -= shares[:, [region]] * step[batches]
    return shifts
