"""How well clusters agree with classes. A test holds the scores equal to scikit-learn's."""

import numpy as np
from scipy.optimize import linear_sum_assignment
from scipy.special import entr

from streambasis.core.agreement import agreement


def score_labels(truth: np.ndarray, labels: np.ndarray) -> dict[str, float]:
    """All scores as fractions, and the share that one cluster for everything would reach."""
    classes, clusters = (np.unique(each, return_inverse=True)[1] for each in (truth, labels))
    counts = np.zeros((classes.max() + 1, clusters.max() + 1), np.int64)
    np.add.at(counts, (classes, clusters), 1)
    matched = counts[linear_sum_assignment(counts, maximize=True)]
    return {
        "accuracy": float(matched.sum() / len(truth)),
        "purity": float(counts.max(axis=0).sum() / len(truth)),
        "nmi": _normalized_information(counts),
        "ari": agreement(classes, clusters),
        "largest_share": float(counts.sum(axis=1).max() / len(truth)),
    }


def _normalized_information(counts: np.ndarray) -> float:
    """The mutual information over the mean of the two entropies."""
    if 1 in counts.shape:
        return float(counts.size == 1)
    one, other, both = (
        entr(each / counts.sum()).sum() for each in (counts.sum(0), counts.sum(1), counts)
    )
    return float(np.clip(2 * (one + other - both) / (one + other), 0, 1))
