"""A fit's clusters and settings, in the forms in which an AnnData holds them."""

from typing import Any

import numpy as np
import pandas as pd


def as_categories(clusters: np.ndarray) -> pd.Categorical:
    """A cluster of -1 stands for a cell that was left out."""
    return pd.Categorical.from_codes(clusters, list(map(str, range(clusters.max() + 1))))


def uns_entry(model: Any, **more: Any) -> dict[str, Any]:
    """Only what every version of anndata can write: numbers, text and lists."""
    given = {"method": type(model).__name__, **model.get_params(), **more}
    plain = int | float | str | np.generic | list
    given = {name: list(v) if isinstance(v, tuple) else v for name, v in given.items()}
    entry = {"params": {name: value for name, value in given.items() if isinstance(value, plain)}}
    found = {name: getattr(model, f"{name}_", None) for name in ("n_clusters", "view", "cut")}
    return entry | {name: value for name, value in found.items() if value is not None}
