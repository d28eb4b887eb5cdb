"""The adaptive start: k-means on the stream's sample chooses the sets, and renews them.

The paper chooses them once, from the first k·r rows.
"""

from dataclasses import dataclass
from typing import Any, NamedTuple, Self

import numpy as np
from scipy.optimize import linear_sum_assignment
from scipy.spatial.distance import cdist

from streambasis.convex.state import split
from streambasis.convex.strays import is_stray
from streambasis.core.stored import Stored
from streambasis.core.streaming import Stream

SURVEY_ROWS = 2048  # k-means gets at most so many, or as many as the sets hold
_CLEAR_GAIN = 0.25  # less than this share may be luck; see `Survey.is_outdated_by`


class Groups(NamedTuple):
    """A sample of the stream without its strays, as k-means splits it."""

    rows: np.ndarray
    origins: np.ndarray
    labels: np.ndarray
    centres: np.ndarray
    sizes: np.ndarray  # how many members each group gives to its set


def find_groups(stream: Stream, k: int, n_members: int, n_init: int) -> Groups:
    rows, origins = stream.sample(k)
    some = np.random.RandomState(stream.seed).permutation(len(rows))[: max(SURVEY_ROWS, n_members)]
    rows, origins = rows[some].astype(np.float64, copy=False), origins[some]
    if (strays := is_stray(rows, k)).any():
        rows, origins = rows[~strays], origins[~strays]
    labels = split(rows, k, stream.seed, n_init)
    centres = np.stack([rows[labels == i].mean(axis=0) for i in range(k)])
    # The groups take turns to give a member, so the sets are as equal as they can be.
    counts = np.bincount(labels)
    givers = np.nonzero(np.arange(counts.max())[:, None] < counts)[1]
    return Groups(rows, origins, labels, centres, np.bincount(givers[:n_members]))


def in_order_of(groups: Groups, centres: np.ndarray) -> Groups:
    """Numbered so that an atom whose class lasts keeps its place."""
    order = linear_sum_assignment(cdist(centres, groups.centres))[1]
    labels = np.argsort(order)[groups.labels]
    return groups._replace(labels=labels, centres=groups.centres[order], sizes=groups.sizes[order])


def choose_members(groups: Groups) -> np.ndarray:
    """From each group in turn, the row that brings its set's mean closest to the group's."""
    members = []
    for i, (centre, size) in enumerate(zip(groups.centres, groups.sizes, strict=True)):
        own = np.flatnonzero(groups.labels == i)
        offsets = groups.rows[own] - centre
        growth = np.einsum("ij,ij->i", offsets, offsets)  # of the square of the set's summed offset
        for _ in range(size):
            members.append(own[best := growth.argmin()])
            growth += 2 * (offsets @ offsets[best])
            growth[best] = np.inf
    return np.array(members)


@dataclass
class Survey:
    """What is kept of the groups from which the sets were drawn."""

    centres: np.ndarray
    smallest_set: int
    reach: float = 0.0  # a row farther than this from every centre makes no step
    due: int = 0  # the number of rows at which the sample is looked at again

    def distances(self, rows: np.ndarray) -> np.ndarray:
        return cdist(rows, self.centres).min(axis=1)

    def is_outdated_by(self, groups: Groups) -> bool:
        """Whether the new groups fit clearly better, or can double the smallest set.

        The gain is set against the error that remains. Where noise in many features dwarfs all
        gains, it is set against what one cluster explains.
        """
        remaining = np.sum((groups.rows - groups.centres[groups.labels]) ** 2)
        explained = np.sum((groups.rows - groups.rows.mean(axis=0)) ** 2) - remaining
        gain = np.sum(self.distances(groups.rows) ** 2) - remaining
        is_clear = gain > _CLEAR_GAIN * min(remaining, explained / len(self.centres))
        return bool(is_clear or groups.sizes.min() >= 2 * self.smallest_set)

    def schedule(self, groups: Groups, stream: Stream, n_members: int) -> None:
        """Set the reach for the next rows, and look again when an eighth of the sample is new.

        A review costs about as much as a step for each member, so they come no closer than that.
        """
        self.reach = 2 * float(self.distances(groups.rows).max())
        memory = min(stream.n_offered, (stream.half_life or np.inf) / np.log(2))
        self.due = stream.n_offered + max(min(int(memory / 8), SURVEY_ROWS), n_members)

    def stored(self) -> dict[str, Any]:
        return {f"_survey_{name}": value for name, value in vars(self).items()}

    @classmethod
    def restored(cls, file: Stored, shape: tuple[int, int]) -> Self:
        if (due := file.count("_survey_due")) <= file.count("_n_offered"):
            raise ValueError("_survey_due must lie ahead of _n_offered")
        centres = file.array("_survey_centres", shape, np.float64)
        return cls(centres, file.count("_survey_smallest_set"), file.number("_survey_reach"), due)
