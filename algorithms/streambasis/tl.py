"""Tools that write into an AnnData, as scanpy's do."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse

from streambasis.analysis.explain.anndata_entries import as_categories, uns_entry
from streambasis.analysis.explain.batch_effects import OF_CELLS, check_batches
from streambasis.analysis.explain.labels import confidence
from streambasis.analysis.fitting import cluster_rows
from streambasis.analysis.io.data import Data, listing
from streambasis.analysis.prepare.batches import align_batches, components_to_align
from streambasis.analysis.prepare.counts import are_whole
from streambasis.analysis.prepare.preparation import Preparation
from streambasis.core.lazy import is_dask_array
from streambasis.core.notes import Note, Notes, Option, warn_in_python
from streambasis.neighbors.neighbor_cut import NeighborCut

__all__ = ["cluster"]

MANY_GENES = 1000


def cluster(
    adata: Any,
    n_clusters: int | None = None,
    *,
    key_added: str = "streambasis",
    use_rep: str | None = None,
    batch_key: str | None = None,
    restrict_to: tuple[str, Sequence[str]] | None = None,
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
    batch_key : str, optional
        The column of ``obs`` that gives each cell's batch. The batches are aligned first, and the
        aligned components are written to ``obsm["X_" + key_added]``.
    restrict_to : (str, list of str), optional
        A column of ``obs`` and some of its groups. Only their cells are clustered: "1" becomes
        "1,0", "1,1", ..., and the other groups stay. The default key is then "streambasis_R".
    resolution : float
        Without `n_clusters`, a higher value finds more clusters.
    random_state : int or None
        The seed.
    copy : bool
        Whether to return an annotated copy, and leave `adata` as it is. The copy of a backed
        AnnData is in memory.
    **settings
        Further parameters of `NeighborCut`.

    Returns
    -------
    AnnData or None
        The copy, if one was asked for.
    """
    if adata.isbacked and adata.is_view and not copy:
        raise ValueError("A view of a backed AnnData cannot be written to; pass copy=True.")
    if copy:
        adata = adata.to_memory(copy=True) if adata.isbacked else adata.copy()
    notes = Notes([], warn_in_python)
    model = NeighborCut(n_clusters, resolution=resolution, random_state=random_state, **settings)
    groups, chosen = _restriction(adata, *restrict_to) if restrict_to else (None, slice(None))
    batches = _column(adata, batch_key, "batch_key") if batch_key else None
    use_rep, X = _representation(adata, use_rep, notes)
    if batches is not None:
        data = Data(X, notes=notes, annotations=batches.to_frame(), batch=batch_key)
        X = Preparation.fit(data, False, False, components_to_align(X)).apply(X)
        X = align_batches(X, data)[1]
    rows = X[chosen] if restrict_to else X
    clusters = cluster_rows(model, rows, notes)
    if batches is None:
        names = [name for name in adata.obs.columns if OF_CELLS.search(str(name))]
        suspects = pd.DataFrame({name: _column(adata, name)[chosen] for name in names})
        check_batches(suspects, clusters, notes, option="batch_key")

    sureness = np.full(adata.n_obs, np.nan)
    sureness[chosen] = confidence(model, rows, clusters)
    key = key_added + "_R" * (groups is not None and key_added == "streambasis")
    parts = as_categories(clusters)
    adata.obs[key] = parts if groups is None else _split(groups, chosen, parts)
    adata.obs[f"{key}_confidence"] = sureness
    if batches is not None:
        adata.obsm[f"X_{key}"] = X
    restriction = restrict_to and [restrict_to[0], *_listed(restrict_to[1])]
    adata.uns[key] = uns_entry(model, use_rep=use_rep, batch_key=batch_key, restrict_to=restriction)
    return adata if copy else None


def _column(adata: Any, name: str, asker: str = "") -> pd.Series:
    """In memory, also from the lazy `obs` of anndata's `read_lazy`."""
    if name not in adata.obs.columns:
        raise ValueError(f"{asker}: obs has no {name!r}; it has {listing(adata.obs.columns, 30)}.")
    column = adata.obs[name]
    return pd.Series(column.array if isinstance(column, pd.Series) else column.values, name=name)


def _listed(values: Any) -> list[str]:
    return list(map(str, [values] if np.isscalar(values) else values))


def _restriction(adata: Any, name: str, values: Any) -> tuple[pd.Categorical, Any]:
    """The column's groups, and a mask of the cells in the wanted ones."""
    groups = pd.Categorical(_column(adata, name, "restrict_to")).remove_unused_categories()
    groups, wanted = groups.rename_categories(str), _listed(values)
    if not wanted or not set(wanted) <= set(groups.categories):
        known = listing(groups.categories, 30)
        raise ValueError(f"restrict_to asks for {listing(wanted)}, but {name!r} has {known}.")
    return groups, groups.isin(wanted)


def _split(groups: pd.Categorical, chosen: Any, parts: pd.Categorical) -> pd.Categorical:
    """As scanpy names them: "1" becomes "1,0" and "1,1", and "1" with "2" becomes "1-2,0"."""
    old = list(groups[chosen].remove_unused_categories().categories)
    parts = parts.rename_categories(lambda part: f"{'-'.join(old)},{part}")
    names = [name for name in groups.categories if name not in old]
    first = groups.categories.get_loc(old[0])
    names[first:first] = parts.categories
    values = np.array(groups, object)
    values[chosen] = parts
    return pd.Categorical(values, list(dict.fromkeys(names)))


def _representation(adata: Any, asked: str | None, notes: Notes) -> tuple[str, Any]:
    name = asked or ("X_pca" if "X_pca" in adata.obsm else "X")
    if name != "X" and name not in adata.obsm:
        raise ValueError(f"use_rep must be one of {['X', *adata.obsm]}, not {name!r}.")
    X = adata.X if name == "X" else adata.obsm[name]
    if X is None:
        raise ValueError(f"adata has no X; pass one of {list(adata.obsm)} as use_rep.")
    X = X.compute() if is_dask_array(X) else X.to_memory() if hasattr(X, "to_memory") else X
    X = sparse.csr_array(X) if sparse.issparse(X) else np.asarray(X)
    first: Any = X[:100].data if sparse.issparse(X) else X[:100]
    if not asked and "pca" in adata.obsm:
        text = f"Clustering {name!r} and not obsm['pca'], where newer scanpy puts the components. "
        notes.append(Note.warning("matrix", text, "For those, pass ", Option("use_rep", "pca")))
    if name == "X" and first.max(initial=0) > 1 and are_whole(X[:100]):
        text = (
            "adata.X holds raw counts, so depth will shape the clusters. Normalise them and run "
            "scanpy.pp.pca first, or use streambasis.analyze(adata)."
        )
        notes.append(Note.warning("counts", text))
    elif name == "X" and not asked and X.shape[1] >= MANY_GENES and "pca" not in adata.obsm:
        text = f"There is no obsm['X_pca'], so all {X.shape[1]:,} genes of X are clustered. Run "
        remedy = "scanpy.pp.pca first or, if this is meant, pass ", Option("use_rep", "X")
        notes.append(Note.warning("matrix", text, *remedy))
    return name, X
