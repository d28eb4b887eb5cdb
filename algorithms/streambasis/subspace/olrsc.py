"""Shen, Li, Xu. Online Low-Rank Subspace Clustering by Basis Dictionary Pursuit. ICML 2016."""

from collections.abc import Callable
from typing import Any, Self

import numpy as np
from sklearn.utils import check_array

from streambasis.core.checks import check_positive, dense_rows, float_type
from streambasis.subspace import step
from streambasis.subspace.estimator import SubspaceClusterer
from streambasis.subspace.passes import Algorithm

# About so many rows outweighed the ridge, on the streams that `tracking` is tuned on.
LEAST_ROWS = 1000


class OLRSC(SubspaceClusterer):
    """Online low-rank subspace clustering.

    Learns a basis D of the union of the subspaces in which the samples lie, in memory that does
    not grow with their number. With samples as the columns of Z, it minimises
    λ1/2·‖Z − DVᵀ − E‖² + ½‖U‖² + ½‖V‖² + λ2‖E‖₁ + λ3/2·‖D − YU‖².

    Parameters
    ----------
    n_clusters : int
        The number of clusters, k.
    n_components : int, optional
        The rank d; 5k by default. It should reach the sum of the subspaces' dimensions.
    n_epochs : int, optional
        The passes that `fit` makes over the data, all in the same order. By default two, and on
        few rows as many as the basis needs to settle.
    half_life : float, optional
        The number of later rows after which a row counts half, so that the basis and the
        clusters follow a change. `fit` is then one pass in the rows' order.
    batch_size : int
        The samples to a basis update; 1 is the paper's algorithm. Batches grow to this size
        as an eighth of the samples seen.
    shuffle : bool
        Whether `fit` visits the rows in a random order.
    normalize : bool
        Whether rows are scaled to unit length.
    dict_init : array of shape (n_components, n_features), optional
        The starting basis; standard normal by default.
    assign_labels : {"neighbors", "quadratic", "kmeans", "spectral", None}
        The cut of a neighbour graph among a sample of the cleaned rows, and a vote for the
        others; spectral clustering of the codes' squared cosines; k-means on the codes (the
        paper's OLRSC-F); the paper's spectral step on UVᵀ; or no labels. All but the spectral step
        take linear time. That is best with ``batch_size=1``, and in a stream acts as "quadratic".
        The spectral step has no rule for new rows: `predict` approximates it, and so gives some
        fitted rows another cluster than `labels_` does.
    lambda1 : float
        The weight of the fit.
    lambda2 : float, optional
        The weight of the sparse error. The paper has 1/√n_features. By default the rows' scale is
        measured without their gross errors, and the weight follows the residuals.
    lambda3 : float, optional
        λ3 is lambda3·√t at sample t of an epoch; 1/√n_features by default.
    atoms : array of shape (n_samples, n_features) or callable, optional
        The rows of Y, or a function that makes them from the scaled data (the paper's OLRSC2).
        By default they are the samples. For `fit` only.
    basis_update : {"sweep", "exact"}
        One sweep over the atoms, or the minimiser that the paper prints. The latter loses the
        basis's rank unless `batch_size` is at least `n_components`.
    tol : float
        A sample's coding stops when its code and error change by less than this share.
    max_coding_iter : int
        The most rounds of a sample's coding.
    reservoir_size : int
        The most rows that the model keeps, to label by after `partial_fit`.
    callback : callable, optional
        Called with the estimator after every basis update.
    random_state : int or RandomState, optional
        Fixes the start, the order and the labelling.

    Attributes
    ----------
    components_ : array of shape (n_components, n_features)
        The basis, Dᵀ.
    labels_ : array of shape (n_samples,)
        Each row's cluster, after `fit`.
    codes_ : array of shape (n_samples, n_components)
        V, from each sample's last visit; for "kmeans" and "spectral" only.
    representation_factors_ : pair of arrays
        U and Vᵀ; for "spectral" only.
    n_samples_seen_ : int
        The samples learned from, over all epochs.
    state_ : streambasis.subspace.state.State
        What the step works on. Its fields may change between releases.
    label_seconds_ : float
        The part of `fit`'s time that went into labelling.

    Examples
    --------
    >>> import numpy as np
    >>> from streambasis import OLRSC
    >>> random = np.random.default_rng(0)
    >>> planes = [random.normal(size=(200, 2)) @ random.normal(size=(2, 30)) for _ in range(3)]
    >>> np.bincount(OLRSC(3, random_state=0).fit_predict(np.vstack(planes)))
    array([200, 200, 200])
    """

    def __init__(
        self,
        n_clusters: int = 8,
        *,
        n_components: int | None = None,
        n_epochs: int | None = None,
        half_life: float | None = None,
        batch_size: int = 64,
        shuffle: bool = True,
        normalize: bool = True,
        dict_init: Any = None,
        assign_labels: str | None = "neighbors",
        lambda1: float = 1.0,
        lambda2: float | None = None,
        lambda3: float | None = None,
        atoms: Any = None,
        basis_update: str = "sweep",
        tol: float = 1e-3,
        max_coding_iter: int = 1000,
        reservoir_size: int = 4096,
        callback: Callable[[Any], Any] | None = None,
        random_state: Any = None,
    ) -> None:
        self.n_clusters = n_clusters
        self.n_components = n_components
        self.n_epochs = n_epochs
        self.half_life = half_life
        self.batch_size = batch_size
        self.shuffle = shuffle
        self.normalize = normalize
        self.dict_init = dict_init
        self.assign_labels = assign_labels
        self.lambda1 = lambda1
        self.lambda2 = lambda2
        self.lambda3 = lambda3
        self.atoms = atoms
        self.basis_update = basis_update
        self.tol = tol
        self.max_coding_iter = max_coding_iter
        self.reservoir_size = reservoir_size
        self.callback = callback
        self.random_state = random_state

    def partial_fit(self, X: Any, y: None = None) -> Self:
        if self.atoms is not None:
            raise ValueError("atoms are given row by row for fit; partial_fit needs atoms=None.")
        return super().partial_fit(X)

    def _check_settings(self) -> None:
        super()._check_settings()
        check_positive(self, "lambda3")
        if self.atoms is not None and self.half_life is not None:
            raise ValueError("With a half_life, fit is a stream, which needs atoms=None.")

    def _atoms_for(self, X: Any) -> np.ndarray | None:
        if self.atoms is None:
            return None
        given = self.atoms
        if callable(given):
            given = given(self._scale.apply(dense_rows(X)) if self.normalize else dense_rows(X))
        Y = check_array(given, dtype=float_type(X), order="C", input_name="atoms")
        if Y.shape != X.shape:
            raise ValueError(f"atoms has shape {Y.shape}, but X has shape {X.shape}.")
        return Y

    def _algorithm(self) -> Algorithm:
        by_default = self.n_features_in_**-0.5
        # A short memory is like few rows, which the ridge would shrink. So each counts as several.
        remembered = (self.half_life or np.inf) / np.log(2)
        weight = 1.0 if self.lambda2 else max(1.0, LEAST_ROWS / remembered)
        settings = step.OLRSCSettings(
            float(weight * self.lambda1),
            float(self.lambda2 or weight * self._scale.share * by_default),
            float(weight**0.5 * (self.lambda3 or by_default)),
            float(self.tol),
            int(self.max_coding_iter),
            exact=self.basis_update == "exact",
            cleans_atoms=self.lambda2 is None,
        )
        return Algorithm(settings, step.step, step.step_each, step.representation, with_M=True)
