"""The adjusted Rand index.

scikit-learn's takes longer to check its input than to count, and seconds to import.
"""

import numpy as np


def agreement(first: np.ndarray, second: np.ndarray) -> float:
    """Between two labellings by whole numbers from 0."""
    pairs = first.astype(np.int64) * (second.max() + 1) + second
    both, one, other = (
        float((sizes := np.bincount(each)) @ (sizes - 1)) for each in (pairs, first, second)
    )
    by_chance, most = one * other / max(len(first) * (len(first) - 1), 1), (one + other) / 2
    return (both - by_chance) / (most - by_chance) if most > by_chance else 1.0
