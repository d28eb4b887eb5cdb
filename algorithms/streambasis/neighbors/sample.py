"""The state of a stream, and its step: keep a sample of the rows.

Each row number has a random key. The rows with the lowest keys are kept or, with a half-life, those
that expire last. So the sample does not depend on how the stream is cut, and an array's can be
drawn from all of its blocks at once.
"""

from dataclasses import dataclass, field, replace
from functools import partial
from typing import Any

import numpy as np
from scipy import sparse

from streambasis.core.fading import expiries, keys, remembered
from streambasis.core.threads import blocks
from streambasis.neighbors.reduction import HASHED_WIDTH, NARROW, Basis, hashing_basis
from streambasis.neighbors.rows import stacked, take
from streambasis.neighbors.tables import find_categories

MAX_DENSE_BYTES = 2**29  # wider rows than HASHED_WIDTH are hashed once they would take more
HIGHEST_KEY = 2**64 - 1


@dataclass
class Sample:
    """Rows in the order of the stream, as parts that `settle` joins."""

    capacity: int
    seed: int
    dtype: str
    is_sparse: bool
    basis: Basis = field(default_factory=Basis)  # from an input row to a row as it is kept
    n_seen: int = 0
    bar: int = HIGHEST_KEY  # no row with a higher key can enter any more
    parts: list[Any] = field(default_factory=list)
    indices: list[np.ndarray] = field(default_factory=list)
    # A few rows of each cluster last found, and its number, by which the next ones are numbered.
    anchors: Any = None
    anchor_labels: np.ndarray | None = None
    is_category: np.ndarray | None = None  # of each column, if the rows come from a table
    half_life: float | None = None
    least: int = 0  # so many rows stay, even if they have expired

    @property
    def room(self) -> int:
        """The rows that it comes to hold at most. Of a fading stream about 1.44 half-lives stay."""
        if self.half_life is None:
            return self.capacity
        return int(min(self.capacity, max(self.least, 2 * self.half_life)))


def empty_sample(
    first_rows: Any, is_category: np.ndarray | None, capacity: int, seed: int
) -> Sample:
    dtype = "float32" if first_rows.dtype == np.float32 else "float64"
    is_sparse = sparse.issparse(getattr(first_rows, "_meta", first_rows))  # Dask's kind of block
    is_sparse = is_sparse and first_rows.shape[1] > NARROW
    return Sample(capacity, seed, dtype, is_sparse, is_category=is_category)


def late_categories(X: Any, sample: Sample) -> np.ndarray | None:
    """Which columns are categories. One that has been empty so far is judged by these rows."""
    known, found = sample.is_category, find_categories(X)
    if known is None or found is None or found.shape != known.shape or not (found & ~known).any():
        return known
    return known | (found & np.isnan(settle(sample)[0]).all(axis=0))


def set_fading(sample: Sample, half_life: float | None, least: int) -> None:
    """From the next row on. Rows that the old settings have given up stay out."""
    if sample.parts and (half_life, least) != (sample.half_life, sample.least):
        settle(sample)
    sample.half_life, sample.least = half_life, least
    if half_life is not None:
        sample.bar = HIGHEST_KEY


def step(sample: Sample, X: Any, borrow: bool = False) -> None:
    """Offer the next rows of the stream. With `borrow`, the sample may share X's memory."""
    (n, p), first = X.shape, sample.n_seen
    entering = np.empty(0, np.int64)
    for part in blocks(n, 2**20):
        offered = np.arange(first + part.start, first + part.stop)
        offered = offered[keys(offered, sample.seed) <= np.uint64(sample.bar)]
        entering = np.concatenate([entering, offered])
        entering = entering[_staying(entering, sample, first + n)]
    size = min(first + n, sample.room) * p * np.dtype(sample.dtype).itemsize
    is_plain = not sample.is_sparse and sample.basis.axes is None
    if is_plain and p > HASHED_WIDTH and size > MAX_DENSE_BYTES:
        change_basis(sample, hashing_basis(p, sample.seed))
    if len(entering):
        convert = partial(as_kept, blank(sample))
        is_whole = borrow and len(entering) == n and type(X) is np.ndarray
        is_whole = is_whole and sample.basis.axes is None
        sample.parts.append(convert(X) if is_whole else take(X, entering - first, convert))
        sample.indices.append(entering)
    sample.n_seen += n
    # Joining copies the sample, so it waits until that is worth while.
    if sum(map(len, sample.indices)) > sample.room * 9 // 8 or len(sample.parts) > 1000:
        settle(sample)


def blank(sample: Sample) -> Sample:
    """Without its rows: all that `as_kept` needs."""
    return replace(sample, parts=[], indices=[], anchors=None)


def as_kept(sample: Sample, block: Any) -> Any:
    """Input rows in the form and the coordinates of the kept ones."""
    if not sparse.issparse(block) and not sample.is_sparse:
        return sample.basis.apply(np.ascontiguousarray(block, sample.dtype))
    rows = sample.basis.apply(sparse.csr_array(block, dtype=sample.dtype))
    return rows.toarray() if sparse.issparse(rows) and not sample.is_sparse else rows


def settle(sample: Sample) -> tuple[Any, np.ndarray]:
    """The kept rows and their numbers in the stream."""
    rows, indices = stacked(sample.parts), np.concatenate(sample.indices)
    sample.parts, sample.indices = [rows], [indices]
    if len(kept := _staying(indices, sample, sample.n_seen)) < len(indices):
        sample.parts, sample.indices = [rows[kept]], [indices[kept]]
        if sample.half_life is None:
            sample.bar = int(keys(indices[kept], sample.seed).max())
    return sample.parts[0], sample.indices[0]


def random_order(sample: Sample) -> np.ndarray:
    """Of the settled rows."""
    # With a half-life the oldest rows are those with the lowest keys, so other keys are needed.
    seed = sample.seed if sample.half_life is None else sample.seed + 2**31
    return np.argsort(keys(sample.indices[0], seed))


def change_basis(sample: Sample, basis: Basis, rows: np.ndarray | None = None) -> None:
    """Keep rows in fewer coordinates from now on. `rows` are the kept ones in them, if known."""
    sample.parts = [basis.apply(part) for part in sample.parts] if rows is None else [rows]
    sample.anchors = None if sample.anchors is None else basis.apply(sample.anchors)
    sample.basis, sample.is_sparse = sample.basis.then(basis), False


def _staying(indices: np.ndarray, sample: Sample, n_seen: int) -> np.ndarray:
    """The sorted places of those rows that are still kept when the stream has this length."""
    if sample.half_life is None:
        return _lowest(keys(indices, sample.seed), sample.capacity)
    alive = np.flatnonzero(remembered(indices, sample.seed, sample.half_life, n_seen, sample.least))
    return alive[_lowest(-expiries(indices[alive], sample.seed, sample.half_life), sample.capacity)]


def _lowest(values: np.ndarray, count: int) -> np.ndarray:
    if len(values) <= count:
        return np.arange(len(values))
    return np.sort(np.argpartition(values, count)[:count])
