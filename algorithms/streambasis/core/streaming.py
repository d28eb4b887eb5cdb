"""What every online estimator keeps of its stream, beside its method's state."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
from sklearn.utils import check_random_state
from sklearn.utils.random import sample_without_replacement

from streambasis.core.checks import chunks, dense_rows, float_type
from streambasis.core.stored import FLOATS, Stored

_RESERVOIR_ENTRIES = 2**24  # wide data get a shorter reservoir


def generators(random_state: Any) -> tuple[np.random.RandomState, np.random.RandomState, int]:
    """For the method, for the reservoir, and a seed for k-means.

    Being separate, they give the same draws however the stream is cut.
    """
    seeds = check_random_state(random_state).randint(2**31 - 1, size=3)
    return np.random.RandomState(seeds[0]), np.random.RandomState(seeds[1]), int(seeds[2])


def _capacity(reservoir_size: int, n_features: int, n_clusters: int) -> int:
    return max(min(reservoir_size, _RESERVOIR_ENTRIES // n_features), 2 * n_clusters)


@dataclass
class Stream:
    """Its size does not grow with the number of rows."""

    random: np.random.RandomState
    reservoir_random: np.random.RandomState
    seed: int
    reservoir: np.ndarray  # a uniform sample of the rows, to label by
    pending: np.ndarray  # rows that wait for their batch to fill, or for the start
    n_offered: int = 0

    @classmethod
    def start(cls, X: Any, n_clusters: int, reservoir_size: int, random_state: Any) -> Self:
        """An empty stream for rows like those of X."""
        p, dtype = X.shape[1], float_type(X)
        reservoir = np.zeros((_capacity(reservoir_size, p, n_clusters), p), dtype)
        return cls(*generators(random_state), reservoir, np.zeros((0, p), dtype))

    @property
    def dtype(self) -> np.dtype:
        """That of the first rows. Later ones are converted."""
        return self.reservoir.dtype

    def check_size(self, reservoir_size: int, n_clusters: int) -> None:
        capacity, p = self.reservoir.shape
        if capacity < n_clusters:
            refuse_change("n_clusters", f"a reservoir of {capacity} rows")
        if capacity != _capacity(reservoir_size, p, n_clusters):
            refuse_change("reservoir_size", f"a reservoir of {capacity} rows")

    def offer(self, X: Any) -> Iterator[np.ndarray]:
        """Yield X in dense blocks, and keep the reservoir uniform (Vitter's algorithm R)."""
        for rows in chunks(*X.shape):
            block = dense_rows(X, rows, self.dtype)
            counts = self.n_offered + np.arange(len(block))
            drawn = self.reservoir_random.random_sample(len(block)) * (counts + 1)
            slots = np.where(counts < len(self.reservoir), counts, drawn.astype(np.int64))
            for row in np.flatnonzero(slots < len(self.reservoir)):
                self.reservoir[slots[row]] = block[row]
            self.n_offered += len(block)
            yield block

    def fill_from(self, X: Any) -> None:
        """Draw the reservoir as if X had been the whole stream."""
        kept = dense_rows(X, self.some_rows(X.shape[0], len(self.reservoir)))
        self.reservoir[: len(kept)], self.n_offered = kept, X.shape[0]

    def some_rows(self, n: int, at_most: int) -> np.ndarray:
        size = min(n, at_most)
        return np.sort(sample_without_replacement(n, size, random_state=self.reservoir_random))

    def stored(self) -> dict[str, Any]:
        return {f"_{name}": value for name, value in vars(self).items()}

    @classmethod
    def restored(cls, file: Stored) -> Self:
        p = file.count("n_features_in_")
        reservoir = file.array("_reservoir", (None, p), *FLOATS)
        n_pending = len(file.of_type("_pending", np.ndarray))
        return cls(
            file.of_type("_random", np.random.RandomState),
            file.of_type("_reservoir_random", np.random.RandomState),
            file.count("_seed"),
            reservoir,
            file.array("_pending", (n_pending, p), reservoir.dtype),
            file.count("_n_offered"),
        )


def refuse_change(setting: str, begun_with: str) -> None:
    raise ValueError(
        f"{setting} cannot change in mid-stream: this one began with {begun_with}. "
        "Set it back, or start afresh with fit or with a clone of the estimator."
    )


def forget(estimator: Any, *names: str) -> None:
    """Drop the named fitted attributes, or all of them."""
    for name in names or [name for name in vars(estimator) if name.endswith("_")]:
        vars(estimator).pop(name, None)
