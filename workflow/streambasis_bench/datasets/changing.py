"""A generated stream whose subspaces change."""

import numpy as np

from streambasis_bench.datasets.generators import Samples, data_random

CHANGES = ("none", "switch", "rotation")


def changing_subspaces(
    seed: int,
    *,
    n_samples: int = 12000,
    n_features: int = 100,
    dimension: int = 3,
    n_classes: int = 4,
    noise: float = 0.01,
    change: str = "switch",
) -> Samples:
    """Unit rows from mutually orthogonal subspaces, with normal noise on every entry.

    A "switch" replaces all the subspaces at the middle, by others that are drawn independently.
    A "rotation" turns every direction at a steady rate, by a right angle over the whole stream.
    """
    rank = n_classes * dimension
    if change not in CHANGES:
        raise ValueError(f"change must be one of {', '.join(CHANGES)}, not {change!r}")
    if 2 * rank > n_features:
        raise ValueError(f"{n_classes} changing subspaces need {2 * rank} features")
    random = data_random(seed)
    drawn = random.standard_normal((n_features, 2 * rank))
    first, last = np.split(np.linalg.qr(drawn).Q.T, 2)
    angles = np.zeros(n_samples)
    if change == "switch":
        last = np.linalg.qr(drawn[:, rank:]).Q.T
        angles[n_samples // 2 :] = np.pi / 2
    elif change == "rotation":
        angles = np.linspace(0, np.pi / 2, n_samples)
    cosines, sines = np.cos(angles)[:, None], np.sin(angles)[:, None]

    y = random.integers(n_classes, size=n_samples)
    in_own_subspace = np.arange(rank) // dimension == y[:, None]
    codes = random.standard_normal((n_samples, rank)) * in_own_subspace
    codes /= np.linalg.norm(codes, axis=1, keepdims=True)
    X = (cosines * codes) @ first + (sines * codes) @ last
    X += noise * random.standard_normal(X.shape)
    return Samples(
        X,
        y,
        [f"subspace {index + 1}" for index in range(n_classes)],
        bases_at=lambda row: cosines[row] * first + sines[row] * last,
        switch=n_samples // 2 if change == "switch" else None,
    )
