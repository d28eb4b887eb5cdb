"""k-means with many restarts on short rows, where scikit-learn's overhead is most of its time."""

import numpy as np

from streambasis.core.compiling import kernel
from streambasis.core.threads import threaded_map

MAX_ROUNDS = 300
TOLERANCE = 1e-4  # on the centres' squared movement, as a share of a coordinate's mean variance


def best_of_restarts(
    points: np.ndarray, k: int, n_restarts: int, random: np.random.RandomState
) -> np.ndarray:
    """The labels of the best run of Lloyd's method from k-means++ starts, numbered without gaps."""
    points = np.ascontiguousarray(points, dtype=np.float32)
    columns, tol = points.T.copy(), TOLERANCE * float(points.var(axis=0).mean())
    draws = random.random_sample((n_restarts, k, 2 + int(np.log(k))))

    def restart(draw: np.ndarray) -> tuple[float, np.ndarray]:
        return _lloyd(points, columns, _spread_centres(points, columns, draw), tol)

    with threaded_map() as run:
        _, labels = min(run(restart, draws), key=lambda result: result[0])
    return np.unique(labels, return_inverse=True)[1]


def _spread_centres(points: np.ndarray, columns: np.ndarray, draws: np.ndarray) -> np.ndarray:
    """Greedy k-means++: each centre is the best of a few draws by squared distance."""
    chosen = [int(draws[0, 0] * len(points))]
    nearest = _squared_distances(columns, points[chosen[0]])
    for draw in draws[1:]:
        shares = np.cumsum(nearest, dtype=np.float64)
        candidates = np.searchsorted(shares, draw * shares[-1])
        trials = np.minimum([_squared_distances(columns, points[i]) for i in candidates], nearest)
        best = trials.sum(axis=1).argmin()
        chosen.append(candidates[best])
        nearest = trials[best]
    return points[chosen]


@kernel(fastmath=True)
def _squared_distances(columns: np.ndarray, centre: np.ndarray) -> np.ndarray:
    distances = np.zeros(columns.shape[1], np.float32)
    for f in range(len(centre)):
        for i in range(len(distances)):
            distances[i] += (columns[f, i] - centre[f]) * (columns[f, i] - centre[f])
    return distances


@kernel(fastmath=True)
def _lloyd(
    points: np.ndarray, columns: np.ndarray, centres: np.ndarray, tol: float
) -> tuple[float, np.ndarray]:
    """The sum of squared distances, and the labels."""
    (n, d), k = points.shape, len(centres)
    labels, sums, counts = np.zeros(n, np.int32), np.zeros((k, d)), np.zeros(k)
    previous = np.full(n, -1, np.int32)
    for _ in range(MAX_ROUNDS):
        nearest = np.full(n, 1e30, np.float32)
        for c in range(k):
            distances = _squared_distances(columns, centres[c])
            for i in range(n):
                labels[i] = c if distances[i] < nearest[i] else labels[i]
                nearest[i] = min(nearest[i], distances[i])
        for i in range(n):
            if labels[i] != previous[i]:
                for c, sign in ((labels[i], 1.0), (previous[i], -1.0)):
                    if c >= 0:
                        counts[c] += sign
                        for f in range(d):
                            sums[c, f] += sign * points[i, f]
                previous[i] = labels[i]
        movement = 0.0
        for c in range(k):
            for f in range(d if counts[c] else 0):
                movement += (sums[c, f] / counts[c] - centres[c, f]) ** 2
                centres[c, f] = sums[c, f] / counts[c]
        if movement <= tol:
            break
    inertia = 0.0
    for i in range(n):
        inertia += nearest[i]
    return inertia, labels
