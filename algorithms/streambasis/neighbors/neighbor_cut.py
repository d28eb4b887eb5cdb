"""The estimator. docs/neighbor-cut.md explains the method and credits its parts."""

import copy
import sys
import warnings
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from typing import Any, Self

import numpy as np
from sklearn.base import BaseEstimator, ClusterMixin
from sklearn.exceptions import NotFittedError
from sklearn.utils import ClassifierTags, Tags, check_random_state
from sklearn.utils.validation import check_is_fitted

from streambasis.core.checks import check_counts, check_positive
from streambasis.core.lazy import is_dask_array
from streambasis.core.threads import threaded_map
from streambasis.neighbors import numbering, stored, voting
from streambasis.neighbors.choice import Search
from streambasis.neighbors.labelling import Question, answers
from streambasis.neighbors.model import Model, build, cut
from streambasis.neighbors.reduction import Basis
from streambasis.neighbors.rows import checked_rows, n_bytes
from streambasis.neighbors.sample import Sample, change_basis, empty_sample, keys, settle, step
from streambasis.neighbors.views import VIEWS

MAX_NEIGHBORS = 200
REDUCED_ABOVE = 2**25  # bytes; `fit` keeps a larger sample in its reduced coordinates only


class NeighborCut(ClusterMixin, BaseEstimator):
    """Clustering by the lowest normalized cut of a neighbour graph, in one pass and fixed memory.

    It keeps a uniform sample of the rows, tries several ways to measure distance, and cuts the
    graph of the one that shows the clearest clusters. Other rows join their nearest kept rows.

    Parameters
    ----------
    n_clusters : int, optional
        The number of clusters. By default it is found.
    resolution : float
        Without `n_clusters`, asks for about this many times the clearest number.
    max_samples : int
        The most rows that are kept and linked.
    n_neighbors : int
        The reach of the graph: a row is linked to half as many strongly, and to twice as many
        weakly. Small clusters get fewer.
    views : str or sequence of str, optional
        The views that compete, among "euclidean", "standardized", "cosine", "leading",
        "half-whitened", "centred-half-whitened" and "whitened". By default, all that suit X.
    verbose : bool
        Whether to show progress on standard error.
    callback : callable, optional
        Called with the estimator before each stage of a fit, and for each block that it labels.
    random_state : int or RandomState, optional
        Fixes the sample and the search, whatever the number of threads.

    Attributes
    ----------
    labels_ : array of shape (n_samples,)
        Each row's cluster, after `fit`; 0 is the largest. Lazy for a Dask array.
    n_clusters_ : int
        The number of clusters found.
    view_ : str
        The view chosen.
    cut_ : float
        The mean share of a cluster's links that leave it; 0 for separate clusters.
    representative_indices_ : array of shape (n_kept,)
        The kept rows' places in the input; in a stream, counted from its start.
    n_samples_seen_ : int
        The rows given so far.

    Examples
    --------
    >>> import numpy as np
    >>> from sklearn.datasets import make_moons
    >>> from streambasis import NeighborCut
    >>> X, _ = make_moons(600, noise=0.05, random_state=0)
    >>> np.bincount(NeighborCut(random_state=0).fit_predict(X))
    array([300, 300])
    """

    def __init__(
        self,
        n_clusters: int | None = None,
        *,
        resolution: float = 1.0,
        max_samples: int = 100_000,
        n_neighbors: int = 10,
        views: str | Sequence[str] | None = None,
        verbose: bool = False,
        callback: Callable[[Any], Any] | None = None,
        random_state: Any = None,
    ) -> None:
        self.n_clusters = n_clusters
        self.resolution = resolution
        self.max_samples = max_samples
        self.n_neighbors = n_neighbors
        self.views = views
        self.verbose = verbose
        self.callback = callback
        self.random_state = random_state

    def fit(self, X: Any, y: None = None) -> Self:
        """Find the clusters of X, starting afresh, and label its rows.

        X may be an array, a DataFrame, a sparse matrix, a memory map or a Dask array, of shape
        (n_samples, n_features). y is ignored.
        """
        self._check_settings()
        for name in [name for name in vars(self) if name not in self.get_params()]:
            if name.endswith("_") or name in ("_sample", "_cache"):
                delattr(self, name)
        X = checked_rows(self, X, reset=True)
        if X.shape[0] < (self.n_clusters or 1):
            raise ValueError(f"n_samples={X.shape[0]} is fewer than n_clusters={self.n_clusters}.")
        self._offer(X, borrow=True)  # A copy would be wasted on rows that are then reduced.
        try:
            model = self._build(reduce=True)
        finally:
            if type(X) is np.ndarray and np.may_share_memory(X, self._sample.parts[0]):
                self._sample.parts[0] = self._sample.parts[0].copy()
        if len(model.nodes) == X.shape[0] and not is_dask_array(X):
            self.labels_ = model.labels[model.nodes]
        else:
            self.labels_ = answers(Question(voting.winners, self._sample, model), X, self._report)
        return self

    def partial_fit(self, X: Any, y: None = None) -> Self:
        """Take in the next rows of a stream, which may be sorted by class.

        This only updates the sample. The clusters are found when they are next asked for, and
        are those of `fit` on the whole stream. Each keeps the number that it had. y is ignored.
        """
        self._check_settings()
        self._offer(checked_rows(self, X, reset=not self.__sklearn_is_fitted__()))
        return self

    def predict(self, X: Any) -> np.ndarray:
        """The cluster of each row of X. For the fitted rows these are `labels_`."""
        return self._ask(voting.winners, X)

    def predict_proba(self, X: Any) -> np.ndarray:
        """Each cluster's share of the vote of a row's nearest kept rows; a column per number."""
        return self._ask(voting.shares, X)

    def novelty(self, X: Any) -> np.ndarray:
        """Each row's distance from the kept rows. 99% of the fitted rows have at most 1."""
        return self._ask(voting.novelty, X)

    def coordinates(self, X: Any) -> np.ndarray:
        """The rows of X in the space in which the model measures distance."""
        return self._ask(voting.coordinates, X)

    def recut(self, n_clusters: int | None = None, *, resolution: float = 1.0) -> Self:
        """A fitted copy with coarser or finer clusters, cut from the same graph.

        It has `labels_` if this estimator has them and kept every row; else use `predict`.
        """
        model = self._model()
        other = copy.copy(self).set_params(n_clusters=n_clusters, resolution=resolution)
        other._check_settings()
        if (n_clusters or 1) > len(model.nodes):
            raise ValueError(
                f"n_clusters={n_clusters} is more than the {len(model.nodes)} kept rows."
            )
        other._sample = replace(
            self._sample, parts=[*self._sample.parts], indices=[*self._sample.indices]
        )
        other._cache = []
        with threaded_map() as run:
            model = other._adopt(cut(model, other._search(), run))
        if (
            vars(other).pop("labels_", None) is not None
            and len(model.nodes) == self.n_samples_seen_
        ):
            other.labels_ = model.labels[model.nodes]
        return other

    @property
    def n_clusters_(self) -> int:
        return len(np.unique(self._model().labels))

    @property
    def view_(self) -> str:
        return self._model().view.name

    @property
    def candidate_(self) -> str:
        return "cut" if self._model().clear else "mixture"

    @property
    def has_clusters_(self) -> bool:
        return bool(self._model().clear)

    @property
    def other_n_clusters_(self) -> list[int]:
        counts = {self.recut(resolution=each).n_clusters_ for each in (0.5, 2)}
        return sorted(counts - {1, self.n_clusters_})

    @property
    def cut_(self) -> float:
        return self._model().cut

    @property
    def representative_indices_(self) -> np.ndarray:
        check_is_fitted(self)
        return settle(self._sample)[1].copy()

    @property
    def n_samples_seen_(self) -> int:
        check_is_fitted(self)
        return self._sample.n_seen

    def __sklearn_is_fitted__(self) -> bool:
        return hasattr(self, "_sample")

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.sparse = True
        # scikit-learn's checks read this from anything that has predict_proba.
        tags.classifier_tags = ClassifierTags(multi_class=self.n_clusters != 2)
        return tags

    def _check_settings(self) -> None:
        check_counts(self, "n_clusters", "max_samples", "n_neighbors")
        check_positive(self, "resolution")
        if (self.n_clusters or 1) > self.max_samples:
            raise ValueError(
                f"max_samples={self.max_samples} is fewer than n_clusters={self.n_clusters}."
            )
        if self.n_neighbors > MAX_NEIGHBORS:
            raise ValueError(
                f"n_neighbors must be at most {MAX_NEIGHBORS}, not {self.n_neighbors}."
            )
        if (names := self._view_names()) is not None and not (names and set(names) <= set(VIEWS)):
            raise ValueError(f"views must be some of {', '.join(VIEWS)}, not {self.views!r}.")

    def _view_names(self) -> list[str] | None:
        return None if self.views is None else [str(name) for name in np.ravel(self.views)]

    def _search(self) -> Search:
        names, seed = self._view_names(), self._sample.seed
        return Search(self.n_clusters, self.resolution, self.n_neighbors, names, seed)

    def _report(self, stage: str) -> None:
        if self.verbose:
            print(f"NeighborCut: {stage}", file=sys.stderr, flush=True)
        if self.callback:
            self.callback(self)

    def _offer(self, X: Any, borrow: bool = False) -> None:
        if self.__sklearn_is_fitted__():
            sample = self._sample
        else:
            seed = int(check_random_state(self.random_state).randint(2**31 - 1))
            sample = empty_sample(X, self.max_samples, seed)
        if sample.capacity != self.max_samples:
            raise ValueError(
                f"This stream began with max_samples={sample.capacity}; call fit to change it."
            )
        step(sample, X, borrow)
        self._sample: Sample = sample
        self._cache: list[Model] = []  # filled when the clusters are first asked for
        self.__dict__.pop("labels_", None)

    def _model(self) -> Model:
        check_is_fitted(self)
        if self._cache:
            return self._cache[0]
        self._check_settings()
        if (n := self._sample.n_seen) < (self.n_clusters or 1):
            raise NotFittedError(f"Only {n} samples so far, for n_clusters={self.n_clusters}.")
        return self._build(reduce=False)

    def _build(self, reduce: bool) -> Model:
        sample = self._sample
        rows, indices = settle(sample)
        order, plain = np.argsort(keys(indices, sample.seed)), sample.basis.axes is None
        with threaded_map() as run:
            model, Z = build(rows, order, self._search(), plain, run, self._report)
            model = numbering.renumbered(model, sample)
        if reduce and model.basis.axes is not None and n_bytes(rows) > REDUCED_ABOVE:
            change_basis(sample, model.basis, Z)
            model = replace(model, basis=Basis())
        return self._adopt(model)

    def _adopt(self, model: Model) -> Model:
        sample, self._cache[:] = self._sample, [model]
        sample.anchors, sample.anchor_labels = numbering.anchors(model, settle(sample)[0])
        warn = partial(warnings.warn, stacklevel=4)
        if len(model.labels) < (self.n_clusters or 1):
            warn(f"There are only {len(model.labels)} distinct rows, so as many clusters.")
        elif not model.clear:
            warn(
                "The data show no clear clusters: rows drawn at random with the same covariance "
                "can be cut almost as well."
            )
        return model

    def _ask(self, answer: Callable[[Model, np.ndarray], np.ndarray], X: Any) -> np.ndarray:
        check_is_fitted(self)
        X = checked_rows(self, X, reset=False)
        return answers(Question(answer, self._sample, self._model()), X)

    def _stored_state(self) -> dict[str, Any]:
        state = {key: value for key, value in vars(self).items() if key[0] != "_"}
        if is_dask_array(state.get("labels_")):  # storing would gather them
            del state["labels_"]
        if self.__sklearn_is_fitted__():
            settle(self._sample)
            state |= stored.flattened(self._sample, "sample")
            state |= stored.flattened(self._cache[0], "model") if self._cache else {}
        return state

    def _restore_state(self, state: dict[str, Any]) -> None:
        self.__dict__.update((key, value) for key, value in state.items() if "." not in key)
        if "sample.seed" in state:
            self._sample, model = stored.restored(state, state["n_features_in_"])
            self._cache = [model] if model else []
