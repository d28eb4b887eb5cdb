"""`streambasis fit` from Python."""

import html
import os
from dataclasses import fields
from pathlib import Path
from typing import Any

import pandas as pd

from streambasis import saving
from streambasis.core.notes import Note, Option, warn_in_python
from streambasis.explain.findings import Findings
from streambasis.explain.report import render_report
from streambasis.fitting import fit_rows, make_estimator
from streambasis.predicting import predict_rows
from streambasis.prepare.reading import read_rows, source_name
from streambasis.prepare.settings import Settings


def analyze(data: Any, n_clusters: int | None = None, **options: Any) -> "Analysis":
    """Find the clusters in a file or a table, and say what they are.

    Parameters
    ----------
    data : path, DataFrame, AnnData, array or sparse matrix
        Samples in rows. It is not changed.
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
    given = [repr(str(source)) if isinstance(source, Path) else "data", repr(n_clusters)]
    given += [f"{name}={value!r}" for name, value in options.items()]
    return Analysis(found, source_name(source), f"streambasis.analyze({', '.join(given)})")


class Analysis:
    """What `analyze` found. In a notebook it shows as the report.

    Attributes
    ----------
    labels, markers, representatives : DataFrame
        The tables that ``streambasis fit`` writes under these names.
    notes : list of Note
        What was read, left out and done, and the warnings. A note reads as a sentence, and has a
        ``kind``, ``is_warning``, and the ``rows``, ``columns`` and ``options`` that it concerns.
    estimator : estimator
        The fitted method, which takes prepared rows.
    """

    def __init__(self, found: Findings, name: str, call: str) -> None:
        self._found, self._name, self._call = found, name, call
        self.labels, self.markers = found.labels, found.markers
        self.representatives, self.estimator = found.representatives, found.estimator
        self.notes: list[Note] = list(found.data.notes)

    def predict(self, data: Any, **options: Any) -> pd.DataFrame:
        """The table of ``streambasis predict`` for new rows. `options` say how to read them."""
        source, settings = _source(data), _settings(options)
        return predict_rows(self.estimator, self._found.recipe, source, settings, warn_in_python)

    def save(self, folder: str | os.PathLike[str]) -> None:
        """Write the files of ``streambasis fit``."""
        saving.save(self._found, saving.fit_writers(self._found, self._report()), Path(folder))

    def _report(self) -> str:
        return render_report(self._found, self._name, self._call, str)

    def _repr_html_(self) -> str:
        # In a frame of its own, so that its styles and the notebook's keep apart.
        page, style = html.escape(self._report()), "width: 100%; height: 45rem; border: 0"
        return f'<iframe title="Clusters" style="{style}" srcdoc="{page}"></iframe>'

    def __repr__(self) -> str:
        return "\n".join(f"{'Warning: ' * note.is_warning}{note}" for note in self.notes)


def _source(data: Any) -> Any:
    return Path(data) if isinstance(data, str | os.PathLike) else data


def _settings(options: dict[str, Any]) -> Settings:
    """Options as people write them: None for the default, and one name where a list belongs."""
    given = {"seed" if name == "random_state" else name: value for name, value in options.items()}
    defaults = {each.name: each.default for each in fields(Settings)}
    for name, value in given.items():
        if name not in defaults:
            raise TypeError(f"{Option(name)} is none of the options {', '.join(sorted(defaults))}")
        if defaults[name] == () and value is not None:
            given[name] = list(map(str, value if pd.api.types.is_list_like(value) else [value]))
    return Settings(**{name: value for name, value in given.items() if value is not None})
