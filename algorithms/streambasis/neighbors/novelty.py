"""How unlike the kept rows a row is: the largest of three signs, each against its usual limit."""

from dataclasses import replace
from typing import Any

import numpy as np

from streambasis.neighbors.model import Model
from streambasis.neighbors.reduction import Basis
from streambasis.neighbors.reference import make_reference
from streambasis.neighbors.views import COLUMNS
from streambasis.neighbors.voting import ballot, kept_ballot

USUAL = 0.99  # the share of the fitted rows whose novelty is at most 1
LIMIT_ROWS, MEAN_ROWS = 5000, 100  # that set the limits; and at least, for a cluster's mean


def with_reference(model: Model, rows: Any, order: np.ndarray, basis: Basis) -> Model:
    """`rows` are the kept ones, `order` a random order of them, and `basis` what made them."""
    voters = kept_ballot(model, model.nodes[order[:LIMIT_ROWS]])
    return _calibrated(model, rows, order, model.labels[model.nodes], basis, voters.distance())


def with_limits(model: Model, rows: Any, order: np.ndarray, labels: np.ndarray) -> Model:
    """For a model of means, whose rows these were."""
    assert model.reference
    voters = ballot(model, model.reduced(rows[order[:LIMIT_ROWS]]))
    # A new row will have had no part in its nearest mean.
    sizes = model.copies[voters.nodes[:, 0]]
    voters.squares[:, 0] *= (sizes / np.maximum(sizes - 1, 1)) ** 2
    return _calibrated(model, rows, order, labels, model.reference.basis, voters.distance())


def _calibrated(
    model: Model, rows: Any, order: np.ndarray, labels: np.ndarray, basis: Basis, distances: Any
) -> Model:
    labels = labels[order]
    places = np.argsort(np.argsort(labels, kind="stable")) - np.searchsorted(
        np.sort(labels), labels
    )
    is_taken = (places < MEAN_ROWS) | (np.arange(len(order)) < LIMIT_ROWS)
    some = model.table.apply(rows[order[is_taken]]) if model.table else rows[order[is_taken]]
    standardize = model.view.name in ("standardized", COLUMNS)
    reference, signs = make_reference(some, labels[is_taken], basis, standardize)
    signs = np.column_stack([distances, signs[:LIMIT_ROWS]])
    # Where rows only repeat, every sign is 0 but for rounding.
    rounding = 1e-6 * np.sqrt((reference.means**2).sum()) * np.array([0, 1, 0]) + 1e-15
    usual = np.quantile(signs, USUAL, axis=0) + rounding
    usual *= max(np.quantile((signs / usual).max(axis=1), USUAL), 1) * (1 + 1e-9)
    return replace(model, reference=reference._replace(usual=usual))


def novelty(model: Model, Z: np.ndarray, rows: Any) -> np.ndarray:
    """Of input rows, which are Z in the model's basis."""
    distance, reference = ballot(model, Z).distance(), model.reference
    assert reference is not None  # Only a model that is still being built has none.
    rows = reference.basis.apply(rows)
    signs = reference.signs(reference.placed(model.table.apply(rows) if model.table else rows))
    return (np.column_stack([distance, signs]) / reference.usual).max(axis=1)
