"""The cluster of any row, by the vote of the nearest kept rows."""

from typing import NamedTuple, Protocol

import numpy as np

from streambasis.neighbors.model import Model
from streambasis.neighbors.nearest import Index, nearest
from streambasis.neighbors.views import View

VOTERS = 7
PROBES = 4  # a vote needs near rows, not the very nearest
_SAME = 1e-4  # a squared distance this far under the voters' is rounding: the row is a kept one


class Electorate(Protocol):
    """All that a vote needs: nodes in a view, each with its cluster and its number of rows."""

    @property
    def view(self) -> View: ...
    @property
    def index(self) -> Index: ...
    @property
    def labels(self) -> np.ndarray: ...
    @property
    def copies(self) -> np.ndarray: ...


class Ballot(NamedTuple):
    """For each row, its nearest nodes. A row is not its own voter, but its copies are."""

    clusters: np.ndarray
    squares: np.ndarray  # the squared distances
    voters: np.ndarray  # how many rows of each node vote
    own: np.ndarray  # the cluster of the kept row that it is, or −1

    def weights(self) -> np.ndarray:
        farthest = (self.squares * (self.voters > 0)).max(axis=1, keepdims=True)
        weights = self.voters / (self.squares + 0.01 * farthest + 1e-100)
        return weights / weights.sum(axis=1, keepdims=True)

    def distance(self) -> np.ndarray:
        """The root mean square, over the voters."""
        return np.sqrt(np.average(self.squares, axis=1, weights=self.voters))


def ballot(model: Electorate, Z: np.ndarray) -> Ballot:
    """For rows in the model's basis."""
    count = min(VOTERS + 1, len(model.labels))
    return _ballot(model, *nearest(model.index, model.view.points(Z), count, probes=PROBES))


def kept_ballot(model: Model, nodes: np.ndarray) -> Ballot:
    found, squares = (each[nodes, :VOTERS] for each in model.neighbours)
    squares = np.column_stack([np.zeros(len(nodes)), squares])
    return _ballot(model, np.column_stack([nodes, found]), squares)


def _ballot(model: Electorate, found: np.ndarray, squares: np.ndarray) -> Ballot:
    is_kept = squares[:, 0] <= _SAME * squares[:, -1]
    squares[is_kept, 0] = 0
    rows = model.copies[found]
    rows[:, 0] -= is_kept & (rows.sum(axis=1) > 1)
    voters = np.diff(np.cumsum(rows, axis=1).clip(max=VOTERS), prepend=0)
    own = np.where(is_kept, model.labels[found[:, 0]], -1)
    return Ballot(model.labels[found], squares, voters, own)


def shares(model: Electorate, Z: np.ndarray) -> np.ndarray:
    """Each cluster's share of the vote."""
    votes, result = ballot(model, Z), np.zeros((len(Z), model.labels.max() + 1))
    for clusters, weights in zip(votes.clusters.T, votes.weights().T, strict=True):
        result[np.arange(len(Z)), clusters] += weights
    return result


def winners(model: Electorate, Z: np.ndarray) -> np.ndarray:
    """A kept row's own cluster, and else the largest of `shares`, in memory that k does not set."""
    votes = ballot(model, Z)
    weights, support = votes.weights(), np.zeros(votes.clusters.shape)
    for voter in range(votes.clusters.shape[1]):
        support += weights[:, voter, None] * (votes.clusters == votes.clusters[:, voter, None])
    leading = np.where(support == support.max(axis=1, keepdims=True), votes.clusters, 2**31 - 1)
    return np.where(votes.own >= 0, votes.own, leading.min(axis=1)).astype(np.int32)
