"""How an online estimator turns codes into clusters, after `fit` and in a stream."""

import copy
from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any, NamedTuple, Self

import numpy as np
from sklearn.exceptions import NotFittedError

from streambasis.core.encoding import Encoder, encode
from streambasis.core.kmeans import code_metric
from streambasis.core.label_rules import (
    Labeller,
    LabelRule,
    kmeans_labeller,
    mean_affinity_labeller,
    quadratic_labeller,
)
from streambasis.core.numbering import anchor_rows, count_pairs, lasting_numbers
from streambasis.core.spectral import spectral_labels
from streambasis.core.stored import FLOATS, INTEGERS, Stored
from streambasis.core.streaming import Stream

LABELLING_ROWS = 10_000  # `fit` learns its rule from at most this many rows


class Anchors(NamedTuple):
    """A few rows with the clusters that they were last given, by which those are known again."""

    rows: np.ndarray
    labels: np.ndarray


@dataclass
class Labelling:
    """A way to label, which is an estimator's `assign_labels` or `cluster_on`, and its rule."""

    way: str | None
    n_clusters: int
    seed: int
    fitted: LabelRule | None = None  # by `fit`
    recent: LabelRule | None = None  # from the reservoir; it can be made again, so is never stored
    anchors: Anchors | None = None

    def learn(self, codes: np.ndarray, atoms: np.ndarray) -> LabelRule:
        if self.way in ("quadratic", "spectral"):
            return quadratic_labeller(codes, self.n_clusters, self.seed)
        metric = code_metric(atoms, "reconstruction" if self.way == "reconstruction" else "codes")
        return kmeans_labeller(codes, metric, self.n_clusters, self.seed)

    def label_rows(self, X: Any, atoms: np.ndarray, encoder: Encoder, stream: Stream) -> np.ndarray:
        """Learn the rule from a sample of X under the final atoms, and label all of X."""
        rows = stream.some_rows(X.shape[0], max(LABELLING_ROWS, 10 * self.n_clusters))
        codes = encode(X, encoder, rows=rows)
        self.fitted = self.learn(codes, atoms)
        if len(rows) == X.shape[0]:
            return self.fitted.assign(codes)
        return encode(X, encoder, self.fitted.assign)

    def label_by_stream(
        self, X: Any, atoms: np.ndarray, encoder: Encoder, stream: Stream
    ) -> np.ndarray:
        """Learn the rule from what the stream has not forgotten, and label all of X."""
        self.fitted = self.learn(encode(stream.sample(self.n_clusters)[0], encoder), atoms)
        return encode(X, encoder, self.fitted.assign)

    def label_codes(self, codes: np.ndarray, atoms: np.ndarray) -> np.ndarray:
        self.fitted = self.learn(codes, atoms)
        return self.fitted.assign(codes)

    def label_representation(self, representation: Any, codes: np.ndarray) -> np.ndarray:
        """The spectral step. It has no rule for new rows, so one is fitted to its labels."""
        labels = spectral_labels(representation, self.n_clusters, self.seed)
        self.fitted = mean_affinity_labeller(codes, labels, self.n_clusters)
        return labels

    def following(self, way: str | None, n_clusters: int) -> Self:
        """Itself, unless the settings have changed in mid-stream."""
        if self.fitted or (way, n_clusters) == (self.way, self.n_clusters):
            return self
        return replace(self, way=way, n_clusters=int(n_clusters), recent=None)

    def before_more_rows(
        self, way: str | None, n_clusters: int, encoder: Callable[[], Encoder], stream: Stream
    ) -> Self:
        """Without the rule, which the next rows will outdate, but with its clusters' numbers."""
        anchors = self.anchors
        if self.fitted:
            rows = stream.sample(self.n_clusters)[0]
            labels = encode(rows, encoder(), self.fitted.assign)
            anchors = Anchors(rows[chosen := anchor_rows(labels)], labels[chosen])
        return replace(
            self, way=way, n_clusters=n_clusters, fitted=None, recent=None, anchors=anchors
        )

    def labeller(self, atoms: np.ndarray, encoder: Encoder, stream: Stream) -> LabelRule:
        """`fit`'s rule. In a stream old codes go stale, so it is learned from the reservoir."""
        if self.fitted:
            return self.fitted
        if self.way is None:
            raise ValueError("predict needs a labelling, but this estimator's is set to None.")
        if stream.n_offered < self.n_clusters:
            raise too_few(stream.n_offered, self.n_clusters)
        if not self.recent:
            rows = stream.sample(self.n_clusters)[0]
            rule = self.learn(codes := encode(rows, encoder), atoms)
            chosen = anchor_rows(rule.assign(codes))
            self.recent = self._renumbered(rule, codes[chosen], encoder)
            self.anchors = Anchors(rows[chosen], self.recent.assign(codes[chosen]))
        return self.recent

    def _renumbered(self, rule: LabelRule, codes: np.ndarray, encoder: Encoder) -> LabelRule:
        """A cluster continues an old one if each of the two leads to the other.

        The anchors of a class that has left fall into some cluster too, but none of that cluster's
        rows, whose `codes` these are, has them as its nearest.
        """
        if self.anchors is None:
            return rule
        old_codes, old = encode(self.anchors.rows, encoder), self.anchors.labels
        shape = rule.n_clusters, int(old.max()) + 1
        forward = count_pairs(rule.assign(old_codes), old, shape) / len(old)
        backward = count_pairs(rule.assign(codes), old[rule.nearest(old_codes, codes)], shape)
        return rule.renumbered(lasting_numbers(np.minimum(forward, backward / len(codes))))

    def __getstate__(self) -> dict[str, Any]:
        return vars(self) | {"recent": None}

    def stored(self) -> dict[str, Any]:
        rows, labels = self.anchors or (None, None)
        rule = self.fitted.stored() if self.fitted else {}
        return rule | {"_anchors": rows, "_anchor_labels": labels}

    def restore(self, file: Stored, n_atoms: int) -> None:
        if file.has("_anchors"):
            rows = file.array("_anchors", (None, file.count("n_features_in_")), *FLOATS, gaps=True)
            self.anchors = Anchors(rows, stored_labels(file, "_anchor_labels", len(rows)))
        if file.has("_maps") or file.has("_centres"):
            is_linear = file.of_type("_maps", np.ndarray).ndim == 2
            shape = (n_atoms, None) if is_linear else (None, n_atoms, n_atoms)
            maps = file.array("_maps", shape, *FLOATS)
            width = maps.shape[1] if is_linear else len(maps)
            self.fitted = Labeller(maps, file.array("_centres", (None, width), *FLOATS))


def without_rows(estimator: Any) -> Any:
    """A copy of a fitted online estimator without its reservoir. It cannot go on learning."""
    other, rule = copy.copy(estimator), estimator._labelling.fitted
    rule = rule.without_rows() if hasattr(rule, "without_rows") else rule
    other._stream = estimator._stream.without_rows()
    other._labelling = replace(estimator._labelling, fitted=rule, recent=None, anchors=None)
    return other


def stored_labels(file: Stored, key: str, n_rows: int) -> np.ndarray:
    labels = file.array(key, (n_rows,), *INTEGERS)
    if not 0 <= labels.min() <= labels.max() < len(file.of_type("_reservoir", np.ndarray)) + n_rows:
        raise ValueError(f"{key} must be the numbers of clusters")
    return labels.astype(np.int32)


def too_few(n_samples: int, n_clusters: int) -> NotFittedError:
    return NotFittedError(f"Only {n_samples} samples so far, for n_clusters={n_clusters}.")
