"""Peng, Milenkovic, Agarwal. Online Convex Matrix Factorization with Representative Regions.

NeurIPS 2019.
"""

from collections.abc import Callable
from typing import Any

import numpy as np

from streambasis.convex.estimator import OnlineFactorizer
from streambasis.convex.state import State
from streambasis.convex.step import step
from streambasis.core.checks import check_choice


class OnlineConvexMF(OnlineFactorizer):
    """Online convex matrix factorization: atoms that are weighted means of real samples.

    Each step codes one sample by the lasso, min ½‖x − Dα‖² + λ‖α‖₁, offers it to one atom's set
    in place of a member, and then solves exactly for the weights of all the sets.

    Parameters
    ----------
    n_clusters : int
        The number of atoms and of clusters, k.
    n_representatives : int
        The mean size of a set, r. The sets hold k·r samples in all.
    alpha : float, optional
        λ. By default 2.5e-6 times the mean squared length of the sets' first members, which is
        the paper's 0.1 for rows of length 200.
    max_iter : int, optional
        The steps of `fit`, on samples drawn with replacement; by default 20·√n_samples, and at
        least 1200. `partial_fit` makes a step for each row after the first k·r.
    regions : {"restricted", "unrestricted"}
        Whether a sample is offered to the set of its largest code (Rr) or to a random one (Ru).
    adaptive : bool
        Whether the sets are drawn from a sample of all rows so far, and drawn anew when they no
        longer suit it; far outliers and a stream's leading zeros are then passed over. False is the
        paper's algorithm, in which k-means splits the first k·r samples once and for all.
    half_life : float, optional
        The number of later rows after which a row counts half. None forgets nothing. With a
        half-life, `fit` is one pass in the rows' order, and `max_iter` is not used.
    cluster_on : {"reconstruction", "codes", None}
        What k-means clusters: the rows' projections on the atoms' span, their least-squares
        codes (the paper's way), or nothing.
    reservoir_size : int
        The most rows that the model keeps, to label by after `partial_fit`.
    callback : callable, optional
        Called with the estimator after every step.
    random_state : int or RandomState, optional
        Fixes the start, the draws and the labelling.

    Attributes
    ----------
    components_ : array of shape (n_clusters, n_features)
        The atoms, ``weights_ @ representatives_``. Atom i need not belong to cluster i.
    weights_ : array of shape (n_clusters, N)
        Each row is a point of the simplex over its own set.
    representatives_ : array of shape (N, n_features)
        The real samples behind the atoms.
    representative_sets_ : array of shape (N,)
        The atom that each belongs to.
    representative_indices_ : array of shape (N,)
        Their rows in the input; in a stream, counted from its start.
    labels_ : array of shape (n_samples,)
        Each row's cluster, after `fit`.
    alpha_ : float
        The λ in use.
    n_iter_, n_samples_seen_ : int
        The steps made, and the rows given.
    state_ : streambasis.convex.state.State
        What the step works on. Its fields may change between releases.
    label_seconds_ : float
        The part of `fit`'s time that went into labelling.

    Examples
    --------
    >>> import numpy as np
    >>> from sklearn.datasets import load_iris
    >>> from streambasis import OnlineConvexMF
    >>> X = load_iris().data
    >>> model = OnlineConvexMF(3, random_state=0).fit(X)
    >>> np.allclose(model.components_, model.weights_ @ X[model.representative_indices_])
    True
    """

    _state_type = State

    def __init__(
        self,
        n_clusters: int = 8,
        *,
        n_representatives: int = 15,
        alpha: float | None = None,
        max_iter: int | None = None,
        regions: str = "restricted",
        adaptive: bool = True,
        half_life: float | None = None,
        cluster_on: str | None = "reconstruction",
        reservoir_size: int = 4096,
        callback: Callable[[Any], Any] | None = None,
        random_state: Any = None,
    ) -> None:
        self.n_clusters = n_clusters
        self.n_representatives = n_representatives
        self.alpha = alpha
        self.max_iter = max_iter
        self.regions = regions
        self.adaptive = adaptive
        self.half_life = half_life
        self.cluster_on = cluster_on
        self.reservoir_size = reservoir_size
        self.callback = callback
        self.random_state = random_state

    # The hulls' arrays end in a spare place for the sample at hand.
    @property
    def representatives_(self) -> np.ndarray:
        return self.state_.hulls.rows[:-1].astype(self._stream.dtype)

    @property
    def representative_sets_(self) -> np.ndarray:
        return self.state_.hulls.sets[:-1].copy()

    @property
    def representative_indices_(self) -> np.ndarray:
        return self.state_.hulls.origins[:-1].copy()

    @property
    def weights_(self) -> np.ndarray:
        return self.state_.weights.astype(self._stream.dtype)

    def _check_settings(self) -> None:
        super()._check_settings()
        check_choice(self, "regions", ("restricted", "unrestricted"))

    def _step(self, X: np.ndarray, origins: np.ndarray) -> int:
        is_drawn = self.regions == "unrestricted"
        chosen = self._stream.random.randint(self.n_clusters, size=len(X)) if is_drawn else None
        return step(self.state_, X, origins, chosen, self._kept).n_unsolved
