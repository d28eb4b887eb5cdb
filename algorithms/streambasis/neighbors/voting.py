"""What the model says of any row: the vote of the nearest kept rows, and how far off those are."""

from typing import NamedTuple

import numpy as np

from streambasis.neighbors.model import Model
from streambasis.neighbors.nearest import nearest

VOTERS = 7
PROBES = 4  # a vote needs near rows, not the very nearest
USUAL = 0.99  # the share of the fitted rows whose novelty is at most 1
_SAME = 1e-4  # a squared distance this far under the voters' is rounding: the row is a kept one


class Ballot(NamedTuple):
    """For each row, its voters' clusters and squared distances. A row is not its own voter."""

    clusters: np.ndarray
    squares: np.ndarray
    own: np.ndarray  # the cluster of the kept row that it is, or −1


def ballot(model: Model, Z: np.ndarray) -> Ballot:
    """For rows in the model's basis."""
    count = min(VOTERS + 1, len(model.labels))
    found, squares = nearest(model.index, model.view.points(Z), count, probes=PROBES)
    is_kept = squares[:, 0] <= _SAME * squares[:, -1]
    own = np.where(is_kept, model.labels[found[:, 0]], -1)
    if count > 1:
        places = np.arange(count - 1) + is_kept[:, None]
        found, squares = (np.take_along_axis(each, places, axis=1) for each in (found, squares))
    return Ballot(model.labels[found], squares, own)


def _weights(votes: Ballot) -> np.ndarray:
    weights = 1 / (votes.squares + 0.01 * votes.squares[:, -1:] + 1e-100)
    return weights / weights.sum(axis=1, keepdims=True)


def shares(model: Model, Z: np.ndarray) -> np.ndarray:
    """Each cluster's share of the vote. A kept row's own cluster is raised until it wins."""
    votes, result = ballot(model, Z), np.zeros((len(Z), model.labels.max() + 1))
    for clusters, weights in zip(votes.clusters.T, _weights(votes).T, strict=True):
        result[np.arange(len(Z)), clusters] += weights
    kept = np.flatnonzero(votes.own >= 0)
    result[kept, votes.own[kept]] = result[kept].max(axis=1) * (1 + 1e-9)
    return result / result.sum(axis=1, keepdims=True)


def winners(model: Model, Z: np.ndarray) -> np.ndarray:
    """The largest of `shares`, in memory that does not grow with the number of clusters."""
    votes = ballot(model, Z)
    weights, support = _weights(votes), np.zeros(votes.clusters.shape)
    for voter in range(votes.clusters.shape[1]):
        support += weights[:, voter, None] * (votes.clusters == votes.clusters[:, voter, None])
    leading = np.where(support == support.max(axis=1, keepdims=True), votes.clusters, 2**31 - 1)
    return np.where(votes.own >= 0, votes.own, leading.min(axis=1)).astype(np.int32)


def novelty(model: Model, Z: np.ndarray) -> np.ndarray:
    """The root mean square distance to the voters, in units of what is usual for a kept row."""
    kept = model.neighbours.squares[:, :VOTERS]
    usual = np.quantile(kept.mean(axis=1, dtype=np.float64), USUAL) if kept.size else 0
    return np.sqrt(ballot(model, Z).squares.mean(axis=1) / (usual + 1e-30))


def coordinates(model: Model, Z: np.ndarray) -> np.ndarray:
    return model.view.points(Z)
