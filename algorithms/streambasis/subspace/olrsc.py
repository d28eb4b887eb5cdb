"""Shen, Li, Xu. Online Low-Rank Subspace Clustering by Basis Dictionary Pursuit. ICML 2016."""

from collections.abc import Callable
from typing import Any, Self

import numpy as np
from sklearn.utils import check_array

from streambasis.core.checks import check_positive, dense_rows, float_type
from streambasis.subspace import step
from streambasis.subspace.estimator import SubspaceClusterer
from streambasis.subspace.passes import Algorithm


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
    n_epochs : int
        The passes that `fit` makes over the data, all in the same order.
    batch_size : int
        The samples to a basis update; 1 is the paper's algorithm. Batches grow to this size
        as an eighth of the samples seen.
    shuffle : bool
        Whether `fit` visits the rows in a random order.
    normalize : bool
        Whether rows are scaled to unit length. Turn it off for heavily corrupted data.
    dict_init : array of shape (n_components, n_features), optional
        The starting basis; standard normal by default.
    assign_labels : {"quadratic", "kmeans", "spectral", None}
        Spectral clustering of the codes' squared cosines, in linear time; k-means on the codes
        (the paper's OLRSC-F); the paper's spectral step on UVᵀ, in quadratic time and best with
        ``batch_size=1``; or no labels. After `partial_fit`, "spectral" acts as "quadratic".
        The spectral step has no rule for new rows: `predict` approximates it, and so gives some
        fitted rows another cluster than `labels_` does (about one in six of the digits).
    lambda1 : float
        The weight of the fit.
    lambda2 : float, optional
        The weight of the sparse error; 1/√n_features by default.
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
        n_epochs: int = 2,
        batch_size: int = 64,
        shuffle: bool = True,
        normalize: bool = True,
        dict_init: Any = None,
        assign_labels: str | None = "quadratic",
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

    def _atoms_for(self, X: Any) -> np.ndarray | None:
        if self.atoms is None:
            return None
        given = self.atoms(self._scaled(dense_rows(X))) if callable(self.atoms) else self.atoms
        Y = check_array(given, dtype=float_type(X), order="C", input_name="atoms")
        if Y.shape != X.shape:
            raise ValueError(f"atoms has shape {Y.shape}, but X has shape {X.shape}.")
        return Y

    def _algorithm(self) -> Algorithm:
        by_default = self.n_features_in_**-0.5
        settings = step.OLRSCSettings(
            float(self.lambda1),
            float(self.lambda2 or by_default),
            float(self.lambda3 or by_default),
            float(self.tol),
            int(self.max_coding_iter),
            exact=self.basis_update == "exact",
        )
        return Algorithm(settings, step.step, step.step_each, step.representation, with_M=True)
