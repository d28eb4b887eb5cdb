"""The fit and its clusters in plain words."""

from typing import Any

import numpy as np
import pandas as pd

from streambasis.analysis.explain.findings import Findings
from streambasis.analysis.io.data import Data, listing
from streambasis.analysis.prepare.recipe import Recipe
from streambasis.analysis.prepare.typed import owners
from streambasis.core.notes import Note, Option

UNSURE = 0.7  # The confidence under which a row counts as uncertain.
WELL_APART = 0.01  # The shares of the links that leave clusters which are called so, summed.
VIEWS = {
    "euclidean": "compared the rows by plain distance, without rescaling the columns",
    "standardized": "put all columns on one scale, so that their units do not matter",
    "cosine": "compared the rows by their proportions, whatever their size",
    "leading": "compared the rows' proportions along the few directions in which they vary most",
    "half-whitened": "compared the rows' proportions, with the strongest directions toned down",
    "centred-half-whitened": "compared how the rows' proportions depart from the average",
    "whitened": "compared the rows by whether they lie in one subspace",
}
CANDIDATES = {
    "cut": "a cut through the graph of nearest neighbours, where it has the fewest links",
    "mixture": "a mixture, in which each cluster is a cloud with its own centre and spread",
    "tree": "a spanning tree through the rows, cut at its widest gaps",
}


def note_model(estimator: Any, data: Data, recipe: Recipe) -> None:
    """Say how NeighborCut compared the rows and divided them, and which other numbers would do."""
    view = estimator.view_
    has_categories = recipe.typed and data.categorical
    if has_categories and view == "euclidean":  # Beside categories it always scales the numbers.
        view = "standardized"
    text = f"The model {VIEWS[view]}." if recipe.plain_columns or not recipe.typed else ""
    if has_categories:
        kind = "categories" if len(data.categorical) > 1 else "a category"
        text += f" {'It' if text else 'The model'} took {listing(data.categorical)} as {kind}."
    if len(skewed := estimator.skewed_columns_):
        names = listing(recipe.prepared_columns[skewed])
        text += f" It took the logarithm of the skewed column{'s' * (len(skewed) > 1)} {names}."
    if estimator.n_clusters_ > 1:
        text += f" The clusters come from {CANDIDATES[estimator.candidate_]}."
    data.notes.append(Note("model", text.strip()))
    if others := estimator.other_n_clusters_:
        parts = [part for k in others for part in (", ", Option("n_clusters", int(k)))]
        data.notes.append(Note("other_counts", "Also worth a look: ", *parts[1:]))


def summary(found: Findings) -> list[Note]:
    """What was done, and how far to trust it."""

    def noted(*kinds: str) -> list[Note]:
        return [note for note in found.data.notes if note.kind in kinds]

    estimator, count = found.estimator, len(np.unique(found.clusters))
    reason = "a number that the data suggested" if count > 1 else "as it found no clear division"
    if found.settings.n_clusters:
        reason = "as you asked" if count == found.settings.n_clusters else "fewer than you asked"
    result = f"put {len(found.clusters):,} rows in {count:,} cluster{'s' * (count > 1)}"
    done = " ".join(map(str, noted("prepared", "model"))) or "The columns were used as they are."
    notes = [Note("count", f"{type(estimator).__name__} {result}, {reason}."), Note("method", done)]
    if found.confidence is not None and count > 1:
        unsure = found.confidence[~found.empty] < UNSURE
        notes.append(Note("clarity", _clarity(estimator, unsure, found.clusters[~found.empty])))
    return notes + noted("other_counts") + noted("scores")


def _clarity(estimator: Any, unsure: np.ndarray, clusters: np.ndarray) -> str:
    share = unsure.sum() / max(len(unsure), 1)
    if not estimator.has_clusters_:
        return "The clusters are no clearer than those that chance would give."
    # In each cluster, or a large and distant one would hide that two others touch.
    are_sure = (np.bincount(clusters, unsure) <= 0.02 * np.bincount(clusters)).all()
    # A border through a large cluster leaves few of its rows unsure, but links cross it.
    if are_sure and estimator.cut_ * estimator.n_clusters_ < WELL_APART:
        verdict = "The clusters stand well apart"
    else:
        verdict = "The clusters " + ("touch at their edges" if share < 0.15 else "overlap a lot")
    if not unsure.any():
        return f"{verdict}. No row lies between them."
    return f"{verdict}. Rows that lie between them: {unsure.sum():,}, or {share:.1%}."


def traits(found: Findings, cluster: int) -> list[tuple[str, str]]:
    """The strongest markers, each with its level in this cluster against that in the other rows."""
    kind, markers = found.features.kind, found.markers[found.markers["cluster"] == cluster]
    is_binary = pd.notna(np.array(owners(markers["feature"], found.data.categorical)))
    # That a category is rare here only repeats that another is common.
    markers = markers.assign(is_binary=is_binary)[~is_binary | (markers["effect_size"] > 0)]
    least = 0.2 if kind == "words" else 0.5  # Even a telling word is absent from most documents.
    lines = []
    for marker in markers[markers["effect_size"].abs() >= least].head(5).itertuples():
        levels = _levels(marker.mean, marker.mean_elsewhere)
        if kind != "values" or marker.is_binary:
            levels = f"in {marker.nonzero:.0%}, against {marker.nonzero_elsewhere:.0%}"
        if kind == "genes" and marker.nonzero - marker.nonzero_elsewhere < 0.2:
            levels = f"{_levels(marker.mean, marker.mean_elsewhere)} (log counts)"
        lines.append((str(marker.feature), levels))
    return lines


def associations(found: Findings, cluster: int) -> list[tuple[str, str]]:
    """For each describing column its most raised value, if chance would hardly raise it so."""
    own = found.categories[found.categories["cluster"] == cluster]
    if own.empty:
        return []
    own = own.assign(gain=own["share"] - own["share_elsewhere"])
    size = int(np.count_nonzero(found.clusters == cluster))
    chance = np.sqrt(1 / size + 1 / max(len(found.clusters) - size, 1))  # Two standard errors.
    own = own[own["gain"] > max(0.1, chance)].sort_values("gain", ascending=False)
    return [
        (str(each.column), f"{each.share:.0%} {each.value}, against {each.share_elsewhere:.0%}")
        for each in own.drop_duplicates("column").head(4).itertuples()
    ]


def _levels(own: float, other: float) -> str:
    """To three digits, or as many more as tell the two apart."""
    largest, gap = float(max(abs(own), abs(other), 1e-300)), max(abs(own - other), 1e-300)
    decimals = int(max(2 - np.floor(np.log10(largest)), -np.floor(np.log10(gap)), 0))
    thousands = "," * (largest >= 10_000)  # A year has none.
    form = f"{thousands}.{decimals}f" if decimals < 8 and largest < 1e12 else ".3g"
    return f"{own:{form}}, against {other:{form}}"
