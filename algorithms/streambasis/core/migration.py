"""The one place in which an old model file's values become those of the present version."""

from typing import Any

import numpy as np

Values = dict[str, Any]


def from_version_1(kind: type, values: Values) -> Values:
    """The state of an estimator of this class, such that it answers and learns as it did.

    A setting that the file lacks gets its present default. A class for which that would be wrong
    says what it needs in a static method `_from_version_1`.
    """
    values = dict(values)
    if "_reservoir" in values:
        # Its rows were a uniform sample, so their places are taken to be evenly spaced.
        capacity = len(values["_reservoir"])
        step = max(values["_n_offered"] // capacity, 1)
        values["_reservoir_origins"] = step * np.arange(capacity)
    if "sample.seed" in values:
        values |= {"sample.half_life": None, "sample.least": 0}
    if "model.labels" in values:
        values |= {"model.verdict.n_clusters": 0, "model.are_means": False}
    if "model.clear" in values:
        values |= _verdict_of_f03ccc6(values["model.clear"], values["model.chance"])
    if "model.reference.usual" in values:
        values["model.copies"] = np.bincount(values["model.nodes"])
    elif "model.labels" in values:
        values |= _vote_of_f03ccc6(values["model.neighbours.squares"])
    return getattr(kind, "_from_version_1", dict)(values)


def _verdict_of_f03ccc6(clear: bool, chance: float) -> Values:
    """That release's NeighborCut knew no tree, and cut any data that showed clusters."""
    return {
        "model.verdict.chance": chance,
        "model.verdict.chance_gap": 1e9,
        "model.verdict.clear": clear,
        "model.verdict.deep": clear,
        "model.candidate": "cut" if clear else "mixture",
        "model.view.grain": 0.0,
    }


def _vote_of_f03ccc6(squares: np.ndarray) -> Values:
    """There a node had one vote, and novelty was the distance to the seven voters alone.

    The other two signs of novelty get a reference of one column, and limits that no row reaches.
    """
    usual = np.quantile(squares[:, :7].mean(axis=1, dtype=np.float64), 0.99) if squares.size else 0
    return {
        "model.copies": np.ones(len(squares), np.int64),
        "model.reference.basis.columns": np.zeros(1, np.int64),
        "model.reference.centre": np.zeros(1),
        "model.reference.spread": np.ones(1),
        "model.reference.means": np.zeros((1, 1)),
        "model.reference.sizes": np.ones(1, np.int64),
        "model.reference.usual": np.array([np.sqrt(usual + 1e-30), 1e300, 1e300]),
    }
