"""Each row's nearest kept rows, by matrix products.

Few rows are all compared. Many are split into k-means cells, and only the nearest cells searched.
"""

from typing import NamedTuple

import numpy as np

from streambasis.core.compiling import FAST_SUMS, NO_ALLOCATION, kernel, part_of_kernel
from streambasis.core.threads import Map, blocks

EXACT_ROWS = 12_000
CELL_ROWS = 200
PROBES = 12  # cells searched for each row
_TILE = 256  # rows to a product, whose result then stays in the cache
_STRIP = 1024  # points to a product, where all are searched
_LANES = 32
_BLOCK = 8192  # rows to a job
DISTANCE, COSINE, ABSOLUTE_COSINE = "distance", "cosine", "absolute cosine"


class Index(NamedTuple):
    """Points in the order of their cells. For the cosines they have length 1, or 0."""

    points: np.ndarray
    rows: np.ndarray  # each point's place before that ordering
    starts: np.ndarray  # of the cells
    centres: np.ndarray  # none if every cell is searched
    metric: str

    def points_of(self, rows: np.ndarray | slice = slice(None)) -> np.ndarray:
        """By their places before that ordering."""
        return self.points[np.argsort(self.rows)[rows]]


def make_index(
    points: np.ndarray, metric: str, run: Map = map, exact_rows: int = EXACT_ROWS
) -> Index:
    n = len(points)
    if n <= exact_rows:
        return Index(points, np.arange(n), np.append(np.arange(0, n, 1024), n), points[:0], metric)
    # Rough cells are enough, and two rounds of Lloyd's method on a part of the rows give them.
    some = points[np.random.default_rng(0).permutation(n)[: n // 4]]
    centres = some[: n // CELL_ROWS]
    for _ in range(2):
        centres = _centres(some, centres, _closest(some, centres, metric, 1, run)[:, 0], metric)
    cells = _closest(points, centres, metric, 1, run)[:, 0]
    used, sizes = np.unique(cells, return_counts=True)
    rows = np.argsort(cells, kind="stable")
    return Index(points[rows], rows, np.append(0, np.cumsum(sizes)), centres[used], metric)


def nearest(
    index: Index, queries: np.ndarray, count: int, run: Map = map, probes: int = PROBES
) -> tuple[np.ndarray, np.ndarray]:
    """The rows of the `count` nearest points and their squared distances, nearest first."""
    halves, absolute = _half_squares(index.points, index.metric), index.metric == ABSOLUTE_COSINE
    n_cells = len(index.starts) - 1
    # Cells differ in size; so many of the smallest would still hold enough points.
    enough = int(np.searchsorted(np.cumsum(np.sort(np.diff(index.starts))), count)) + 1

    def search(part: slice) -> tuple[np.ndarray, np.ndarray]:
        block = queries[part]
        if len(index.centres):
            cells = _closest(block, index.centres, index.metric, min(max(probes, enough), n_cells))
            found = _search(block, index.points, halves, index.starts, cells, count, absolute)
        else:
            found = _search_all(block, index.points, halves, count, absolute)
        squares = np.empty(found.shape)
        _sort_by_distance(block, index.points, found, squares, index.metric == DISTANCE, absolute)
        return index.rows[found], squares

    size = _BLOCK if len(index.centres) else 4 * _TILE
    found, squares = zip(*run(search, blocks(len(queries), size)), strict=True)
    return np.concatenate(found), np.concatenate(squares)


def _half_squares(points: np.ndarray, metric: str) -> np.ndarray:
    """The nearest point y has the largest x·y − this."""
    if metric == DISTANCE:
        return np.einsum("ij,ij->i", points, points) / 2
    return np.zeros(len(points), points.dtype)


def _closest(
    queries: np.ndarray, centres: np.ndarray, metric: str, count: int, run: Map = map
) -> np.ndarray:
    halves = _half_squares(centres, metric)

    def search(part: slice) -> np.ndarray:
        return _search_all(queries[part], centres, halves, count, metric == ABSOLUTE_COSINE)

    return np.concatenate(list(run(search, blocks(len(queries), _BLOCK))))


def _centres(points: np.ndarray, old: np.ndarray, cells: np.ndarray, metric: str) -> np.ndarray:
    if metric == ABSOLUTE_COSINE:
        points = points * np.sign(np.einsum("ij,ij->i", points, old[cells]))[:, None]
    sums = np.column_stack([np.bincount(cells, column, len(old)) for column in points.T])
    sizes = np.bincount(cells, minlength=len(old))
    scales = sizes if metric == DISTANCE else np.linalg.norm(sums, axis=1)
    return np.divide(sums, scales[:, None], out=old.copy(), where=scales[:, None] > 0)


def _search_all(
    queries: np.ndarray, points: np.ndarray, halves: np.ndarray, count: int, absolute: bool
) -> np.ndarray:
    """The best `count` of all points. Small jobs need only this, and so compile less."""
    shape, tops = (len(queries), count), np.empty(_LANES, points.dtype)
    found, scores = np.zeros(shape, np.int32), np.full(shape, -np.inf, points.dtype)
    room = np.empty(_TILE * _STRIP, points.dtype)
    for own in blocks(len(points), _STRIP):
        for tile in blocks(len(queries), _TILE):
            visitors = np.arange(tile.start, tile.stop)
            products = room[: len(visitors) * (own.stop - own.start)].reshape(len(visitors), -1)
            np.matmul(queries[tile], points[own].T, out=products)
            _keep_best(products, halves[own], absolute, own.start, visitors, scores, found, tops)
    return found


@kernel(fastmath=FAST_SUMS)
def _search(
    queries: np.ndarray,
    points: np.ndarray,
    halves: np.ndarray,
    starts: np.ndarray,
    cells: np.ndarray,
    count: int,
    absolute: bool,
) -> np.ndarray:
    """The best `count` points in each query's cells. A cell meets all of its queries at once."""
    n, n_cells = len(queries), len(starts) - 1
    found, scores = np.zeros((n, count), np.int32), np.full((n, count), -np.inf, points.dtype)
    tile = np.empty((_TILE, queries.shape[1]), points.dtype)
    room = np.empty(_TILE * np.max(starts[1:] - starts[:-1]), points.dtype)
    tops = np.empty(_LANES, points.dtype)
    # The nearest cell comes first, since it sets a bar that few later points pass.
    for low, high in ((0, 1), (1, cells.shape[1])):
        first, following = np.full(n_cells, -1), np.empty(cells.size, np.int32)
        for query in range(n - 1, -1, -1):
            for probe in range(low, high):
                visit, cell = probe * n + query, cells[query, probe]
                following[visit], first[cell] = first[cell], visit
        visitors = np.empty(_TILE, np.int64)
        for cell in range(n_cells):
            start, stop, visit = starts[cell], starts[cell + 1], first[cell]
            while visit >= 0:
                size = 0
                while visit >= 0 and size < _TILE:
                    query = visitors[size] = visit % n
                    for j in range(tile.shape[1]):
                        tile[size, j] = queries[query, j]
                    size, visit = size + 1, following[visit]
                products = room[: size * (stop - start)].reshape(size, stop - start)
                np.dot(tile[:size], points[start:stop].T, products)
                own = halves[start:stop]
                _keep_best(products, own, absolute, start, visitors, scores, found, tops)
    return found


@kernel(fastmath=FAST_SUMS, **NO_ALLOCATION)
def _keep_best(
    products: np.ndarray,
    halves: np.ndarray,
    absolute: bool,
    offset: int,
    visitors: np.ndarray,
    scores: np.ndarray,
    found: np.ndarray,
    tops: np.ndarray,
) -> None:
    """Merge each row of products into its query's sorted list of the best."""
    last, width = scores.shape[1] - 1, np.uint64(products.shape[1])
    for i in range(len(products)):
        query = visitors[i]
        bar, better = scores[query, last], np.int32(0)
        for j in range(width):  # without branches, so that it is done in vector registers
            value = (abs(products[i, j]) if absolute else products[i, j]) - halves[j]
            products[i, j] = value
            better = np.int32(better + (value > bar))
        if better >= 2 * _LANES > 2 * last:
            bar = max(bar, _under_the_best(products[i], last + 1, tops))
        for j in range(width):
            if not better:
                break
            value = products[i, j]
            if value > bar:
                better, place = np.int32(better - 1), last
                if value > scores[query, last]:
                    while place > 0 and scores[query, place - 1] < value:
                        scores[query, place] = scores[query, place - 1]
                        found[query, place] = found[query, place - 1]
                        place -= 1
                    scores[query, place], found[query, place] = value, offset + np.int64(j)


@part_of_kernel
def _under_the_best(values: np.ndarray, count: int, tops: np.ndarray) -> float:
    """A bar that `count` values pass and few more, from the largest in each of some parts."""
    for lane in range(_LANES):
        tops[lane] = values[lane]
    for start in range(_LANES, len(values) - _LANES + 1, _LANES):
        part = values[start:]
        for lane in range(len(tops)):
            tops[lane] = part[lane] if part[lane] > tops[lane] else tops[lane]
    bar = lowest = values.dtype.type(-np.inf)
    for lane in range(_LANES):
        top, n_as_high = tops[lane], np.int32(0)
        for other in range(len(tops)):
            n_as_high = np.int32(n_as_high + (tops[other] >= top))
        bar = max(bar, top if n_as_high >= count else lowest)
    return np.nextafter(bar, lowest)


@kernel(fastmath=FAST_SUMS, **NO_ALLOCATION)
def _sort_by_distance(
    queries: np.ndarray,
    points: np.ndarray,
    found: np.ndarray,
    squares: np.ndarray,
    by_distance: bool,
    absolute: bool,
) -> None:
    """Sort `found` by squared distances, which are computed anew: the products lose small ones."""
    for i in range(len(found)):
        for j in range(found.shape[1]):
            point, apart, product = found[i, j], 0.0, 0.0
            for f in range(points.shape[1]):
                x, y = np.float64(queries[i, f]), np.float64(points[point, f])
                apart, product = apart + (x - y) * (x - y), product + x * y
            if not by_distance and product == 0:
                apart = 2.0  # a zero row is at a right angle to all
            elif absolute and product < 0:
                apart = max(apart + 4 * product, 0.0)
            place = j
            while place > 0 and squares[i, place - 1] > apart:
                squares[i, place], found[i, place] = squares[i, place - 1], found[i, place - 1]
                place -= 1
            squares[i, place], found[i, place] = apart, point
