"""What every online estimator keeps of its stream, beside its method's state."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np
from sklearn.utils import check_random_state
from sklearn.utils.random import sample_without_replacement

from streambasis.core.checks import chunks, dense_rows, float_type
from streambasis.core.fading import LEAST_ROWS_PER_CLUSTER, checked_half_life, expiries, remembered
from streambasis.core.stored import FLOATS, Stored

_RESERVOIR_ENTRIES = 2**24  # wide data get a shorter reservoir
NO_ROWS = (
    "This model holds none of its rows, so it cannot be recut or go on learning. "
    "A fit to a file keeps them with the option keep_rows."
)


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
    reservoir: np.ndarray  # rows to label by; `sample` gives those that count
    reservoir_origins: np.ndarray  # their places in the stream
    pending: np.ndarray  # rows that wait for their batch to fill, or for the start
    n_offered: int = 0
    half_life: float | None = None  # with which the last rows were offered

    @classmethod
    def start(cls, X: Any, n_clusters: int, reservoir_size: int, random_state: Any) -> Self:
        """An empty stream for rows like those of X."""
        p, dtype = X.shape[1], float_type(X)
        reservoir = np.zeros((_capacity(reservoir_size, p, n_clusters), p), dtype)
        origins = np.arange(len(reservoir))
        return cls(*generators(random_state), reservoir, origins, np.zeros((0, p), dtype))

    @property
    def dtype(self) -> np.dtype:
        """That of the first rows. Later ones are converted."""
        return self.reservoir.dtype

    def check_size(self, reservoir_size: int, n_clusters: int) -> None:
        capacity, p = self.reservoir.shape
        if not capacity:
            raise ValueError(NO_ROWS)
        if capacity < n_clusters:
            refuse_change("n_clusters", f"a reservoir of {capacity} rows")
        if capacity != _capacity(reservoir_size, p, n_clusters):
            refuse_change("reservoir_size", f"a reservoir of {capacity} rows")

    def offer(self, X: Any, half_life: float | None = None) -> Iterator[np.ndarray]:
        """Yield X in dense blocks, and let the reservoir draw from each."""
        self.half_life = half_life = checked_half_life(half_life)
        for rows in chunks(*X.shape):
            block = dense_rows(X, rows, self.dtype)
            places = self.n_offered + np.arange(len(block))
            if half_life is None:
                entering, slots = self._draw_uniformly(places)
            else:
                entering, slots = self._draw_latest_to_expire(places, half_life)
            self.reservoir[slots], self.reservoir_origins[slots] = block[entering], places[entering]
            self.n_offered += len(block)
            yield block

    def _draw_uniformly(self, places: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Which of the new rows enter, and their slots, by Vitter's algorithm R."""
        drawn = self.reservoir_random.random_sample(len(places)) * (places + 1)
        slots = np.where(places < len(self.reservoir), places, drawn.astype(np.int64))
        backwards = np.flatnonzero(slots < len(self.reservoir))[::-1]
        taken, last = np.unique(slots[backwards], return_index=True)  # A slot's last row stays.
        return backwards[last], taken

    def _draw_latest_to_expire(
        self, places: np.ndarray, half_life: float
    ) -> tuple[np.ndarray, np.ndarray]:
        capacity, held = len(self.reservoir), self.reservoir_origins[: self.n_offered]
        expiry = expiries(np.concatenate([held, places]), self.seed, half_life)
        stays = np.zeros(len(expiry), bool)
        stays[np.argpartition(-expiry, min(capacity, len(expiry)) - 1)[:capacity]] = True
        entering = np.flatnonzero(stays[len(held) :])
        free = np.concatenate([np.flatnonzero(~stays[: len(held)]), np.arange(len(held), capacity)])
        return entering, free[: len(entering)]

    def sample(self, n_clusters: int) -> tuple[np.ndarray, np.ndarray]:
        """The rows from which labels are to be learned now, and their places in the stream.

        They are a uniform sample, or with a half-life the rows that are still remembered.
        """
        rows, origins = self.reservoir[: self.n_offered], self.reservoir_origins[: self.n_offered]
        if self.half_life is None:
            return rows, origins
        least = LEAST_ROWS_PER_CLUSTER * n_clusters
        slots = np.flatnonzero(
            remembered(origins, self.seed, self.half_life, self.n_offered, least)
        )
        slots = slots[np.argsort(origins[slots])]  # The slots depend on how the stream was cut.
        return rows[slots], origins[slots]

    def fill_from(self, X: Any) -> None:
        """Draw a uniform reservoir, as if X had been the whole stream."""
        kept = self.some_rows(X.shape[0], len(self.reservoir))
        self.reservoir[: len(kept)], self.reservoir_origins[: len(kept)] = dense_rows(X, kept), kept
        self.n_offered = X.shape[0]

    def without_rows(self) -> Self:
        none = self.reservoir[:0].copy()
        return replace(self, reservoir=none, reservoir_origins=np.arange(0), pending=none)

    def some_rows(self, n: int, at_most: int) -> np.ndarray:
        size = min(n, at_most)
        return np.sort(sample_without_replacement(n, size, random_state=self.reservoir_random))

    def stored(self) -> dict[str, Any]:
        return {f"_{name}": value for name, value in vars(self).items()}

    @classmethod
    def restored(cls, file: Stored, gaps: bool = False) -> Self:
        """With `gaps`, its rows may hold NaN."""
        p = file.count("n_features_in_")
        reservoir = file.array("_reservoir", ("reservoir", p), *FLOATS, gaps=gaps)
        n_pending = len(file.of_type("_pending", np.ndarray))
        return cls(
            file.of_type("_random", np.random.RandomState),
            file.of_type("_reservoir_random", np.random.RandomState),
            file.count("_seed"),
            reservoir,
            file.array("_reservoir_origins", (len(reservoir),), np.int64),
            file.array("_pending", (n_pending, p), reservoir.dtype, gaps=gaps),
            file.count("_n_offered"),
            checked_half_life(file.values.get("_half_life")),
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
