"""From a `Method` to an estimator with its settings, and on to its representation."""

import inspect
from collections.abc import Callable, Mapping
from typing import Any, Self

import numpy as np

from streambasis_baselines import Method, Task


class _Representation:
    """A method's `represent` as an estimator, whose settings are the function's parameters."""

    def __init__(self, represent: Callable[..., Any], task: Task) -> None:
        self._represent = represent
        _, *parameters = inspect.signature(represent).parameters.values()
        told = {"n_clusters": task.n_clusters, "random_state": task.seed}
        self._settings = {
            each.name: told.get(each.name, each.default)
            for each in parameters
            if each.kind in (each.POSITIONAL_OR_KEYWORD, each.KEYWORD_ONLY)
        }

    def get_params(self, deep: bool = True) -> dict[str, Any]:
        return dict(self._settings)

    def set_params(self, **settings: Any) -> None:
        self._settings |= settings

    def fit(self, X: Any) -> Self:
        unset = inspect.Parameter.empty
        given = {name: value for name, value in self._settings.items() if value is not unset}
        self.representation_ = self._represent(X, **given)
        return self


def build(
    method: Method, task: Task, shared: Mapping[str, Any], own: Mapping[str, Any] | None = None
) -> Any:
    """`shared` settings are set where the estimator has them, and then its `own`."""
    if method.represent:
        estimator: Any = _Representation(method.represent, task)
    else:
        assert method.build
        estimator = method.build(task)
    if not method.keeps_settings:
        set_known(estimator, shared)
    if own:
        estimator.set_params(**own)
    return estimator


def parameters(estimator: Any, deep: bool = False) -> dict[str, Any]:
    return estimator.get_params(deep=deep) if hasattr(estimator, "get_params") else {}


def set_known(estimator: Any, settings: Mapping[str, Any]) -> None:
    if known := settings.keys() & parameters(estimator).keys():
        estimator.set_params(**{name: settings[name] for name in known})


def representation_of(estimator: Any) -> Any:
    """Its n×n coefficients, or a pair of factors, or None."""
    names = ("representation_", "representation_factors_")
    return next((getattr(estimator, name) for name in names if hasattr(estimator, name)), None)


def checked_labels(found: Any, n_samples: int) -> np.ndarray:
    labels = np.asarray(found)
    if labels.shape != (n_samples,):
        raise ValueError(f"labels of shape {labels.shape} for {n_samples} samples")
    if labels.dtype.kind == "f" and not np.array_equal(labels, np.round(labels)):
        raise ValueError("the labels are not whole numbers")
    return np.unique(labels, return_inverse=True)[1].astype(np.int32)
