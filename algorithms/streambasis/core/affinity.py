"""The affinity W = A + Aᵀ of a representation, where A is |X| with column maxima of 1."""

from typing import Any

import numpy as np
from scipy import sparse
from sklearn.preprocessing import normalize
from sklearn.utils import check_array

from streambasis.core.threads import Map, blocks

TILE = 384  # a tile stays in the second-level cache between its two products
STORED_BYTES = 1_600_000_000


def check_representation(representation: Any) -> Any:
    """A finite n×n array or sparse matrix, or a tuple (U, Vt) whose product is one."""
    options = {"dtype": [np.float64, np.float32], "input_name": "representation"}
    is_pair = isinstance(representation, tuple | list) and len(representation) == 2
    if is_pair and np.ndim(representation[0]) == 2:
        U, Vt = (
            check_array(
                factor.toarray() if sparse.issparse(factor) else factor,
                ensure_min_samples=0,  # the rank may be 0
                ensure_min_features=0,
                **options,
            )
            for factor in representation
        )
        if U.shape != Vt.shape[::-1]:
            raise ValueError(
                f"The factors of a representation must be n×r and r×n, not {U.shape} and "
                f"{Vt.shape}."
            )
        return U, Vt
    matrix = check_array(representation, accept_sparse=["csc", "csr"], **options)
    if matrix.shape[0] != matrix.shape[1]:
        raise ValueError(f"A representation must be n×n, but its shape is {matrix.shape}.")
    return matrix


def affinity_matrix(representation: Any, among: np.ndarray | None = None) -> Any:
    """W, or its rows and columns at the indices `among`. It is sparse if the representation is."""
    X = check_representation(representation)
    if sparse.issparse(X):
        return sparse_affinity(X) if among is None else sparse_affinity(X)[among][:, among]
    n = len(X[0])
    among = np.arange(n) if among is None else np.arange(n)[among]
    half = np.empty((len(among), len(among)))
    for part in blocks(len(among), TILE):
        chosen = among[part]
        columns = np.abs(X[0] @ X[1][:, chosen] if isinstance(X, tuple) else X[:, chosen])
        maxima = columns.max(axis=0)
        half[:, part] = columns[among] / np.where(maxima, maxima, 1)
    return half + half.T


def sparse_affinity(representation: sparse.sparray) -> sparse.csr_array:
    """W of a sparse representation."""
    # abs sorts the indices in place, so they must not be shared with the caller's matrix.
    half = abs(sparse.csc_array(representation, dtype=np.float64, copy=True))
    half = normalize(half, "max", axis=0)
    affinity = sparse.csr_array(half + half.T)
    affinity.eliminate_zeros()
    return affinity


class TiledAffinity:
    """W of X = U @ Vt, as the float32 tiles of its lower triangle.

    Tiles past `STORED_BYTES` (about 28,000 samples) are made anew for every product.
    """

    def __init__(self, U: np.ndarray, Vt: np.ndarray, run: Map = map) -> None:
        self._run = run
        self._blocks = blocks(len(U), TILE)
        # W ignores the scale of U and of each column of Vt; float32 has no room for every scale.
        self._U = np.ascontiguousarray(U / (np.abs(U).max(initial=0) or 1), dtype=np.float32)
        largest = np.abs(Vt).max(axis=0, initial=0)
        self._V = np.ascontiguousarray((Vt / np.where(largest, largest, 1)).T, dtype=np.float32)
        maxima = np.concatenate(list(run(self._column_maxima, self._blocks)))
        self._V /= np.where(maxima, maxima, 1)[:, None]
        stored = [rows for rows in self._blocks if 2 * rows.stop**2 <= STORED_BYTES]
        self._strips = list(run(self._strip, range(len(stored))))

    def diagonal(self) -> np.ndarray:
        return 2 * np.abs(np.einsum("ij,ij->i", self._U, self._V))

    def __matmul__(self, vectors: np.ndarray) -> np.ndarray:
        single = np.ascontiguousarray(vectors, dtype=np.float32)
        product = np.zeros(vectors.shape)
        for part in self._run(lambda i: self._apply(i, single), range(len(self._blocks))):
            product[: len(part)] += part
        return product

    def _column_maxima(self, columns: slice) -> np.ndarray:
        maxima = np.zeros(columns.stop - columns.start, np.float32)
        for rows in self._blocks:
            tile = self._U[rows] @ self._V[columns].T
            np.maximum(maxima, np.abs(tile, out=tile).max(axis=0), out=maxima)
        return maxima

    def _strip(self, i: int) -> list[np.ndarray]:
        """The tiles of block row i, up to the diagonal, in one allocation."""
        U, V = self._U[self._blocks[i]], self._V[self._blocks[i]]
        memory = np.empty((self._blocks[i].stop, len(U)), np.float32)
        tiles = [memory[columns] for columns in self._blocks[: i + 1]]
        for tile, columns in zip(tiles, self._blocks, strict=False):
            np.abs(np.matmul(self._U[columns], V.T, out=tile), out=tile)
            mirror = self._V[columns] @ U.T
            tile += np.abs(mirror, out=mirror)
        return tiles

    def _apply(self, i: int, vectors: np.ndarray) -> np.ndarray:
        """What block row i and its mirror image add to the product."""
        rows = self._blocks[i]
        *tiles, diagonal = self._strips[i] if i < len(self._strips) else self._strip(i)
        part = np.empty_like(vectors[: rows.stop])
        part[rows] = diagonal @ vectors[rows]
        for tile, columns in zip(tiles, self._blocks, strict=False):
            np.matmul(tile, vectors[rows], out=part[columns])
            part[rows] += tile.T @ vectors[columns]
        return part
