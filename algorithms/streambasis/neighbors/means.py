"""A model that holds no row: the means of small groups vote in their place."""

from dataclasses import replace
from typing import Any

import numpy as np

from streambasis.core.checks import unit_rows
from streambasis.core.groups import facing, group_means, small_groups
from streambasis.neighbors.graph import Neighbours
from streambasis.neighbors.model import Model
from streambasis.neighbors.nearest import ABSOLUTE_COSINE, DISTANCE, Index, make_index
from streambasis.neighbors.novelty import with_limits
from streambasis.neighbors.tables import with_group_donors


def means_within(
    points: np.ndarray, labels: np.ndarray, metric: str
) -> tuple[Index, np.ndarray, np.ndarray]:
    """The means of small groups within each label, each mean's label, and each point's group."""
    groups = small_groups(points, labels, unsigned := metric == ABSOLUTE_COSINE)
    means = group_means(facing(points, groups) if unsigned else points, groups)
    own = np.empty(len(means), np.int32)
    own[groups] = labels
    return make_index(means if metric == DISTANCE else unit_rows(means), metric), own, groups


def without_rows(model: Model, rows: Any, order: np.ndarray) -> Model:
    """`rows` are the kept ones, and `order` a random order of them."""
    points = model.index.points_of(model.nodes)
    index, labels, groups = means_within(points, model.labels[model.nodes], model.view.metric)
    n = len(labels)
    means = replace(
        model,
        table=model.table and with_group_donors(model.table, rows, groups),
        index=index,
        neighbours=Neighbours(np.empty((n, 0), np.int32), np.empty((n, 0), np.float32)),
        nodes=model.nodes[:0],
        copies=np.bincount(groups),
        labels=labels,
        are_means=True,
    )
    return with_limits(means, rows, order, model.labels[model.nodes])
