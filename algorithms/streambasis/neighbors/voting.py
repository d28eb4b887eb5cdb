"""The cluster of any row, by the vote of the nearest kept rows."""

from typing import NamedTuple, Protocol

import numpy as np

from streambasis.neighbors.model import Model
from streambasis.neighbors.nearest import Index, nearest
from streambasis.neighbors.views import View

VOTERS = 7  # enough to outvote a stray row, and few enough for a small cluster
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
    @property
    def are_means(self) -> bool: ...


class Ballot(NamedTuple):
    """For each row, its nearest nodes. A row is not its own voter, but its copies are."""

    nodes: np.ndarray
    squares: np.ndarray  # the squared distances
    voters: np.ndarray  # how many rows of each node vote
    weights: np.ndarray  # of the nodes' votes, which sum to 1
    own: np.ndarray  # the cluster that it has whatever the vote says, or −1

    def distance(self) -> np.ndarray:
        """The root mean square, over the voters."""
        return np.sqrt(np.average(self.squares, axis=1, weights=self.voters))


def ballot(model: Electorate, Z: np.ndarray) -> Ballot:
    """For rows in the model's basis."""
    points = model.view.points(Z)
    if model.are_means:
        return ballot_of_means(model.index, model.labels, points)
    count = min(VOTERS + 1, len(model.labels))
    return _ballot(model, *nearest(model.index, points, count, probes=PROBES))


def ballot_of_means(index: Index, labels: np.ndarray, points: np.ndarray) -> Ballot:
    """A row joins its nearest mean, as a small cluster has too few means to win a vote.

    For the same reason a vote weighs by how much nearer it is than the farthest voter.
    """
    found, squares = nearest(index, points, min(VOTERS + 1, len(labels)), probes=PROBES)
    weights = squares[:, -1:] - squares
    weights *= 1 / (squares + 0.01 * squares[:, -1:] + 1e-100)
    weights[:, 0] += 1e-100
    # Far means say nothing of a row's novelty, and in few rows most are far.
    voters = np.broadcast_to(np.arange(found.shape[1]) < 1, found.shape)
    return Ballot(found, squares, voters, _as_shares(weights), labels[found[:, 0]])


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
    farthest = (squares * (voters > 0)).max(axis=1, keepdims=True)
    weights = _as_shares(voters / (squares + 0.01 * farthest + 1e-100))
    return Ballot(found, squares, voters, weights, np.where(is_kept, model.labels[found[:, 0]], -1))


def _as_shares(weights: np.ndarray) -> np.ndarray:
    return weights / weights.sum(axis=1, keepdims=True)


def shares(model: Electorate, Z: np.ndarray) -> np.ndarray:
    """Each cluster's share of the vote."""
    votes, result = ballot(model, Z), np.zeros((len(Z), model.labels.max() + 1))
    for clusters, weights in zip(model.labels[votes.nodes].T, votes.weights.T, strict=True):
        result[np.arange(len(Z)), clusters] += weights
    return result


def winners(model: Electorate, Z: np.ndarray) -> np.ndarray:
    """A kept row's own cluster, and else the largest of `shares`."""
    votes = ballot(model, Z)
    return np.where(votes.own >= 0, votes.own, tally(votes, model.labels)[0]).astype(np.int32)


def tally(votes: Ballot, labels: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The label with the largest share, and that share, in memory that k does not set."""
    voted, support = labels[votes.nodes], np.zeros(votes.nodes.shape)
    for voter in range(voted.shape[1]):
        support += votes.weights[:, voter, None] * (voted == voted[:, voter, None])
    most = support.max(axis=1)
    return np.where(support == most[:, None], voted, 2**31 - 1).min(axis=1), most
