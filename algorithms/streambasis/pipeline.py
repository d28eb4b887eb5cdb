"""A model from the command line as a scikit-learn Pipeline."""

import os
import warnings
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from sklearn.base import BaseEstimator, TransformerMixin
from sklearn.pipeline import Pipeline
from sklearn.utils.metaestimators import available_if

from streambasis.core.blocks import as_floats, first_entry, map_rows
from streambasis.io import Data, InputError, InputWarning, read
from streambasis.io.data import Options, position
from streambasis.io.genes import describe_genes
from streambasis.io.matching import find_columns
from streambasis.io.selection import numbered
from streambasis.io.values import indicators
from streambasis.prepare.recipe import Prepared, Recipe, read_model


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
        preparation, names = self.recipe.preparation, np.array(self.recipe.columns, str)
        if preparation.axes is not None:
            names = np.array([f"pca{j}" for j in range(len(preparation.axes))])
        elif self.recipe.typed:
            no_rows = np.empty((0, len(names)))
            names = self.recipe.for_estimator(no_rows, no_rows).columns.to_numpy()
        elif preparation.genes is not None:
            names = names[preparation.genes]
        return names.astype(object)

    def prepare(self, X: Any) -> Prepared:
        data, facts = self._as_data(X), getattr(X, "obs", X)
        if self.recipe.batches and self.recipe.batches.batch in getattr(facts, "columns", ()):
            data.batch = self.recipe.batches.batch
            data.annotations[data.batch] = np.asarray(facts[data.batch])
        is_bad = np.isinf if self.recipe.fills_gaps else lambda values: ~np.isfinite(values)
        if bad := first_entry(data.X, is_bad):
            raise InputError(f"{data.place(*bad[:2])} is {bad[2]}, not a finite number")
        rows = self.recipe.prepare(data)
        for note in data.notes:
            if note.is_warning or note.kind == "filled":
                warnings.warn(str(note), InputWarning, stacklevel=2)
        return rows

    def _as_data(self, X: Any) -> Data:
        if hasattr(X, "var_names"):
            return self._from_anndata(X)
        if self.recipe.vocabulary:
            return read(pd.DataFrame(X), self.recipe.reading(Options()))
        if not isinstance(X, pd.DataFrame):
            X = as_floats(X)
            if X.ndim != 2:
                raise InputError(f"X must have rows and columns, but its shape is {X.shape}")
            return Data(X)
        table = X.set_axis(numbered(X.columns.map(str)), axis=1)
        # pandas numbers the columns of a bare array, but a model's may have those very names.
        is_bare = X.columns.equals(pd.RangeIndex(X.shape[1]))
        needed = {*self.recipe.plain_columns, *self.recipe.categorical}
        named = not is_bare or (self.recipe.named and needed.issubset(table.columns))
        if self.recipe.named and named:
            for name in self.recipe.categorical:
                column = table.iloc[:, position(name, table.columns, "the categorical column")]
                table = table.assign(**indicators(column, name))
            known = Data(np.empty((0, table.shape[1])), None, table.columns, named=True)
            places = {j for j in find_columns(known, self.recipe.columns, True) if j is not None}
            table = table.iloc[:, sorted(places)] if places else table.select_dtypes("number")
        values = table.to_numpy(np.float32 if set(table.dtypes) == {np.dtype("f4")} else float)
        return Data(values, X.index, table.columns, named=named)

    def _from_anndata(self, cells: Any) -> Data:
        """The matrix that the model was fitted to, or else X, as `streambasis predict` takes it."""
        group, _, key = (self.recipe.matrix or "X").partition("/")
        if group == "obsm" and key in cells.obsm:
            return self._as_data(cells.obsm[key])
        source = cells.raw if group == "raw" and cells.raw is not None else cells
        X = cells.layers[key] if group == "layers" and key in cells.layers else source.X
        data = Data(
            map_rows(as_floats, X, "Reading"), cells.obs_names, source.var_names, named=True
        )
        describe_genes(data, source.var, Options(keep=self.recipe.columns))
        data.columns = numbered(data.columns)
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
