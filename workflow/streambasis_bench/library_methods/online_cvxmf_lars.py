"""Online cvxMF with the codes that its authors' scripts probably got from `LassoLars`.

As we remember its defaults of 2019, they were an intercept, atoms scaled to unit length, and a
penalty of λ for each feature.
"""

import numpy as np

from streambasis import OnlineConvexMF
from streambasis.convex.coding import lasso
from streambasis.convex.step import step
from streambasis_baselines import Method


def lars_code(D: np.ndarray, x: np.ndarray, alpha: float) -> np.ndarray:
    centred, code = D - D.mean(axis=1, keepdims=True), np.empty(len(D))
    lengths = np.linalg.norm(centred, axis=1)
    lengths[lengths == 0] = 1
    lasso(centred / lengths[:, None], x - x.mean(), alpha * len(x), code)
    return code / lengths


class WithLarsCodes(OnlineConvexMF):
    def _step(self, X: np.ndarray, origins: np.ndarray) -> int:
        state, n_unsolved = self.state_, 0
        for row in range(len(X)):
            code = lars_code(state.surrogate.D, X[row], state.surrogate.alpha)
            n_unsolved += step(state, X[[row]], origins[[row]], codes=code[None]).n_unsolved
        return n_unsolved


METHOD = Method(
    "online-cvxmf-lars",
    lambda task: WithLarsCodes(
        task.n_clusters,
        alpha=0.1,
        max_iter=1200,
        adaptive=False,
        cluster_on="codes",
        random_state=task.seed,
    ),
    ("matrix_factorization",),
    label="Online cvxMF (LARS)",
)
