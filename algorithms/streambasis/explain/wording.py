"""The fit and its clusters in plain words."""

from typing import Any

import numpy as np
import pandas as pd

from streambasis.core.notes import Note, Option, Part
from streambasis.explain.findings import Findings
from streambasis.prepare.typed import owners

UNSURE = 0.7  # The confidence under which a row counts as uncertain.
VIEWS = {
    "euclidean": "compared the rows by plain distance, without rescaling the columns",
    "standardized": "put all columns on one scale, so that their units do not matter",
    "columns": "straightened skewed columns, and put all on one scale",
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


def summary(found: Findings) -> list[Note]:
    """What was done, and how far to trust it."""
    estimator, n_rows = found.estimator, len(found.clusters)
    count = len(np.unique(found.clusters))
    first: list[Part] = [
        f"{type(estimator).__name__} put {n_rows:,} rows in {count:,} cluster{'s' * (count > 1)}",
        ", as you asked." if found.settings.n_clusters else ", a number that the data suggested.",
    ]
    if others := list(getattr(estimator, "other_n_clusters_", ())):
        first.append(" Also worth a look:")
        for number in others:
            first += [" ", Option("n_clusters", int(number))]
    notes = [Note("count", *first)]
    done = [str(note) for note in found.data.notes if note.kind == "prepared"]
    if found.confidence is not None:
        done.append(f"The model {VIEWS[estimator.view_]}.")
        done.append(f"Of its candidates, the best was {CANDIDATES[estimator.candidate_]}.")
    notes.append(Note("method", " ".join(done) or "The columns were used as they are."))
    if found.confidence is not None and count > 1:
        notes.append(Note("clarity", _clarity(estimator, found.confidence[~found.empty] < UNSURE)))
    return notes + [note for note in found.data.notes if note.kind == "scores"]


def _clarity(estimator: Any, unsure: np.ndarray) -> str:
    share = unsure.sum() / max(len(unsure), 1)
    if not estimator.has_clusters_:
        verdict = "The clusters are no clearer than those that chance would give"
    elif share < 0.02:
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
