"""A stream's clusters keep their numbers, by a few anchors: rows of the clusters last found."""

from dataclasses import replace
from typing import Any

import numpy as np

from streambasis.core.numbering import anchor_rows, count_pairs, lasting_numbers
from streambasis.neighbors.model import Model
from streambasis.neighbors.nearest import make_index, nearest
from streambasis.neighbors.sample import Sample
from streambasis.neighbors.voting import winners


def renumbered(model: Model, sample: Sample) -> Model:
    if sample.anchors is None or sample.anchor_labels is None:
        return model
    Z, old = model.reduced(sample.anchors), sample.anchor_labels
    shape = model.labels.max() + 1, old.max() + 1
    overlap = count_pairs(winners(model, Z), old, shape)
    if sample.half_life is not None:
        # The anchors of a class that has left are voted into some other cluster, and could take
        # its number. So a pair counts only as far as that cluster's rows lie near them too.
        nodes = model.nodes[anchor_rows(model.labels[model.nodes])]
        points = model.index.points_of(nodes)
        found, _ = nearest(make_index(model.view.points(Z), model.view.metric), points, 1)
        overlap = np.minimum(overlap, count_pairs(model.labels[nodes], old[found[:, 0]], shape))
    return replace(model, labels=lasting_numbers(overlap)[model.labels])


def anchors(model: Model, rows: Any) -> tuple[Any, np.ndarray]:
    """Some of the kept rows, and their clusters."""
    labels = model.labels[model.nodes]
    chosen = anchor_rows(labels)
    return rows[chosen], labels[chosen]
