"""How a model of format version 1 aligns a new batch, so that it predicts the clusters it did."""

import numpy as np
from scipy.sparse.csgraph import connected_components
from sklearn.preprocessing import normalize

from streambasis.analysis.prepare import alignment
from streambasis.analysis.prepare.alignment import Pairs, least_squares_shifts
from streambasis.analysis.prepare.batches import Batches

POWERS = 0, 1, 1, 2, 2, 2  # of a pair's cosine, which is its weight in each round
ALIKE, SAME_SPLIT = 0.7, 0.95


class Version1Batches(Batches):
    def plain_shift(self, X: np.ndarray) -> None:
        """It aligned nothing unasked."""

    def new_shifts(self, X: np.ndarray, batches: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        Z, _, own = self._beside_reference(X, batches)
        whole, links = _whole_shifts(Z, own)
        usual = _nearness_within(Z := Z - whole[own], own)

        def weighed(moved: np.ndarray) -> Pairs:
            i, j, cosines = _pairs(moved, own, links)
            return i, j, (cosines**2 > ALIKE**2 * usual[i] * usual[j]) * cosines**2

        local = alignment.local_shifts(Z, weighed, own, links, self.regions, anchored=True)
        sets = connected_components(links)[1]
        return np.concatenate([whole[:, None], local], axis=1)[1:], sets[1:] == sets[0]


def _pairs(Z: np.ndarray, batches: np.ndarray, links: np.ndarray) -> Pairs:
    (i, j), unit = alignment.mutual_pairs(Z, batches, links), normalize(Z)
    return i, j, np.einsum("ij,ij->i", unit[i], unit[j]).clip(0)


def _whole_shifts(Z: np.ndarray, batches: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    large = (sizes := np.bincount(batches)) >= alignment.LEAST_OF_A_BATCH
    links = np.outer(large, large) & ~np.eye(len(sizes), dtype=bool)
    ridge, spreads = np.append(1e12, 1e-6 * sizes[1:]), alignment.batch_spreads(Z, batches)
    while True:
        shifts, before = np.zeros((len(sizes), Z.shape[1])), links.copy()
        for power in POWERS:
            i, j, cosines = _pairs(Z - shifts[batches], batches, links)
            shifts = least_squares_shifts(Z, batches, i, j, cosines**power, ridge)
        for a, b in zip(*np.triu(links).nonzero(), strict=True):
            if ((shifts[a] - shifts[b]) ** 2).sum() > alignment.FAR**2 * (spreads[a] + spreads[b]):
                own = (batches[i] == a) & (batches[j] == b)
                links[a, b] = links[b, a] = _go_together(Z[i[own]], Z[j[own]])
        if (links == before).all():
            return shifts, links


def _go_together(first: np.ndarray, second: np.ndarray) -> bool:
    first, second = first - first.mean(axis=0), second - second.mean(axis=0)
    axis = np.linalg.eigh(first.T @ second + second.T @ first)[1][:, -1]
    x, y = first @ axis, second @ axis
    return bool(x @ y > SAME_SPLIT * np.sqrt((x @ x) * (y @ y)))


def _nearness_within(Z: np.ndarray, batches: np.ndarray) -> np.ndarray:
    unit, nearness = normalize(Z).astype(np.float32), np.zeros(len(Z))
    for own in (batches == batch for batch in np.unique(batches)):
        cosines = np.sort(unit[own] @ unit[own].T, axis=1)[:, -alignment.NEIGHBORS - 1 : -1]
        nearness[own] = cosines.clip(0).sum(axis=1) / max(cosines.shape[1], 1)
    return nearness
