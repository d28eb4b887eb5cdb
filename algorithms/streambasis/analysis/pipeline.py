"""A model from the command line as a scikit-learn Pipeline."""

import os
import warnings
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from sklearn.base import BaseEstimator, TransformerMixin
from sklearn.pipeline import Pipeline
from sklearn.utils.metaestimators import available_if

from streambasis.analysis.io import Data, InputError, InputWarning, read
from streambasis.analysis.io.data import Options
from streambasis.analysis.io.selection import select
from streambasis.analysis.prepare.reading import note_gaps
from streambasis.analysis.prepare.recipe import Prepared, Recipe, read_model
from streambasis.core.blocks import as_floats


class Preparer(TransformerMixin, BaseEstimator):
    """A model's stored preparation. It is fitted already, so `fit` leaves it as it is."""

    def __init__(self, recipe: Recipe) -> None:
        self.recipe = recipe

    def fit(self, X: Any, y: Any = None) -> "Preparer":
        return self

    def __sklearn_is_fitted__(self) -> bool:
        return True

    def transform(self, X: Any) -> Any:
        return self.prepare(X).X

    def get_feature_names_out(self, input_features: Any = None) -> np.ndarray:
        """The names of the prepared columns. `input_features` is not used."""
        return self.recipe.prepared_columns

    def prepare(self, X: Any) -> Prepared:
        data = self._as_data(X)
        if data.has_gaps:
            note_gaps(data, are_means=not self.recipe.passes_gaps)
        rows = self.recipe.prepare(data)
        for note in data.notes:
            if note.is_warning or note.kind == "filled":
                warnings.warn(str(note), InputWarning, stacklevel=2)
        return rows

    def _as_data(self, X: Any) -> Data:
        """As `streambasis predict` reads it, but no row is left out."""
        recipe = self.recipe
        options = recipe.reading(Options(every_row=True))
        if recipe.vocabulary and not isinstance(X, pd.DataFrame):
            X = pd.DataFrame(dict.fromkeys(recipe.text, "") | {recipe.text[0]: X})
        if isinstance(X, pd.DataFrame):
            # pandas numbers the columns of a bare array, but a model's may have those very names.
            needed = {*recipe.plain_columns, *recipe.categorical}
            is_bare = X.columns.equals(pd.RangeIndex(X.shape[1]))
            is_bare = is_bare and not needed.issubset(X.columns.map(str))
            X = X.to_numpy(float) if is_bare or not recipe.named else X
        elif not hasattr(X, "var_names") and (X := as_floats(X)).ndim != 2:
            raise InputError(f"X must have rows and columns, but its shape is {X.shape}")
        if not isinstance(X, pd.DataFrame):  # Its categories, if any, are columns of 0 and 1.
            return read(X, replace(options, categorical=()))
        are_numbers = all(dtype.kind in "iuf" for dtype in X.dtypes) and not X.isna().any(axis=None)
        if recipe.categorical or recipe.text or not are_numbers:
            return read(X, options)
        # Judging each of thousands of genes as a table's column would be slow.
        values = X.to_numpy(np.float32 if set(X.dtypes) == {np.dtype("f4")} else float)
        select(data := Data(values, X.index, X.columns.map(str), named=True), options)
        return data


def _on_prepared_rows(name: str) -> Any:
    """The estimator gets rows as at its fit, even if `set_output` has asked for DataFrames."""

    def method(self: Pipeline, X: Any, **params: Any) -> Any:
        if len(self) != 2 or not isinstance(self[0], Preparer):
            return getattr(super(ModelPipeline, self), name)(X, **params)
        answer = getattr(self[1], name)(self[0].prepare(X).X, **params)
        are_frames = isinstance(X, pd.DataFrame) and isinstance(answer, pd.DataFrame)
        return answer.set_axis(X.index) if are_frames else answer

    method.__name__, method.__doc__ = name, getattr(Pipeline, name).__doc__
    return available_if(lambda self: hasattr(super(ModelPipeline, self), name))(method)


class ModelPipeline(Pipeline):
    """A `Pipeline` that also has the novelty of ``streambasis predict``."""

    predict = _on_prepared_rows("predict")
    predict_proba = _on_prepared_rows("predict_proba")
    transform = _on_prepared_rows("transform")

    @available_if(lambda self: isinstance(self[0], Preparer) and hasattr(self[-1], "novelty"))
    def novelty(self, X: Any) -> np.ndarray:
        """Above 1 for a row that fits no cluster."""
        return self[0].recipe.novelty(self[-1], self[0].prepare(X))


def load_pipeline(path: str | os.PathLike[str]) -> Pipeline:
    """Read a model from ``streambasis fit`` or ``cluster``, together with its preparation.

    Parameters
    ----------
    path : str or path
        A ``model.npz``, or the folder that holds it.

    Returns
    -------
    sklearn.pipeline.Pipeline
        The steps ``"prepare"`` and ``"cluster"``. It takes unprepared rows, and predicts what
        ``streambasis predict`` does. The columns of a DataFrame or an AnnData are matched by name,
        and those of an array or a sparse matrix by position. With NeighborCut it also has
        ``predict_proba`` and ``novelty``.
    """
    estimator, recipe = read_model(Path(path))
    return ModelPipeline([("prepare", Preparer(recipe)), ("cluster", estimator)])
