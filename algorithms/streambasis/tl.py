"""Tools that write into an AnnData, as scanpy's do."""

import warnings
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse

from streambasis.core.notes import Notes, warn_in_python
from streambasis.explain.labels import confidence
from streambasis.fitting import cluster_rows
from streambasis.neighbors.neighbor_cut import NeighborCut

__all__ = ["cluster"]


def cluster(
    adata: Any,
    n_clusters: int | None = None,
    *,
    key_added: str = "streambasis",
    use_rep: str | None = None,
    resolution: float = 1.0,
    random_state: int | None = 0,
    copy: bool = False,
    **settings: Any,
) -> Any:
    """Cluster the cells with `NeighborCut`. It needs no graph of neighbours beforehand.

    Parameters
    ----------
    adata : AnnData
        Prepared cells, usually after ``scanpy.pp.pca``.
    n_clusters : int, optional
        By default it is found from the data.
    key_added : str
        Writes the clusters to ``obs[key_added]``, as the categories "0", "1", ..., their confidence
        to ``obs[key_added + "_confidence"]``, and the settings to ``uns[key_added]["params"]``.
    use_rep : str, optional
        A key of ``obsm``, or "X". By default "X_pca" if it is there, and otherwise "X".
    resolution : float
        Without `n_clusters`, a higher value finds more clusters.
    random_state : int or None
        The seed.
    copy : bool
        Whether to return an annotated copy, and leave `adata` as it is.
    **settings
        Further parameters of `NeighborCut`.

    Returns
    -------
    AnnData or None
        The copy, if one was asked for.
    """
    use_rep = use_rep or ("X_pca" if "X_pca" in adata.obsm else "X")
    X = _representation(adata, use_rep)
    model = NeighborCut(n_clusters, resolution=resolution, random_state=random_state, **settings)
    clusters = cluster_rows(model, X, Notes([], warn_in_python))
    adata = adata.copy() if copy else adata
    for name, column in obs_columns(key_added, clusters, confidence(model, X)).items():
        adata.obs[name] = column
    adata.uns[key_added] = uns_entry(model, use_rep=use_rep)
    return adata if copy else None


def obs_columns(key: str, clusters: np.ndarray, sureness: np.ndarray | None) -> dict[str, Any]:
    """A cluster of -1 stands for a cell that was left out."""
    names = [str(number) for number in range(clusters.max() + 1)]
    columns = {key: pd.Categorical.from_codes(clusters, names)}
    return columns if sureness is None else columns | {f"{key}_confidence": sureness}


def uns_entry(model: Any, **more: Any) -> dict[str, Any]:
    """Only what every version of anndata can write: numbers, text and lists."""
    given = {"method": type(model).__name__, **model.get_params(), **more}
    plain = int | float | str | np.generic | list
    given = {name: list(v) if isinstance(v, tuple) else v for name, v in given.items()}
    entry = {"params": {name: value for name, value in given.items() if isinstance(value, plain)}}
    found = {name: getattr(model, f"{name}_", None) for name in ("n_clusters", "view", "cut")}
    return entry | {name: value for name, value in found.items() if value is not None}


def _representation(adata: Any, name: str) -> Any:
    if name != "X" and name not in adata.obsm:
        raise ValueError(f"use_rep must be one of {['X', *adata.obsm]}, not {name!r}.")
    X = adata.X if name == "X" else adata.obsm[name]
    if X is None:
        raise ValueError(f"adata has no X; pass one of {list(adata.obsm)} as use_rep.")
    X = X.to_memory() if hasattr(X, "to_memory") else X
    X = sparse.csr_array(X) if sparse.issparse(X) else np.asarray(X)
    first: Any = X[:100].data if sparse.issparse(X) else X[:100]
    if (
        name == "X"
        and first.size
        and first.min() >= 0
        and first.max() > 1
        and not (first % 1).any()
    ):
        warnings.warn(
            "adata.X holds raw counts, so depth will shape the clusters. Normalise them and run "
            "scanpy.pp.pca first, or use streambasis.analyze(adata).",
            stacklevel=3,
        )
    return X
