"""The default labelling: NeighborCut's graph, cut and vote, within the span of the basis.

docs/algorithms.md says how it works, and docs/estimators.md which data shaped it.
"""

from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np

from streambasis.core.kmeans import code_metric
from streambasis.core.label_rules import LabelRule, kmeans_labeller, quadratic_labeller
from streambasis.core.labelling import Labelling, stored_labels
from streambasis.core.stored import FLOATS, INTEGERS, Stored
from streambasis.core.threads import threaded_map
from streambasis.neighbors import stored, voting
from streambasis.neighbors.choice import VERY_DEEP
from streambasis.neighbors.cut import descend, objective
from streambasis.neighbors.means import means_within
from streambasis.neighbors.model import Model, build
from streambasis.neighbors.nearest import Index, make_index, nearest
from streambasis.neighbors.settings import CUT, Search
from streambasis.neighbors.views import SUBSPACES, View

N_NEIGHBORS = 10  # as NeighborCut has by default
SLIGHT = 0.01  # A cut so low says little about which groups belong together.
FOR_ROUND_CLUSTERS = ("cosine", "centred-half-whitened")


@dataclass(frozen=True)
class Vote:
    """A code joins its nearest among the labelled ones. `maps` takes it to the view's input."""

    maps: np.ndarray
    view: View
    index: Index
    labels: np.ndarray
    copies: np.ndarray
    are_means: bool = False

    @property
    def n_clusters(self) -> int:
        return int(self.labels.max()) + 1

    def assign(self, codes: np.ndarray) -> np.ndarray:
        return voting.winners(self, codes @ self.maps)

    def nearest(self, known: np.ndarray, codes: np.ndarray) -> np.ndarray:
        index = make_index(self.view.points(known @ self.maps), self.view.metric)
        return nearest(index, self.view.points(codes @ self.maps), 1)[0][:, 0]

    def renumbered(self, numbers: np.ndarray) -> Self:
        return replace(self, labels=numbers[self.labels])

    def without_rows(self) -> Self:
        nodes = np.arange(len(self.labels)).repeat(self.copies)
        points = self.index.points_of(nodes)
        index, labels, groups = means_within(points, self.labels[nodes], self.view.metric)
        return replace(self, index=index, labels=labels, copies=np.bincount(groups), are_means=True)

    def stored(self) -> dict[str, Any]:
        return stored.flattened(self, "_vote")

    @classmethod
    def restored(cls, file: Stored, n_atoms: int) -> Self:
        maps = file.array("_vote.maps", (n_atoms, None), *FLOATS)
        view = stored.restored_view(file, "_vote.view", maps.shape[1])
        n = len((index := stored.restored_index(file, "_vote.index", view)).points)
        copies = file.array("_vote.copies", (n,), *INTEGERS)
        if copies.min() < 1:
            raise ValueError("_vote.copies must be positive")
        labels = stored_labels(file, "_vote.labels", n)
        return cls(maps, view, index, labels, copies, file.of_type("_vote.are_means", bool))


def without_shrinkage(D: np.ndarray, ridge: float) -> np.ndarray:
    """The atoms that take a row's code to the projection of z − e on the span of D.

    vD itself has next to nothing of the weak directions, which tell faces and motions apart.
    """
    left, values, right = np.linalg.svd(D.astype(np.float64), full_matrices=False)
    # Below this, a code holds more of rounding than of the direction.
    values[values <= 1000 * np.finfo(D.dtype).eps * values[0]] = np.nan
    return (left * np.nan_to_num(values + ridge / values)) @ right


def neighbor_rule(codes: np.ndarray, atoms: np.ndarray, n_clusters: int, seed: int) -> LabelRule:
    """Cut the rows codes @ atoms as subspaces or, if that is cleaner, as round clusters."""
    maps = code_metric(atoms, "reconstruction")
    if n_clusters == 1:
        return kmeans_labeller(codes, maps, 1, seed)
    points, models = codes @ maps, []
    if points.shape[1] >= 2 * n_clusters:  # Else there is no room for independent planes.
        models.append(_cut(points, n_clusters, [SUBSPACES], seed))
    if not models or _share_of_chance(models[0]) >= VERY_DEEP:
        models.append(_cut(points, n_clusters, list(FOR_ROUND_CLUSTERS), seed))
    model = min(models, key=_share_of_chance)
    cloud, labels = model.cloud(N_NEIGHBORS), model.labels
    if n_clusters < len(labels) and (model.cut < SLIGHT or cloud.n_gaps >= n_clusters):
        # A graph that falls apart cannot say which pieces belong together, such as a line's two
        # ends. The quadratic labels look at all pairs, and decide if the graph has no objection.
        graph, by_pairs = cloud.graph(), labels.copy()
        by_pairs[model.nodes] = quadratic_labeller(codes, n_clusters, seed).assign(codes)
        if len(np.unique(by_pairs)) == n_clusters and objective(graph, by_pairs) < SLIGHT:
            labels = descend([], graph, by_pairs, 0.0).labels  # Single rows may still move.
    return Vote(model.basis.apply(maps), model.view, model.index, labels, model.copies)


def _share_of_chance(model: Model) -> float:
    return model.cut / (model.verdict.chance + 1e-9)


def _cut(points: np.ndarray, n_clusters: int, views: list[str], seed: int) -> Model:
    order = np.random.RandomState(seed).permutation(len(points))
    search = Search(n_clusters, 1.0, N_NEIGHBORS, views, [CUT], seed)
    with threaded_map() as run:
        return build(points, None, order, False, search, run, lambda stage: None)[0]


class SubspaceLabelling(Labelling):
    """It adds the way "neighbors", whose atoms are to be `without_shrinkage`."""

    def learn(self, codes: np.ndarray, atoms: np.ndarray) -> LabelRule:
        if self.way == "neighbors":
            return neighbor_rule(codes, atoms, self.n_clusters, self.seed)
        return super().learn(codes, atoms)

    def restore(self, file: Stored, n_atoms: int) -> None:
        super().restore(file, n_atoms)
        if file.has("_vote.maps"):
            self.fitted = Vote.restored(file, n_atoms)
