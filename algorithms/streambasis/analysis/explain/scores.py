"""How well clusters agree with classes."""

import numpy as np
from scipy.optimize import linear_sum_assignment
from sklearn.metrics import adjusted_rand_score, normalized_mutual_info_score
from sklearn.metrics.cluster import contingency_matrix


def score_labels(truth: np.ndarray, labels: np.ndarray) -> dict[str, float]:
    """All scores as fractions, and the share that one cluster for everything would reach."""
    counts = contingency_matrix(truth, labels)
    matched = counts[linear_sum_assignment(counts, maximize=True)]
    return {
        "accuracy": float(matched.sum() / len(truth)),
        "purity": float(counts.max(axis=0).sum() / len(truth)),
        "nmi": float(normalized_mutual_info_score(truth, labels)),
        "ari": float(adjusted_rand_score(truth, labels)),
        "largest_share": float(counts.sum(axis=1).max() / len(truth)),
    }
