"""In a stream the clusters are found anew, and each takes the number of the one it continues."""

from dataclasses import replace
from typing import Any

import numpy as np
from scipy.optimize import linear_sum_assignment

from streambasis.neighbors.model import Model
from streambasis.neighbors.sample import Sample
from streambasis.neighbors.voting import winners

ANCHORS = 256  # rows, besides one of each cluster


def renumbered(model: Model, sample: Sample) -> Model:
    """A cluster that continues none takes the lowest free number."""
    if sample.anchors is None or sample.anchor_labels is None:
        return model
    old, k = sample.anchor_labels, model.labels.max() + 1
    shared = np.zeros((k, old.max() + 1))
    np.add.at(shared, (winners(model, model.reduced(sample.anchors)), old), 1)
    new, taken = linear_sum_assignment(shared, maximize=True)
    continues = shared[new, taken] > 0
    numbers = np.full(k, -1, np.int32)
    numbers[new[continues]] = taken[continues]
    numbers[numbers < 0] = np.setdiff1d(np.arange(k), numbers)[: k - continues.sum()]
    return replace(model, labels=numbers[model.labels])


def anchors(model: Model, rows: Any) -> tuple[Any, np.ndarray]:
    """Some of the kept rows, and their clusters."""
    labels = model.labels[model.nodes]
    spread = np.arange(0, len(labels), -(-len(labels) // ANCHORS))
    chosen = np.union1d(spread, np.unique(labels, return_index=True)[1])
    return rows[chosen], labels[chosen]
