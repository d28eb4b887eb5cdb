"""Forgetting: the check of `half_life`, and which rows of a stream are still remembered.

Each place in the stream has a random key, and from it a lifetime. So a sample of the rows depends
neither on how the stream is cut nor on a generator's state.
"""

from numbers import Real
from typing import Any

import numpy as np

# A neighbour graph links a row to ten or twenty others, so a smaller cluster cannot show in it.
LEAST_ROWS_PER_CLUSTER = 20


def checked_half_life(half_life: Any) -> float | None:
    """The setting as a Python float, or None."""
    if half_life is None:
        return None
    is_number = isinstance(half_life, Real) and not isinstance(half_life, bool)
    if not is_number or not 0 < half_life < np.inf:
        raise ValueError(
            "half_life must be a finite, positive number of rows, or None to forget nothing, "
            f"not {half_life!r}."
        )
    return float(half_life)


def keys(places: np.ndarray, seed: int) -> np.ndarray:
    """Steele, Lea and Flood's SplitMix64 (2014), which gives no two numbers the same key."""
    mixed = (places.astype(np.uint64) + np.uint64(seed << 32)) * np.uint64(0x9E3779B97F4A7C15)
    for shift, factor in (30, 0xBF58476D1CE4E5B9), (27, 0x94D049BB133111EB):
        mixed = (mixed ^ (mixed >> np.uint64(shift))) * np.uint64(factor)
    return mixed ^ (mixed >> np.uint64(31))


def expiries(places: np.ndarray, seed: int, half_life: float) -> np.ndarray:
    """Where in the stream each row is forgotten. It reaches an age with chance 2^(−age/half_life).

    A sample that is short of room keeps the rows that expire last, which scales all chances alike.
    """
    uniform = (keys(places, seed) + 1.0) / 2.0**64
    return places - half_life * np.log2(uniform)


def remembered(
    places: np.ndarray, seed: int, half_life: float, n_seen: int, least: int
) -> np.ndarray:
    """A mask of the rows that have not expired, or, if those are too few, of the `least` last."""
    expiry = expiries(places, seed, half_life)
    is_alive = expiry >= n_seen - 1
    if is_alive.sum() < least:
        is_alive[np.argsort(expiry)[-least:]] = True
    return is_alive
