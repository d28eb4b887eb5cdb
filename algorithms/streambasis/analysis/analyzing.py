"""`streambasis fit` from Python."""

import html
import os
from collections.abc import Callable
from dataclasses import fields
from functools import partial
from numbers import Integral
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from streambasis.analysis import saving
from streambasis.analysis.explain.findings import Findings
from streambasis.analysis.explain.report import render_report
from streambasis.analysis.fitting import fit_rows, make_estimator
from streambasis.analysis.io import READERS, Data
from streambasis.analysis.io.data import listing
from streambasis.analysis.predicting import predict_rows
from streambasis.analysis.prepare.reading import read_rows, source_name
from streambasis.analysis.prepare.settings import AnalysisSettings
from streambasis.core.notes import InputError, Note, Option, warn_in_python

CHOICES = {"format": READERS, "missing": ("fill", "skip"), "decimal": (".", ",")}
LEAST = {"n_clusters": 1, "genes": 1, "width": 1, "pca": 0, "min_counts": 0, "header": 0}


def analyze(data: Any, n_clusters: int | None = None, **options: Any) -> "Analysis":
    """Find the clusters in a file or a table, and say what they are.

    Parameters
    ----------
    data : path, DataFrame, AnnData, array or sparse matrix
        Samples in rows. It is not changed. A list of these is joined on the columns they share.
    n_clusters : int, optional
        By default it is found from the data.
    **options
        The flags of ``streambasis fit``, with ``_`` for ``-``: ``labels="species"``,
        ``drop=["year"]``, ``missing="fill"``, ``standardize=True``, ``set={"n_neighbors": 15}``.
        ``random_state`` is another name for ``seed``.

    Returns
    -------
    Analysis
        Its warnings are also raised as Python warnings.
    """
    source, settings = _source(data), _settings(options | {"n_clusters": n_clusters})
    estimator = make_estimator(settings)
    found = fit_rows(estimator, read_rows(source, settings, warn_in_python), settings)
    return Analysis(found, source, partial(_call, _as_argument(source), n_clusters, options))


class Analysis:
    """What `analyze` found. In a notebook it shows as the report.

    Attributes
    ----------
    labels, markers, representatives : DataFrame
        The tables that ``streambasis fit`` writes under these names. For a DataFrame or an
        AnnData, `labels` has its index.
    categories : DataFrame
        For the text columns with few values, each value's share in a cluster and elsewhere.
    notes : list of Note
        What was read, left out and done, and the warnings. A note reads as a sentence, and has a
        ``kind``, ``is_warning``, and the ``rows``, ``columns`` and ``options`` that it concerns.
    estimator : estimator
        The fitted method, which takes prepared rows.
    """

    def __init__(self, found: Findings, source: Any, call: Callable[[int | None], str]) -> None:
        self._found, self._name, self._call = found, source_name(source), call
        self.labels = _on_index(found.labels, source, found.data, found.settings)
        self.markers, self.estimator = found.markers, found.estimator
        self.representatives = found.representatives.reset_index(drop=True)
        self.categories = found.categories
        self.notes: list[Note] = list(found.data.notes)

    def predict(self, data: Any, **options: Any) -> pd.DataFrame:
        """The table of ``streambasis predict`` for new rows. `options` say how to read them."""
        source, settings = _source(data), _settings(options)
        model, recipe = self._found.model, self._found.recipe
        found = predict_rows(model, recipe, source, settings, warn_in_python)
        return _on_index(found.labels, source, found.data, settings)

    def save(self, folder: str | os.PathLike[str], overwrite: bool = False) -> None:
        """Write the files of ``streambasis fit``. `overwrite` lets them replace your own."""
        report = render_report(self._found, self._name, self._call, str, saving.FIT_FILES)
        saving.save_fit(self._found, report, Path(folder), overwrite)

    def _repr_html_(self) -> str:
        # In a frame of its own, so that its styles and the notebook's keep apart.
        page = html.escape(render_report(self._found, self._name, self._call, str))
        style = "width: 100%; height: 45rem; border: 0"
        return f'<iframe title="Clusters" style="{style}" srcdoc="{page}"></iframe>'

    def __repr__(self) -> str:
        return "\n".join(f"{'Warning: ' * note.is_warning}{note}" for note in self.notes)


def _on_index(
    table: pd.DataFrame, source: Any, data: Data, settings: AnalysisSettings
) -> pd.DataFrame:
    """With the index of the rows in memory, so that assigning a column puts each in its place."""
    if isinstance(source, Path | tuple) or settings.transpose:
        return table
    index = source.index if isinstance(source, pd.DataFrame) else getattr(source, "obs_names", None)
    places = np.arange(len(table)) if data.places is None else data.places
    index = pd.Index(places) if index is None else index[places]
    # pandas cannot group or merge by a name that is both an index and a column.
    return table.set_axis(index.set_names([None if n in table else n for n in index.names]))


def _call(source: str, n_clusters: int | None, options: dict[str, Any], other: int | None) -> str:
    given = [source, repr(other or n_clusters)]
    given += [f"{k}={v!r}" for k, v in options.items() if not (other and k == "resolution")]
    return f"streambasis.analyze({', '.join(given)})"


def _source(data: Any) -> Any:
    """A list of files or tables becomes a tuple, and a list of rows stays a list."""
    if isinstance(data, list | tuple):
        first = next(iter(data), None)
        if not isinstance(first, str | os.PathLike) and len(getattr(first, "shape", ())) != 2:
            return list(data)
        return tuple(map(_source, data)) if len(data) > 1 else _source(first)
    return Path(data) if isinstance(data, str | os.PathLike) else data


def _as_argument(source: Any) -> str:
    if isinstance(source, tuple) and all(isinstance(each, Path) for each in source):
        return repr(list(map(str, source)))
    return repr(str(source)) if isinstance(source, Path) else "data"


def _settings(options: dict[str, Any]) -> AnalysisSettings:
    """None stands for an option's default. The checks are those that the flags' parser makes."""
    names = {each.name for each in fields(AnalysisSettings)}
    given = {"seed" if name == "random_state" else name: value for name, value in options.items()}
    if unknown := given.keys() - names:
        raise TypeError(
            f"there is no option {listing(unknown)}; they are {listing(sorted(names), 40)}"
        )
    given = {name: value for name, value in given.items() if value is not None}
    for name, value in given.items():
        if name in CHOICES and value not in CHOICES[name]:
            raise InputError(Option(name, value), f" is none of {listing(CHOICES[name], 20)}")
        if name in LEAST and not (isinstance(value, Integral) and int(value) >= LEAST[name]):
            raise InputError(Option(name, value), f" is not a whole number from {LEAST[name]}")
    return AnalysisSettings(**given)
