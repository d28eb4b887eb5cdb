"""The estimator. docs/neighbor-cut.md explains the method and credits its parts."""

import copy
import sys
import warnings
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import cached_property, partial
from typing import Any, Self

import numpy as np
from sklearn.base import BaseEstimator, ClusterMixin
from sklearn.exceptions import NotFittedError
from sklearn.utils import ClassifierTags, Tags, check_random_state
from sklearn.utils.validation import check_is_fitted

from streambasis.core.checks import check_counts, check_positive
from streambasis.core.fading import LEAST_ROWS_PER_CLUSTER, checked_half_life
from streambasis.core.lazy import is_dask_array
from streambasis.core.stored import Stored
from streambasis.core.streaming import NO_ROWS, forget
from streambasis.core.threads import threaded_map
from streambasis.neighbors import means, numbering, stored, voting
from streambasis.neighbors.labelling import Answer, Question, answers, coordinates
from streambasis.neighbors.levels import Level
from streambasis.neighbors.model import Model, build, clustered, with_levels
from streambasis.neighbors.novelty import novelty, with_reference
from streambasis.neighbors.reduction import Basis
from streambasis.neighbors.rows import checked_rows, n_bytes
from streambasis.neighbors.sample import (
    Sample,
    change_basis,
    empty_sample,
    late_categories,
    random_order,
    set_fading,
    settle,
    step,
)
from streambasis.neighbors.settings import CANDIDATES, Search
from streambasis.neighbors.tables import find_categories
from streambasis.neighbors.views import COLUMNS, VIEWS

MAX_NEIGHBORS = 200
REDUCED_ABOVE = 2**25  # bytes; `fit` keeps a larger sample in its reduced coordinates only
LEAST_ROWS = 100  # that a half-life leaves; among fewer the choice of view is uncertain


class NeighborCut(ClusterMixin, BaseEstimator):
    """Clustering of arrays, tables and streams, in one pass and fixed memory.

    It keeps a uniform sample of the rows and tries several ways to measure distance. A spanning
    tree, a cut of the neighbour graph or a mixture then gives the clusters, whichever suits the
    data. Other rows join their nearest kept rows.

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
    candidates : str or sequence of str, optional
        Which of "tree", "cut" and "mixture" may give the clusters. By default, all.
    half_life : float, optional
        The number of later rows after which a row is half as likely to be kept, so that old
        classes leave. `fit` then takes its rows as a stream. By default nothing is forgotten.

    Attributes
    ----------
    labels_ : array of shape (n_samples,)
        Each row's cluster; 0 is the largest. After `partial_fit`, those of the last chunk, found
        when they are asked for. Lazy for a Dask array.
    n_clusters_ : int
        The number of clusters found.
    view_ : str
        The view chosen.
    skewed_columns_ : array of int
        The places of the columns that are measured by their logarithm.
    candidate_ : str
        Which candidate gave the clusters.
    has_clusters_ : bool
        Whether the data show clusters at all.
    stability_ : float
        How well the clusters are found again: the adjusted Rand index between those of two
        random halves of the rows. It is computed when it is first asked for, with the levels.
    levels_ : list of (n_clusters, stability)
        The chosen number and up to three others that the data support, from coarse to fine.
    other_n_clusters_ : list of int
        Those other numbers, for `recut`.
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
        candidates: str | Sequence[str] | None = None,
        half_life: float | None = None,
    ) -> None:
        self.n_clusters = n_clusters
        self.resolution = resolution
        self.max_samples = max_samples
        self.n_neighbors = n_neighbors
        self.views = views
        self.verbose = verbose
        self.callback = callback
        self.random_state = random_state
        self.candidates = candidates
        self.half_life = half_life

    def fit(self, X: Any, y: None = None) -> Self:
        """Find the clusters of X, starting afresh, and label its rows.

        X may be an array, a DataFrame, a sparse matrix, a memory map or a Dask array, of shape
        (n_samples, n_features). A DataFrame may have text, categories and gaps. y is ignored.
        """
        self._check_settings()
        for name in [name for name in vars(self) if name not in self.get_params()]:
            if name.endswith("_") or name in ("_sample", "_cache", "_last_chunk"):
                delattr(self, name)
        # A copy would be wasted on rows that are then reduced.
        X = self._offer(X, self.n_clusters or 1, borrow=True)
        try:
            model = self._build(reduce=True)
        finally:
            if type(X) is np.ndarray and np.may_share_memory(X, self._sample.parts[0]):
                self._sample.parts[0] = self._sample.parts[0].copy()
        if len(model.nodes) == X.shape[0] and not is_dask_array(X):
            self.labels_ = self._kept_labels(model)
        else:
            self.labels_ = answers(Question(voting.winners, self._sample, model), X, self._report)
        return self

    def partial_fit(self, X: Any, y: None = None) -> Self:
        """Take in the next rows of a stream, which may be sorted by class.

        This only updates the sample. The clusters are found when they are next asked for, and
        are those of `fit` on the whole stream. Each keeps the number that it had. y is ignored.
        """
        self._check_settings()
        self._check_has_rows()
        X = self._offer(X)
        self._last_chunk = X if isinstance(X, np.memmap) else X.copy()
        return self

    def set_params(self, **params: Any) -> Self:
        """Change settings. A stream's clusters are then found anew; those of `fit` stay."""
        before = self._search() if self.__sklearn_is_fitted__() else None
        super().set_params(**params)
        is_stream = hasattr(self, "_last_chunk") or "labels_" not in vars(self)
        if before and is_stream and self._search() != before and not self._holds_means:
            self._forget_clusters()
        return self

    def predict(self, X: Any) -> np.ndarray:
        """The cluster of each row of X. For the fitted rows these are `labels_`."""
        return self._ask(voting.winners, X)

    def predict_proba(self, X: Any) -> np.ndarray:
        """Each cluster's share of the vote of a row's nearest kept rows; a column per number.

        A kept row stays in its own cluster, even where another has more of its vote.
        """
        return self._ask(voting.shares, X)

    def novelty(self, X: Any) -> np.ndarray:
        """How unlike the kept rows each row is. 99% of the fitted rows have at most 1."""
        return self._ask(novelty, X)

    def coordinates(self, X: Any) -> np.ndarray:
        """The rows of X in the space in which the model measures distance."""
        return self._ask(coordinates, X)

    def recut(self, n_clusters: int | None = None, *, resolution: float = 1.0) -> Self:
        """A fitted copy with coarser or finer clusters, cut from the same graph.

        It has `labels_` if this estimator has them and kept every row; else use `predict`.
        """
        self._check_has_rows()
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
        other._forget_clusters()
        with threaded_map() as run:
            model = other._adopt(clustered(model, other._search(), run))
        is_fit = "labels_" in vars(self) and not hasattr(self, "_last_chunk")
        if is_fit and len(model.nodes) == self.n_samples_seen_:
            other.labels_ = other._kept_labels(model)
        return other

    def without_rows(self) -> Self:
        """A fitted copy that holds no row of the data, for a file that is to be shared.

        It keeps the means of groups of five to nine like rows, and a row joins the nearest. So a
        few rows on a border change their cluster. It has no `labels_`, and cannot be recut or
        go on learning. A cluster of fewer than five rows is kept as its one mean.
        """
        self.levels_  # noqa: B018  (They cannot be found later.)
        other, rows = copy.copy(self), settle(sample := self._sample)[0]
        if not self._holds_means:
            other._cache = [means.without_rows(self._model(), rows, random_order(sample))]
        no_rows, no_places = [rows[:0].copy()], [sample.indices[0][:0].copy()]
        other._sample = replace(
            sample, parts=no_rows, indices=no_places, anchors=None, anchor_labels=None
        )
        forget(other, "labels_", "_last_chunk")
        return other

    @cached_property
    def labels_(self) -> np.ndarray:
        if not hasattr(self, "_last_chunk"):
            raise NotFittedError("This estimator holds no labels_. Use fit, or predict.")
        return answers(Question(voting.winners, self._sample, self._model()), self._last_chunk)

    @property
    def n_clusters_(self) -> int:
        return len(np.unique(self._model().labels))

    @property
    def view_(self) -> str:
        return "standardized" if (name := self._model().view.name) == COLUMNS else name

    @property
    def skewed_columns_(self) -> np.ndarray:
        model = self._model()
        columns = model.view.warp.columns if model.view.warp else np.empty(0, np.intp)
        return model.table.columns[columns] if model.table else columns.copy()

    @property
    def candidate_(self) -> str:
        return self._model().candidate

    @property
    def has_clusters_(self) -> bool:
        return bool(self._model().verdict.clear)

    @property
    def levels_(self) -> list[Level]:
        if (model := self._model()).levels is None:
            self._cache[:] = [model := with_levels(model, self._search())]
        return [Level(int(k), float(stability)) for k, stability in np.asarray(model.levels)]

    @property
    def stability_(self) -> float:
        return dict(self.levels_)[self.n_clusters_]

    @property
    def other_n_clusters_(self) -> list[int]:
        return [k for k, _ in self.levels_ if k != self.n_clusters_]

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

    @property
    def _holds_means(self) -> bool:
        return any(model.are_means for model in getattr(self, "_cache", ()))

    def _check_has_rows(self) -> None:
        if self._holds_means:
            raise ValueError(NO_ROWS)

    def _check_settings(self) -> None:
        check_counts(self, "n_clusters", "max_samples", "n_neighbors")
        check_positive(self, "resolution")
        checked_half_life(self.half_life)
        if (self.n_clusters or 1) > self.max_samples:
            raise ValueError(
                f"max_samples={self.max_samples} is fewer than n_clusters={self.n_clusters}."
            )
        if self.n_neighbors > MAX_NEIGHBORS:
            raise ValueError(
                f"n_neighbors must be at most {MAX_NEIGHBORS}, not {self.n_neighbors}."
            )
        for setting, known in ("views", VIEWS), ("candidates", CANDIDATES):
            names = _names(given := getattr(self, setting))
            if names is not None and not (names and set(names) <= set(known)):
                raise ValueError(f"{setting} must be some of {', '.join(known)}, not {given!r}.")

    def _search(self) -> Search:
        views, candidates = _names(self.views), _names(self.candidates) or CANDIDATES
        settings = self.n_clusters, self.resolution, self.n_neighbors, views, candidates
        return Search(*settings, self._sample.seed)

    def _report(self, stage: str) -> None:
        if self.verbose:
            print(f"NeighborCut: {stage}", file=sys.stderr, flush=True)
        if self.callback:
            self.callback(self)

    def _offer(self, X: Any, least: int = 1, borrow: bool = False) -> Any:
        """Let the sample draw from X, and return X as checked."""
        is_first = not self.__sklearn_is_fitted__()
        is_category = find_categories(X) if is_first else late_categories(X, self._sample)
        X = checked_rows(self, X, is_category, reset=is_first)
        if X.shape[0] < least:
            raise ValueError(f"n_samples={X.shape[0]} is fewer than n_clusters={self.n_clusters}.")
        if is_first:
            seed = int(check_random_state(self.random_state).randint(2**31 - 1))
            sample = empty_sample(X, is_category, self.max_samples, seed)
        else:
            sample = self._sample
        if sample.capacity != self.max_samples:
            raise ValueError(
                f"This stream began with max_samples={sample.capacity}; call fit to change it."
            )
        least_kept = max(LEAST_ROWS, LEAST_ROWS_PER_CLUSTER * (self.n_clusters or 1))
        set_fading(sample, checked_half_life(self.half_life), least_kept)
        step(sample, X, borrow)
        sample.is_category = is_category
        self._sample: Sample = sample
        self._forget_clusters()
        return X

    def _forget_clusters(self) -> None:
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
        rows = settle(sample)[0]
        order, plain = random_order(sample), sample.basis.axes is None
        with threaded_map() as run:
            search = self._search()
            model, Z = build(rows, sample.is_category, order, plain, search, run, self._report)
            model = numbering.renumbered(with_reference(model, rows, order, sample.basis), sample)
        is_reducible = model.basis.axes is not None and model.table is None
        if reduce and is_reducible and n_bytes(rows) > REDUCED_ABOVE:
            change_basis(sample, model.basis, Z)
            model = replace(model, basis=Basis())
        return self._adopt(model)

    def _adopt(self, model: Model) -> Model:
        sample, self._cache[:] = self._sample, [model]
        sample.anchors, sample.anchor_labels = numbering.anchors(model, settle(sample)[0])
        warn = partial(warnings.warn, stacklevel=4)
        if len(model.labels) < (self.n_clusters or 1):
            warn(f"There are only {len(model.labels)} distinct rows, so as many clusters.")
        elif not model.verdict.clear and self.n_clusters != 1:
            warn(
                "The data show no clear clusters: random rows with the same spreads and "
                "correlations can be divided almost as well."
            )
        return model

    def _kept_labels(self, model: Model) -> np.ndarray:
        labels = model.labels[model.nodes]
        # A near copy shares a node, but `predict` would let it vote.
        if len(shared := np.flatnonzero(model.copies[model.nodes] > 1)):
            labels[shared] = voting.winners(model, model.reduced(settle(self._sample)[0][shared]))
        return labels

    def _ask(self, answer: Answer, X: Any) -> np.ndarray:
        check_is_fitted(self)
        X = checked_rows(self, X, self._sample.is_category, reset=False)
        return answers(Question(answer, self._sample, self._model()), X)

    def _stored_state(self) -> dict[str, Any]:
        state = {key: value for key, value in vars(self).items() if key[0] != "_"}
        if is_dask_array(state.get("labels_")):  # storing would gather them
            del state["labels_"]
        if self.__sklearn_is_fitted__():
            settle(self._sample)
            state |= stored.flattened(self._sample, "sample")
            if self._cache:
                state |= stored.flattened(self._cache[0], "model")
        return state

    def _restore_state(self, state: dict[str, Any]) -> None:
        file = Stored(state)
        self.__dict__.update((key, value) for key, value in file.public().items() if "." not in key)
        if file.has("sample.seed"):
            self._sample = sample = stored.restored_sample(file)
            self._cache = [stored.restored_model(file, sample)] if file.has("model.labels") else []


def _names(given: Any) -> list[str] | None:
    return None if given is None else [str(name) for name in np.ravel(given)]
